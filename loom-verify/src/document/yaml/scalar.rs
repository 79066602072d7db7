//! Maps a scalar's decoded bytes to its source.
//!
//! The parser gives the value and its span. Walking both side by side, each piece of the source is
//! either copied, or is an escape or a run of white space that stands for a known number of
//! decoded characters.

use memchr::memchr3;

use crate::document::Style;
use crate::source::{Span, Text};

pub(super) fn map(yaml: &Text, raw: Span, style: Style, value: &str) -> Text {
    let is_quoted = matches!(style, Style::SingleQuoted | Style::DoubleQuoted);
    let inside = if is_quoted { Span::new(raw.start + 1, raw.end.saturating_sub(1)) } else { raw };
    let mut source = yaml.get(inside.range()).unwrap_or_default();
    let mut value = value;
    let mut text = Text::with_capacity(yaml.place_of(raw), value.len());

    while !value.is_empty() {
        let at = inside.end - source.len();
        let (written, decoded) = next_piece(source, value, style);
        let span = Span::new(at, at + written);
        if written == decoded && source[..written] == value[..decoded] {
            text.push_slice(yaml, span);
        } else {
            text.push_decoded(&value[..decoded], yaml.span_of(span));
        }
        (source, value) = (&source[written..], &value[decoded..]);
    }
    text
}

/// The length of the next piece in the source, and of what it decodes to.
fn next_piece(source: &str, value: &str, style: Style) -> (usize, usize) {
    let is_block = matches!(style, Style::Literal | Style::Folded);
    let escape = match style {
        Style::SingleQuoted => Some(b'\''),
        Style::DoubleQuoted => Some(b'\\'),
        _ => None,
    };
    if is_block && (starts_with_white_space(source) || starts_with_white_space(value)) {
        return (white_space(source).len(), white_space(value).len());
    }
    if starts_with_white_space(source) {
        let run = white_space(source);
        let folded = match line_breaks(run) {
            0 => run.len(),
            breaks => (breaks - 1).max(1),
        };
        return (run.len(), length_of(value, folded));
    }
    if let Some(after) = escape.and_then(|escape| source.strip_prefix(char::from(escape))) {
        if after.starts_with(['\r', '\n']) {
            let run = white_space(after);
            return (1 + run.len(), length_of(value, line_breaks(run) - 1));
        }
        return (length_of(source, escape_characters(after, value)), length_of(value, 1));
    }
    let end = memchr3(b'\r', b'\n', escape.unwrap_or(b'\n'), source.as_bytes());
    let line = &source[..end.unwrap_or(source.len())];
    // Blanks before a line break belong to the break.
    let copied = &line[..line.bytes().rposition(|it| !is_white_space(it)).map_or(0, |at| at + 1)];
    if !copied.is_empty() && value.starts_with(copied) {
        (copied.len(), copied.len())
    } else {
        (source.len(), value.len())
    }
}

/// The characters in an escape, given what follows its first one.
fn escape_characters(after: &str, value: &str) -> usize {
    match after.chars().next() {
        Some('x') => 4,
        Some('u') if value.starts_with(|c: char| c.len_utf16() == 2) => 12,
        Some('u') => 6,
        Some('U') => 10,
        _ => 2,
    }
}

fn is_white_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

fn starts_with_white_space(text: &str) -> bool {
    text.bytes().next().is_some_and(is_white_space)
}

fn white_space(text: &str) -> &str {
    &text[..text.bytes().position(|it| !is_white_space(it)).unwrap_or(text.len())]
}

fn line_breaks(run: &str) -> usize {
    run.matches(['\r', '\n']).count() - run.matches("\r\n").count()
}

/// The bytes in the first `characters` of `text`.
fn length_of(text: &str, characters: usize) -> usize {
    text.char_indices().nth(characters).map_or(text.len(), |(offset, _)| offset)
}
