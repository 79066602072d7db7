//! The README's first command.

use std::process::Command;

use crate::support::{LOOM_PLAN, Run};

const README: &str = include_str!("../README.md");

#[test]
fn the_demo_shows_exactly_its_three_gaps() {
    let args = README.lines().find_map(|line| line.strip_prefix("cargo run -q -- ")).unwrap();
    let mut command = Command::new(LOOM_PLAN);
    command
        .args(args.split_whitespace().take_while(|word| *word != "#"))
        .args(["--format", "json"]);
    command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).env_remove("LOOM_PLAN_TARGET");

    let report = Run::of(&mut command).exits(1).json();
    let findings = report["plans"][0]["findings"].as_array().unwrap();
    let failing = findings.iter().filter(|finding| finding["severity"] != "hint");
    let rules: Vec<_> = failing.map(|finding| &finding["rule"]).collect();
    assert_eq!(rules, ["js-package-unprovisioned", "hook-needs-registry", "registry-unreachable"]);
}
