//! YAML by the look of its lines, for text that the parser refuses.

use memchr::memchr_iter;

use crate::source::{Span, Text};

pub(super) const DASH: &str = "- ";

/// A line that is neither blank nor a comment.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) text: &'a Text,
    pub(super) start: usize,
    pub(super) indent: usize,
    /// From the end of the indentation to the last character that is no white space.
    pub(super) content: &'a str,
}

pub(super) fn of(text: &Text) -> Vec<Line<'_>> {
    let lines = with_offsets(text, Span::new(0, text.len())).map(|(start, line)| {
        let indent = indentation(line).len();
        Line { text, start, indent, content: line[indent..].trim_end() }
    });
    lines.filter(|line| !line.content.is_empty() && !line.content.starts_with('#')).collect()
}

impl<'a> Line<'a> {
    pub(super) fn content_start(self) -> usize {
        self.start + self.indent
    }

    pub(super) fn end(self) -> usize {
        self.content_start() + self.content.len()
    }

    pub(super) fn span(self) -> Span {
        Span::new(self.content_start(), self.end())
    }

    /// What follows the dash, if there is one.
    pub(super) fn item(self) -> &'a str {
        let rest = self.content.strip_prefix('-');
        rest.filter(|it| it.is_empty() || it.starts_with(' ')).map_or(self.content, str::trim_start)
    }

    pub(super) fn item_start(self) -> usize {
        self.end() - self.item().len()
    }

    pub(super) fn key_column(self) -> usize {
        self.item_start() - self.start
    }

    /// The item, split after the longest start that could be a key.
    pub(super) fn first_word(self) -> (&'a str, &'a str) {
        let item = self.item();
        let rest = item.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        item.split_at(item.len() - rest.len())
    }

    pub(super) fn key(self) -> Option<&'a str> {
        let (word, rest) = self.first_word();
        (!word.is_empty() && (rest == ":" || rest.starts_with(": "))).then_some(word)
    }

    /// What follows the key, or else the item.
    pub(super) fn value(self) -> &'a str {
        self.key().map_or(self.item(), |key| self.item()[key.len() + 1..].trim_start())
    }

    pub(super) fn is_item(&self) -> bool {
        self.item().len() < self.content.len()
    }

    pub(super) fn is_word(&self) -> bool {
        self.first_word() == (self.content, "")
    }

    pub(super) fn is_text(&self) -> bool {
        !self.is_item() && self.key().is_none()
    }

    pub(super) fn opens_block(&self) -> bool {
        !self.is_text() && (self.value().is_empty() || self.value().starts_with(['|', '>', '#']))
    }
}

/// The line before the one at `index`, and then each line that holds it.
pub(super) fn enclosing(lines: &[Line<'_>], index: usize) -> impl Iterator<Item = usize> {
    let mut least = usize::MAX;
    (0..index).rev().filter(move |&index| {
        let is_outer = lines[index].indent < least;
        least = least.min(lines[index].indent);
        is_outer
    })
}

/// The last of the lines after `index` that are indented at least this far, or else that line.
pub(super) fn last_below<'a>(lines: &[Line<'a>], index: usize, indent: usize) -> Line<'a> {
    lines[index + lines[index + 1..].iter().take_while(|it| it.indent >= indent).count()]
}

pub(super) fn with_offsets(text: &str, span: Span) -> impl Iterator<Item = (usize, &str)> {
    let breaks =
        memchr_iter(b'\n', &text.as_bytes()[span.range()]).map(move |at| span.start + at + 1);
    let lines = breaks
        .chain([span.end])
        .scan(span.start, |next, end| Some(std::mem::replace(next, end)..end));
    lines.filter(|line| !line.is_empty()).map(|line| (line.start, &text[line]))
}

pub(super) fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t', '\u{a0}']).len()]
}

pub(super) const OPENERS: [char; 4] = ['[', '{', '"', '\''];

/// The quotes and brackets that a value leaves open.
pub(super) struct Unclosed {
    /// The outermost first, with their offsets.
    pub(super) openers: Vec<(usize, char)>,
    /// Where the value ends, before any comment.
    pub(super) end: usize,
}

impl Unclosed {
    pub(super) fn in_value(value: &str) -> Self {
        let mut found = Self { openers: Vec::new(), end: 0 };
        let mut characters = value.char_indices().peekable();
        while let Some((at, character)) = characters.next() {
            let before = &value[..found.end];
            match (found.openers.last().map(|&(_, opener)| opener), character) {
                (_, ' ' | '\t' | '\r' | '\n') => continue,
                (Some('"'), '\\') => drop(characters.next()),
                (Some('\''), '\'') if characters.next_if(|it| it.1 == '\'').is_some() => {}
                (Some(opener), _) if closer(opener) == character => drop(found.openers.pop()),
                (Some('"' | '\''), _) => {}
                (_, '#') if found.end < at => {
                    characters.find(|it| it.1 == '\n');
                    continue;
                }
                // A quote inside a word is an apostrophe.
                (_, '"' | '\'')
                    if !before.is_empty() && !before.ends_with(['[', '{', ',', ':']) => {}
                _ if OPENERS.contains(&character) => found.openers.push((at, character)),
                _ => {}
            }
            found.end = characters.peek().map_or(value.len(), |it| it.0);
        }
        found
    }
}

/// What closes the quote and the brackets that the start of a line leaves open.
pub(crate) fn closers(line: &str) -> String {
    let value = line.trim_start().trim_start_matches(DASH);
    Unclosed::in_value(value).openers.iter().rev().map(|&(_, opener)| closer(opener)).collect()
}

pub(super) fn closer(opener: char) -> char {
    match opener {
        '[' => ']',
        '{' => '}',
        quote => quote,
    }
}
