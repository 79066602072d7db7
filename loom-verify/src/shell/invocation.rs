//! What the later steps learn about a command.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::source::{Place, Text};

/// Shell text to run, and how it starts.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) script: Text,
    /// The starting folder, if it is known.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) environment: Environment,
    /// `$0`, for a script that is a file.
    pub(crate) name: Option<PathBuf>,
    /// `$1` and so on.
    pub(crate) args: Vec<Arg>,
}

/// All that a [`Call`] may run, in the order it would.
#[derive(Debug, Default)]
pub(crate) struct Trace {
    pub(crate) invocations: Vec<Invocation>,
    pub(crate) untraced: Vec<Untraced>,
}

/// One run of a program or a builtin.
///
/// A wrapper and what it wraps are both invocations: `timeout 9 uv run pytest` gives three.
#[derive(Clone, Debug)]
pub(crate) struct Invocation {
    /// The command word and its arguments, after expansion. Never empty.
    pub(crate) argv: Vec<Arg>,
    /// The current folder, if it is known.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) environment: Environment,
    /// From the command word to the end of the simple command.
    pub(crate) place: Place,
    /// The commands that led from the first script to this one, outermost first. It is empty for
    /// what the first script spells out itself, be it in a function, `eval` or `sh -c`.
    pub(crate) trail: Vec<Caller>,
    /// The invocation that runs this one as its operand, as an index into the trace.
    pub(crate) wrapper: Option<usize>,
    /// Whether a failure goes unnoticed, as in `cmd || true`, here or anywhere on the trail.
    pub(crate) masked: bool,
}

impl Invocation {
    /// The command word without its folder, unless that part cannot be known.
    pub(crate) fn program(&self) -> Option<&str> {
        let word = self.argv.first()?.text.as_str();
        word.rsplit('/').next().filter(|name| !name.contains(Arg::UNKNOWN))
    }

    pub(crate) fn args(&self) -> &[Arg] {
        self.argv.get(1..).unwrap_or_default()
    }

    /// The place in the first script that answers for this invocation.
    pub(crate) fn origin(&self) -> &Place {
        self.trail.first().map_or(&self.place, |caller| &caller.place)
    }

    /// The file or folder that `path` names for this invocation.
    pub(crate) fn resolve(&self, path: &str) -> Option<PathBuf> {
        let base = self.folder.as_deref().or(path.starts_with('/').then_some(Path::new("/")))?;
        Some(crate::repo::paths::join(base, path))
    }
}

/// A word after expansion and quote removal.
#[derive(Clone, Debug)]
pub(crate) struct Arg {
    /// The value, with [`Arg::UNKNOWN`] for each part that only a real run could tell.
    pub(crate) text: Text,
    /// The word as written, with its quotes.
    pub(crate) place: Place,
}

impl Arg {
    /// No real argument can hold this character.
    pub(crate) const UNKNOWN: char = '\0';

    /// The value, if all of it is known.
    pub(crate) fn known(&self) -> Option<&str> {
        Some(self.text.as_str()).filter(|value| !value.contains(Self::UNKNOWN))
    }
}

/// A command that called into another file, or another script of the same file.
#[derive(Clone, Debug)]
pub(crate) struct Caller {
    /// From the command word to the end of the simple command.
    pub(crate) place: Place,
    /// What it called, to follow the word "runs": "the script `lint`", "`tools/check.sh`".
    pub(crate) callee: String,
}

/// Something that a command runs, and that was not looked into.
#[derive(Clone, Debug)]
pub(crate) struct Untraced {
    /// The place in the first script that leads to it.
    pub(crate) origin: Place,
    /// A clause that says why: "it nests more than 64 levels deep".
    pub(crate) reason: String,
}

/// The exported variables that the traced scripts set. Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Environment(Arc<BTreeMap<String, String>>);

impl Environment {
    /// The value, with [`Arg::UNKNOWN`] for each part that only a real run could tell.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub(crate) fn set(&mut self, name: &str, value: &str) {
        Arc::make_mut(&mut self.0).insert(name.to_owned(), value.to_owned());
    }

    pub(crate) fn remove(&mut self, name: &str) {
        Arc::make_mut(&mut self.0).remove(name);
    }
}
