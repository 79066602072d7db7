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
    let offered = actions(&mut editor, "Shop", "source.fixAll");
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
    let change = &actions(&mut editor, FETCH, "quickfix")[0]["edit"]["documentChanges"][0];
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
