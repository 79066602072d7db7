//! The command lines of npm, pnpm, yarn and bun, and of npx, pnpx and bunx.

mod action;
mod reading;
mod selection;
mod spec;
mod starting;
mod subcommands;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use crate::repo::Reader;
use crate::repo::js::Manager;
use crate::shell::{Arg, Invocation, Options};

pub(crate) use action::{Action, Program};
pub(crate) use selection::Selection;
pub(crate) use spec::PackageSpec;

#[derive(Clone, Debug)]
pub(crate) struct JsCommand {
    pub(crate) manager: Manager,
    /// The folder it acts in, after `--prefix`, `-C`, `--dir` and `--cwd`, if that is known.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) selection: Selection,
    /// The manager's own options, wherever they stand. The operands are the subcommand's.
    pub(crate) options: Options,
    pub(crate) action: Action,
}

/// A command that a package manager starts.
#[derive(Clone, Debug)]
pub(crate) struct Wrapped {
    /// Never empty.
    pub(crate) argv: Vec<Arg>,
    pub(crate) folder: Option<PathBuf>,
}

impl JsCommand {
    /// Nothing if `invocation` is of another tool. The repository tells a script from a binary.
    pub(crate) fn read(invocation: &Invocation, repo: &Reader<'_>) -> Option<Self> {
        reading::read(invocation, repo)
    }

    /// Whether it acts on the user's own packages and leaves the project alone.
    pub(crate) fn is_global(&self) -> bool {
        self.options.is_on(&["-g", "--global"])
            || self.options.value(&["--location"]).and_then(Arg::known) == Some("global")
    }

    /// The folders of the packages it acts on: the selected ones, or else the nearest.
    pub(crate) fn packages(&self, repo: &Reader<'_>) -> Vec<PathBuf> {
        let selected = |folder| self.selection.packages(self.manager, folder, repo);
        self.folder.as_deref().map(selected).unwrap_or_default()
    }
}

/// The binary that `npx X`, `pnpm exec X`, `yarn X` and their like start.
pub(crate) fn wrapped(invocation: &Invocation, repo: &Reader<'_>) -> Option<Wrapped> {
    let command = JsCommand::read(invocation, repo)?;
    let Program::Binary(argv) = command.action.program()? else { return None };
    let folder = match command.selection {
        // npm's `--prefix` moves the project, but not the folder that a binary starts in.
        Selection::Nearest if command.manager == Manager::Npm => invocation.folder.clone(),
        Selection::Nearest => command.folder.clone(),
        _ => command.packages(repo).into_iter().next().or_else(|| command.folder.clone()),
    };
    Some(Wrapped { argv: argv.clone(), folder })
}
