//! Reads a package manager's words from left to right.

use std::path::PathBuf;

use super::subcommands::{self, NPX, YARN_FOREACH};
use super::{Action, JsCommand, Selection};
use crate::repo::Reader;
use crate::repo::js::Manager::{self, Bun, Npm, Pnpm, Yarn};
use crate::shell::{Arg, Flag, Grammar, Invocation, Options};

const FOLDER_OPTIONS: [&str; 4] = ["--prefix", "-C", "--dir", "--cwd"];
const QUERY_OPTIONS: [&str; 5] = ["--version", "-v", "--help", "-h", "--revision"];

pub(super) struct Reading<'a> {
    invocation: &'a Invocation,
    pub(super) repo: &'a Reader<'a>,
    pub(super) manager: Manager,
    /// The options so far. The operands are the words that are left.
    pub(super) options: Options,
    /// What a subcommand such as `yarn workspace` has selected.
    selection: Option<Selection>,
}

pub(super) fn read(invocation: &Invocation, repo: &Reader<'_>) -> Option<JsCommand> {
    let program = invocation.program()?;
    let manager = match program {
        "npx" => Npm,
        "pnpx" => Pnpm,
        "bunx" => Bun,
        "yarnpkg" => Yarn,
        name => Manager::named(name)?,
    };
    let options = Options { operands: invocation.args().to_vec(), ..Options::default() };
    let mut reading = Reading { invocation, repo, manager, options, selection: None };
    let action = match program {
        "npx" => reading.fetch_exec(NPX.stopping_at_operand()),
        "pnpx" | "bunx" => reading.fetch_exec(reading.leading()),
        _ => reading.subcommand(),
    };
    let asks_for_help = reading.options.has(&["--help", "-h"]);
    Some(JsCommand {
        manager,
        folder: reading.folder(),
        selection: reading.selection(),
        action: if asks_for_help { Action::Query } else { action },
        options: reading.options,
    })
}

impl Reading<'_> {
    fn subcommand(&mut self) -> Action {
        self.take_options(self.leading());
        self.take_prefix();
        let Some(word) = self.options.operands.first().cloned() else { return self.bare() };
        let Some(name) = word.known() else { return Action::Unknown };
        let Some(name) = subcommands::builtin(self.manager, name) else { return self.run(true) };
        self.take_word();
        match (self.manager, name) {
            (_, "run") => self.run(matches!(self.manager, Yarn | Bun)),
            (Npm | Pnpm, "test" | "start" | "stop" | "restart") => {
                self.options.operands.insert(0, Arg::decoded(name, &word.place));
                self.run(false)
            }
            (Npm, "exec") => self.fetch_exec(subcommands::grammar(Npm)),
            (Pnpm | Yarn, "dlx") | (Bun, "x") => self.fetch_exec(self.leading()),
            (_, "exec") => self.exec(),
            _ => self.management(name),
        }
    }

    /// Takes the words that say where the real subcommand acts.
    fn take_prefix(&mut self) {
        match (self.manager, self.options.operand(0), self.options.operand(1)) {
            (Pnpm, Some("recursive" | "multi" | "m"), _) => self.take_word_as("--recursive"),
            (Yarn, Some("global"), _) => self.take_word_as("--global"),
            (Yarn, Some("workspace"), _) => {
                self.take_word();
                self.selection = self.take_word().map(|name| Selection::of([&name]));
            }
            (Yarn, Some("workspaces"), Some("run")) => {
                self.take_word();
                self.selection = Some(Selection::All { with_root: false });
            }
            (Yarn, Some("workspaces"), Some("foreach")) => {
                self.options.operands.drain(..2);
                self.take_options(YARN_FOREACH.stopping_at_operand());
                self.selection = Some(Selection::of_yarn_foreach(&self.options));
            }
            _ => return,
        }
        self.take_options(self.leading());
    }

    pub(super) fn bare(&self) -> Action {
        match self.manager {
            _ if self.options.has(&QUERY_OPTIONS) => Action::Query,
            Yarn => Action::Install { clean: false, then_test: false },
            Bun if self.options.has(&["-e", "--eval", "-p", "--print"]) => {
                Action::RunFile { file: None }
            }
            _ => Action::Query,
        }
    }

    /// A subcommand that starts no command of the user's, so that all options are its own.
    fn management(&mut self, name: &str) -> Action {
        self.take_options(subcommands::grammar(self.manager));
        let install = |clean, then_test| Action::Install { clean, then_test };
        match (name, self.options.operands.as_slice()) {
            ("help", _) => Action::Query,
            ("install" | "add", specs @ [_, ..]) => Action::Add { specs: specs.to_vec() },
            ("install" | "add", []) => install(false, false),
            ("ci", _) => install(true, false),
            ("install-test", _) => install(false, true),
            ("install-ci-test", _) => install(true, true),
            ("workspaces", _) if self.options.operand(0) == Some("focus") => self.yarn_focus(),
            ("create", [starter, ..]) => Action::Create { starter: starter.clone() },
            ("init", [starter, ..]) if self.manager == Npm => {
                Action::Create { starter: starter.clone() }
            }
            _ => Action::Other { name: name.to_owned() },
        }
    }

    fn yarn_focus(&mut self) -> Action {
        self.take_word();
        if self.options.has(&["-A", "--all"]) {
            self.selection = Some(Selection::All { with_root: true });
        } else if !self.options.operands.is_empty() {
            self.selection = Some(Selection::of(&self.options.operands));
        }
        Action::Install { clean: true, then_test: false }
    }

    pub(super) fn folder(&self) -> Option<PathBuf> {
        match self.options.value(&FOLDER_OPTIONS) {
            Some(folder) => self.invocation.resolve(folder.known()?),
            None => self.invocation.folder.clone(),
        }
    }

    pub(super) fn selection(&self) -> Selection {
        self.selection.clone().unwrap_or_else(|| Selection::of_options(self.manager, &self.options))
    }

    /// The grammar of the options that stand before the next word.
    pub(super) fn leading(&self) -> Grammar {
        subcommands::grammar(self.manager).stopping_at_operand()
    }

    pub(super) fn take_options(&mut self, grammar: Grammar) {
        let read = grammar.read(&self.options.operands);
        self.options.flags.extend(read.flags);
        self.options.operands = read.operands;
    }

    fn take_word(&mut self) -> Option<Arg> {
        (!self.options.operands.is_empty()).then(|| self.options.operands.remove(0))
    }

    /// Takes a word that means the same as the option `name`.
    fn take_word_as(&mut self, name: &str) {
        let flag =
            self.take_word().map(|it| Flag { name: name.into(), value: None, place: it.place });
        self.options.flags.extend(flag);
    }
}
