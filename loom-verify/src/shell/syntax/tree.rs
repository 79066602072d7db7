//! The only module that sees tree-sitter.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use tree_sitter::{Node, ParseOptions, Parser, Tree};

use crate::recent::Recent;
use crate::source::Span;

/// tree-sitter reports progress every 100 steps, and valid text takes under 5 steps a byte. The
/// cap keeps its error recovery from taking more than linear time.
const BYTES_PER_REPORT: usize = 4;
const SPARE_REPORTS: usize = 200;

thread_local! {
    static PARSER: RefCell<Option<Parser>> = RefCell::new(new_parser());
    static REGIONS: Recent<Option<Rc<[Region]>>> = Recent::default();
}

/// A stretch of text that blanks and operators do not end.
pub(super) struct Region {
    pub(super) kind: RegionKind,
    pub(super) span: Span,
    pub(super) inner: Vec<Region>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RegionKind {
    Comment,
    SingleQuotes,
    DoubleQuotes,
    AnsiQuotes,
    Variable,
    Braces,
    Substitution,
    Process,
}

/// The outermost regions of `normalized`, in order, be they under error nodes or not.
pub(super) fn regions(normalized: &[u8]) -> Option<Rc<[Region]>> {
    if !normalized.iter().any(|byte| b"#'\"$(".contains(byte)) {
        return Some(Rc::default());
    }
    let read = || {
        let tree = PARSER.with_borrow_mut(|parser| parse(parser.as_mut()?, normalized))?;
        Some(regions_under(tree.root_node(), normalized, super::NESTING_LIMIT + 1).into())
    };
    REGIONS.with(|recent| recent.get(normalized, read))
}

fn new_parser() -> Option<Parser> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    Some(parser)
}

fn parse(parser: &mut Parser, normalized: &[u8]) -> Option<Tree> {
    let mut reports = 0..SPARE_REPORTS + normalized.len() / BYTES_PER_REPORT;
    let mut progress =
        |_: &_| reports.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()));
    let options = ParseOptions::new().progress_callback(&mut progress);
    parser.reset();
    let mut read = |at: usize, _| normalized.get(at..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(options))
}

/// Walks with a cursor, so that the stack grows only with the regions, not with the tree.
fn regions_under(parent: Node<'_>, normalized: &[u8], levels: usize) -> Vec<Region> {
    let mut found = Vec::new();
    let mut cursor = parent.walk();
    let mut more = levels > 0 && cursor.goto_first_child();
    while more {
        let node = cursor.node();
        if let Some((kind, span)) = classify(node, normalized) {
            found.push(Region { kind, span, inner: regions_under(node, normalized, levels - 1) });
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
fn classify(node: Node<'_>, normalized: &[u8]) -> Option<(RegionKind, Span)> {
    let text = normalized.get(node.byte_range())?.trim_ascii_start();
    let kind = match (node.kind(), text) {
        ("comment", [b'#', ..]) => RegionKind::Comment,
        ("raw_string", [b'\'', .., b'\'']) => RegionKind::SingleQuotes,
        ("string", [b'"', .., b'"']) => RegionKind::DoubleQuotes,
        ("ansi_c_string", [b'$', b'\'', .., b'\'']) => RegionKind::AnsiQuotes,
        ("simple_expansion", [b'$', _, ..]) => RegionKind::Variable,
        ("expansion", [b'$', b'{', .., b'}']) => RegionKind::Braces,
        ("command_substitution", [b'$', b'(', .., b')']) => RegionKind::Substitution,
        ("process_substitution", [b'<' | b'>', b'(', .., b')']) => RegionKind::Process,
        _ => return None,
    };
    Some((kind, Span::new(node.end_byte() - text.len(), node.end_byte())))
}
