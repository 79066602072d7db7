//! Each request's answer reaches the client, at the right positions.

use serde_json::{Value, json};

use super::editor::{Editor, each};
use crate::support::{Sandbox, markdown};

const STAGES: &str = "loom:
  version: 2
  stages:
    - {name: Daten 🚀, id: 'db', working_dir: ., acceptance: ['go mod download']}
    - id: api
      dependencies: [db]
      model: so
    - ";

fn editing(capabilities: Value) -> (Sandbox, Editor) {
    let sandbox = Sandbox::repo(&[]);
    let mut editor = Editor::start_with(&sandbox, json!({"capabilities": capabilities}));
    editor.open(&markdown(STAGES));
    (sandbox, editor)
}

/// With the cursor after `needle`.
fn ask_after(editor: &mut Editor, method: &str, needle: &str, mut params: Value) -> Value {
    params["position"] = editor.range_of(needle)["end"].take();
    editor.ask(method, params)
}

#[test]
fn hover() {
    let (_sandbox, mut editor) = editing(json!({}));
    let hover = ask_after(&mut editor, "hover", "go mod", json!({}));
    assert_eq!(editor.text_in(&hover["range"]), "go mod download");
    assert!(hover["contents"]["value"].as_str().unwrap().contains("not allowed in stage `db`"));
    assert_eq!(ask_after(&mut editor, "hover", "# Plan", json!({})), Value::Null);
}

#[test]
fn completion_replaces_the_typed_word() {
    let (_sandbox, mut editor) = editing(json!({}));
    let items = ask_after(&mut editor, "completion", "model: so", json!({}))["items"].take();
    assert_eq!(each(&items, "label"), ["haiku", "sonnet", "opus", "fable"]);
    editor.apply(&json!([items[1]["textEdit"]]));
    assert!(editor.text.contains("model: sonnet\n"));
}

#[test]
fn placeholders_go_only_to_a_client_that_takes_them() {
    for (takes_snippets, start) in
        [(true, "id: ${1:new-stage}\n  name: ${2:"), (false, "id: new-stage\n      name: New")]
    {
        let completion = json!({"completionItem": {"snippetSupport": takes_snippets}});
        let (_sandbox, mut editor) = editing(json!({"textDocument": {"completion": completion}}));
        let stage = &ask_after(&mut editor, "completion", "so\n    - ", json!({}))["items"][0];
        assert!(stage["textEdit"]["newText"].as_str().unwrap().starts_with(start), "{stage}");
    }
}

#[test]
fn definition_and_references() {
    let (_sandbox, mut editor) = editing(json!({}));
    let definition = ask_after(&mut editor, "definition", "[d", json!({}));
    assert_eq!(definition, json!({"uri": editor.uri, "range": editor.range_of("db")}));
    for (with_definition, lines) in [(true, json!([7, 9])), (false, json!([9]))] {
        let context = json!({"context": {"includeDeclaration": with_definition}});
        let found = ask_after(&mut editor, "references", "'d", context);
        let starts =
            found.as_array().unwrap().iter().map(|it| it["range"]["start"]["line"].clone());
        assert_eq!(starts.collect::<Value>(), lines);
    }
}

#[test]
fn rename() {
    let (_sandbox, mut editor) = editing(json!({}));
    assert_eq!(ask_after(&mut editor, "prepareRename", "'d", json!({})), editor.range_of("db"));
    let position = editor.range_of("db")["start"].take();
    let taken =
        json!({"textDocument": {"uri": editor.uri}, "position": position, "newName": "api"});
    let refusal = editor.request("textDocument/rename", taken);
    assert_eq!(refusal["error"]["message"], "another stage has the id `api`");

    let edit = ask_after(&mut editor, "rename", "[d", json!({"newName": "store"}));
    editor.apply(&edit["changes"][&editor.uri]);
    assert_eq!(editor.text, markdown(&STAGES.replace("db", "store")));
}

