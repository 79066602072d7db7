//! No input is known to make the real server panic, so this one stands in for it.

use std::io::{BufReader, Cursor, pipe};

use serde_json::json;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{InitializeParams, InitializeResult, InitializedParams};

use super::*;

struct Panicking;

impl LanguageServer for Panicking {
    async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
        Ok(InitializeResult::default())
    }

    async fn initialized(&self, _: InitializedParams) {
        panic!("in a notification");
    }

    async fn shutdown(&self) -> Result<()> {
        panic!("in a request");
    }
}

#[test]
fn a_panic_fails_only_its_own_request() {
    let mut input = Vec::new();
    for request in [
        Request::build("initialize").id(1).params(json!({"capabilities": {}})),
        Request::build("initialized").params(json!({})),
        Request::build("shutdown").id(2),
        Request::build("unknown").id(3),
    ] {
        frame::write(&mut input, &Message::Request(request.finish())).unwrap();
    }
    let (written, output) = pipe().unwrap();
    let (service, socket) = LspService::new(|_| Panicking);
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(serve(service, socket, Cursor::new(input), output));
    drop(runtime);

    let mut written = BufReader::new(written);
    let codes: Vec<_> = std::iter::from_fn(|| frame::read(&mut written))
        .map(|message| serde_json::to_value(message.unwrap()).unwrap()["error"]["code"].as_i64())
        .collect();
    assert_eq!(codes, [None, Some(-32603), Some(-32601)]);
}
