use crate::Severity;
use crate::rules::Example;

#[test]
fn version_1_asks_for_no_contract_and_judges_none() {
    let staged = with_contract!("id: A_", "file: a", "runner: x").in_plan("version: 1").staged();
    let findings = staged.report().findings;
    assert!(findings.iter().all(|finding| finding.rule.group() != "contracts"), "{findings:#?}");
    assert_eq!(staged.marked("needs-version-2"), ["contracts"]);
}

#[test]
fn cwd_starts_at_the_top_and_the_file_at_the_working_dir() {
    let example = Example::stage(
        "working_dir: api
contracts:
  - {file: v1/a.go, cwd: ./api/v1}
  - {file: v1/a.go, cwd: .}
  - {file: v1/a.go, cwd: v1}
  - {file: v1/a.go, cwd: ap}",
    );
    assert_eq!(example.staged().marked("invalid-contract-cwd"), ["v1", "ap"]);
}

#[test]
fn contracts_in_one_package_without_a_runner_are_one_finding() {
    let example = Example::stage(
        "contracts: [{file: a_test.go}, {file: ui/a.js}, {file: ui/b.js}, {file: c, runner: jest}]",
    )
    .with_files(&[("go.mod", ""), ("ui/package.json", "{}")]);
    assert_eq!(example.staged().marked("runner-undetected"), ["ui/a.js"]);
}

#[test]
fn an_earlier_stage_may_create_the_crate() {
    let example = Example::stage("dependencies: [a]\ncontracts: [{file: tests/a.rs, test: a}]");
    let findings = example.staged().findings("rust-contract-uncollectable");
    assert_eq!(findings.iter().map(|it| it.severity).collect::<Vec<_>>(), [Severity::Warning]);
}
