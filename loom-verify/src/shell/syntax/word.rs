//! Decodes a word into its literal and expanding parts.

use super::parameter::{Head, parameter_len};
use super::tokens::continuation_len;
use super::tree::{Region, RegionKind};
use super::{BashForm, Lowering, Operator, Parameter, UNKNOWN_CHAR, Word, WordPart, WordPartKind};
use crate::source::{Span, Text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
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

impl Lowering<'_> {
    pub(super) fn word(&self, span: Span, regions: &[Region]) -> Word {
        Word { parts: self.parts(span, regions, Quoting::None), place: self.place(span) }
    }

    pub(super) fn parts(&self, span: Span, regions: &[Region], quoting: Quoting) -> Vec<WordPart> {
        let mut parts = Vec::with_capacity(1);
        let mut at = span.start;
        for region in regions.iter().filter(|region| span.contains(region.span)) {
            self.literal(Span::new(at, region.span.start), quoting, &mut parts);
            at = self.region(region, quoting, &mut parts);
        }
        self.literal(Span::new(at, span.end), quoting, &mut parts);
        parts
    }

    fn literal(&self, span: Span, quoting: Quoting, parts: &mut Vec<WordPart>) {
        if quoting == Quoting::None {
            self.unquoted(span, parts);
        } else if span.len() > 0 {
            let text = unescape(self.text, span, quoting.special());
            parts.push(self.part(WordPartKind::Literal(text), true, span));
        }
    }

    /// Each escaped character becomes a quoted part of its own.
    fn unquoted(&self, mut span: Span, parts: &mut Vec<WordPart>) {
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
            let kind = WordPartKind::Literal(self.text.slice(value));
            parts.push(self.part(kind, escaped.is_some(), written));
            span.start = written.end;
        }
    }

    /// Adds the parts of `region`, and returns where they end.
    fn region(&self, region: &Region, quoting: Quoting, parts: &mut Vec<WordPart>) -> usize {
        let mut span = region.span;
        let mut quoted = quoting != Quoting::None;
        let kind = match region.kind {
            RegionKind::Comment => return span.end,
            RegionKind::DoubleQuotes if span.len() > 2 => {
                parts.extend(self.parts(inside(span, 1, 1), &region.inner, Quoting::Double));
                return span.end;
            }
            RegionKind::SingleQuotes | RegionKind::DoubleQuotes => {
                quoted = true;
                WordPartKind::Literal(self.text.slice(inside(span, 1, 1)))
            }
            RegionKind::AnsiQuotes => {
                quoted = true;
                self.note(BashForm::AnsiQuote, span);
                let written = self.text.slice(inside(span, 2, 1));
                WordPartKind::Literal(unescape_c(&written, UNKNOWN_CHAR))
            }
            RegionKind::Variable => self.variable(&mut span),
            RegionKind::Braces => self.braces(region, quoting),
            RegionKind::Substitution => WordPartKind::Substitution(self.substituted(region)),
            RegionKind::Process => {
                self.note(BashForm::ProcessSubstitution, span);
                WordPartKind::Process(self.substituted(region))
            }
        };
        parts.push(self.part(kind, quoted, span));
        span.end
    }

    fn substituted(&self, region: &Region) -> super::Script {
        let code = inside(region.span, 2, 1);
        self.found().substitutions.push(self.text.slice(code));
        self.notes.nested(|| self.script(code, &region.inner))
    }

    /// Shortens `span` to the variable, since tree-sitter reads `$1st` as one.
    fn variable(&self, span: &mut Span) -> WordPartKind {
        if self.str(*span).starts_with("``") {
            span.end = span.start + 2;
            return WordPartKind::Substitution(Vec::new());
        }
        let after = self.str(inside(*span, 1, 0));
        let name = &after[..parameter_len(after)];
        span.end = span.start + 1 + name.len();
        let head = Head { name, subscript: None, operator: Operator::Value, len: name.len() };
        self.parameter(&head, Vec::new(), *span)
    }

    /// `${...}`, or one of the forms that were normalized to that.
    fn braces(&self, region: &Region, quoting: Quoting) -> WordPartKind {
        let (span, notes) = (region.span, self.notes);
        let arithmetic = |open| {
            let text = self.text.slice(inside(span, open, 2));
            WordPartKind::Arithmetic(notes.nested(|| notes.template(&text)))
        };
        match self.str(span).as_bytes() {
            [b'`', ..] => {
                let text = unescape(self.text, inside(span, 1, 1), quoting.special());
                self.found().substitutions.push(text.clone());
                WordPartKind::Substitution(notes.nested(|| notes.script(&text)))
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
                let operand = notes.nested(|| self.parts(operand, &region.inner, quoting));
                self.parameter(&head, operand, span)
            }
        }
    }

    fn parameter(&self, head: &Head<'_>, operand: Vec<WordPart>, span: Span) -> WordPartKind {
        if head.name.is_empty() || head.operator == Operator::Invalid {
            self.found().bad_expansion.get_or_insert(self.place(span));
        } else if head.name == "PIPESTATUS" {
            self.note(BashForm::PipeStatus, span);
        } else if matches!(head.name, "RANDOM" | "BASH_SOURCE" | "BASH_REMATCH") {
            self.note(BashForm::Other, span);
        } else if head.subscript.is_some() {
            self.note(BashForm::Array, span);
        } else if matches!(head.operator, Operator::Slice | Operator::Other) {
            self.note(BashForm::Expansion, span);
        }
        WordPartKind::Parameter(Parameter {
            name: head.name.to_owned(),
            subscript: head.subscript.map(str::to_owned),
            operator: head.operator,
            operand,
        })
    }

    pub(super) fn part(&self, kind: WordPartKind, quoted: bool, span: Span) -> WordPart {
        WordPart { kind, quoted, place: self.place(span) }
    }

    /// The body of the here-document whose `<<` stands at `operator`.
    pub(super) fn heredoc_body(&self, operator: usize) -> Option<Word> {
        let index = self.heredocs.binary_search_by_key(&operator, |heredoc| heredoc.operator);
        let heredoc = &self.heredocs[index.ok()?];
        let (text, place) = (heredoc.text(self.text), self.place(heredoc.body));
        let parts = if heredoc.literal {
            vec![WordPart { kind: WordPartKind::Literal(text), quoted: true, place: place.clone() }]
        } else {
            self.notes.nested(|| self.notes.template(&text))
        };
        Some(Word { parts, place })
    }
}

