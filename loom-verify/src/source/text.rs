use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::{Place, SourceFile, Span};

/// Decoded text, with a map from each of its bytes to the bytes of one file.
///
/// A YAML scalar, a JSON string, a make recipe and a shell word are all built as a `Text`, one
/// from another, so a word inside `sh -c "..."` inside a quoted scalar still knows its place.
#[derive(Clone)]
pub(crate) struct Text {
    value: String,
    /// Where the text stands while it is empty.
    origin: Place,
    pieces: Vec<Piece>,
}

/// A run of decoded bytes, which starts where the previous piece ends.
#[derive(Clone, Copy)]
struct Piece {
    end: usize,
    source: Span,
    /// Whether it maps byte for byte. Otherwise each of its bytes maps to all of `source`.
    verbatim: bool,
}

impl Text {
    /// No text yet, standing at `origin`.
    pub(crate) fn empty(origin: Place) -> Self {
        Self::with_capacity(origin, 0)
    }

    /// The same, with room for so many bytes.
    pub(crate) fn with_capacity(origin: Place, bytes: usize) -> Self {
        Self { value: String::with_capacity(bytes), origin, pieces: Vec::new() }
    }

    /// The file's own bytes at `place`.
    pub(crate) fn verbatim(place: Place) -> Self {
        let span = place.span;
        let mut text = Self::empty(place);
        text.push_source(span);
        text
    }

    /// A `value` that stands for whatever is written at `place`.
    pub(crate) fn decoded(value: &str, place: Place) -> Self {
        let span = place.span;
        let mut text = Self::empty(place);
        text.push_decoded(value, span);
        text
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.value
    }

    pub(crate) fn file(&self) -> &Arc<SourceFile> {
        &self.origin.file
    }

    /// Appends the file's own bytes at `source`.
    pub(crate) fn push_source(&mut self, source: Span) {
        self.value.push_str(self.origin.file.slice(source));
        self.close_piece(source, true);
    }

    /// Appends a `value` that stands for the file's bytes at `source`: an escape, a variable.
    pub(crate) fn push_decoded(&mut self, value: &str, source: Span) {
        self.value.push_str(value);
        self.close_piece(source, false);
    }

    /// Appends part of another text of the same file, keeping its map.
    pub(crate) fn push_slice(&mut self, other: &Self, range: Span) {
        let (mut at, mut index) = (range.start, other.piece_at(range.start));
        while at < range.end.min(other.len()) {
            let piece = other.pieces[index];
            let part = Span::new(at, piece.end.min(range.end));
            self.value.push_str(other.value.get(part.range()).unwrap_or_default());
            self.close_piece(other.source_of(index, part), piece.verbatim);
            (at, index) = (part.end, index + 1);
        }
    }

    /// Appends all of another text of the same file, keeping its map.
    pub(crate) fn push_text(&mut self, other: &Self) {
        self.push_slice(other, Span::new(0, other.len()));
    }

    pub(crate) fn slice(&self, range: Span) -> Self {
        let mut part = Self::empty(self.place_of(range));
        part.push_slice(self, range);
        part
    }

    /// The file's bytes behind a range of decoded bytes.
    pub(crate) fn span_of(&self, range: Span) -> Span {
        let Some(last_byte) = self.len().checked_sub(1) else { return self.origin.span };
        let index = self.piece_at(range.start);
        if range.len() > 0 && self.pieces.get(index).is_some_and(|it| range.end <= it.end) {
            return self.source_of(index, range);
        }
        let byte = |at: usize| self.source_of(self.piece_at(at), Span::new(at, at + 1));
        if range.start > last_byte {
            return Span::empty(byte(last_byte).end);
        }
        let first = byte(range.start);
        if range.len() == 0 {
            return Span::empty(first.start);
        }
        first.cover(byte((range.end - 1).min(last_byte)))
    }

    /// The first decoded offset that comes from `source` or from later in the file.
    pub(crate) fn offset_of(&self, source: usize) -> Option<usize> {
        let mut offsets = (0..=self.len()).filter(|&at| self.is_char_boundary(at));
        offsets.find(|&at| self.span_of(Span::empty(at)).start >= source)
    }

    pub(crate) fn place_of(&self, range: Span) -> Place {
        self.file().place(self.span_of(range))
    }

    /// The file's bytes behind all of the text.
    pub(crate) fn place(&self) -> Place {
        self.place_of(Span::new(0, self.len()))
    }

    fn piece_at(&self, offset: usize) -> usize {
        self.pieces.partition_point(|piece| piece.end <= offset)
    }

    fn source_of(&self, index: usize, part: Span) -> Span {
        let piece = self.pieces[index];
        if !piece.verbatim {
            return piece.source;
        }
        let in_source = |offset: usize| piece.source.end - (piece.end - offset);
        Span::new(in_source(part.start), in_source(part.end))
    }

    fn close_piece(&mut self, source: Span, verbatim: bool) {
        let end = self.value.len();
        if end == self.pieces.last().map_or(0, |last| last.end) {
            return;
        }
        match self.pieces.last_mut() {
            Some(last) if verbatim && last.verbatim && last.source.end == source.start => {
                last.end = end;
                last.source.end = source.end;
            }
            _ => self.pieces.push(Piece { end, source, verbatim }),
        }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(formatter)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unescaped() -> Text {
        let file = SourceFile::new("a", r#""ab\u00e9 cd""#);
        let mut text = Text::empty(file.place(Span::new(0, 13)));
        text.push_source(Span::new(1, 3));
        text.push_decoded("é", Span::new(3, 9));
        text.push_source(Span::new(9, 12));
        text
    }

    #[test]
    fn an_escape_maps_to_all_of_its_source() {
        let text = unescaped();
        assert_eq!(text.as_str(), "abé cd");
        assert_eq!(text.place_of(Span::new(1, 4)).text(), r"b\u00e9");
        assert_eq!(text.place_of(Span::new(5, 7)).text(), "cd");
    }

    #[test]
    fn a_slice_keeps_the_map() {
        let slice = unescaped().slice(Span::new(1, 6));
        assert_eq!(slice.as_str(), "bé c");
        assert_eq!(slice.place_of(Span::new(4, 5)).text(), "c");
    }

    #[test]
    fn ranges_past_the_end_stand_at_the_end() {
        assert_eq!(unescaped().span_of(Span::new(7, 9)), Span::empty(12));
    }
}
