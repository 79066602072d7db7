//! The library's answers, in the protocol's terms.

pub(crate) mod actions;
pub(crate) mod completion;
pub(crate) mod diagnostics;
mod edits;
pub(crate) mod hints;
pub(crate) mod navigation;

use loom_verify::ide;
use tower_lsp_server::ls_types::{MarkupContent, MarkupKind};

fn markup(markdown: String, is_rendered: bool) -> MarkupContent {
    if is_rendered {
        MarkupContent { kind: MarkupKind::Markdown, value: markdown }
    } else {
        MarkupContent { kind: MarkupKind::PlainText, value: ide::plain_text(&markdown) }
    }
}
