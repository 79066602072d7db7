use super::*;
use crate::Target;
use crate::testing::{TestRepo, two_stages, with_cursor};

const ALLOWED: &str = "sandbox: {network: {allowed_domains: [proxy.golang.org]}}";

fn shown_in(repo: &Repo, config: &Config, text: &str) -> String {
    let (file, offset) = with_cursor(text);
    hover(&file, repo, config, offset).map(|hover| hover.markdown).unwrap_or_default()
}

fn shown(plan_keys: &str, stage_keys: &str) -> String {
    shown_in(&Repo::none(), &Config::default(), &two_stages(plan_keys, stage_keys))
}

#[test]
fn a_key_has_its_meaning_and_default() {
    assert_eq!(
        shown("", "acceptance: [{command: x, exit¦_code: 1}]"),
        "**exit_code**: a whole number\n\nThe exact exit status expected.\n\nDefault: `0`"
    );
    assert!(shown("", "working_dir¦: .").ends_with("Required."));
    assert_eq!(shown("", "nonsense¦: 1"), "");
}

#[test]
fn a_command_says_whether_its_hosts_are_allowed() {
    let fetch = "acceptance: ['go mod¦ download']";
    assert!(shown("", fetch).starts_with(
        "`go mod download` fetches from the Go module proxy:\n\n\
         - `proxy.golang.org`: not allowed in stage `api`"
    ));
    assert!(shown(ALLOWED, fetch).contains("`proxy.golang.org`: allowed in stage `api`"));
    assert!(shown("provision: [{command: go¦ mod download}]", "").contains("network is open"));

    let mut config = Config::default();
    config.set_target(Target::Confined);
    assert!(
        shown_in(&Repo::none(), &config, &two_stages(ALLOWED, fetch)).contains("has no network")
    );
}

#[test]
fn a_hover_is_about_the_command_under_the_cursor() {
    for (command, expected) in [
        ("go¦ version && go mod download", "No fetch by `go version` is known."),
        ("go mod download; echo $(go ¦version)", "No fetch by `go version` is known."),
        ("go version &¦& go mod download", ""),
    ] {
        assert_eq!(shown("", &format!("acceptance: ['{command}']")), expected);
    }
    let repo = TestRepo::new(&[("get.sh", "go mod download\n"), ("quiet.sh", "go version\n")]);
    let shown = |command: &str| {
        shown_in(
            &repo.open(),
            &Config::default(),
            &two_stages("", &format!("acceptance: [{command}]")),
        )
    };
    let (fetching, quiet) = (shown("sh ¦get.sh; sh quiet.sh"), shown("sh get.sh; sh ¦quiet.sh"));
    assert!(
        fetching.contains("proxy.golang.org") && fetching.ends_with("- `get.sh`"),
        "{fetching}"
    );
    assert!(
        quiet.starts_with("No fetch") && quiet.ends_with("It runs:\n\n- `quiet.sh`"),
        "{quiet}"
    );
}

#[test]
fn credentials_are_left_out() {
    let shown = shown("", "setup: ['GOPROXY=https://me:hunter2@go.example.com go¦ mod download']");
    assert!(shown.contains("`go.example.com`") && !shown.contains("hunter2"), "{shown}");
}

#[test]
fn a_domain_lists_the_checks_and_hooks_that_rely_on_its_list() {
    let repo = TestRepo::new(&[]);
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\ngo install example.com/lint@v1\n");
    let shown = |stage_keys: &str| {
        let text = two_stages(
            &ALLOWED.replace("proxy", "*¦").replace('[', "['").replace(']', "']"),
            stage_keys,
        );
        shown_in(&repo.open(), &Config::default(), &text)
    };
    let both = shown("acceptance: [go mod download]");
    assert!(both.contains("- stage `api`, for `go mod download`"), "{both}");
    assert!(both.contains("- stage `db`, for `go install") && both.contains("`pre-commit` hook"));
    assert!(!shown("acceptance: [go mod download]\nsandbox: {network: {}}").contains("`api`"));
}

#[test]
fn a_dependency_names_its_stage() {
    assert_eq!(shown("", "dependencies: [d¦b]"), "The standard stage `db`: `Database`");
}
