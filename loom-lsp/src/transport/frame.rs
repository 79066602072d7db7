//! Messages as bytes: a `Content-Length` header, an empty line, and JSON.

use std::io::{self, BufRead, Read, Write};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};

const LENGTH_HEADER: &str = "content-length:";

#[derive(Deserialize, Serialize)]
#[serde(untagged)]
pub(super) enum Message {
    // First, as the library reads anything with an id as a request, even without a method.
    Response(Response),
    Request(Request),
}

/// A message, or the answer to a malformed one.
pub(super) type Incoming = Result<Message, Box<Response>>;

/// Nothing once the input has ended.
pub(super) fn read(input: &mut impl BufRead) -> Option<Incoming> {
    let length = read_headers(input)?;
    let mut body = Vec::new();
    let received = input.take(length).read_to_end(&mut body).ok()?;
    (received as u64 == length).then(|| parse(&as_unicode(&body)))
}

pub(super) fn write(output: &mut impl Write, message: &Message) -> io::Result<()> {
    let body = serde_json::to_string(message)?;
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}

/// The body's length. Whatever stands before a usable `Content-Length` is passed over.
fn read_headers(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    for line in input.split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match line.rsplit_once(LENGTH_HEADER) {
            Some((_, value)) => length = value.trim().parse().ok(),
            None if line.trim().is_empty() && length.is_some() => return length,
            None => {}
        }
    }
    None
}

/// To refuse an edit for a stray byte or a lone surrogate would put the two copies of a document
/// out of step for good. Each is replaced by a character of the same width.
fn as_unicode(body: &[u8]) -> String {
    static ESCAPE: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})|\\\\")
    });
    let chunks = body.utf8_chunks();
    let text: String =
        chunks.map(|it| it.valid().to_owned() + &"?".repeat(it.invalid().len())).collect();
    let Ok(escape) = &*ESCAPE else { return text };
    let replace = |found: &Captures<'_>| found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned();
    escape.replace_all(&text, replace).into_owned()
}

fn parse(body: &str) -> Incoming {
    let refusal = |id: Id, error: Error| Box::new(Response::from_error(id, error));
    let json: serde_json::Value = serde_json::from_str(body).map_err(|cause| {
        let message = format!("the message is not JSON: {cause}").into();
        refusal(Id::Null, Error { message, ..Error::parse_error() })
    })?;
    let id = json.get("id").and_then(|id| Id::deserialize(id).ok()).unwrap_or_default();
    serde_json::from_value(json).map_err(|_| refusal(id, Error::invalid_request()))
}
