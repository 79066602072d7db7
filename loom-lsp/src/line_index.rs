//! Between byte offsets and the protocol's positions.

use loom_verify::Span;
use memchr::memchr2_iter;
use tower_lsp_server::ls_types::{Position, Range};

/// What a position's `character` counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

/// A text's lines, which end with `\n`, `\r\n` or `\r`.
pub(crate) struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
    encoding: Encoding,
}

impl Encoding {
    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
        }
    }
}

impl<'a> LineIndex<'a> {
    pub(crate) fn new(text: &'a str, encoding: Encoding) -> Self {
        let breaks = memchr2_iter(b'\r', b'\n', text.as_bytes())
            .filter(|&at| !text[at..].starts_with("\r\n"));
        let starts = [0].into_iter().chain(breaks.map(|at| at + 1)).collect();
        Self { text, starts, encoding }
    }

    /// A position past the end of its line, or of the text, stands at that end.
    pub(crate) fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return self.text.len() };
        let line = self.text[start..].split(['\r', '\n']).next().unwrap_or_default();
        let mut column = 0;
        let under_it = line.char_indices().find(|&(_, character)| {
            column += self.encoding.width(character);
            column > position.character as usize
        });
        start + under_it.map_or(line.len(), |(at, _)| at)
    }

    /// The character that `position` stands in the middle of, in UTF-16.
    pub(crate) fn pair_split_by(&self, position: Position) -> Option<Span> {
        let start = self.offset(position);
        let pair = self.text[start..].chars().next().filter(|it| it.len_utf16() == 2)?;
        (self.encoding == Encoding::Utf16 && self.position(start) != position)
            .then(|| Span::new(start, start + pair.len_utf8()))
    }

    pub(crate) fn span(&self, range: Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        Span::new(start.min(end), start.max(end))
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let before = self.text[self.starts[line]..offset].chars();
        let column: usize = before.map(|character| self.encoding.width(character)).sum();
        Position::new(line as u32, column as u32)
    }

    pub(crate) fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "é🚀x\r\ny\rz\n";

    #[test]
    fn columns_count_in_the_encoding() {
        for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3)] {
            let lines = LineIndex::new(TEXT, encoding);
            assert_eq!(lines.position(6), Position::new(0, column));
            assert_eq!(lines.offset(Position::new(0, column)), 6);
            assert_eq!(lines.position(11), Position::new(2, 0));
        }
    }

    #[test]
    fn a_stray_position_moves_back_to_the_text() {
        let lines = LineIndex::new(TEXT, Encoding::Utf16);
        assert_eq!(lines.offset(Position::new(0, 2)), 2);
        assert_eq!(lines.offset(Position::new(0, 99)), 7);
        assert_eq!(lines.offset(Position::new(99, 0)), TEXT.len());
    }
}
