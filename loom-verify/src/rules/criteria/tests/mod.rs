mod reviews;

use crate::rules::Example;
use crate::rules::testing::RuleTest;
use crate::testing::check;

fn cases() -> RuleTest {
    RuleTest::of("criteria", Example::NONE)
}

/// For each stage, its findings of this group as "rule at text".
fn check_findings(rows: &[(&str, &str)]) {
    let cases = cases();
    check(rows, |stage| {
        let report = cases.with_stage(stage).report();
        let shown = report
            .findings
            .iter()
            .map(|it| format!("{} at {}", it.rule.id, report.file.slice(it.span)));
        shown.collect::<Vec<_>>().join(", ")
    });
}

#[test]
fn the_field_decides_which_rule_reports_a_mask() {
    check_findings(&[
        ("acceptance: [make || true]", "masked-exit-status at true"),
        ("wiring_tests: [{name: a, command: make; exit 0}]", "masked-exit-status at exit 0"),
        ("setup: [rm a || true, cd .]\nacceptance: [a, b]", "masked-exit-status at true"),
        ("setup: [a]\nacceptance: ['true']", ""),
        ("after_stage: [{command: make || true}]", "check-cannot-fail at true"),
        ("dead_code_check: {command: make || true}", "check-cannot-fail at true"),
        ("dead_code_check: {command: make || true, fail_patterns: [unused]}", ""),
    ]);
}

#[test]
fn other_expectations_can_fail_a_check() {
    check_findings(&[
        ("acceptance: [{command: make | tail, stdout_contains: [ok]}]", ""),
        ("acceptance: [{command: make | tail, exit_code: 1}]", ""),
        ("acceptance: [{command: make | tail, exit_code: 0}]", "check-cannot-fail at tail"),
    ]);
}

#[test]
fn setup_counts_only_where_it_changes_the_criterion() {
    check_findings(&[
        ("setup: [make build]\nacceptance: [make | tail]", "check-cannot-fail at tail"),
        ("setup: [set -e]\nacceptance: [a && (make; echo ok)]", ""),
        ("setup: [set -e]\nacceptance: [make; echo ok]", ""),
        ("setup: [source ./a]\nacceptance: [a, b]", "not-posix-sh at source"),
        ("setup: [echo \"a]\nacceptance: [a, b]", "shell-syntax at \"a"),
        ("setup: ['serve &']\nacceptance: [a, b]", "shell-syntax at 'serve &'"),
    ]);
}

#[test]
fn one_cause_gives_one_finding() {
    check_findings(&[
        ("acceptance: [diff <(a) <(b)]", "not-posix-sh at <(a)"),
        ("acceptance: [make &> log]", "not-posix-sh at &> log"),
        ("acceptance: ['a | b; exit ${PIPESTATUS[0]}']", "pipestatus at ${PIPESTATUS[0]}"),
        ("acceptance: [echo (a)]", "shell-syntax at )"),
    ]);
}

#[test]
fn a_command_cut_short_by_a_yaml_comment_is_told_so() {
    let blames_yaml = |stage: &str| {
        cases().with_stage(stage).findings()[0].help.as_ref().unwrap().contains("YAML")
    };
    assert!(blames_yaml("acceptance:\n  - grep 'issue #4' log"));
    assert!(!blames_yaml("acceptance:\n  - \"grep 'issue\" # why"));
}

#[test]
fn a_command_that_is_never_closed_ends_in_no_mask() {
    check_findings(&[("setup: ['f(|| true']\nacceptance: [a]", "shell-syntax at ||")]);
}

#[test]
fn fixes_give_commands_that_need_no_more() {
    let rows = [
        ("make || true", "make"),
        ("test -z \"$(grep a b || true)\"", "test -z \"$(grep a b || { true; })\""),
        ("make; echo done", "set -e; make; echo done"),
        ("make | tail", "bash -o pipefail -c 'make | tail'"),
        ("source a.sh && test $a == b &> log", ". ./a.sh && test $a = b > log 2>&1"),
        ("diff <(a) b", "bash -c 'diff <(a) b'"),
    ];
    check(&rows, |command| {
        let stage = format!("acceptance:\n  - {command}");
        let fixed = cases().with_stage(&stage).fixed();
        assert!(fixed.findings.is_empty(), "{:#?}", fixed.findings);
        crate::plan::Plan::read(&fixed.file).stages[0].acceptance[0].command.to_string()
    });
}
