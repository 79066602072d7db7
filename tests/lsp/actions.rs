//! Code actions, made as an editor makes them.

use serde_json::{Value, json};

use super::editor::{Editor, each, with_code};
use super::{FETCH, GAP};
use crate::support::{PLAN, Sandbox, plan_running};

const FIX_ALL: &str = "source.fixAll.loom-plan";

fn actions(editor: &mut Editor, needle: &str, only: &str) -> Value {
    let context = json!({"diagnostics": [], "only": [only]});
    editor.ask("codeAction", json!({"range": editor.range_of(needle), "context": context}))
}

fn make(editor: &mut Editor, action: &Value) -> Vec<Value> {
    editor.apply(&action["edit"]["changes"][&editor.uri]);
    editor.diagnostics()
}

#[test]
fn a_quick_fix_clears_its_finding() {
    let sandbox = Sandbox::repo(&[]);
    let mut editor = Editor::start(&sandbox);
    let found = editor.open(&plan_running(FETCH));
    assert_eq!(actions(&mut editor, "Shop", "quickfix"), json!([]));

    let fix = &actions(&mut editor, "mod", "quickfix")[0];
    assert_eq!(
        (&fix["title"], &fix["isPreferred"]),
        (&json!("Allow proxy.golang.org"), &json!(true))
    );
    assert_eq!(fix["diagnostics"].get(0), with_code(&found, GAP));
    assert_eq!(with_code(&make(&mut editor, fix), GAP), None);
}

#[test]
fn fix_all_gives_what_the_command_line_gives() {
    let sandbox = Sandbox::repo(&[]);
    let mut editor = Editor::start(&sandbox);
    editor.open(&plan_running(FETCH).replace("working_dir", "workingDir").replace('\n', "\r\n"));
    let offered = actions(&mut editor, "Shop", FIX_ALL);
    assert_eq!(each(&offered, "kind"), [FIX_ALL]);

    sandbox.write(PLAN, &editor.text);
    sandbox.loom_plan(&["verify", "--fix", PLAN]);
    assert_eq!(offered[0]["edit"]["changes"][&editor.uri].as_array().unwrap().len(), 2);
    assert_eq!(with_code(&make(&mut editor, &offered[0]), GAP), None);
    assert_eq!(editor.text, sandbox.read(PLAN));
    assert_eq!(actions(&mut editor, "Shop", FIX_ALL), json!([]));
}

#[test]
fn edits_carry_the_version_if_the_client_can_check_it() {
    let sandbox = Sandbox::repo(&[]);
    let workspace = json!({"workspaceEdit": {"documentChanges": true}});
    let mut editor =
        Editor::start_with(&sandbox, json!({"capabilities": {"workspace": workspace}}));
    editor.open(&plan_running(FETCH));
    let change = &actions(&mut editor, FETCH, "quickfix")[0]["arguments"][0]["documentChanges"][0];
    assert_eq!(change["textDocument"], json!({"uri": editor.uri, "version": 1}));
}

#[test]
fn an_ignore_comment_comes_after_the_fix_and_hides_the_finding() {
    let sandbox = Sandbox::repo(&[]);
    let mut editor = Editor::start(&sandbox);
    editor.open(&plan_running(FETCH));
    let offered = actions(&mut editor, "mod", "quickfix");
    assert_eq!(
        each(&offered, "title"),
        ["Allow proxy.golang.org", "Ignore registry-unreachable here"]
    );
    let left = make(&mut editor, &offered[1]);
    assert_eq!((with_code(&left, GAP), with_code(&left, "unused-ignore")), (None, None));
}

#[test]
fn a_general_fix_all_grants_nothing() {
    let sandbox = Sandbox::repo(&[("package.json", r#"{"dependencies": {"left-pad": "1"}}"#)]);
    let sound = plan_running("curl -f https://status.example.com");
    for only in [json!(["source.fixAll"]), json!(["source"]), Value::Null] {
        let mut editor = Editor::start(&sandbox);
        editor.open(&sound.replace("working_dir", "working-dir"));
        assert!(actions(&mut editor, "Shop", FIX_ALL).to_string().contains("status.example.com"));

        let context = json!({"diagnostics": [], "only": only});
        let offered =
            editor.ask("codeAction", json!({"range": editor.range_of("Shop"), "context": context}));
        make(&mut editor, &offered[0]);
        let text = &editor.text;
        assert!(
            !["working-dir", "sandbox", "provision"].iter().any(|it| text.contains(it)),
            "{text}"
        );
    }
}

#[test]
fn a_client_without_action_literals_gets_commands() {
    let sandbox = Sandbox::repo(&[]);
    let mut editor = Editor::start_with(&sandbox, json!({"capabilities": {}}));
    assert_eq!(editor.capabilities["codeActionProvider"], true);
    editor.open(&plan_running(FETCH));
    let command = actions(&mut editor, "mod", "quickfix")[0].take();
    assert_eq!(command["command"], editor.capabilities["executeCommandProvider"]["commands"][0]);

    editor
        .server
        .send(json!({"id": "run", "method": "workspace/executeCommand", "params": command}));
    let request = editor.wait_for(|message| message["method"] == "workspace/applyEdit");
    assert_eq!(with_code(&make(&mut editor, &request["params"]), GAP), None);
    editor.server.send(json!({"id": request["id"], "result": {"applied": true}}));
    assert_eq!(editor.wait_for(|message| message["id"] == "run")["error"], Value::Null);
}

#[test]
fn an_empty_plan_offers_what_new_writes() {
    let sandbox = Sandbox::repo(&[("go.mod", "module example.com/shop\n")]);
    let mut editor = Editor::start(&sandbox);
    let found = editor.open("");
    assert_eq!((found.len(), &found[0]["severity"]), (1, &json!(3)));
    let offered = actions(&mut editor, "", "quickfix");
    assert_eq!(each(&offered, "title"), ["Start a plan for this repository"]);
    make(&mut editor, &offered[0]);
    sandbox.loom_plan(&["new", "Shop"]).exits(0);
    assert_eq!(editor.text, sandbox.read(PLAN));
}
