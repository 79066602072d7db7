//! Groups tokens into statements and pipelines.

mod compound;
mod simple;

use super::tokens::{Token, tokens};
use super::tree::Piece;
use super::{BashForm, Command, Connector, Pipeline, Script, Source, Statement, Word};
use crate::source::{Place, Span};

/// The tokens that end a list of statements.
const CLOSERS: [&str; 12] =
    ["then", "elif", "else", "fi", "do", "done", "esac", "}", ")", ";;", ";&", ";;&"];

impl Source<'_> {
    pub(super) fn script(&self, span: Span, pieces: &[Piece]) -> Script {
        let tokens = tokens(self.text, span, pieces);
        let mut grammar = Grammar { source: self, rest: &tokens, end: span.start };
        let mut script = grammar.statements();
        while grammar.next().is_some() {
            script.extend(grammar.statements());
        }
        script
    }
}

struct Grammar<'a> {
    source: &'a Source<'a>,
    rest: &'a [Token<'a>],
    /// Where the last token that was taken ends.
    end: usize,
}

impl<'a> Grammar<'a> {
    /// The statements up to the next closing token, which is left for the caller.
    fn statements(&mut self) -> Script {
        let mut script = Script::new();
        while !self.rest.is_empty() && !CLOSERS.contains(&self.peek(0)) {
            let before = self.rest.len();
            script.extend(self.statement());
            if self.rest.len() == before {
                self.next();
            }
        }
        script
    }

    fn statement(&mut self) -> Option<Statement> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        while let Some(token) = self.take(&["&&", "||"]) {
            let connector = if token.text == "&&" { Connector::And } else { Connector::Or };
            self.skip_line_breaks();
            rest.extend(self.pipeline().map(|pipeline| (connector, pipeline)));
        }
        let background = self.take(&["&"]).map(|token| self.source.place(token.span));
        Some(Statement { first, rest, background })
    }

    fn pipeline(&mut self) -> Option<Pipeline> {
        let start = self.rest.first()?.span.start;
        let mut negated = false;
        while self.take(&["!"]).is_some() {
            negated = !negated;
        }
        let mut commands = vec![self.command()?];
        while let Some(token) = self.take(&["|", "|&"]) {
            if token.text == "|&" {
                self.source.note(BashForm::PipeBoth, token.span);
            }
            self.skip_line_breaks();
            commands.extend(self.command());
        }
        Some(Pipeline { negated, commands, place: self.place_from(start) })
    }

    fn command(&mut self) -> Option<Command> {
        self.skip_bash_prefix();
        let start = self.rest.first().filter(|token| !CLOSERS.contains(&token.text))?.span.start;
        let mut redirects = Vec::new();
        let kind = if self.at_compound() {
            let kind = self.source.notes.nested(|| self.compound())?;
            redirects.extend(std::iter::from_fn(|| self.redirect()));
            kind
        } else {
            self.simple(&mut redirects)?
        };
        Some(Command { kind, redirects, place: self.place_from(start) })
    }

    fn word(&mut self) -> Option<Word> {
        let token = self.next_if(|token| token.is_word)?;
        Some(self.source.word(token.span, token.pieces))
    }

    fn skip_line_breaks(&mut self) {
        while self.take(&["\n"]).is_some() {}
    }

    fn peek(&self, ahead: usize) -> &'a str {
        self.rest.get(ahead).map_or("", |token| token.text)
    }

    fn take(&mut self, texts: &[&str]) -> Option<Token<'a>> {
        self.next_if(|token| texts.contains(&token.text))
    }

    fn next(&mut self) -> Option<Token<'a>> {
        self.next_if(|_| true)
    }

    fn next_if(&mut self, wanted: impl FnOnce(&Token<'a>) -> bool) -> Option<Token<'a>> {
        let (token, rest) = self.rest.split_first().filter(|(token, _)| wanted(token))?;
        (self.rest, self.end) = (rest, token.span.end);
        Some(*token)
    }

    fn place_from(&self, start: usize) -> Place {
        self.source.place(Span::new(start, self.end))
    }
}
