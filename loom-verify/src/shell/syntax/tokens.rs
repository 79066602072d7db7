//! Cuts the text around tree-sitter's pieces into words and operators.

use super::escapes::continuation_len;
use super::tree::{Piece, PieceKind};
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
    pub(super) pieces: &'a [Piece],
}

pub(super) fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

/// The tokens in `span` of `text`, whose outermost `pieces` are given.
pub(super) fn tokens<'a>(text: &'a str, span: Span, pieces: &'a [Piece]) -> Vec<Token<'a>> {
    let text = text.get(..span.end).unwrap_or_default();
    let mut scanner = Scanner { text, at: span.start, pieces };
    std::iter::from_fn(|| scanner.token()).collect()
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// Those not yet passed.
    pieces: &'a [Piece],
}

impl<'a> Scanner<'a> {
    fn token(&mut self) -> Option<Token<'a>> {
        self.skip_blanks();
        let (start, pieces) = (self.at, self.pieces);
        let is_word = !ends_word(*self.rest().first()?) || self.piece().is_some();
        if is_word {
            self.skip_word();
        } else {
            let operator = OPERATORS.iter().find(|it| self.rest().starts_with(it.as_bytes()));
            self.at += operator?.len();
        }
        let span = Span::new(start, self.at.min(self.text.len()));
        let pieces = &pieces[..pieces.len() - self.pieces.len()];
        Some(Token { text: self.text.get(span.range())?, span, is_word, pieces })
    }

    fn skip_blanks(&mut self) {
        loop {
            match (self.piece(), self.rest()) {
                (Some(piece), _) if piece.kind == PieceKind::Comment => self.pass(piece),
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
            match (self.piece(), self.rest()) {
                (Some(piece), _) => self.pass(piece),
                (None, rest @ [b'\\', ..]) => self.at += continuation_len(rest).unwrap_or(2),
                (None, [byte, ..]) if !ends_word(*byte) => self.at += 1,
                _ => return,
            }
        }
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn piece(&self) -> Option<&'a Piece> {
        self.pieces.first().filter(|piece| piece.span.start <= self.at)
    }

    fn pass(&mut self, piece: &Piece) {
        self.at = self.at.max(piece.span.end);
        self.pieces = &self.pieces[1..];
    }
}
