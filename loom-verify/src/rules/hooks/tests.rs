use crate::Severity::{self, Error, Hint, Warning};
use crate::rules::Example;
use crate::rules::testing::RuleTest;

const FETCH: &str = "#!/bin/sh\ngo get example.com/m";
const NEEDS: &str = "hook-needs-registry";
const ABSENT: &str = "hook-absent-in-worktree";

/// Compares the findings of all the rules on hooks, each with its stages.
#[track_caller]
fn check(example: Example, expected: &[(&str, Severity, &str)]) {
    let findings = RuleTest::of("hooks", example).findings();
    let found: Vec<_> =
        findings.iter().map(|it| (it.rule.id(), it.severity, it.stages.join(" "))).collect();
    let expected: Vec<_> = expected.iter().map(|it| (it.0, it.1, it.2.to_owned())).collect();
    assert_eq!(found, expected);
}

const STAGES: Example = Example::plan(
    "stages:
  - {id: learn, name: Learn, stage_type: knowledge, working_dir: .}
  - {id: work, name: Work, working_dir: .}
  - {id: own, name: Own, working_dir: ., sandbox: {network: {allowed_domains: [example.com]}}}
  - {id: open, name: Open, working_dir: ., sandbox: {enabled: false}}",
);

#[test]
fn all_hooks_and_stages_that_lack_the_same_hosts_make_one_finding_with_one_fix() {
    let example = STAGES
        .with_untracked(&[(".git/hooks/pre-commit", FETCH), (".git/hooks/commit-msg", FETCH)]);
    check(example, &[(NEEDS, Error, "learn work own")]);
    assert!(RuleTest::of(NEEDS, example).fixed().findings.is_empty());
}

#[test]
fn a_knowledge_stage_runs_the_hook_of_the_main_checkout() {
    let example = STAGES
        .with_untracked(&[(".git/hooks/pre-commit", FETCH)])
        .with_git_config(&[("core.hooksPath", ".git/hooks")]);
    check(example, &[(NEEDS, Error, "learn"), (ABSENT, Warning, "work own open")]);
}

#[test]
fn the_hook_that_git_runs_on_the_host_needs_nothing() {
    check(Example::NONE.with_untracked(&[(".git/hooks/post-checkout", FETCH)]), &[]);
}

#[test]
fn provision_can_turn_hooks_on() {
    let example = Example::NONE.with_files(&[
        (".husky/pre-commit", "go get example.com/m"),
        ("package.json", r#"{"scripts": {"prepare": "husky"}}"#),
    ]);
    let inert = [("hook-not-configured", Hint, "work")];
    check(
        example.in_plan("provision: [{working_dir: ., command: npm ci --ignore-scripts}]"),
        &inert,
    );
    check(
        example.in_plan("provision: [{working_dir: ., command: npm ci}]"),
        &[(NEEDS, Error, "work")],
    );

    let configures =
        Example::plan("provision: [{working_dir: ., command: git config core.hooksPath h}]");
    check(configures.with_files(&[("h/pre-commit", FETCH)]), &[(NEEDS, Error, "work")]);
}

#[test]
fn an_older_husky_stops_the_commit_until_it_is_installed() {
    let example = Example::NONE
        .with_files(&[(".husky/pre-commit", "#!/bin/sh\n. \"$(dirname \"$0\")/_/husky.sh\"\ntrue")])
        .with_git_config(&[("core.hooksPath", ".husky")]);
    check(example, &[(ABSENT, Error, "work")]);
    check(example.in_plan("provision: [{working_dir: ., command: npx husky install}]"), &[]);
}

#[test]
fn a_folder_that_a_hook_calls_into_is_in_use() {
    let example = Example::NONE
        .with_files(&[(".githooks/pre-commit", FETCH)])
        .with_untracked(&[(".git/hooks/pre-commit", "#!/bin/sh\nexec .githooks/pre-commit")]);
    check(example, &[(NEEDS, Error, "work")]);
}

#[test]
fn pre_commit_clones_its_repositories_unless_provision_has() {
    let example = Example::NONE
        .with_files(&[(
            ".pre-commit-config.yaml",
            "repos: [{repo: 'https://example.com/a', hooks: [{id: a}]}]",
        )])
        .with_untracked(&[(".git/hooks/pre-commit", "#!/bin/sh\npre-commit run")]);
    check(example, &[(NEEDS, Warning, "work")]);
    assert_eq!(RuleTest::of(NEEDS, example).findings()[0].hosts, ["example.com"]);
    check(example.in_plan("provision: [{working_dir: ., command: pre-commit install-hooks}]"), &[]);
}

#[test]
fn pre_commit_builds_an_environment_only_for_a_hook_that_runs() {
    let config = &[(
        ".pre-commit-config.yaml",
        "repos:
  - repo: local
    hooks: [{id: a, language: golang, entry: a, additional_dependencies: [a], stages: [manual]}]",
    )];
    let cases = RuleTest::of("registry-cold-cache", Example::NONE.with_files(config));
    let hosts = |stage| {
        let findings = cases.with_stage(stage).findings();
        findings.into_iter().flat_map(|finding| finding.hosts).collect::<Vec<_>>()
    };
    assert_eq!(hosts("acceptance: [pre-commit run --hook-stage manual]"), ["proxy.golang.org"]);
    assert!(hosts("acceptance: [pre-commit run]").is_empty());
}

#[test]
fn a_committed_hook_that_is_not_checked_out_does_not_pass_in_silence() {
    let example = Example::NONE.with_files(&[("hooks/pre-commit", FETCH)]);
    let test = RuleTest::of("not-checked", example.with_git_config(&[("core.hooksPath", "hooks")]));
    std::fs::remove_file(test.folder.path("hooks/pre-commit")).unwrap();
    assert!(test.findings()[0].message.contains("hooks/pre-commit"));
}
