//! What must hold for any plan at all.

use std::sync::Arc;

use loom_verify::{Config, Repo, Safety, SourceFile, fix, verify};

/// A sound plan with `command` as a criterion.
pub fn plan_running(command: &str) -> Arc<SourceFile> {
    let plan = serde_json::json!({"loom": {"version": 1, "stages": [
        {"id": "work", "name": "Work", "working_dir": ".", "acceptance": [command]},
        {"id": "integration-verify", "name": "Verify", "working_dir": ".", "dependencies": ["work"]},
        {"id": "knowledge-distill", "name": "Distill", "working_dir": ".",
         "dependencies": ["integration-verify"]},
    ]}});
    SourceFile::new("plan.yaml", plan.to_string())
}

/// Verifies and fixes `plan`, and panics if a span cannot be sliced from its file.
pub fn check(plan: &Arc<SourceFile>, repo: &Repo) {
    let config = Config::default();
    let report = verify(plan, repo, &config);
    for finding in &report.findings {
        let edits = finding.fix.iter().flat_map(|fix| &fix.edits).map(|edit| edit.span);
        for span in edits.chain([finding.span]) {
            assert!(plan.text().get(span.range()).is_some(), "{finding:?}");
        }
        for place in finding.related.iter().map(|related| &related.place) {
            assert!(place.file.text().get(place.span.range()).is_some(), "{finding:?}");
        }
    }
    if report.findings.iter().any(|finding| finding.fix.is_some()) {
        let once = fix(plan, repo, &config, Safety::Unsafe).report.file;
        let twice = fix(&once, repo, &config, Safety::Unsafe).report.file;
        assert_eq!(once.text(), twice.text(), "the fixes do not converge");
    }
}
