//! Here-documents, which tree-sitter only reads when they are alone at the end of a command.

use super::mask::{Context, mask};
use super::{Part, PartKind, Source, Word};
use crate::source::{Span, Text};

pub(super) struct Heredoc {
    /// Where its `<<` stands.
    operator: usize,
    delimiter: String,
    /// Whether a quote in the delimiter turns expansions off.
    literal: bool,
    strips_tabs: bool,
    body: Span,
    /// The end of the closing line.
    end: usize,
}

impl Heredoc {
    /// Reads the `<<` at `operator` and the delimiter after it.
    pub(super) fn open(text: &str, operator: usize) -> Self {
        let rest = &text[operator + "<<".len()..];
        let strips_tabs = rest.starts_with('-');
        let word = delimiter_word(rest[usize::from(strips_tabs)..].trim_start_matches([' ', '\t']));
        let delimiter = word.replace(['\'', '"', '\\'], "");
        let literal = delimiter.len() < word.len();
        Self {
            operator,
            delimiter,
            literal,
            strips_tabs,
            body: Span::empty(text.len()),
            end: text.len(),
        }
    }

    /// Takes the lines from `start` as the body, and returns the end of the closing line.
    pub(super) fn close(&mut self, text: &str, start: usize) -> usize {
        self.body = Span::new(start, start);
        for line in text[start..].split_inclusive('\n') {
            let content = line.trim_end_matches('\n');
            if self.unindented(content).trim_end_matches('\r') == self.delimiter {
                self.end = self.body.end + content.len();
                break;
            }
            self.body.end += line.len();
        }
        self.end
    }

    fn unindented<'a>(&self, line: &'a str) -> &'a str {
        if self.strips_tabs { line.trim_start_matches('\t') } else { line }
    }

    fn text(&self, whole: &Text) -> Text {
        let mut body = Text::empty(whole.place_of(self.body));
        let mut end = self.body.start;
        for line in whole[self.body.range()].split_inclusive('\n') {
            end += line.len();
            body.push_slice(whole, Span::new(end - self.unindented(line).len(), end));
        }
        body
    }
}

/// `text` with a space for each character of a here-document's body and closing line.
pub(in crate::shell) fn blank_heredocs(text: &str) -> String {
    let (mut blanked, mut kept) = (String::with_capacity(text.len()), 0);
    for heredoc in mask(text, Context::Code).heredocs {
        blanked.push_str(&text[kept..heredoc.body.start]);
        blanked.extend(text[heredoc.body.start..heredoc.end].chars().map(|_| ' '));
        kept = heredoc.end;
    }
    blanked + &text[kept..]
}

fn delimiter_word(text: &str) -> &str {
    let mut quote = None;
    let end = text.find(|letter: char| {
        match quote {
            Some(open) if open == letter => quote = None,
            None if matches!(letter, '\'' | '"') => quote = Some(letter),
            _ => {}
        }
        letter == '\n' || (quote.is_none() && " \t\r;&|()<>".contains(letter))
    });
    &text[..end.unwrap_or(text.len())]
}

impl Source<'_> {
    /// The body of the here-document whose `<<` stands at `operator`.
    pub(super) fn heredoc_body(&self, operator: usize) -> Option<Word> {
        let index = self.heredocs.binary_search_by_key(&operator, |heredoc| heredoc.operator);
        let heredoc = &self.heredocs[index.ok()?];
        let (text, place) = (heredoc.text(self.text), self.place(heredoc.body));
        let parts = if heredoc.literal {
            vec![Part { kind: PartKind::Literal(text), quoted: true, place: place.clone() }]
        } else {
            self.notes.nested(|| self.notes.template(&text))
        };
        Some(Word { parts, place })
    }
}
