use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use codespan_reporting::files::line_starts;
use encoding_rs::{Encoding, UTF_8};

use super::Span;

/// loom's limit on a plan's size, in bytes.
pub(crate) const PLAN_SIZE_LIMIT: usize = 1 << 20;
const BYTE_ORDER_MARK: char = '\u{feff}';
/// In bytes. Finding a column costs at most this much counting, however long the line.
const BLOCK_SIZE: usize = 256;
const CONFLICT_START: &str = "<<<<<<< ";
const CONFLICT_END: &str = "\n>>>>>>> ";
const CONFLICT_MARKERS: [&str; 4] = [CONFLICT_START, "||||||| ", "=======", ">>>>>>> "];

/// A file's path and its text as it was read.
pub struct SourceFile {
    path: PathBuf,
    text: String,
    load_error: Option<LoadError>,
    line_starts: OnceLock<Vec<usize>>,
    /// How many characters start before each block.
    block_starts: OnceLock<Vec<usize>>,
}

/// Why loom would refuse a file before looking inside.
#[derive(Clone, Debug)]
pub(crate) enum LoadError {
    /// The reason completes a sentence that starts with "the plan".
    Unreadable(String),
    TooLarge,
    Utf16,
    /// The replacement character that stands for the first such bytes.
    InvalidUtf8(Span),
}

/// A line and a column. Both count from 1, and columns count Unicode scalar values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

