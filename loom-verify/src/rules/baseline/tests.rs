use crate::Severity::{Hint, Warning};
use crate::rules::Example;
use crate::rules::testing::RuleTest;

const PROJECT: Example = Example::NONE
    .with_files(&[
        ("go.mod", "module shop\n"),
        ("src/cart.go", "func Total() {}\n"),
        ("src/.hidden", "secret\n"),
        ("empty", ""),
    ])
    .with_untracked(&[
        (".env", "KEY=1"),
        ("notes.txt", ""),
        ("go.mod", "module shop\nrequire chi\n"),
    ]);

fn green() -> RuleTest {
    RuleTest::of("already-green", PROJECT)
}

#[test]
fn searches_and_file_tests_are_evaluated_at_head() {
    let cases = green();
    for command in [
        "grep -rqE 'func (Total|Sum)' src",
        "rg -qiw total src",
        "grep -qxF 'module shop' go.mod",
        "test -f go.mod",
        "[ -d src ] && cd src && grep 'Total()' cart.go >/dev/null",
        "grep -q module go.mod missing",
        "grep -rq secret src",
    ] {
        assert!(cases.rules_for(command).contains(&"already-green"), "{command}");
    }
    cases.allows(&[
        "grep -q chi go.mod", "rg -q secret src", "rg -qw Tot src", "grep -q Total src",
        "grep module go.mod missing", "test -s empty", "test -f src", "test ! -e never",
        "test -f go.mod && make", "test -f go.mod && test -f new", "grep -v chi go.mod",
        "grep -q module go.mod | cat", "grep -q 'a|module' go.mod",
    ]);
}

#[test]
fn the_expected_status_counts() {
    let cases = green();
    assert_eq!(cases.severities("acceptance: [{command: rg -q Sum src, exit_code: 1}]"), [Warning]);
    assert_eq!(cases.severities("acceptance: [{command: rg -q Total src, exit_code: 1}]"), []);
    assert_eq!(cases.severities("after_stage: [{command: '! rg -q Sum src'}]"), [Hint]);
}

#[test]
fn wiring_and_artifacts_are_evaluated_too() {
    let cases = green();
    let wiring = "wiring: [{source: src/*.go, pattern: Total}, {source: go.mod, pattern: chi}]";
    assert_eq!(cases.with_stage(wiring).marked(), ["Total"]);
    assert_eq!(cases.severities("artifacts: [go.mod, src/*.go]"), [Hint]);
    assert_eq!(cases.severities("artifacts: [go.mod, src/new.go]"), []);
}

#[test]
fn a_guard_is_meant_to_pass() {
    let cases = green();
    assert_eq!(
        cases.severities("acceptance: [{command: test -f go.mod, description: Still a module}]"),
        []
    );
    assert_eq!(
        cases.severities("before_stage: [{command: test -f go.mod}]\nacceptance: [test -f go.mod]"),
        []
    );
}

#[test]
fn a_started_plan_is_not_held_against_head() {
    let mut test =
        RuleTest::of("baseline", PROJECT).with_stage("acceptance: [test -f go.mod, grep KEY .env]");
    assert_eq!(test.findings().len(), 2);
    test.file = crate::SourceFile::new(test.folder.path("IN_PROGRESS-PLAN-a.md"), test.file.text());
    assert!(test.findings().is_empty());
}

#[test]
fn an_untracked_operand_is_fine_if_the_stage_creates_it() {
    let cases = RuleTest::of("operand-untracked", PROJECT);
    cases.marks("cargo build && test -s .env", &[".env"]);
    cases.allows(&["grep -q a missing", "test ! -e .env", "cp go.mod .env && grep -q a .env"]);
    assert_eq!(cases.with_stage("wiring: [{source: notes.txt}]").marked(), ["notes.txt"]);
    assert_eq!(cases.severities("files: [notes.txt]\nacceptance: [grep -q a notes.txt]"), []);
}

#[test]
fn a_repository_without_a_commit_gets_a_note_instead() {
    let test = green().with_stage("acceptance: [test -f go.mod]");
    test.folder.git(&["update-ref", "-d", "HEAD"]);
    let report = test.report();
    assert!(report.findings.is_empty() && report.notes[0].contains("no commit yet"));
}
