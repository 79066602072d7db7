//! Shell text as a typed model with places.
//!
//! tree-sitter-bash misreads or rejects many valid commands, so its tree is not taken as it is:
//!
//! 1. `normalize` overwrites the forms that trip it, byte for byte, so that offsets still hold.
//! 2. `tree` asks it where the quotes, expansions, substitutions and comments are.
//! 3. `tokens` cuts the text between those into words and operators, and `word` decodes the words.
//! 4. `parser` groups the tokens by the shell's own precedence, and steps over what does not fit.

mod ast;
mod bashism;
mod heredoc;
mod normalize;
mod parameter;
mod parser;
mod tokens;
mod tree;
mod word;

use std::cell::{Cell, RefCell, RefMut};

pub(crate) use ast::*;
pub(crate) use bashism::{BashForm, Bashism};
pub(super) use normalize::blank_heredocs;
pub(super) use parameter::is_name;
pub(crate) use word::unescape_c;

use crate::source::{Place, Span, Text};
use normalize::{Enclosure, Normalizer};
use tree::Region;
use word::Quoting;

/// Stands for text that only a real run could tell. No real argument can hold this character.
pub(super) const UNKNOWN_CHAR: char = '\0';
/// How deep quotes, substitutions and compound commands may nest in one text.
const NESTING_LIMIT: usize = 32;
/// A text's model takes hundreds of bytes for each token. 1 MiB of everyday shell has fewer.
const TOKEN_LIMIT: usize = 250_000;

/// Why some of a text was not read. Each message is a clause about that text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Limit {
    #[error("it nests more than {NESTING_LIMIT} levels deep")]
    Nesting,
    #[error("it has more than {TOKEN_LIMIT} words and operators")]
    Length,
    #[error("it is too far from valid shell to be read")]
    Effort,
}

/// A text's commands, as far as they could be read.
#[derive(Debug, Default)]
pub(crate) struct ParsedScript {
    pub(crate) script: Script,
    pub(super) bashisms: Vec<Bashism>,
    /// The code in each substitution, at any depth.
    pub(super) substitutions: Vec<Text>,
    /// The first `${...}` that no shell knows.
    pub(super) bad_expansion: Option<Place>,
    /// Whether a quote, a parenthesis or an expansion is never closed.
    pub(crate) unclosed: bool,
    /// How many levels deep it nests.
    pub(super) depth: usize,
    /// How many words and operators it has.
    pub(super) tokens: usize,
    pub(super) limit: Option<Limit>,
}

/// Never fails: a token that fits nowhere is skipped, and the commands around it are kept.
pub(crate) fn parse(text: &Text) -> ParsedScript {
    let notes = Notes::default();
    let script = notes.script(text);
    ParsedScript { script, ..notes.found.into_inner() }
}

/// What one parse gathers on the side, also from the texts nested in it.
#[derive(Default)]
struct Notes {
    depth: Cell<usize>,
    found: RefCell<ParsedScript>,
}

impl Notes {
    fn script(&self, text: &Text) -> Script {
        self.lower(text, Enclosure::Code, |source, span, regions| source.script(span, regions))
    }

    /// A text in which only `$` and backticks are special: a here-document, or arithmetic.
    fn template(&self, text: &Text) -> Vec<WordPart> {
        self.lower(text, Enclosure::Template, |source, span, regions| {
            source.parts(span, regions, Quoting::Template)
        })
    }

    fn lower<T: Default>(
        &self,
        text: &Text,
        context: Enclosure,
        build: impl FnOnce(&Lowering<'_>, Span, &[Region]) -> T,
    ) -> T {
        let normalized = Normalizer::read(text, context);
        self.found.borrow_mut().unclosed |= normalized.is_unclosed();
        if normalized.is_too_deep() {
            self.found.borrow_mut().limit = Some(Limit::Nesting);
        }
        let Normalizer { bytes, heredocs, .. } = normalized;
        let Some(regions) = tree::regions(&bytes) else {
            self.found.borrow_mut().limit = Some(Limit::Effort);
            return T::default();
        };
        build(&Lowering { text, heredocs, notes: self }, Span::new(0, bytes.len()), &regions)
    }

    /// Runs `build` one level further in, unless that is past the limit.
    fn nested<T: Default>(&self, build: impl FnOnce() -> T) -> T {
        let depth = self.depth.get();
        if depth >= NESTING_LIMIT {
            self.found.borrow_mut().limit = Some(Limit::Nesting);
            return T::default();
        }
        self.depth.set(depth + 1);
        let deepest = self.found.borrow().depth;
        self.found.borrow_mut().depth = deepest.max(depth + 1);
        let built = build();
        self.depth.set(depth);
        built
    }
}

/// One text while it is lowered. Spans count its decoded bytes, and places the file's.
struct Lowering<'a> {
    text: &'a Text,
    heredocs: Vec<heredoc::Heredoc>,
    notes: &'a Notes,
}

impl<'a> Lowering<'a> {
    fn str(&self, span: Span) -> &'a str {
        self.text.get(span.range()).unwrap_or_default()
    }

    fn place(&self, span: Span) -> Place {
        self.text.place_of(span)
    }

    fn note(&self, form: BashForm, span: Span) {
        self.found().bashisms.push(Bashism::new(form, self.place(span)));
    }

    fn found(&self) -> RefMut<'a, ParsedScript> {
        self.notes.found.borrow_mut()
    }
}