impl SourceFile {
    /// Pairs `text` with the path it came from. The file need not exist.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Self::with_load_error(path.into(), text.into(), None)
    }

    /// A plan's bytes. If they are too many or not UTF-8, the plan's report says so.
    pub fn from_bytes(path: impl Into<PathBuf>, bytes: Vec<u8>) -> Arc<Self> {
        if bytes.len() > PLAN_SIZE_LIMIT {
            return Self::with_load_error(path.into(), String::new(), Some(LoadError::TooLarge));
        }
        // The mark stays in the text, so that offsets count the file's own bytes.
        let encoding = Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
        let (text, is_malformed) = encoding.decode_without_bom_handling(&bytes);
        let load_error = if encoding == UTF_8 {
            let first = || Encoding::utf8_valid_up_to(&bytes);
            let replacement = |at| Span::new(at, at + char::REPLACEMENT_CHARACTER.len_utf8());
            is_malformed.then(|| LoadError::InvalidUtf8(replacement(first())))
        } else {
            Some(LoadError::Utf16)
        };
        Self::with_load_error(path.into(), text.into_owned(), load_error)
    }

    pub(crate) fn with_load_error(
        path: PathBuf,
        text: String,
        load_error: Option<LoadError>,
    ) -> Arc<Self> {
        Arc::new(Self {
            path,
            text,
            load_error,
            line_starts: OnceLock::new(),
            block_starts: OnceLock::new(),
        })
    }

    /// Why loom would refuse the file as a plan before looking inside.
    pub(crate) fn load_error(&self) -> Option<&LoadError> {
        self.load_error
            .as_ref()
            .or((self.text.len() > PLAN_SIZE_LIMIT).then_some(&LoadError::TooLarge))
    }

    /// Where the text came from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The whole text, with its byte order mark if it has one.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and column of a byte offset. A byte order mark takes up no column.
    pub fn position(&self, offset: usize) -> Position {
        let index = self.line_index(offset);
        let start = self.line_starts()[index].max(self.content().start);
        let before = self.characters_before(offset).saturating_sub(self.characters_before(start));
        Position { line: index + 1, column: before + 1 }
    }

    /// The line that holds a byte offset, with its line break.
    pub fn line_at(&self, offset: usize) -> Span {
        let (starts, index) = (self.line_starts(), self.line_index(offset));
        Span::new(starts[index], starts.get(index + 1).copied().unwrap_or(self.text.len()))
    }

    /// Everything but a byte order mark.
    pub(crate) fn content(&self) -> Span {
        let marked = self.text.starts_with(BYTE_ORDER_MARK);
        Span::new(if marked { BYTE_ORDER_MARK.len_utf8() } else { 0 }, self.text.len())
    }

    /// The text under `span`; nothing if it is out of bounds or splits a character.
    pub(crate) fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// Each line of the content with its span, without its break: LF, CRLF or a lone CR.
    pub(crate) fn lines(&self) -> impl Iterator<Item = (&str, Span)> {
        let content = self.content();
        let lines = self.slice(content).split_inclusive('\n').scan(content.start, |next, line| {
            let start = std::mem::replace(next, *next + line.len());
            Some((line.trim_end_matches(['\r', '\n']), start))
        });
        lines.flat_map(|(line, start)| {
            line.split('\r').scan(start, |next, line| {
                let start = std::mem::replace(next, *next + line.len() + 1);
                Some((line, Span::new(start, start + line.len())))
            })
        })
    }

    pub(crate) fn place(self: &Arc<Self>, span: Span) -> Place {
        Place { file: Arc::clone(self), span }
    }

    /// The line that opens the first merge conflict within `span`.
    pub(crate) fn conflict_in(&self, span: Span) -> Option<Span> {
        let text = self.slice(span);
        // Most files end here, after the fastest kind of search.
        if !text.contains(CONFLICT_END) {
            return None;
        }
        let starts_a_line = |&at: &usize| at == 0 || text[..at].ends_with('\n');
        let start = text.match_indices(CONFLICT_START).map(|(at, _)| at).find(starts_a_line)?;
        let length = text[start..].lines().next()?.len();
        Some(Span::new(span.start + start, span.start + start + length))
    }

    /// Whether the line that holds `offset` opens, divides or closes a conflict.
    pub(crate) fn is_conflict_marker(&self, offset: usize) -> bool {
        let line = self.slice(self.line_at(offset));
        CONFLICT_MARKERS.iter().any(|marker| line.starts_with(marker))
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| line_starts(&self.text).collect())
    }

    fn characters_before(&self, offset: usize) -> usize {
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        let block_starts = self.block_starts.get_or_init(|| {
            let totals = self.text.as_bytes().chunks(BLOCK_SIZE).scan(0, |total, block| {
                *total += count(block);
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        });
        let offset = self.text.floor_char_boundary(offset);
        let block = offset / BLOCK_SIZE;
        block_starts[block] + count(&self.text.as_bytes()[block * BLOCK_SIZE..offset])
    }

    fn line_index(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(formatter)
    }
}

/// Some bytes of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Place {
    /// The file.
    pub file: Arc<SourceFile>,
    /// The bytes.
    pub span: Span,
}

impl Place {
    /// The text at this place.
    pub fn text(&self) -> &str {
        self.file.slice(self.span)
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.span == other.span && self.file.path == other.file.path
    }
}

impl Eq for Place {}

impl Hash for Place {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.span, &self.file.path).hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_skip_the_byte_order_mark() {
        let file = SourceFile::new("a", "\u{feff}é🚀x\r\ny");
        assert_eq!(file.position(9), Position { line: 1, column: 3 });
        assert_eq!(file.position(12), Position { line: 2, column: 1 });
        assert_eq!(file.position(13), Position { line: 2, column: 2 });
    }

    #[test]
    fn columns_hold_across_blocks() {
        let file = SourceFile::new("a", format!("é\n{}", "€".repeat(BLOCK_SIZE - 1)));
        for column in 1..=BLOCK_SIZE {
            assert_eq!(file.position(3 * column), Position { line: 2, column });
        }
    }

    #[test]
    fn lines_come_without_their_breaks() {
        let file = SourceFile::new("a", "\u{feff}a\r\n\nb\rc");
        let lines: Vec<_> = file.lines().map(|(line, span)| (line, span.start)).collect();
        assert_eq!(lines, [("a", 3), ("", 6), ("b", 7), ("c", 9)]);
    }
}
