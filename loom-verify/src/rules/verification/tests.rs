use crate::rules::Example;

#[test]
fn a_stage_that_could_not_be_read_is_not_called_unverified() {
    assert!(Example::stage("acceptance: [\"make").staged().marked("no-verification").is_empty());
    assert!(Example::stage("stage_type: knowledge").staged().marked("no-verification").is_empty());
}

#[test]
fn wiring_counts_in_a_dependent_and_in_any_verify_stage() {
    let wiring = "wiring_tests: [{name: n, command: ./pay}]";
    for (artifact, other, leaves, unwired) in [
        ("pay.go", String::new(), 1, 0),
        ("pay.go", "dependencies: [a]".to_owned(), 0, 1),
        ("pay.md", "dependencies: [a]".to_owned(), 0, 0),
        ("pay.go", format!("dependencies: [a], {wiring}"), 0, 0),
        ("pay.go", format!("stage_type: integration-verify, {wiring}"), 0, 0),
    ] {
        let stages = format!("stages: [{{id: a, artifacts: [{artifact}]}}, {{id: b, {other}}}]");
        let staged = Example::NONE.staged().with_plan(&stages, "");
        let count = |rule| staged.findings(rule).len();
        assert_eq!(
            (count("unwired-leaf"), count("artifacts-unwired")),
            (leaves, unwired),
            "{stages}"
        );
    }
}

#[test]
fn each_contradiction_is_marked() {
    let example = Example::stage(
        "acceptance:
  - {command: a, stdout_contains: [failed], stdout_not_contains: [1 failed, failed, '']}
  - {command: a, exit_code: 404}
wiring_tests:
  - {name: n, command: a, success_criteria: {stderr_contains: [usage], stderr_empty: true}}
dead_code_check: {command: a, fail_patterns: [never used], ignore_patterns: [used]}",
    );
    assert_eq!(example.staged().marked("contradictory-check"), ["failed", "''", "404", "usage"]);
    assert_eq!(example.staged().marked("no-fail-patterns"), ["never used"]);
}

#[test]
fn a_stub_is_found_through_a_glob_unless_it_is_markdown_or_the_task() {
    let example = Example::stage(
        "working_dir: api\ndescription: Replace the todo!().\nartifacts: ['*.md', a.rs, '**/*.py']",
    )
    .with_files(&[("api/a.md", "TODO"), ("api/a.rs", "todo!()"), ("api/b/c.py", "# FIXME")]);
    assert_eq!(example.staged().marked("artifact-is-stub"), ["'**/*.py'"]);
}
