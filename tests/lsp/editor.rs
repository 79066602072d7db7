//! A client that shows one document at a time, and counts in UTF-16.

use serde_json::{Value, json};

use super::connection::Connection;
use crate::support::{LOOM_PLAN, PLAN, Sandbox};

pub(super) struct Editor {
    pub(super) server: Connection,
    pub(super) capabilities: Value,
    pub(super) uri: String,
    pub(super) text: String,
    version: i64,
    last_id: i64,
    /// What arrived during the wait for something else.
    unread: Vec<Value>,
}

impl Editor {
    pub(super) fn start(sandbox: &Sandbox) -> Self {
        let literals = json!({"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}});
        Self::start_with(
            sandbox,
            json!({"capabilities": {"textDocument": {"codeAction": literals}}}),
        )
    }

    pub(super) fn start_with(sandbox: &Sandbox, initialize: Value) -> Self {
        let mut editor = Self {
            server: Connection::start(sandbox.command(LOOM_PLAN).args(["lsp", "--stdio"])),
            capabilities: Value::Null,
            uri: uri(sandbox, PLAN),
            text: String::new(),
            version: 0,
            last_id: 0,
            unread: Vec::new(),
        };
        editor.capabilities =
            editor.request("initialize", initialize)["result"]["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub(super) fn notify(&mut self, method: &str, params: Value) {
        self.server.send(json!({"method": method, "params": params}));
    }

    /// The whole response.
    pub(super) fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        self.server.send(json!({"id": id, "method": method, "params": params}));
        self.wait_for(|message| message["id"] == id && message["method"].is_null())
    }

    /// The result of a request about the document.
    #[track_caller]
    pub(super) fn ask(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": self.uri});
        let mut response = self.request(&format!("textDocument/{method}"), params);
        assert_eq!(response["error"], Value::Null);
        response["result"].take()
    }

    #[track_caller]
    pub(super) fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            match self.unread.iter().position(&is_wanted) {
                Some(index) => return self.unread.remove(index),
                None => self.unread.push(self.server.receive()),
            }
        }
    }

    /// The parameters of the next `publishDiagnostics` for the document.
    pub(super) fn published(&mut self) -> Value {
        let uri = self.uri.clone();
        let is_ours = |message: &Value| message["params"]["uri"] == uri;
        self.wait_for(is_ours)["params"].take()
    }

    /// The next diagnostics for the present version.
    pub(super) fn diagnostics(&mut self) -> Vec<Value> {
        loop {
            let published = self.published();
            if published["version"] == self.version {
                return published["diagnostics"].as_array().unwrap().clone();
            }
        }
    }

    pub(super) fn open(&mut self, text: &str) -> Vec<Value> {
        (self.text, self.version) = (text.to_owned(), self.version + 1);
        let document = json!({"uri": self.uri, "languageId": "markdown", "version": self.version, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.diagnostics()
    }

    /// Sends changes, and leaves `text` to the caller.
    pub(super) fn change(&mut self, changes: Value) {
        self.version += 1;
        let document = json!({"uri": self.uri, "version": self.version});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
    }

    pub(super) fn replace(&mut self, old: &str, new: &str) {
        self.apply(&json!([{"range": self.range_of(old), "newText": new}]));
    }

    /// Makes text edits, which all refer to the present text.
    pub(super) fn apply(&mut self, edits: &Value) {
        let mut edits = edits.as_array().unwrap().clone();
        edits.sort_by_key(|edit| self.span(&edit["range"]).start);
        let changes = edits.iter().rev().map(|edit| {
            self.text.replace_range(self.span(&edit["range"]), edit["newText"].as_str().unwrap());
            json!({"range": edit["range"], "text": edit["newText"]})
        });
        let changes = changes.collect();
        self.change(changes);
    }

    /// Where `needle` first stands.
    pub(super) fn range_of(&self, needle: &str) -> Value {
        let start = self.text.find(needle).unwrap();
        json!({"start": self.position(start), "end": self.position(start + needle.len())})
    }

    pub(super) fn text_in(&self, range: &Value) -> &str {
        &self.text[self.span(range)]
    }

    fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({"line": before.matches('\n').count(), "character": column})
    }

    fn span(&self, range: &Value) -> std::ops::Range<usize> {
        let offset = |position: &Value| {
            let mut offsets = (0..=self.text.len()).filter(|&at| self.text.is_char_boundary(at));
            offsets.find(|&at| self.position(at) == *position).unwrap()
        };
        offset(&range["start"])..offset(&range["end"])
    }
}

pub(super) fn uri(sandbox: &Sandbox, path: &str) -> String {
    format!("file://{}", sandbox.path(path).display())
}

pub(super) fn with_code<'a>(diagnostics: &'a [Value], code: &str) -> Option<&'a Value> {
    diagnostics.iter().find(|diagnostic| diagnostic["code"] == code)
}

/// One text field of each item.
pub(super) fn each<'a>(items: &'a Value, field: &str) -> Vec<&'a str> {
    items.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}
