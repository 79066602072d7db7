//! Findings follow the disk and the settings. This client watches no files.

use serde_json::{Value, json};

use super::editor::{Editor, with_code};
use super::{FETCH, GAP};
use crate::support::{Sandbox, plan_running};

const QUIET_SCRIPT: &str = "#!/bin/sh\ngo version\n";
const FETCHING_SCRIPT: &str = "#!/bin/sh\ngo mod download\n";

/// Opens a plan that runs `command`, and waits for `change` to bring a message with `expected`.
#[track_caller]
fn assert_refreshes(sandbox: &Sandbox, command: &str, expected: &str, change: impl FnOnce()) {
    let mut editor = Editor::start(sandbox);
    assert!(!mention(&editor.open(&plan_running(command)), expected));
    change();
    while !mention(&editor.diagnostics(), expected) {}
}

fn mention(diagnostics: &[Value], text: &str) -> bool {
    diagnostics.iter().any(|it| it["message"].as_str().unwrap().contains(text))
}

#[test]
fn a_script_changes() {
    let sandbox = Sandbox::repo(&[("check.sh", QUIET_SCRIPT)]);
    assert_refreshes(&sandbox, "./check.sh", FETCH, || sandbox.write("check.sh", FETCHING_SCRIPT));
}

#[test]
fn a_package_script_changes() {
    let manifest = |script: &str| json!({"scripts": {"check": script}}).to_string();
    let sandbox = Sandbox::repo(&[("package.json", &manifest("go version"))]);
    assert_refreshes(&sandbox, "npm run check", FETCH, || {
        sandbox.write("package.json", manifest(FETCH))
    });
}

#[test]
fn a_hook_appears() {
    let sandbox = Sandbox::repo(&[]);
    assert_refreshes(&sandbox, "go version", FETCH, || {
        sandbox.write(".git/hooks/pre-commit", FETCHING_SCRIPT)
    });
}

#[test]
fn gits_config_changes() {
    let sandbox = Sandbox::repo(&[("checks/pre-commit", FETCHING_SCRIPT)]);
    for scope in ["--local", "--global"] {
        let config = |args: &[&str]| drop(sandbox.git(&[&["config", scope], args].concat()));
        assert_refreshes(&sandbox, "go version", FETCH, || config(&["core.hooksPath", "checks"]));
        config(&["--unset", "core.hooksPath"]);
    }
}

#[test]
fn the_folder_becomes_a_repository() {
    let sandbox = Sandbox::folder(&[("check.sh", FETCHING_SCRIPT)]);
    assert_refreshes(&sandbox, "./check.sh", FETCH, || drop(sandbox.git(&["init", "--quiet"])));
}

#[test]
fn a_broken_config_is_shown_until_it_is_mended() {
    let sandbox = Sandbox::repo(&[("loom-plan.toml", "\ntarget = confined\n")]);
    let mut editor = Editor::start(&sandbox);
    let found = editor.open(&plan_running(FETCH));
    assert!(mention(&found, "loom-plan.toml: line 2") && with_code(&found, GAP).is_some());

    sandbox.write("loom-plan.toml", "[registries]\ngo = 'go.example.com'\n");
    while !mention(&editor.diagnostics(), "`go.example.com`") {}
}

#[test]
fn the_clients_target_wins_over_the_repositorys() {
    let sandbox = Sandbox::repo(&[("loom-plan.toml", "target = 'sandbox'")]);
    let options = json!({"capabilities": {}, "initializationOptions": {"target": "confined"}});
    let mut editor = Editor::start_with(&sandbox, options);
    assert!(mention(&editor.open(&plan_running(FETCH)), "a confined check"));

    let settings = json!({"settings": {"loom-plan": {"target": "open"}}});
    editor.notify("workspace/didChangeConfiguration", settings);
    assert!(!mention(&editor.diagnostics(), "a confined check"));
    let warning = editor.wait_for(|message| message["method"] == "window/showMessage");
    assert!(mention(&[warning["params"].clone()], "`open` is no target"));
}

#[test]
fn inlay_hints_refresh_even_if_the_findings_stay() {
    let sandbox = Sandbox::repo(&[("check.sh", QUIET_SCRIPT)]);
    let workspace = json!({"inlayHint": {"refreshSupport": true}});
    let mut editor =
        Editor::start_with(&sandbox, json!({"capabilities": {"workspace": workspace}}));
    let provision = "provision: [{working_dir: ., command: ./check.sh}]\n  stages:";
    editor.open(&plan_running("go version").replace("stages:", provision));
    sandbox.write("check.sh", FETCHING_SCRIPT);
    let range = json!({"range": editor.range_of(provision)});
    while editor.ask("inlayHint", range.clone()) == json!([]) {
        editor.wait_for(|message| message["method"] == "workspace/inlayHint/refresh");
    }
}