#[test]
fn outline() {
    for (nests, range) in [(true, "/1/range"), (false, "/1/location/range")] {
        let symbols = json!({"hierarchicalDocumentSymbolSupport": nests});
        let (_sandbox, mut editor) = editing(json!({"textDocument": {"documentSymbol": symbols}}));
        let stages = editor.ask("documentSymbol", json!({}));
        assert_eq!(each(&stages, "name"), ["db", "api"]);
        let text = editor.text_in(stages.pointer(range).unwrap());
        assert!(text.starts_with("id: api") && text.ends_with("model: so"), "{text}");
    }
}

#[test]
fn inlay_hints() {
    let (_sandbox, mut editor) = editing(json!({}));
    let hints = editor.ask("inlayHint", json!({"range": editor.range_of(STAGES)}));
    assert_eq!(each(&hints, "label"), ["needs proxy.golang.org"]);
    assert_eq!(hints[0]["position"], editor.range_of("download'")["end"]);
    assert_eq!(editor.ask("inlayHint", json!({"range": editor.range_of("id: api")})), json!([]));
}

#[test]
fn a_fetch_that_will_work_does_not_read_like_a_gap() {
    let (_sandbox, mut editor) = editing(json!({}));
    let environment = "provision: [{working_dir: ., command: go install example.com/lint@v1}]
  sandbox: {network: {allowed_domains: [proxy.golang.org]}}
  stages:";
    editor.replace("stages:", environment);
    let hints = editor.ask("inlayHint", json!({"range": editor.range_of(&editor.text)}));
    let labels = each(&hints, "label");
    assert!(labels[0].starts_with("fetches from proxy.golang.org"), "{labels:?}");
    assert!(!labels.concat().contains("needs"), "{labels:?}");
}

#[test]
fn markdown_goes_only_to_a_client_that_shows_it() {
    for (formats, start) in [(["markdown"], "**model**: "), (["plaintext"], "model: ")] {
        let completion = json!({"completionItem": {"documentationFormat": formats}});
        let abilities = json!({"hover": {"contentFormat": formats}, "completion": completion});
        let (_sandbox, mut editor) = editing(json!({"textDocument": abilities}));
        let hover = ask_after(&mut editor, "hover", "  mod", json!({}))["contents"].take();
        let items = ask_after(&mut editor, "completion", "  mod", json!({}))["items"].take();
        let item = items.as_array().unwrap().iter().find(|it| it["label"] == "model").unwrap();
        assert_eq!((&hover["kind"], &hover), (&json!(formats[0]), &item["documentation"]));
        assert!(hover["value"].as_str().unwrap().starts_with(start), "{hover}");
    }
}

#[test]
fn a_list_that_would_take_the_next_enter_waits_to_be_asked_for() {
    for (line, trigger_kind) in [("contracts: ", 2), ("model: opus", 3)] {
        let (_sandbox, mut editor) = editing(json!({}));
        editor.replace("model: so", line);
        let mut ask = |kind| {
            ask_after(&mut editor, "completion", line, json!({"context": {"triggerKind": kind}}))
        };
        assert!(ask(trigger_kind).is_null() && ask(1)["items"].is_array(), "{line}");
    }
}

#[test]
fn a_key_leads_on_to_its_values_if_the_client_has_the_command() {
    for commands in [json!(["loom-plan.suggest"]), json!([])] {
        let completion = json!({"completion": {"completionItem": {"snippetSupport": true}}});
        let (_sandbox, mut editor) =
            editing(json!({"textDocument": completion, "experimental": {"commands": commands}}));
        editor.replace("dependencies: [db]", "dep");
        let items = ask_after(&mut editor, "completion", "  dep", json!({}))["items"].take();
        let key =
            items.as_array().unwrap().iter().find(|it| it["label"] == "dependencies").unwrap();
        assert_eq!(key["textEdit"]["newText"], "dependencies: [$0]");
        assert_eq!(key["command"]["command"], commands[0]);
    }
}

#[test]
fn stage_graph() {
    let (_sandbox, mut editor) = editing(json!({}));
    let stages =
        editor.request("loom-plan/stageGraph", json!({"uri": editor.uri}))["result"].take();
    assert_eq!(each(&stages, "id"), ["db", "api"]);
    assert_eq!(stages[1]["dependencies"], json!(["db"]));
}
