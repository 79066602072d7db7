//! The library's answers, in the protocol's terms.

pub(crate) mod actions;
pub(crate) mod completion;
pub(crate) mod diagnostics;
mod edits;
pub(crate) mod insight;
pub(crate) mod navigation;

use tower_lsp_server::ls_types::{MarkupContent, MarkupKind};

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}
