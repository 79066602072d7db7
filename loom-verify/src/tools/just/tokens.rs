//! The words of a justfile, outside the text of its recipes.

use crate::shell::Arg;
use crate::source::{Span, Text};
use crate::tools::tasks::range_of;

const QUOTES: [&str; 6] = ["'''", "\"\"\"", "```", "'", "\"", "`"];
const PAIRS: [&str; 8] = [":=", "==", "!=", "=~", "!~", "&&", "||", "::"];

#[derive(Clone, Debug)]
pub(super) enum JustToken {
    /// A name, a keyword or an operator.
    Word(String),
    Quoted(String),
    Backtick(Text),
}

impl JustToken {
    /// Empty for a string.
    pub(super) fn word(&self) -> &str {
        if let Self::Word(word) = self { word } else { "" }
    }

    pub(super) fn quoted(&self) -> Option<&str> {
        if let Self::Quoted(value) = self { Some(value) } else { None }
    }
}

/// The tokens from `start` up to the first `end` outside any brackets, and the offset after it.
pub(super) fn read(text: &Text, start: usize, end: &str) -> (Vec<JustToken>, usize) {
    let (mut tokens, mut depth, mut rest) = (Vec::new(), 0_usize, &text[start..]);
    while let Some(first) = rest.chars().next() {
        if depth == 0 && rest.starts_with(end) {
            return (tokens, range_of(text, rest).start + end.len());
        }
        match first {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        let (token, length) = next(text, rest, first);
        tokens.extend(token);
        rest = &rest[length..];
    }
    (tokens, text.len())
}

fn next(text: &Text, rest: &str, first: char) -> (Option<JustToken>, usize) {
    let until = |stop: fn(char) -> bool| rest.find(stop).unwrap_or(rest.len());
    let word = |length: usize| (Some(JustToken::Word(rest[..length].to_owned())), length);
    if let Some(quote) = QUOTES.into_iter().find(|quote| rest.starts_with(quote)) {
        return string(text, rest, quote);
    }
    match first {
        '#' => (None, until(|it| it == '\n')),
        '\\' => (None, (until(|it| it == '\n') + 1).min(rest.len())),
        // A string that is filled in from the shell's variables, or from expressions.
        'x' | 'f' if rest[1..].starts_with(['\'', '"']) => {
            let (token, length) = next(text, &rest[1..], '"');
            let is_plain =
                |it: &JustToken| it.quoted().is_some_and(|it| !it.contains(['$', '~', '{']));
            (token.filter(is_plain).or(Some(JustToken::Quoted(Arg::UNKNOWN.into()))), length + 1)
        }
        _ if first.is_whitespace() => (None, first.len_utf8()),
        _ if first.is_alphabetic() || first == '_' => {
            word(until(|it| !it.is_alphanumeric() && it != '_' && it != '-'))
        }
        _ if PAIRS.iter().any(|pair| rest.starts_with(pair)) => word(2),
        _ => word(first.len_utf8()),
    }
}

fn string(text: &Text, rest: &str, quote: &str) -> (Option<JustToken>, usize) {
    let body = &rest[quote.len()..];
    let (mut value, mut characters) = (String::new(), body.char_indices());
    while let Some((at, character)) = characters.next() {
        if body[at..].starts_with(quote) {
            let start = range_of(text, body).start;
            let token = match quote {
                "`" | "```" => JustToken::Backtick(text.slice(Span::new(start, start + at))),
                _ => JustToken::Quoted(value),
            };
            return (Some(token), at + 2 * quote.len());
        }
        value.extend(match character {
            '\\' if quote.starts_with('"') => characters.next().and_then(|(_, it)| unescaped(it)),
            _ => Some(character),
        });
    }
    (None, rest.len())
}

fn unescaped(letter: char) -> Option<char> {
    match letter {
        '\n' => None,
        'n' => Some('\n'),
        't' => Some('\t'),
        other => Some(other),
    }
}

/// Tokens that are taken from the front.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub(super) &'a [JustToken]);

impl<'a> Cursor<'a> {
    pub(super) fn take(&mut self) -> Option<&'a JustToken> {
        self.0.split_off_first()
    }

    pub(super) fn peek(self) -> &'a str {
        self.0.first().map_or("", JustToken::word)
    }

    /// Takes `word` if it comes next.
    pub(super) fn accept(&mut self, word: &str) -> bool {
        self.peek() == word && self.take().is_some()
    }

    /// Takes one token, or one call or bracketed group.
    pub(super) fn take_value(&mut self) -> &'a [JustToken] {
        let is_call = !self.peek().is_empty() && self.0.get(1).is_some_and(|it| it.word() == "(");
        let skipped = usize::from(is_call && self.peek() != "(");
        let mut depth = 0;
        let last = self.0.iter().skip(skipped).position(|token| {
            depth += i32::from(token.word() == "(") - i32::from(token.word() == ")");
            depth <= 0
        });
        let (value, rest) = self.0.split_at(last.map_or(self.0.len(), |last| skipped + last + 1));
        self.0 = rest;
        value
    }
}
