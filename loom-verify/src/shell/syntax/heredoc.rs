//! Here-documents, which tree-sitter only reads when they are alone at the end of a command.

use crate::source::{Span, Text};

pub(super) struct Heredoc {
    /// Where its `<<` stands.
    pub(super) operator: usize,
    delimiter: String,
    /// Whether a quote in the delimiter turns expansions off.
    pub(super) literal: bool,
    strips_tabs: bool,
    pub(super) body: Span,
    /// The end of the closing line.
    pub(super) end: usize,
}

impl Heredoc {
    /// Reads the `<<` at `operator` and the delimiter after it.
    pub(super) fn open(text: &str, operator: usize) -> Self {
        let rest = &text[operator + "<<".len()..];
        let strips_tabs = rest.starts_with('-');
        let word = delimiter_word(rest[usize::from(strips_tabs)..].trim_start_matches([' ', '\t']));
        let delimiter = word.replace(['\'', '"', '\\'], "");
        let literal = delimiter.len() < word.len();
        let end = text.len();
        Self { operator, delimiter, literal, strips_tabs, body: Span::empty(end), end }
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

    pub(super) fn text(&self, whole: &Text) -> Text {
        let mut body = Text::empty(whole.place_of(self.body));
        let mut end = self.body.start;
        for line in whole[self.body.range()].split_inclusive('\n') {
            end += line.len();
            body.push_slice(whole, Span::new(end - self.unindented(line).len(), end));
        }
        body
    }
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