/// `span` without its delimiters.
fn inside(span: Span, open: usize, close: usize) -> Span {
    let end = span.end - close;
    Span::new((span.start + open).min(end), end)
}

/// `span` of `text` without line continuations, and without the backslash before any of `special`.
fn unescape(text: &Text, span: Span, special: &[u8]) -> Text {
    let bytes = &text.as_bytes()[..span.end];
    let mut decoded = Text::empty(text.place_of(span));
    let (mut kept, mut at) = (span.start, span.start);
    while at < span.end {
        let escapes = matches!(&bytes[at..], [b'\\', next, ..] if special.contains(next));
        let Some(dropped) = continuation_len(&bytes[at..]).or(escapes.then_some(1)) else {
            at += 1;
            continue;
        };
        decoded.push_slice(text, Span::new(kept, at));
        kept = at + dropped;
        at = kept + usize::from(escapes);
    }
    decoded.push_slice(text, Span::new(kept, span.end));
    decoded
}

/// Decodes `\n` and its like, as `$'...'` and `printf` do. Numeric escapes become `unknown`.
pub(crate) fn unescape_c(text: &Text, unknown: char) -> Text {
    let mut decoded = Text::empty(text.place());
    let mut kept = 0;
    while let Some(at) = text[kept..].find('\\').map(|offset| kept + offset) {
        let Some(letter) = text[at + 1..].chars().next() else { break };
        let value = match letter {
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            '\\' | '\'' | '"' => letter,
            _ => unknown,
        };
        decoded.push_slice(text, Span::new(kept, at));
        kept = at + 1 + letter.len_utf8();
        decoded.push_decoded(value.encode_utf8(&mut [0; 4]), text.span_of(Span::new(at, kept)));
    }
    decoded.push_slice(text, Span::new(kept, text.len()));
    decoded
}
