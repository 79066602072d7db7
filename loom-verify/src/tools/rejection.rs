//! Command lines that their tool surely refuses.

use super::{CommandLine, Flag, Grammar, Options};
use crate::repo::Reader;
use crate::shell::{Arg, Invocation};
use crate::source::Place;
use crate::wording::closest;

pub(crate) struct Rejection {
    pub(crate) place: Place,
    /// What is wrong, as a clause.
    pub(crate) reason: String,
    pub(crate) advice: Option<String>,
    /// Shell text to write at `place` instead.
    pub(crate) replacement: Option<String>,
}

impl Rejection {
    pub(crate) fn of(
        line: &dyn CommandLine,
        invocation: &Invocation,
        repo: &Reader<'_>,
    ) -> Option<Self> {
        // A program with a folder may be the project's own, under a well-known name.
        let is_known = invocation.argv[0].known().is_some_and(|word| !word.contains('/'));
        (is_known && !invocation.is_opaque()).then(|| line.rejection(invocation, repo))?
    }

    pub(super) fn at(place: &Place, reason: impl Into<String>) -> Self {
        Self { place: place.clone(), reason: reason.into(), advice: None, replacement: None }
    }

    pub(super) fn advising(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    pub(super) fn replaced_by(self, replacement: impl Into<String>) -> Self {
        Self { replacement: Some(replacement.into()), ..self }
    }

    /// Offers the word that was probably meant.
    pub(super) fn meaning(self, word: Option<&str>) -> Self {
        let Some(word) = word else { return self };
        self.advising(format!("did you mean `{word}`?")).replaced_by(word)
    }

    pub(super) fn no_subcommand(tool: &str, word: &Arg, names: &[&str]) -> Self {
        Self::at(&word.place, format!("`{tool}` has no subcommand `{}`", word.text))
            .meaning(closest(&word.text, names.iter().copied()))
    }

    pub(super) fn no_option(tool: &str, flag: &Flag, names: &[&str]) -> Self {
        let is_whole_word = flag.place.text() == flag.name && flag.name.starts_with("--");
        let meant = closest(&flag.name, names.iter().copied()).filter(|_| is_whole_word);
        Self::at(&flag.place, format!("`{tool}` has no option `{}`", flag.name)).meaning(meant)
    }

    /// The option that ends the line without its value.
    pub(super) fn missing_value(options: &Options, grammar: Grammar) -> Option<Self> {
        let flag = options.flags.last().filter(|flag| flag.value.is_none())?;
        let reason = || format!("`{}` needs a value", flag.name);
        grammar.takes_value(&flag.name).then(|| Self::at(&flag.place, reason()))
    }
}

/// Whether `word` is one keystroke from one of `names`. Tools that take aliases and plug-ins refuse
/// nothing else for sure.
pub(super) fn is_slip(word: &str, names: &[&str]) -> bool {
    let is_near = |name: &str| strsim::osa_distance(word, name) == 1;
    word.len() > 3 && !names.contains(&word) && names.iter().copied().any(is_near)
}
