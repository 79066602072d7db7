//! Chooses the few lines that show a finding, and makes them fit to show: masked, cut to the
//! width, with controls spelt out.

use std::collections::HashMap;
use std::iter;
use std::ops::Range;
use std::path::PathBuf;

use loom_verify::{Related, SourceFile, Span, mask_credentials};

use crate::text::{push_visible, visible, without_line_break};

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
    marks: Vec<Mark<'a>>,
}

#[derive(Clone, Copy)]
struct Mark<'a> {
    span: Span,
    label: Option<&'a str>,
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
    fn lines(&self) -> impl Iterator<Item = Span> {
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

const ELLIPSIS: char = '…';

#[derive(Debug)]
pub(super) struct Snippet {
    /// `path:line:column`.
    pub(super) title: String,
    /// Counted from 0.
    pub(super) first_line: usize,
    pub(super) text: String,
    /// Ranges of `text`.
    pub(super) labels: Vec<(Range<usize>, Option<String>)>,
}

impl Snippet {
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

/// A file is masked whole, since a cut could split a credential from what marks it, and once, since
/// it may hold every finding.
#[derive(Default)]
pub(super) struct MaskedLines(HashMap<(PathBuf, Span), String>);

impl MaskedLines {
    /// Only a lockfile is larger, and its lines stand alone.
    const LARGEST_WHOLE: usize = 1 << 20;

    /// As long as the line itself, so offsets into it still hold.
    fn get(&mut self, file: &SourceFile, line: Span) -> &str {
        let text = file.text();
        let is_whole = text.len() <= Self::LARGEST_WHOLE;
        let part = if is_whole { Span::new(0, text.len()) } else { line };
        let masked = self.0.entry((file.path().to_path_buf(), part)).or_insert_with(|| {
            if is_whole { file.masked_text() } else { mask_credentials(&text[line.range()]) }.into()
        });
        &masked[line.start - part.start..line.end - part.start]
    }
}
