//! The markers and fences of a Markdown file as its author sees them.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::block::{END_MARKER, START_MARKER};
use crate::source::{SourceFile, Span};

/// How many typing mistakes a marker may have and still be recognised.
const MARKER_TOLERANCE: usize = 2;

#[derive(Default)]
pub(super) struct Outline {
    /// The first comment, outside code, that is or nearly is the start marker.
    pub(super) start_marker: Option<Span>,
    pub(super) end_marker: Option<Span>,
    /// Whether a start marker stands in a line of prose, outside code.
    pub(super) has_inline_marker: bool,
    fences: Vec<Fence>,
}

#[derive(Clone, Copy)]
pub(super) struct Fence {
    /// The opening line, without its line break.
    pub(super) opening: Span,
    pub(super) body: Span,
}

impl Outline {
    pub(super) fn of(file: &SourceFile) -> Self {
        let content = file.content();
        let mut outline = Self::default();
        for (event, range) in Parser::new(file.slice(content)).into_offset_iter() {
            let span = Span::new(content.start + range.start, content.start + range.end);
            match event {
                // One line of a block, which may have begun with another tag, such as `<details>`.
                Event::Html(_) => outline.add_comment(file, first_line(file, span)),
                Event::InlineHtml(html) => {
                    outline.has_inline_marker |= html.starts_with(START_MARKER)
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                    outline.fences.push(Fence::at(file, span));
                }
                _ => {}
            }
        }
        outline
    }

    /// The fence that the author means as the plan's.
    pub(super) fn plan_fence(&self, file: &SourceFile) -> Option<Fence> {
        let holds_plan = |fence: &&Fence| super::has_root_key(file.slice(fence.body));
        let marked = |fence: &&Fence| {
            self.start_marker.is_some_and(|marker| marker.start < fence.opening.start)
                && self.end_marker.is_none_or(|marker| fence.opening.start < marker.start)
        };
        let mut between_markers = self.fences.iter().filter(marked);
        (between_markers.clone().find(holds_plan))
            .or_else(|| between_markers.find(|fence| fence.is_yaml(file)))
            .or_else(|| self.fences.iter().rfind(holds_plan))
            .copied()
    }

    fn add_comment(&mut self, file: &SourceFile, line: Span) {
        let text = file.slice(line);
        if resembles(text, END_MARKER) {
            self.end_marker.get_or_insert(line);
        } else if resembles(text, START_MARKER) {
            self.start_marker.get_or_insert(line);
        }
    }
}

impl Fence {
    fn at(file: &SourceFile, block: Span) -> Self {
        let start = file.line_at(block.start).end.min(block.end);
        let inside = file.slice(Span::new(start, block.end));
        // A fence that was never closed runs on past the end marker.
        let inside = inside.rsplit_once(END_MARKER).map_or(inside, |(before, _)| before).trim_end();
        let last_line = inside.rfind('\n').map_or(0, |at| at + 1);
        let is_closing = inside[last_line..].trim().chars().all(|c| matches!(c, '`' | '~'));
        let length = if is_closing { last_line } else { inside.len() };
        Self { opening: first_line(file, block), body: Span::new(start, start + length) }
    }

    fn is_yaml(self, file: &SourceFile) -> bool {
        let language = file.slice(self.opening).trim_start_matches(['`', '~', ' ']);
        ["yaml", "yml"].iter().any(|name| language.eq_ignore_ascii_case(name))
    }
}

fn first_line(file: &SourceFile, span: Span) -> Span {
    let line = file.slice(span).lines().next().unwrap_or_default();
    super::trimmed(file, Span::new(span.start, span.start + line.len()))
}

fn resembles(line: &str, marker: &str) -> bool {
    let letters = |text: &str| -> String {
        text.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
    };
    let wanted = letters(marker);
    let written: String = letters(line).chars().take(wanted.len()).collect();
    line.starts_with("<!-") && strsim::damerau_levenshtein(&written, &wanted) <= MARKER_TOLERANCE
}
