//! Any text as a criterion of a sound plan.

#![no_main]

use loom_verify::SourceFile;

libfuzzer_sys::fuzz_target!(|command: &str| {
    let plan = serde_json::json!({"loom": {"version": 1, "stages": [
        {"id": "work", "name": "Work", "working_dir": ".", "acceptance": [command]},
        {"id": "integration-verify", "name": "Verify", "working_dir": ".", "dependencies": ["work"]},
        {"id": "knowledge-distill", "name": "Distill", "working_dir": ".",
         "dependencies": ["integration-verify"]},
    ]}});
    loom_fuzz::check(&SourceFile::new("plan.yaml", plan.to_string()));
});
