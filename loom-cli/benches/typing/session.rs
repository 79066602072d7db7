//! A server with one plan open.

use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::connection::Connection;

pub(crate) struct Session {
    server: Connection,
    uri: String,
    version: i64,
}

impl Session {
    pub(crate) fn open(path: &Path, text: &str) -> Self {
        let mut server =
            Connection::start(Command::new(env!("CARGO_BIN_EXE_loom-plan")).arg("lsp"));
        server.send(json!({"id": 1, "method": "initialize", "params": {"capabilities": {}}}));
        server.receive();
        let mut session = Self { server, uri: uri_of(path), version: 0 };
        let document =
            json!({"uri": session.uri, "languageId": "markdown", "version": 0, "text": text});
        session.await_diagnostics("textDocument/didOpen", json!({"textDocument": document}));
        session
    }

    /// How long the diagnostics take to arrive and be parsed.
    pub(crate) fn edit(&mut self, line: usize, columns: Range<usize>, text: &str) -> Duration {
        self.version += 1;
        let at = |column: usize| json!({"line": line, "character": column});
        let params = json!({
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"range": {"start": at(columns.start), "end": at(columns.end)}, "text": text}],
        });
        let start = Instant::now();
        self.await_diagnostics("textDocument/didChange", params);
        start.elapsed()
    }

    pub(crate) fn resident_kib(&self) -> u64 {
        let id = self.server.process.id().to_string();
        let output = Command::new("ps").args(["-o", "rss=", "-p", &id]).output().expect("no `ps`");
        String::from_utf8_lossy(&output.stdout).trim().parse().unwrap()
    }

    fn await_diagnostics(&mut self, method: &str, params: Value) {
        self.server.send(json!({"method": method, "params": params}));
        while self.server.receive()["params"]["version"] != self.version {}
    }
}

fn uri_of(path: &Path) -> String {
    let path = path.canonicalize().unwrap().into_os_string().into_encoded_bytes();
    let encoded = |&byte: &u8| if byte == b'/' { "/".to_owned() } else { format!("%{byte:02X}") };
    format!("file://{}", path.iter().map(encoded).collect::<String>())
}
