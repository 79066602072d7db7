//! Decodes a word into its literal and expanding parts.

use super::escapes::{continuation_len, unescape, unescape_c};
use super::parameter::{Head, parameter_len};
use super::tree::{Piece, PieceKind};
use super::{BashForm, Operator, Parameter, Part, PartKind, Source, Word};
use crate::shell::Arg;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoting {
    None,
    Double,
    Template,
}

impl Quoting {
    /// What a backslash escapes in quoted text, and between backticks.
    fn special(self) -> &'static [u8] {
        if self == Self::Double { b"$`\\\"" } else { b"$`\\" }
    }
}

impl Source<'_> {
    pub(super) fn word(&self, span: Span, pieces: &[Piece]) -> Word {
        Word { parts: self.parts(span, pieces, Quoting::None), place: self.place(span) }
    }

    pub(super) fn template(&self, span: Span, pieces: &[Piece]) -> Vec<Part> {
        self.parts(span, pieces, Quoting::Template)
    }

    fn parts(&self, span: Span, pieces: &[Piece], quoting: Quoting) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut at = span.start;
        for piece in pieces.iter().filter(|piece| span.contains(piece.span)) {
            self.literal(Span::new(at, piece.span.start), quoting, &mut parts);
            at = self.piece(piece, quoting, &mut parts);
        }
        self.literal(Span::new(at, span.end), quoting, &mut parts);
        parts
    }

    fn literal(&self, span: Span, quoting: Quoting, parts: &mut Vec<Part>) {
        if quoting == Quoting::None {
            self.unquoted(span, parts);
        } else if span.len() > 0 {
            let text = unescape(self.text, span, quoting.special());
            parts.push(self.part(PartKind::Literal(text), true, span));
        }
    }

    /// Each escaped character becomes a quoted part of its own.
    fn unquoted(&self, mut span: Span, parts: &mut Vec<Part>) {
        while let Some(first) = self.str(span).chars().next() {
            let rest = self.str(span);
            if let Some(len) = continuation_len(rest.as_bytes()) {
                span.start += len;
                continue;
            }
            let after = &rest[first.len_utf8()..];
            let escaped = after.chars().next().filter(|_| first == '\\');
            let len =
                escaped.map_or_else(|| after.find('\\').unwrap_or(after.len()), char::len_utf8);
            let written = Span::new(span.start, span.start + first.len_utf8() + len);
            let value = Span::new(written.start + usize::from(escaped.is_some()), written.end);
            let kind = PartKind::Literal(self.text.slice(value));
            parts.push(self.part(kind, escaped.is_some(), written));
            span.start = written.end;
        }
    }

    /// Adds the parts of `piece`, and returns where they end.
    fn piece(&self, piece: &Piece, quoting: Quoting, parts: &mut Vec<Part>) -> usize {
        let mut span = piece.span;
        let mut quoted = quoting != Quoting::None;
        let kind = match piece.kind {
            PieceKind::Comment => return span.end,
            PieceKind::DoubleQuotes if span.len() > 2 => {
                parts.extend(self.parts(inside(span, 1, 1), &piece.inner, Quoting::Double));
                return span.end;
            }
            PieceKind::SingleQuotes | PieceKind::DoubleQuotes => {
                quoted = true;
                PartKind::Literal(self.text.slice(inside(span, 1, 1)))
            }
            PieceKind::AnsiQuotes => {
                quoted = true;
                self.note(BashForm::AnsiQuote, span);
                PartKind::Literal(unescape_c(&self.text.slice(inside(span, 2, 1)), Arg::UNKNOWN))
            }
            PieceKind::Variable => self.variable(&mut span),
            PieceKind::Braces => self.braces(piece, quoting),
            PieceKind::Substitution => PartKind::Substitution(self.substituted(piece)),
            PieceKind::Process => {
                self.note(BashForm::ProcessSubstitution, span);
                PartKind::Process(self.substituted(piece))
            }
        };
        parts.push(self.part(kind, quoted, span));
        span.end
    }

    fn substituted(&self, piece: &Piece) -> super::Script {
        let code = inside(piece.span, 2, 1);
        self.found().substitutions.push(self.text.slice(code));
        self.notes.nested(|| self.script(code, &piece.inner))
    }

    /// Shortens `span` to the variable, since tree-sitter reads `$1st` as one.
    fn variable(&self, span: &mut Span) -> PartKind {
        if self.str(*span).starts_with("``") {
            span.end = span.start + 2;
            return PartKind::Substitution(Vec::new());
        }
        let after = self.str(inside(*span, 1, 0));
        let name = &after[..parameter_len(after)];
        span.end = span.start + 1 + name.len();
        let head = Head { name, subscript: None, operator: Operator::Value, len: name.len() };
        self.parameter(&head, Vec::new(), *span)
    }

    /// `${...}`, or one of the forms that were masked as that.
    fn braces(&self, piece: &Piece, quoting: Quoting) -> PartKind {
        let (span, notes) = (piece.span, self.notes);
        let arithmetic = |open| {
            let text = self.text.slice(inside(span, open, 2));
            PartKind::Arithmetic(notes.nested(|| notes.template(&text)))
        };
        match self.str(span).as_bytes() {
            [b'`', ..] => {
                let text = unescape(self.text, inside(span, 1, 1), quoting.special());
                self.found().substitutions.push(text.clone());
                PartKind::Substitution(notes.nested(|| notes.script(&text)))
            }
            [b'(', ..] => {
                self.note(BashForm::ArithmeticCommand, span);
                arithmetic(2)
            }
            [b'$', b'(', ..] => arithmetic(3),
            _ => {
                let head = Head::read(self.str(inside(span, 2, 0)));
                let is_value = matches!(head.operator, Operator::IfUnset { .. });
                let quoting = if is_value { quoting } else { Quoting::None };
                let operand = inside(span, 2 + head.len, 1);
                let operand = notes.nested(|| self.parts(operand, &piece.inner, quoting));
                self.parameter(&head, operand, span)
            }
        }
    }

    fn parameter(&self, head: &Head<'_>, operand: Vec<Part>, span: Span) -> PartKind {
        if head.name.is_empty() || head.operator == Operator::Invalid {
            self.found().bad_expansion.get_or_insert(self.place(span));
        } else if head.name == "PIPESTATUS" {
            self.note(BashForm::PipeStatus, span);
        } else if matches!(head.name, "RANDOM" | "BASH_SOURCE" | "BASH_REMATCH") {
            self.note(BashForm::Variable, span);
        } else if head.subscript.is_some() {
            self.note(BashForm::Array, span);
        } else if matches!(head.operator, Operator::Slice | Operator::Other) {
            self.note(BashForm::Expansion, span);
        }
        PartKind::Parameter(Parameter {
            name: head.name.to_owned(),
            subscript: head.subscript.map(str::to_owned),
            operator: head.operator,
            operand,
        })
    }

    fn part(&self, kind: PartKind, quoted: bool, span: Span) -> Part {
        Part { kind, quoted, place: self.place(span) }
    }
}

/// `span` without its delimiters.
fn inside(span: Span, open: usize, close: usize) -> Span {
    let end = span.end - close;
    Span::new((span.start + open).min(end), end)
}
