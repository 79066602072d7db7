//! Chooses the few lines that show a finding, and makes them fit to show: masked, cut to the
//! width, with controls spelt out.

use std::iter;
use std::ops::Range;

use loom_verify::{MaskedText, Related, SourceFile, Span};
use textwrap::{Options, WordSeparator};

use crate::text::{backward, columns, forward, push_visible, visible, without_line_break};

/// How many lines of one place are shown.
const TALLEST_MARK: usize = 4;
/// Places in one file share a frame if it stays within this many lines.
const TALLEST_FRAME: usize = 7;
/// How much of a line is shown where there is no width to fit.
const PIPED_WIDTH: usize = 160;
/// The columns that miette takes for a label's arrow, and for the bracket of a tall mark.
const ARROW_WIDTH: usize = 4;
/// A line is scrolled to give its label this many columns.
const NARROWEST_LABEL: usize = 12;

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
    width: Option<usize>,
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

    fn is_tall(&self) -> bool {
        self.marks.iter().any(|mark| self.is_tall_mark(mark))
    }

    fn is_tall_mark(&self, mark: &Mark<'_>) -> bool {
        self.file.text()[mark.span.range()].contains('\n')
    }

    /// Takes in another frame's mark, if both can be shown whole.
    fn absorb(&mut self, other: &Self, width: Option<usize>) -> bool {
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
        let room = line_width(width, self.is_tall() || other.is_tall());
        let fits = |(index, line): (usize, Span)| {
            let text = &self.file.text()[line.range()];
            index < TALLEST_FRAME && text.len() <= room && columns(text.trim_end()) <= room
        };
        let label_fits = |mark: &Mark| {
            let start = self.file.line_at(mark.span.start).start;
            let text = &self.file.text()[start..];
            let arrow = middle(text, &(mark.span.start - start..mark.span.end - start));
            width.is_none() || self.is_tall_mark(mark) || arrow + mark.label_width() <= room
        };
        let joins = self.marks.iter().all(is_apart)
            && lines(self.file, bytes).enumerate().all(fits)
            && [own, new].iter().all(label_fits);
        if joins {
            self.bytes = bytes;
            self.marks.push(new);
        }
        joins
    }
}

impl Mark<'_> {
    /// The least that its label needs.
    fn label_width(&self) -> usize {
        self.label.map_or(0, |label| ARROW_WIDTH + columns(label).min(NARROWEST_LABEL))
    }
}

/// How many columns of a line are shown, between an ellipsis on either side.
fn line_width(width: Option<usize>, is_tall: bool) -> usize {
    width.map_or(PIPED_WIDTH, |width| width - 2 - if is_tall { ARROW_WIDTH } else { 0 })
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
        masked: &mut MaskedText<'_>,
        width: Option<usize>,
    ) -> Self {
        let Mark { span: focus, .. } = frame.marks[0];
        let room = line_width(width, frame.is_tall());
        let label_width =
            width.filter(|_| !frame.is_tall()).map_or(0, |_| frame.marks[0].label_width());
        let mut shown = Shown::default();
        for line in frame.lines() {
            let text = masked.get(line);
            let inside = line
                .range()
                .contains(&focus.start)
                .then(|| focus.start - line.start..focus.end.min(line.end) - line.start);
            shown.push(text, line.start, window(text, inside, room, label_width));
        }
        let label = |mark: &Mark<'_>| {
            let range = shown.range(mark.span);
            let bracket = if frame.is_tall() { ARROW_WIDTH } else { 0 };
            let taken = bracket + shown.arrow_column(&range) + ARROW_WIDTH;
            let fit = |label: String| match width {
                Some(width) => fit_label(&label, width.saturating_sub(taken)),
                None => label,
            };
            (range, mark.label.map(visible).map(fit))
        };
        let position = frame.file.position(focus.start);
        let title = format!("{}:{}:{}", visible(path), position.line, position.column);
        let start = frame.lines().next().unwrap_or(focus).start;
        Self {
            title: fit_title(title, width),
            first_line: frame.file.position(start).line - 1,
            labels: frame.marks.iter().map(label).collect(),
            text: shown.text,
        }
    }
}

fn fit_label(label: &str, width: usize) -> String {
    textwrap::fill(label, Options::new(width).word_separator(WordSeparator::AsciiSpace))
}

/// A long path loses its start.
fn fit_title(title: String, width: Option<usize>) -> String {
    match width.map(|width| width - "[]".len()) {
        Some(room) if columns(&title) > room => {
            format!("{ELLIPSIS}{}", &title[backward(&title, title.len(), room - 1)..])
        }
        _ => title,
    }
}

/// At most `width` columns of a line: from its start, unless that would hide `focus` or leave its
/// label no room.
fn window(
    line: &str,
    focus: Option<Range<usize>>,
    width: usize,
    label_width: usize,
) -> Range<usize> {
    let from_start = 0..forward(line, 0, width);
    let is_cramped = |focus: &Range<usize>| {
        focus.end > from_start.end || middle(line, focus) + label_width > width
    };
    let Some(focus) = focus.filter(is_cramped) else { return from_start };
    let start = backward(line, focus.start, width / 4);
    let end = forward(line, start, width);
    if label_width == 0 { backward(line, end, width)..end } else { start..end }
}

/// The column from which a mark's label hangs.
fn middle(line: &str, mark: &Range<usize>) -> usize {
    columns(&line[..mark.start]) + columns(&line[mark.clone()]) / 2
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

    /// A tall mark's label hangs from the margin.
    fn arrow_column(&self, mark: &Range<usize>) -> usize {
        if self.text[mark.clone()].contains('\n') {
            return 0;
        }
        let start = self.text[..mark.start].rfind('\n').map_or(0, |at| at + 1);
        middle(&self.text[start..], &(mark.start - start..mark.end - start))
    }

    fn range(&self, span: Span) -> Range<usize> {
        let index = |offset: usize| self.pieces.partition_point(|(at, _)| *at < offset);
        let first = index(span.start).min(self.pieces.len() - 1);
        let start = self.pieces[first].1.start;
        start..self.pieces[..index(span.end)].last().map_or(start, |(_, last)| last.end.max(start))
    }
}
