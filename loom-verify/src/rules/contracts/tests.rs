use crate::Severity;
use crate::rules::Example;
use crate::rules::testing::RuleTest;

#[test]
fn version_1_asks_for_no_contract_and_judges_none() {
    let example = with_contract!("id: A_", "file: a", "runner: x").in_plan("version: 1");
    assert!(RuleTest::of("contracts", example).findings().is_empty());
    assert_eq!(RuleTest::of("needs-version-2", example).marked(), ["contracts"]);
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
    assert_eq!(RuleTest::of("invalid-contract-cwd", example).marked(), ["v1", "ap"]);
}

#[test]
fn contracts_in_one_package_without_a_runner_are_one_finding() {
    let example = Example::stage(
        "contracts: [{file: a_test.go}, {file: ui/a.js}, {file: ui/b.js}, {file: c, runner: jest}]",
    )
    .with_files(&[("go.mod", ""), ("ui/package.json", "{}")]);
    assert_eq!(RuleTest::of("runner-undetected", example).marked(), ["ui/a.js"]);
}

#[test]
fn an_earlier_stage_may_create_the_crate() {
    let stage = "dependencies: [a]\ncontracts: [{file: tests/a.rs, test: a}]";
    let cases = RuleTest::of("rust-contract-uncollectable", Example::NONE);
    assert_eq!(cases.severities(stage), [Severity::Warning]);
}
