//! Any text as a criterion of a sound plan.

#![no_main]

use loom_verify::Repo;

libfuzzer_sys::fuzz_target!(|command: &str| {
    loom_fuzz::check(&loom_fuzz::plan_running(command), &Repo::none());
});
