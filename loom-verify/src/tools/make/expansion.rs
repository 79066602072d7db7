//! Replaces `$` references with their values.

use super::Make;
use super::lines::{first_word, split_at};
use super::words::substitute;
use crate::shell::Arg;
use crate::source::{Span, Text};
use crate::tools::tasks::replaced;

impl Make<'_> {
    /// Each value is placed at the reference that stands for it.
    pub(super) fn expand_text(&mut self, text: &Text) -> Text {
        let values = references(text).map(|(range, inside)| {
            self.place = text.place_of(range);
            (range, self.reference(inside))
        });
        replaced(text, values)
    }

    pub(super) fn expand(&mut self, text: &str) -> String {
        let (mut expanded, mut copied) = (String::new(), 0);
        for (range, inside) in references(text) {
            expanded.extend([&text[copied..range.start], &self.reference(inside)]);
            copied = range.end;
        }
        expanded + &text[copied..]
    }

    pub(super) fn value_of(&mut self, name: &str) -> String {
        match self.variables.get(name).cloned() {
            Some(variable) if !self.budget.spend(variable.value.len()) => Arg::UNKNOWN.into(),
            Some(variable) if variable.recursive => self.expand(&variable.value),
            Some(variable) => variable.value,
            None if name.contains(Arg::UNKNOWN) => Arg::UNKNOWN.into(),
            None => String::new(),
        }
    }

    fn reference(&mut self, inside: &str) -> String {
        if inside == "$" {
            return inside.to_owned();
        }
        if !(self.budget.spend(inside.len()) && self.budget.enter()) {
            return Arg::UNKNOWN.into();
        }
        let (word, arguments) = first_word(inside);
        let called = (word != inside).then(|| self.function(word, arguments)).flatten();
        let value = called.unwrap_or_else(|| self.variable_reference(inside));
        self.budget.leave();
        if self.budget.spend(value.len()) { value } else { Arg::UNKNOWN.into() }
    }

    /// `NAME`, or `NAME:from=to`.
    fn variable_reference(&mut self, inside: &str) -> String {
        let inside = self.expand(inside);
        let parts =
            split_at(&inside, ':').and_then(|(name, rest)| Some((name, split_at(rest, '=')?)));
        let Some((name, (from, to))) = parts else { return self.value_of(&inside) };
        let words = self.value_of(name);
        let stem = if from.contains('%') { "" } else { "%" };
        match self.can_afford_product(&words, to) {
            true => substitute(&format!("{stem}{from}"), &format!("{stem}{to}"), &words),
            false => Arg::UNKNOWN.into(),
        }
    }

    /// Whether it is affordable to combine each part of one text with all of another.
    pub(super) fn can_afford_product(&mut self, left: &str, right: &str) -> bool {
        self.budget.spend(left.len().saturating_mul(right.len()) / 8)
    }
}

/// The outermost references: where each stands, and what is inside its brackets.
fn references(text: &str) -> impl Iterator<Item = (Span, &str)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next + text[next..].find('$')?;
        let rest = &text[start + 1..];
        let (inside, length) = match rest.chars().next()? {
            '(' => bracketed(rest, '(', ')')?,
            '{' => bracketed(rest, '{', '}')?,
            letter => (&rest[..letter.len_utf8()], letter.len_utf8()),
        };
        next = start + 1 + length;
        Some((Span::new(start, next), inside))
    })
}

fn bracketed(text: &str, open: char, close: char) -> Option<(&str, usize)> {
    let mut depth = 0;
    let (end, _) = text.char_indices().find(|&(_, character)| {
        depth += i32::from(character == open) - i32::from(character == close);
        depth == 0
    })?;
    Some((&text[1..end], end + 1))
}
