//! Assignments, words and redirects.

use super::Grammar;
use crate::shell::syntax::parameter::name_len;
use crate::shell::syntax::tokens::Token;
use crate::shell::syntax::{
    Assignment, BashForm, CommandKind, Part, PartKind, Redirect, Simple, Word,
};
use crate::shell::{Bashism, RedirectOperator};
use crate::source::Span;

impl Grammar<'_> {
    pub(super) fn simple(&mut self, redirects: &mut Vec<Redirect>) -> Option<CommandKind> {
        let before = self.rest.len();
        let mut simple = Simple { words: self.double_brackets(), ..Simple::default() };
        loop {
            if let Some(redirect) = self.redirect() {
                redirects.push(redirect);
            } else if let Some(assignment) =
                simple.words.is_empty().then(|| self.assignment()).flatten()
            {
                simple.assignments.push(assignment);
            } else if let Some(word) = self.argument() {
                simple.words.push(word);
            } else {
                return (self.rest.len() < before).then_some(CommandKind::Simple(simple));
            }
        }
    }

    /// Between `[[` and `]]`, operators are words too.
    fn double_brackets(&mut self) -> Vec<Word> {
        let Some(opener) = self.take(&["[["]) else { return Vec::new() };
        let mut words = vec![self.source.word(opener.span, &[])];
        while let Some(token) = self.next_if(|token| token.text != ";") {
            words.push(self.source.word(token.span, token.pieces));
            if token.text == "]]" {
                break;
            }
        }
        self.source.note(BashForm::DoubleBracket, Span::new(opener.span.start, self.end));
        words
    }

    /// A word, with the array that follows it in `local name=(a b)`.
    pub(super) fn argument(&mut self) -> Option<Word> {
        let token = *self.rest.first()?;
        let mut word = self.word()?;
        if word.has_braces() {
            self.source.note(BashForm::Braces, token.span);
        }
        if token.text.ends_with('=') {
            word.parts.extend(self.array(token.span.start));
        }
        Some(word)
    }

    fn assignment(&mut self) -> Option<Assignment> {
        let token = *self.rest.first()?;
        let (name, rest) = token.text.split_at(name_len(token.text));
        let (between, value) = rest.split_once('=').filter(|_| !name.is_empty())?;
        match between.as_bytes() {
            [] => {}
            [b'+'] if value.is_empty() && self.peek(1) == "(" => {}
            [b'+'] => self.source.note(BashForm::Append, token.span),
            [b'[', .., b']'] | [b'[', .., b']', b'+'] => {
                self.source.note(BashForm::Array, token.span)
            }
            _ => return None,
        }
        self.next();
        let span = Span::new(token.span.end - value.len(), token.span.end);
        let mut value = self.source.word(span, token.pieces);
        value.parts.extend(self.array(token.span.start));
        let place = self.place_from(token.span.start);
        Some(Assignment { name: name.to_owned(), appends: !between.is_empty(), value, place })
    }

    /// The `(a b)` that directly follows the assignment which began at `start`.
    fn array(&mut self, start: usize) -> Option<Part> {
        let end = self.end;
        self.next_if(|token| token.text == "(" && token.span.start == end)?;
        let item = || {
            self.skip_line_breaks();
            self.word()
        };
        let items = std::iter::from_fn(item).collect();
        self.take(&[")"]);
        self.source.note(BashForm::Array, Span::new(start, self.end));
        Some(Part { kind: PartKind::Array(items), quoted: true, place: self.place_from(end) })
    }

    pub(super) fn redirect(&mut self) -> Option<Redirect> {
        let descriptor = self.descriptor();
        let token = *self.rest.get(usize::from(descriptor.is_some()))?;
        let mut operator = redirect_operator(token.text)?;
        self.next_if(|_| descriptor.is_some());
        self.next();
        let word = self.word()?;
        let names_file = |text: &str| text != "-" && text.parse::<u32>().is_err();
        if token.text == ">&" && descriptor.is_none() && word.bare().is_some_and(names_file) {
            operator = RedirectOperator::WriteBoth;
        }
        if operator == RedirectOperator::WriteBoth {
            self.note_redirect_of_both(token, &word);
        } else if token.text == "<<<" {
            self.source.note(BashForm::HereString, token.span);
        }
        let target = self.source.heredoc_body(token.span.start).unwrap_or(word);
        Some(Redirect { descriptor, operator, target })
    }

    fn note_redirect_of_both(&self, operator: Token<'_>, target: &Word) {
        let arrows = if operator.text == "&>>" { ">>" } else { ">" };
        let portable = target.bare().map(|file| format!("{arrows} {file} 2>&1"));
        let place = self.place_from(operator.span.start);
        self.source.found().bashisms.push(Bashism {
            form: BashForm::RedirectBoth,
            place,
            portable,
        });
    }

    /// The number of `2>`, which must touch its operator.
    fn descriptor(&self) -> Option<u32> {
        let [number, operator, ..] = self.rest else { return None };
        let touches =
            number.span.end == operator.span.start && operator.text.starts_with(['<', '>']);
        number.text.parse().ok().filter(|_| touches)
    }
}

fn redirect_operator(text: &str) -> Option<RedirectOperator> {
    Some(match text {
        "<" => RedirectOperator::Read,
        ">" | ">|" => RedirectOperator::Write,
        ">>" => RedirectOperator::Append,
        "<>" => RedirectOperator::ReadWrite,
        "&>" | "&>>" => RedirectOperator::WriteBoth,
        "<&" => RedirectOperator::CopyInput,
        ">&" => RedirectOperator::CopyOutput,
        "<<" | "<<-" | "<<<" => RedirectOperator::Here,
        _ => return None,
    })
}
