//! YAML to [`Node`]s. Only this folder knows the parser library.

mod lines;
mod recovery;
mod repairs;
mod scalar;
mod tree;

use std::sync::Arc;

pub(crate) use lines::closers;

use super::{Node, ParseError};
use crate::source::{SourceFile, Span, Text};

/// Finds the keys and values that make no sense where they stand in a document. That tells a right
/// repair of a syntax error from one that merely parses.
pub(crate) type Misplaced = fn(&Node) -> Vec<Span>;

/// One YAML document, decoded around its faults.
#[derive(Default)]
pub(crate) struct Yaml {
    pub(crate) root: Option<Node>,
    /// Each comment, from its `#`.
    pub(crate) comments: Vec<Span>,
    pub(crate) faults: Vec<ParseError>,
    /// The text that was left out so that the rest could be decoded.
    pub(crate) skipped: Vec<Span>,
    /// The anchored value that each alias stands for.
    pub(crate) aliased: Vec<Span>,
}

impl Yaml {
    pub(crate) fn decode(text: &Text, misplaced: Misplaced) -> Self {
        recovery::decode(text, misplaced)
    }

    /// A whole file, which must have no syntax error.
    pub(crate) fn decode_strictly(file: &Arc<SourceFile>) -> Result<Self, String> {
        tree::build(&Text::verbatim(file.place(file.content()))).map_err(|error| {
            format!(
                "{} on line {}",
                error.problem,
                file.position(file.content().start + error.at).line
            )
        })
    }
}
