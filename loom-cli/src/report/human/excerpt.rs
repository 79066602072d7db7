//! A frame's lines as they are shown: masked, cut to the width, with controls spelt out.

use std::ops::Range;

use loom_verify::Span;

use super::frame::Frame;
use super::masked::MaskedLines;
use crate::text::{push_visible, visible};

const ELLIPSIS: char = '…';

#[derive(Debug)]
pub(super) struct Excerpt {
    /// `path:line:column`.
    pub(super) title: String,
    /// Counted from 0.
    pub(super) first_line: usize,
    pub(super) text: String,
    /// Ranges of `text`.
    pub(super) labels: Vec<(Range<usize>, Option<String>)>,
}

impl Excerpt {
    pub(super) fn new(
        frame: &Frame<'_>,
        path: &str,
        masked: &mut MaskedLines,
        width: usize,
    ) -> Self {
        let focus = frame.marks[0].span;
        let mut shown = Shown::default();
        for line in frame.lines() {
            let text = masked.get(frame.file, line);
            let inside = line
                .range()
                .contains(&focus.start)
                .then(|| focus.start - line.start..focus.end.min(line.end) - line.start);
            shown.push(text, line.start, window(text, inside, width));
        }
        let position = frame.file.position(focus.start);
        let start = frame.lines().next().unwrap_or(focus).start;
        let labels =
            frame.marks.iter().map(|mark| (shown.range(mark.span), mark.label.map(visible)));
        Self {
            title: format!("{}:{}:{}", visible(path), position.line, position.column),
            first_line: frame.file.position(start).line - 1,
            labels: labels.collect(),
            text: shown.text,
        }
    }
}

/// At most `width` characters of a line: from its start, unless that would hide `focus`.
fn window(line: &str, focus: Option<Range<usize>>, width: usize) -> Range<usize> {
    let forward = |from: usize, count: usize| {
        line[from..].char_indices().nth(count).map_or(line.len(), |(at, _)| from + at)
    };
    let backward = |from: usize, count: usize| {
        line[..from].char_indices().rev().take(count).last().map_or(from, |(at, _)| at)
    };
    let from_start = 0..forward(0, width);
    let Some(focus) = focus.filter(|focus| focus.end > from_start.end) else { return from_start };
    let end = forward(backward(focus.start, width / 4), width);
    backward(end, width)..end
}

/// Text that remembers where each character stood in the file.
#[derive(Default)]
struct Shown {
    text: String,
    /// Offsets in the file, in order, each with what is shown for it. A line's end counts too.
    pieces: Vec<(usize, Range<usize>)>,
}

impl Shown {
    /// `line` starts at `offset` in its file.
    fn push(&mut self, line: &str, offset: usize, window: Range<usize>) {
        self.text.extend((window.start > 0).then_some(ELLIPSIS));
        for (at, character) in line[window.clone()].char_indices() {
            let start = self.text.len();
            push_visible(&mut self.text, character);
            self.pieces.push((offset + window.start + at, start..self.text.len()));
        }
        let end = self.text.len();
        self.text.extend((window.end < line.len()).then_some(ELLIPSIS));
        self.pieces.push((offset + window.end, end..self.text.len()));
        self.text.push('\n');
    }

    fn range(&self, span: Span) -> Range<usize> {
        let index = |offset: usize| self.pieces.partition_point(|(at, _)| *at < offset);
        let first = index(span.start).min(self.pieces.len() - 1);
        let start = self.pieces[first].1.start;
        start..self.pieces[..index(span.end)].last().map_or(start, |(_, last)| last.end.max(start))
    }
}
