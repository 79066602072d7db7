//! What is published, for which documents, and where.

use serde_json::{Value, json};

use super::editor::{Editor, uri, with_code};
use super::{FETCH, GAP};
use crate::support::{PLAN, Sandbox, plan_running};

const SCRIPT: (&str, &str) = ("tools/a b.sh", "#!/bin/sh\n: 🚀; go mod download\n");
const RUNS_SCRIPT: &str = "sh 'tools/a b.sh'";

#[test]
fn a_gap_appears_under_its_command_and_goes_with_it() {
    let sandbox = Sandbox::repo(&[]);
    let mut editor = Editor::start(&sandbox);
    let found = editor.open(&plan_running(&format!("echo é🚀 && {FETCH}")).replace('\n', "\r\n"));
    let gap = with_code(&found, GAP).unwrap();
    assert_eq!(editor.text_in(&gap["range"]), FETCH);
    assert_eq!((&gap["source"], &gap["severity"]), (&json!("loom-plan"), &json!(1)));
    assert!(gap["message"].as_str().unwrap().contains("\nhelp: add `proxy.golang.org`"));

    editor.replace("mod download", "version");
    assert_eq!(with_code(&editor.diagnostics(), GAP), None);
}

#[test]
fn positions_count_bytes_if_the_client_can() {
    let sandbox = Sandbox::repo(&[]);
    let general = json!({"positionEncodings": ["utf-16", "utf-8"]});
    let mut editor = Editor::start_with(&sandbox, json!({"capabilities": {"general": general}}));
    assert_eq!(editor.capabilities["positionEncoding"], "utf-8");
    editor.open(&plan_running("echo é🚀 && mod download"));
    let start = json!({"line": 11, "character": 25});
    editor.change(json!([{"range": {"start": start, "end": start}, "text": "go "}]));
    assert_eq!(with_code(&editor.diagnostics(), GAP).unwrap()["range"]["start"], start);
}

#[test]
fn a_burst_of_edits_is_applied_in_order() {
    let sandbox = Sandbox::repo(&[]);
    let mut editor = Editor::start(&sandbox);
    editor.open(&plan_running("@"));
    FETCH.chars().for_each(|typed| editor.replace("@", &format!("{typed}@")));
    editor.replace("@", "");
    let found = editor.diagnostics();
    assert_eq!(editor.text_in(&with_code(&found, GAP).unwrap()["range"]), FETCH);
}

#[test]
fn the_trail_leads_into_a_script() {
    let sandbox = Sandbox::repo(&[SCRIPT]);
    let found = Editor::start(&sandbox).open(&plan_running(RUNS_SCRIPT));
    let place = &with_code(&found, GAP).unwrap()["relatedInformation"][0]["location"];
    assert_eq!(place["uri"], uri(&sandbox, "tools/a%20b.sh"));
    assert_eq!(place["range"]["start"], json!({"line": 1, "character": 6}));
}

#[test]
fn a_half_typed_plan_keeps_the_findings_of_its_sound_parts() {
    let sandbox = Sandbox::repo(&[]);
    let found = Editor::start(&sandbox).open(&plan_running(&format!("{FETCH}\n      depend")));
    assert!(with_code(&found, "yaml-invalid").is_some() && with_code(&found, GAP).is_some());
}

#[test]
fn what_is_no_plan_gets_an_empty_list() {
    let (sandbox, plan) = (Sandbox::repo(&[]), plan_running(FETCH));
    let mut editor = Editor::start(&sandbox);
    for (uri, text) in [
        (uri(&sandbox, "README.md"), "# Shop\n"),
        (uri(&sandbox, "doc/format.md"), &format!("Write this:\n\n````md\n{plan}````\n")),
        (editor.uri.replace("file://", "git:") + "?%7B%7D", &plan),
    ] {
        editor.uri = uri;
        assert_eq!(editor.open(text), [] as [Value; 0], "{}", editor.uri);
    }
}

#[test]
fn a_renamed_plan_takes_its_findings_along() {
    let (sandbox, plan) = (Sandbox::repo(&[]), plan_running(FETCH));
    let mut editor = Editor::start(&sandbox);
    editor.open(&plan);
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri}}));
    assert_eq!(editor.published()["diagnostics"], json!([]));
    editor.uri = uri(&sandbox, "doc/plans/IN_PROGRESS-PLAN-shop.md");
    assert!(with_code(&editor.open(&plan), GAP).is_some());
}

#[test]
fn each_plan_is_checked_against_its_own_repository() {
    let (with_script, without) = (Sandbox::repo(&[SCRIPT]), Sandbox::repo(&[]));
    let mut editor = Editor::start(&without);
    assert_eq!(with_code(&editor.open(&plan_running(RUNS_SCRIPT)), GAP), None);
    editor.uri = uri(&with_script, "PLAN-other.md");
    assert!(with_code(&editor.open(&plan_running(RUNS_SCRIPT)), GAP).is_some());
}

#[test]
fn an_untitled_plan_belongs_to_the_first_workspace_folder() {
    let (first, second) = (Sandbox::repo(&[SCRIPT]), Sandbox::repo(&[]));
    let folders = [&first, &second].map(|it| json!({"uri": uri(it, ""), "name": "shop"}));
    let mut editor =
        Editor::start_with(&first, json!({"capabilities": {}, "workspaceFolders": folders}));
    editor.uri = "untitled:Untitled-1".to_owned();
    assert!(with_code(&editor.open(&plan_running(RUNS_SCRIPT)), GAP).is_some());

    let event = json!({"added": [], "removed": [folders[0]]});
    editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    assert_eq!(with_code(&editor.diagnostics(), GAP), None);
}

#[test]
fn a_plan_outside_any_repository_is_told_so() {
    let says_so = |sandbox: Sandbox| {
        let found = Editor::start(&sandbox).open(&plan_running("go version"));
        found.iter().any(|it| it["message"].as_str().unwrap().contains("in no git repository"))
    };
    assert!(says_so(Sandbox::folder(&[])) && !says_so(Sandbox::repo(&[])));
}

/// Waits for a list of the plan on the disk, with or without the gap.
fn wait_for_saved(editor: &mut Editor, has_gap: bool) -> Vec<Value> {
    loop {
        let published = editor.published();
        let found = published["diagnostics"].as_array().unwrap();
        if published["version"].is_null() && with_code(found, GAP).is_some() == has_gap {
            return found.clone();
        }
    }
}

#[test]
fn the_workspaces_unfinished_plans_keep_their_findings_when_closed() {
    let plan = plan_running(FETCH);
    let sandbox = Sandbox::repo(&[(PLAN, &plan), ("doc/plans/DONE-PLAN-old.md", &plan)]);
    sandbox.link("../link", "shop");
    let folder = uri(&sandbox, "").replace("/shop/", "/link");
    let mut editor = Editor::start_with(&sandbox, json!({"capabilities": {}, "rootUri": folder}));
    editor.uri = format!("{folder}/{PLAN}");
    assert_eq!(editor.server.receive()["params"]["uri"], editor.uri);

    assert_eq!(with_code(&editor.open(&plan_running("go version")), GAP), None);
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri}}));
    assert!(with_code(editor.published()["diagnostics"].as_array().unwrap(), GAP).is_some());

    sandbox.write(PLAN, plan_running("go version"));
    assert!(!wait_for_saved(&mut editor, false).is_empty());
    sandbox.git(&["mv", PLAN, "doc/plans/DONE-PLAN-shop.md"]);
    while !wait_for_saved(&mut editor, false).is_empty() {}
}
