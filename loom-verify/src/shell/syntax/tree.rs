//! The only module that sees tree-sitter.

use std::cell::RefCell;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, Parser, Tree};

use crate::source::Span;

/// tree-sitter reports progress every 100 steps, and valid text takes under 5 steps a byte. The
/// cap keeps its error recovery from taking more than linear time.
const BYTES_PER_REPORT: usize = 4;
const SPARE_REPORTS: usize = 200;

thread_local! {
    static PARSER: RefCell<Option<Parser>> = RefCell::new(new_parser());
}

/// A stretch of text that blanks and operators do not end.
pub(super) struct Piece {
    pub(super) kind: PieceKind,
    pub(super) span: Span,
    pub(super) inner: Vec<Piece>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PieceKind {
    Comment,
    SingleQuotes,
    DoubleQuotes,
    AnsiQuotes,
    Variable,
    Braces,
    Substitution,
    Process,
}

/// The outermost pieces of `masked`, in order, be they under error nodes or not.
pub(super) fn pieces(masked: &[u8]) -> Option<Vec<Piece>> {
    if !masked.iter().any(|byte| b"#'\"$(".contains(byte)) {
        return Some(Vec::new());
    }
    let tree = PARSER.with_borrow_mut(|parser| parse(parser.as_mut()?, masked))?;
    Some(pieces_under(tree.root_node(), masked, super::NESTING_LIMIT + 1))
}

fn new_parser() -> Option<Parser> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    Some(parser)
}

fn parse(parser: &mut Parser, masked: &[u8]) -> Option<Tree> {
    let mut reports = 0..SPARE_REPORTS + masked.len() / BYTES_PER_REPORT;
    let mut progress =
        |_: &_| reports.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()));
    let options = ParseOptions::new().progress_callback(&mut progress);
    parser.reset();
    parser.parse_with_options(
        &mut |at, _| masked.get(at..).unwrap_or_default(),
        None,
        Some(options),
    )
}

/// Walks with a cursor, so that the stack grows only with the pieces, not with the tree.
fn pieces_under(parent: Node<'_>, masked: &[u8], levels: usize) -> Vec<Piece> {
    let mut found = Vec::new();
    let mut cursor = parent.walk();
    let mut more = levels > 0 && cursor.goto_first_child();
    while more {
        let node = cursor.node();
        if let Some((kind, span)) = classify(node, masked) {
            found.push(Piece { kind, span, inner: pieces_under(node, masked, levels - 1) });
        } else if cursor.goto_first_child() {
            continue;
        }
        while more && !cursor.goto_next_sibling() {
            more = cursor.goto_parent();
        }
    }
    found
}

/// A node counts only if its delimiters are really there: error recovery makes some up.
fn classify(node: Node<'_>, masked: &[u8]) -> Option<(PieceKind, Span)> {
    let text = masked.get(node.byte_range())?.trim_ascii_start();
    let kind = match (node.kind(), text) {
        ("comment", [b'#', ..]) => PieceKind::Comment,
        ("raw_string", [b'\'', .., b'\'']) => PieceKind::SingleQuotes,
        ("string", [b'"', .., b'"']) => PieceKind::DoubleQuotes,
        ("ansi_c_string", [b'$', b'\'', .., b'\'']) => PieceKind::AnsiQuotes,
        ("simple_expansion", [b'$', _, ..]) => PieceKind::Variable,
        ("expansion", [b'$', b'{', .., b'}']) => PieceKind::Braces,
        ("command_substitution", [b'$', b'(', .., b')']) => PieceKind::Substitution,
        ("process_substitution", [b'<' | b'>', b'(', .., b')']) => PieceKind::Process,
        _ => return None,
    };
    Some((kind, Span::new(node.end_byte() - text.len(), node.end_byte())))
}
