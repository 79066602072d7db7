//! Chooses the few lines that show a finding and its related places.

use std::iter;

use loom_verify::{Related, SourceFile, Span};

use crate::text::without_line_break;

/// How many lines of one place are shown.
const TALLEST_MARK: usize = 4;
/// Places in one file share a frame if it stays within this many lines.
const TALLEST_FRAME: usize = 7;

/// Consecutive lines of one file.
pub(super) struct Frame<'a> {
    pub(super) file: &'a SourceFile,
    /// From the start of the first line to the end of the last.
    bytes: Span,
    /// They do not overlap. The first gives the frame its title.
    pub(super) marks: Vec<Mark<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Mark<'a> {
    pub(super) span: Span,
    pub(super) label: Option<&'a str>,
}

/// The finding's own frame comes first. An empty file has none.
pub(super) fn arrange<'a>(
    plan: &'a SourceFile,
    span: Span,
    related: impl Iterator<Item = &'a Related>,
    width: usize,
) -> Vec<Frame<'a>> {
    let mut frames = vec![Frame::around(plan, span, None).with_line_before()];
    for Related { message, place, .. } in related {
        let frame = Frame::around(&place.file, place.span, Some(message));
        if !frames.iter_mut().any(|earlier| earlier.absorb(&frame, width)) {
            frames.push(frame);
        }
    }
    frames.retain(|frame| !frame.file.text().is_empty());
    frames
}

impl<'a> Frame<'a> {
    /// Each line, without its break or a byte order mark.
    pub(super) fn lines(&self) -> impl Iterator<Item = Span> {
        lines(self.file, self.bytes).map(|line| {
            let text = self.file.text()[line.range()].trim_start_matches('\u{feff}');
            let start = line.end - text.len();
            let content = without_line_break(text);
            Span::new(start, start + content.len())
        })
    }

    fn around(file: &'a SourceFile, span: Span, label: Option<&'a str>) -> Self {
        let first = file.line_at(span.start);
        let last = lines(file, span).take(TALLEST_MARK).last().unwrap_or(first);
        let start = file.text().floor_char_boundary(span.start);
        let end = file.text().floor_char_boundary(span.end.min(last.end)).max(start);
        let span = Span::new(start, start + file.text()[start..end].trim_end().len());
        Self { file, bytes: Span::new(first.start, last.end), marks: vec![Mark { span, label }] }
    }

    /// The line before often holds the key.
    fn with_line_before(mut self) -> Self {
        let before = self.file.line_at(self.bytes.start.saturating_sub(1));
        let text = self.file.text()[before.range()].trim_start();
        if !text.is_empty() && !text.starts_with("```") {
            self.bytes.start = before.start;
        }
        self
    }

    /// Takes in another frame's mark, if both can be shown whole.
    fn absorb(&mut self, other: &Self, width: usize) -> bool {
        let (own, new) = (self.marks[0], other.marks[0]);
        if self.file.path() != other.file.path() {
            return false;
        }
        if own.span == new.span && own.label.is_none() {
            self.marks[0] = new;
            return true;
        }
        let (a, b) = (self.bytes, other.bytes);
        let bytes = Span::new(a.start.min(b.start), a.end.max(b.end));
        let is_apart =
            |mark: &Mark| mark.span.end < new.span.start || new.span.end < mark.span.start;
        let fits =
            |(index, line): (usize, Span)| index < TALLEST_FRAME && line.range().len() <= width;
        let joins =
            self.marks.iter().all(is_apart) && lines(self.file, bytes).enumerate().all(fits);
        if joins {
            self.bytes = bytes;
            self.marks.push(new);
        }
        joins
    }
}

/// The lines that `span` reaches, with their breaks; at least one.
fn lines(file: &SourceFile, span: Span) -> impl Iterator<Item = Span> {
    let end = span.end.min(file.text().len());
    iter::successors(Some(file.line_at(span.start)), move |line| {
        (line.end < end).then(|| file.line_at(line.end))
    })
}
