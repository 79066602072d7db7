//! How the server ends, and what it survives.

use serde_json::{Value, json};

use super::editor::{Editor, with_code};
use super::{FETCH, GAP};
use crate::support::{Sandbox, plan_running};

/// Unlike `Child::wait` alone, it leaves the input open.
fn exit_code(editor: &mut Editor) -> Option<i32> {
    let _input = editor.server.process.stdin.take();
    editor.server.process.wait().unwrap().code()
}

#[test]
fn exit_ends_it_and_wants_a_shutdown_first() {
    for (shuts_down, code) in [(true, 0), (false, 1)] {
        let mut editor = Editor::start(&Sandbox::folder(&[]));
        if shuts_down {
            assert_eq!(editor.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
        }
        editor.notify("exit", Value::Null);
        assert_eq!(exit_code(&mut editor), Some(code));
    }
}

#[test]
fn it_ends_when_its_input_closes_in_the_middle_of_a_message() {
    let mut editor = Editor::start(&Sandbox::folder(&[]));
    editor.server.send_bytes(b"Content-Length: 99999999999\r\n\r\n{");
    editor.server.process.stdin = None;
    assert_eq!(exit_code(&mut editor), Some(0));
}

#[test]
fn malformed_messages_are_refused_one_by_one() {
    let sandbox = Sandbox::repo(&[]);
    let mut editor = Editor::start(&sandbox);
    editor.server.send_bytes(b"noise\r\n\r\nContent-Length: many\r\n\r\n{}");
    let bodies: [(&[u8], i64); 5] = [
        (b"{oops", -32700),
        (b"", -32700),
        (b"\xff", -32700),
        (b"[]", -32600),
        (b"{\"id\":9}", -32600),
    ];
    for (body, code) in bodies {
        editor.server.send_body(body);
        assert_eq!(editor.server.receive()["error"]["code"], code);
    }
    for (method, code) in
        [("nonsense", -32601), ("$/nonsense", -32601), ("textDocument/codeAction", -32602)]
    {
        assert_eq!(editor.request(method, json!({"range": 1}))["error"]["code"], code);
    }
    editor.notify("textDocument/didOpen", json!({"textDocument": 1}));
    editor.change(json!([{"text": "a document that is not open"}]));
    assert!(with_code(&editor.open(&plan_running(FETCH)), GAP).is_some());
}

#[test]
fn an_edit_out_of_range_lands_at_the_nearest_place() {
    let sandbox = Sandbox::repo(&[]);
    let mut editor = Editor::start(&sandbox);
    editor.open(&plan_running("go mod"));
    let at = |line: u32, character: u32| json!({"line": line, "character": character});
    editor.change(json!([
        {"range": {"start": at(11, 900), "end": at(11, 800)}, "text": " download"},
        {"range": {"start": at(900, 0), "end": at(901, 5)}, "text": "The end."},
    ]));
    assert!(with_code(&editor.diagnostics(), GAP).is_some());
}

#[test]
fn a_cancelled_request_still_gets_an_answer() {
    let sandbox = Sandbox::repo(&[]);
    let mut editor = Editor::start(&sandbox);
    editor.open(&plan_running(FETCH));
    let params = json!({"textDocument": {"uri": editor.uri}, "range": editor.range_of(FETCH), "context": {"diagnostics": []}});
    editor
        .server
        .send(json!({"id": "late", "method": "textDocument/codeAction", "params": params}));
    editor.notify("$/cancelRequest", json!({"id": "late"}));
    editor.notify("$/cancelRequest", json!({"id": "never sent"}));
    let response = editor.wait_for(|message| message["id"] == "late");
    assert!(response["error"]["code"] == -32800 || response["result"].is_array(), "{response}");
    assert!(editor.ask("codeAction", params).is_array());
}

#[test]
fn a_response_from_the_client_gets_no_answer() {
    let mut editor = Editor::start(&Sandbox::folder(&[]));
    editor.server.send(json!({"id": 7, "result": null}));
    editor.server.send(json!({"id": 8, "method": "shutdown"}));
    assert_eq!(editor.server.receive()["id"], 8);
}

#[test]
fn it_stays_in_step_after_an_edit_that_holds_a_lone_surrogate() {
    let sandbox = Sandbox::repo(&[]);
    // Columns 15 and 16 hold the rocket. Each edit leaves the fetch at this line and column.
    let edits: [(&[u8], [u32; 2], [u32; 2]); 6] = [
        (br"\ud83d", [15, 15], [11, 22]),
        (br"\uDE80\ud83d\ud83d\ude80", [15, 15], [11, 25]),
        (br"\\ud83d", [15, 15], [11, 27]),
        (br"\ud83d\n          ", [15, 15], [12, 16]),
        (b"", [15, 16], [11, 20]),
        (b"\xff", [16, 16], [11, 22]),
    ];
    for (text, [from, to], [line, character]) in edits {
        let mut editor = Editor::start(&sandbox);
        editor.open(&plan_running(&format!("echo 🚀 && {FETCH}")));
        let at = |character| json!({"line": 11, "character": character});
        let change = json!({"range": {"start": at(from), "end": at(to)}, "text": "TEXT"});
        let params =
            json!({"textDocument": {"uri": editor.uri, "version": 2}, "contentChanges": [change]});
        let message =
            json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params})
                .to_string();
        let (before, after) = message.split_once("TEXT").unwrap();
        editor.server.send_body(&[before.as_bytes(), text, after.as_bytes()].concat());

        let published = editor.published();
        let gap = with_code(published["diagnostics"].as_array().unwrap(), GAP).unwrap();
        assert_eq!(gap["range"]["start"], json!({"line": line, "character": character}));
    }
}
