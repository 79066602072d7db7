//! Rewrites shell text, byte for byte, into forms that tree-sitter-bash reads right.
//!
//! | Written | Shown to tree-sitter |
//! | --- | --- |
//! | an escape, a bare `$`, punctuation in a word | letters |
//! | `${a%b}` and every other operator | `${x-x}` |
//! | backticks and arithmetic | `${xxx}`; their inside is parsed on its own |
//! | a here-document's body | a comment; likewise |
//! | keywords and operators, which `grammar` groups | letters and blanks |

mod code;
mod expansions;

use super::NESTING_LIMIT;
use super::heredoc::Heredoc;

const FILLER: u8 = b'x';

/// What the text at some point is part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Code,
    Parentheses,
    /// After `$(`, `<(` or `>(`.
    Substitution,
    /// After `case`, where a `)` closes nothing.
    Case,
    DoubleQuotes,
    /// After the operator of `${`.
    Operand {
        quoted: bool,
    },
    /// A here-document or arithmetic.
    Template,
}

pub(super) struct Masked {
    /// As long as the text, unless that nests too deep: then it stops there.
    pub(super) bytes: Vec<u8>,
    pub(super) heredocs: Vec<Heredoc>,
    pub(super) too_deep: bool,
    /// Whether a quote, a parenthesis or an expansion is never closed.
    pub(super) unclosed: bool,
}

pub(super) fn mask(text: &str, outermost: Context) -> Masked {
    let bytes = Vec::with_capacity(text.len());
    let mut masker = Masker {
        text,
        bytes,
        open: Vec::new(),
        heredocs: Vec::new(),
        bodies_read: 0,
        has_stray_quote: false,
    };
    while !masker.rest().is_empty() && masker.open.len() <= NESTING_LIMIT {
        masker.step(masker.open.last().copied().unwrap_or(outermost));
    }
    let too_deep = masker.open.len() > NESTING_LIMIT;
    let unclosed = masker.has_stray_quote || !masker.open.is_empty();
    Masked { bytes: masker.bytes, heredocs: masker.heredocs, too_deep, unclosed }
}

struct Masker<'a> {
    text: &'a str,
    /// The output so far, whose length is also the position in `text`.
    bytes: Vec<u8>,
    open: Vec<Context>,
    heredocs: Vec<Heredoc>,
    bodies_read: usize,
    has_stray_quote: bool,
}

impl<'a> Masker<'a> {
    fn step(&mut self, context: Context) {
        let quoted = matches!(
            context,
            Context::DoubleQuotes | Context::Template | Context::Operand { quoted: true }
        );
        match (self.rest()[0], context) {
            (b'$', _) => self.dollar(quoted),
            (b'`', _) => self.backticks(),
            (b'"', Context::DoubleQuotes) | (b'}', Context::Operand { .. }) => self.leave(1),
            (b'"', _) if context != Context::Template => self.enter(Context::DoubleQuotes, 1),
            (b'\'', _) if !quoted => self.single_quotes(),
            (_, Context::Code | Context::Parentheses | Context::Substitution | Context::Case) => {
                self.code(context);
            }
            (b'\\', _) => self.fill(2),
            _ => self.fill(1),
        }
    }

    fn single_quotes(&mut self) {
        match self.rest()[1..].iter().position(|byte| *byte == b'\'') {
            Some(len) => self.enclose(b"'", len, b"'"),
            None => self.stray_quote(),
        }
    }

    fn stray_quote(&mut self) {
        self.has_stray_quote = true;
        self.fill(1);
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.bytes.len()..]
    }

    fn enter(&mut self, context: Context, len: usize) {
        self.open.push(context);
        self.keep(len);
    }

    fn leave(&mut self, len: usize) {
        self.open.pop();
        self.keep(len);
    }

    fn keep(&mut self, len: usize) {
        self.bytes.extend(self.rest().iter().take(len));
    }

    fn fill(&mut self, len: usize) {
        self.overwrite(FILLER, len);
    }

    fn overwrite(&mut self, byte: u8, len: usize) {
        self.bytes.resize((self.bytes.len() + len).min(self.text.len()), byte);
    }

    fn enclose(&mut self, open: &[u8], len: usize, close: &[u8]) {
        self.bytes.extend(open);
        self.fill(len);
        self.bytes.extend(close);
    }
}
