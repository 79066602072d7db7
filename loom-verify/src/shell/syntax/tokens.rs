//! Cuts the text around tree-sitter's regions into words and operators.

use super::tree::{Region, RegionKind};
use crate::source::Span;

/// Longer ones come before their prefixes.
const OPERATORS: [&str; 24] = [
    "\n", "&&", "||", ";;&", ";;", ";&", ";", "|&", "|", "(", ")", "&>>", "&>", "&", "<<<", "<<-",
    "<<", "<&", "<>", "<", ">>", ">&", ">|", ">",
];

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// As written, so a quoted word never equals an operator or a keyword.
    pub(super) text: &'a str,
    pub(super) span: Span,
    pub(super) is_word: bool,
    pub(super) regions: &'a [Region],
}

pub(super) fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

/// The length of the backslash and line break that `text` starts with.
pub(super) fn continuation_len(text: &[u8]) -> Option<usize> {
    match text {
        [b'\\', b'\n', ..] => Some(2),
        [b'\\', b'\r', b'\n', ..] => Some(3),
        _ => None,
    }
}

/// The tokens in `span` of `text`, whose outermost `regions` are given.
pub(super) fn tokens<'a>(text: &'a str, span: Span, regions: &'a [Region]) -> Vec<Token<'a>> {
    let text = text.get(..span.end).unwrap_or_default();
    let mut scanner = Scanner { text, at: span.start, regions };
    std::iter::from_fn(|| scanner.token()).collect()
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// Those not yet passed.
    regions: &'a [Region],
}

impl<'a> Scanner<'a> {
    fn token(&mut self) -> Option<Token<'a>> {
        self.skip_blanks();
        let (start, regions) = (self.at, self.regions);
        let is_word = !ends_word(*self.rest().first()?) || self.region().is_some();
        if is_word {
            self.skip_word();
        } else {
            let operator = OPERATORS.iter().find(|it| self.rest().starts_with(it.as_bytes()));
            self.at += operator?.len();
        }
        let span = Span::new(start, self.at.min(self.text.len()));
        let regions = &regions[..regions.len() - self.regions.len()];
        Some(Token { text: self.text.get(span.range())?, span, is_word, regions })
    }

    fn skip_blanks(&mut self) {
        loop {
            match (self.region(), self.rest()) {
                (Some(region), _) if region.kind == RegionKind::Comment => self.pass(region),
                (None, [b' ' | b'\t' | b'\r', ..]) => self.at += 1,
                (_, rest) => match continuation_len(rest) {
                    Some(len) => self.at += len,
                    None => return,
                },
            }
        }
    }

    fn skip_word(&mut self) {
        loop {
            match (self.region(), self.rest()) {
                (Some(region), _) => self.pass(region),
                (None, rest @ [b'\\', ..]) => self.at += continuation_len(rest).unwrap_or(2),
                (None, [byte, ..]) if !ends_word(*byte) => self.at += 1,
                _ => return,
            }
        }
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn region(&self) -> Option<&'a Region> {
        self.regions.first().filter(|region| region.span.start <= self.at)
    }

    fn pass(&mut self, region: &Region) {
        self.at = self.at.max(region.span.end);
        self.regions = &self.regions[1..];
    }
}
