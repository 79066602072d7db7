//! Builds shell text from parts of other text, keeping their places.

use crate::shell::Arg;
use crate::source::{Span, Text};

/// Shell text whose value only a real run could tell.
pub(super) const UNKNOWN_WORD: &str = "${UNKNOWN}";

/// Adds text that is written nowhere, placing it at the end of `script`.
pub(super) fn append(script: &mut Text, text: &str) {
    script.push_decoded(text, Span::empty(script.place().span.end));
}

/// Both are of the same file.
pub(super) fn join_lines(mut all: Text, line: Text) -> Text {
    append(&mut all, "\n");
    all.push_text(&line);
    all
}

/// `text` with each [`Arg::UNKNOWN`] in a form that a shell reads as unknown.
pub(super) fn for_shell(text: &Text) -> Text {
    let unknown = text.match_indices(Arg::UNKNOWN).map(|(at, _)| Span::new(at, at + 1));
    replaced(text, unknown.map(|range| (range, UNKNOWN_WORD)))
}

/// `text` with some ranges replaced. They come in order and do not overlap.
pub(super) fn replaced<S: AsRef<str>>(
    text: &Text,
    replacements: impl IntoIterator<Item = (Span, S)>,
) -> Text {
    let (mut result, mut copied) = (Text::empty(text.place()), 0);
    for (range, value) in replacements {
        result.push_slice(text, Span::new(copied, range.start));
        result.push_decoded(value.as_ref(), text.span_of(range));
        copied = range.end;
    }
    result.push_slice(text, Span::new(copied, text.len()));
    result
}

/// The range that `part` takes up in `whole`, of which it is a slice.
pub(super) fn range_of(whole: &str, part: &str) -> Span {
    let start = part.as_ptr().addr().saturating_sub(whole.as_ptr().addr());
    Span::new(start, start + part.len())
}

/// `part`, a slice of `text`, with its place.
pub(super) fn part_of(text: &Text, part: &str) -> Text {
    text.slice(range_of(text, part))
}

/// Whether a first line hands its file to a shell. A file without `#!` goes to `sh`.
pub(super) fn is_for_shell(first_line: &str) -> bool {
    let is_shell = |word: &str| matches!(word, "sh" | "bash" | "dash" | "zsh" | "ksh" | "ash");
    let line = first_line.strip_prefix("#!");
    line.is_none_or(|line| line.split(|it: char| it == '/' || it.is_whitespace()).any(is_shell))
}
