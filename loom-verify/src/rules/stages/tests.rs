use crate::rules::Example;
use crate::rules::testing::RuleTest;
use crate::{Finding, Severity};

const ONE_STAGE: Example = Example::stage(
    "summary: Pays.
acceptance: [test -s pay.txt]
contracts: [{id: pays, file: pay_test, runner: ctest, scenario: a card, rejects: no charge}]",
);

fn failing(findings: &[Finding]) -> Vec<&str> {
    findings.iter().filter(|it| it.severity != Severity::Hint).map(|it| it.rule.id()).collect()
}

#[test]
fn missing_closing_stages_are_one_finding_and_the_fixed_plan_passes() {
    let manifests: [&[(&str, &str)]; 5] = [
        &[("Makefile", "test:\n\ttest -s pay.txt\n")],
        &[("go.mod", "module shop\nrequire example.com/tax v1.0.0\n")],
        &[("Cargo.toml", "[workspace]"), ("a/Cargo.toml", "[package]"), ("b c/setup.py", "")],
        &[("pyproject.toml", ""), ("test_pay.py", "")],
        &[("package.json", r#"{"scripts": {"test": "node --test"}}"#)],
    ];
    for files in manifests {
        let test = RuleTest::of("", ONE_STAGE.with_files(files));
        assert_eq!(failing(&test.findings()), ["distill-count"]);
        let fixed = test.fixed();
        assert_eq!(fixed.file.text().matches("id: integration-verify").count(), 1);
        assert!(failing(&fixed.findings).is_empty(), "{:#?}", fixed.findings);
    }
}

#[test]
fn a_verify_stage_is_put_in_front_of_an_existing_distill_stage() {
    let example = Example::plan(
        "stages: [{id: a}, {id: b, dependencies: [a]}, {id: knowledge-distill, dependencies: [b]}]",
    );
    let fixed = RuleTest::of("stage-not-verified", example.with_files(&[("go.mod", "")])).fixed();
    assert!(fixed.findings.is_empty());
    assert!(fixed.file.text().contains("dependencies: [b, integration-verify]}, {id: integ"));
}

#[test]
fn a_mistyped_dependency_is_not_also_a_fault_of_order() {
    let example = Example::plan(
        "stages: [{id: api}, {id: integration-verify, dependencies: [apy]}, {id: knowledge-distill}]",
    );
    let test = RuleTest::of("", example);
    assert!(test.with_rules("stage-not-verified").marked().is_empty());
    assert!(test.with_rules("stage-not-distilled").marked().is_empty());
}

#[test]
fn a_stage_that_is_meant_to_gather_knowledge_is_left_alone() {
    let example = Example::plan(
        "stages:
  - {id: knowledge-bootstrap}
  - {id: knowledge-of-billing, files: [doc/loom/knowledge/**]}
  - {id: events, name: Acknowledge events}",
    );
    assert_eq!(RuleTest::of("stage-type-guessed", example).marked(), ["Acknowledge events"]);
}

#[test]
fn prose_about_disputes_or_setup_is_no_instruction() {
    let example = Example::stage(
        "setup: [make client]
acceptance: [make check]
description: |
  Let agents dispute the wiring. Setup installs the client for each criterion.
  Never file a dispute. File a dispute against criterion 2.",
    );
    let test = RuleTest::of("", example);
    assert_eq!(
        test.with_rules("description-orders-dispute").marked(),
        ["File a dispute against criterion 2."]
    );
    assert!(test.with_rules("setup-not-in-session").marked().is_empty());
}
