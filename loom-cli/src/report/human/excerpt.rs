//! A frame's lines as they are shown: masked, cut to the width, with controls spelt out.

use std::ops::Range;

use loom_verify::Span;

use super::frame::Frame;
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
    /// `masked` is the text of the frame's file, without credentials.
    pub(super) fn new(frame: &Frame<'_>, path: &str, masked: &str, width: usize) -> Self {
        let focus = frame.marks[0].span;
        let mut shown = Shown::default();
        frame.lines().for_each(|line| shown.push(masked, line, window(masked, line, focus, width)));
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
fn window(text: &str, line: Span, focus: Span, width: usize) -> Span {
    let forward = |from: usize, count: usize| {
        text[from..line.end].char_indices().nth(count).map_or(line.end, |(at, _)| from + at)
    };
    let backward = |from: usize, count: usize| {
        let before = text[line.start..from].char_indices().rev().take(count);
        before.last().map_or(from, |(at, _)| line.start + at)
    };
    let from_start = Span::new(line.start, forward(line.start, width));
    if !line.range().contains(&focus.start) || focus.end.min(line.end) <= from_start.end {
        return from_start;
    }
    let end = forward(backward(focus.start, width / 4), width);
    Span::new(backward(end, width), end)
}

/// Text that remembers where each character stood in the file.
#[derive(Default)]
struct Shown {
    text: String,
    /// Offsets in the file, in order, each with what is shown for it. A line's end counts too.
    pieces: Vec<(usize, Range<usize>)>,
}

impl Shown {
    fn push(&mut self, source: &str, line: Span, window: Span) {
        self.text.extend((window.start > line.start).then_some(ELLIPSIS));
        for (at, character) in source[window.range()].char_indices() {
            let start = self.text.len();
            push_visible(&mut self.text, character);
            self.pieces.push((window.start + at, start..self.text.len()));
        }
        let end = self.text.len();
        self.text.extend((window.end < line.end).then_some(ELLIPSIS));
        self.pieces.push((window.end, end..self.text.len()));
        self.text.push('\n');
    }

    fn range(&self, span: Span) -> Range<usize> {
        let index = |offset: usize| self.pieces.partition_point(|(at, _)| *at < offset);
        let first = index(span.start).min(self.pieces.len() - 1);
        let start = self.pieces[first].1.start;
        start..self.pieces[..index(span.end)].last().map_or(start, |(_, last)| last.end.max(start))
    }
}
