//! The command lines of npm, pnpm, yarn and bun, and of npx, pnpx and bunx.

use std::path::{Path, PathBuf};

use super::Manager::{Bun, Npm, Pnpm, Yarn};
use super::manager::Manager;
use super::selection::Selection;
use super::subcommands::{self, NPX, YARN_FOREACH};
use crate::repo::Reader;
use crate::shell::{Arg, Invocation, Wrapped};
use crate::source::Span;
use crate::tools::{Flag, Grammar, Options};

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

impl JsCommand {
    /// Nothing if `invocation` is of another tool. The repository tells a script from a binary.
    pub(super) fn read(invocation: &Invocation, repo: &Reader<'_>) -> Option<Self> {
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
        Some(Self {
            manager,
            folder: reading.options.folder(&FOLDER_OPTIONS, invocation),
            selection: reading.selection(),
            action: if asks_for_help { Action::Query } else { action },
            options: reading.options,
        })
    }

    /// The binary that `npx X`, `pnpm exec X`, `yarn X` and their like start.
    pub(super) fn wrapped(&self, invocation: &Invocation, repo: &Reader<'_>) -> Option<Wrapped> {
        let Program::Binary(argv) = self.action.program()? else { return None };
        let folder = match self.selection {
            // npm's `--prefix` moves the project, but not the folder that a binary starts in.
            Selection::Nearest if self.manager == Npm => invocation.folder.clone(),
            Selection::Nearest => self.folder.clone(),
            _ => self.packages(repo).into_iter().next().or_else(|| self.folder.clone()),
        };
        Some(Wrapped { folder, ..Wrapped::new(argv.clone(), invocation) })
    }

    pub(super) fn logs_in(&self) -> bool {
        let Action::Other { name } = &self.action else { return false };
        let name = if name == "npm" { self.options.operand(0).unwrap_or_default() } else { name };
        matches!(name, "publish" | "whoami") && !self.options.has(&["--dry-run"])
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

    /// The packages that an install takes in. With no selection that is the whole workspace.
    pub(super) fn installed(&self, repo: &Reader<'_>) -> Vec<PathBuf> {
        let Some(folder) = self.folder.as_deref() else { return Vec::new() };
        let (package, options) = (repo.nearest_package(folder).unwrap_or(folder), &self.options);
        let keeps_to_itself = options.has(&["--ignore-workspace", "--no-workspaces"])
            || (options.has(&["--workspaces"]) && !options.is_on(&["--workspaces"]));
        match (
            repo.workspace_for(self.manager, package).filter(|_| !keeps_to_itself),
            &self.selection,
        ) {
            (None, _) => vec![package.into()],
            // Inside a member, npm installs that member alone.
            (Some(it), Selection::Nearest) if self.manager == Npm && package != it.root => {
                vec![package.into()]
            }
            (Some(it), Selection::Nearest | Selection::All { with_root: true }) => {
                [vec![it.root.clone()], it.members(repo)].concat()
            }
            _ => self.packages(repo),
        }
    }

    /// Whether an install leaves the project as it is.
    pub(super) fn installs_nothing(&self) -> bool {
        self.is_global()
            || self.options.is_on(&["--dry-run", "--package-lock-only", "--lockfile-only"])
    }
}

/// What a package manager is asked to do.
#[derive(Clone, Debug)]
pub(crate) enum Action {
    /// Installs the project's dependencies.
    Install {
        /// `ci`, its aliases and `yarn workspaces focus`, which never write the lockfile.
        clean: bool,
        /// `install-test` and its aliases.
        then_test: bool,
    },
    /// Installs the packages that it names.
    Add { specs: Vec<Arg> },
    /// Runs a script of package.json, which need not exist.
    Run { script: Arg, args: Vec<Arg> },
    /// Runs something that is already installed.
    Exec(Program),
    /// Runs something from packages that it fetches.
    FetchExec {
        /// None for `npx -c` without `-p`.
        specs: Vec<Arg>,
        program: Program,
        /// Whether an installed copy is used, as by npx and bunx but not by dlx.
        prefers_local: bool,
    },
    /// `create X` or `init X`, which fetch a starter package and run it.
    Create { starter: Arg },
    /// bun runs a file, or the code of `-e`.
    RunFile { file: Option<Arg> },
    /// Prints its version, its help or its scripts.
    Query,
    /// Any other subcommand, by its full name where it has aliases.
    Other { name: String },
    /// The subcommand is known only at run time.
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) enum Program {
    /// A binary's name, without scope or version, and its arguments. Never empty.
    Binary(Vec<Arg>),
    /// Words that are joined and handed to a shell, as by `npx -c`. Never empty.
    Shell(Vec<Arg>),
}

impl Action {
    pub(crate) fn program(&self) -> Option<&Program> {
        match self {
            Self::Exec(program) | Self::FetchExec { program, .. } => Some(program),
            _ => None,
        }
    }
}

/// A package as a command line names it: `knip`, `@scope/tool@1`, `github:owner/repo`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PackageSpec<'a> {
    pub(crate) name: &'a str,
    pub(crate) version: Option<&'a str>,
}

impl<'a> PackageSpec<'a> {
    pub(crate) fn parse(spec: &'a str) -> Self {
        match spec.match_indices('@').find(|(at, _)| *at > 0) {
            Some((at, _)) => Self { name: &spec[..at], version: Some(&spec[at + 1..]) },
            None => Self { name: spec, version: None },
        }
    }

    /// With its `@`.
    pub(crate) fn scope(self) -> Option<&'a str> {
        self.name.split_once('/').map(|(scope, _)| scope).filter(|scope| scope.starts_with('@'))
    }
}

pub(super) const SOURCE_EXTENSIONS: [&str; 8] =
    ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];
const FOLDER_OPTIONS: [&str; 4] = ["--prefix", "-C", "--dir", "--cwd"];
const QUERY_OPTIONS: [&str; 5] = ["--version", "-v", "--help", "-h", "--revision"];

struct Reading<'a> {
    invocation: &'a Invocation,
    repo: &'a Reader<'a>,
    manager: Manager,
    /// The options so far. The operands are the words that are left.
    options: Options,
    /// What a subcommand such as `yarn workspace` has selected.
    selection: Option<Selection>,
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

    fn bare(&self) -> Action {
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

    fn selection(&self) -> Selection {
        self.selection.clone().unwrap_or_else(|| Selection::of_options(self.manager, &self.options))
    }

    /// The grammar of the options that stand before the next word.
    fn leading(&self) -> Grammar {
        subcommands::grammar(self.manager).stopping_at_operand()
    }

    fn take_options(&mut self, grammar: Grammar) {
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

    /// A script, or with `falls_back` whatever else goes by a name that no script has.
    fn run(&mut self, falls_back: bool) -> Action {
        // Only npm looks for its own options after the script's name.
        let is_npm = self.manager == Npm;
        self.take_options(if is_npm { subcommands::grammar(Npm) } else { self.leading() });
        let Some((script, args)) = self.options.operands.split_first() else {
            return if self.manager == Bun { self.bare() } else { Action::Query };
        };
        match script.known().filter(|name| falls_back && !self.has_script(name)) {
            Some(name) if self.manager == Bun && is_file(name) => {
                Action::RunFile { file: Some(script.clone()) }
            }
            // No binary has a colon in its name, so this is a script that is yet to be written.
            Some(name) if !name.contains(':') => {
                Action::Exec(Program::Binary(self.options.operands.clone()))
            }
            _ => {
                let drops_dashes = matches!(self.manager, Yarn | Bun)
                    && args.first().and_then(Arg::known) == Some("--");
                Action::Run { script: script.clone(), args: args[drops_dashes.into()..].to_vec() }
            }
        }
    }

    fn exec(&mut self) -> Action {
        self.take_options(self.leading());
        match self.options.operands.clone() {
            words if words.is_empty() => Action::Query,
            words if self.uses_shell(&words[0]) => Action::Exec(Program::Shell(words)),
            words => Action::Exec(Program::Binary(words)),
        }
    }

    fn fetch_exec(&mut self, grammar: Grammar) -> Action {
        self.take_options(grammar);
        let mut specs: Vec<Arg> = self.options.values(&["-p", "--package"]).cloned().collect();
        let call = self.options.value(&["-c", "--call"]).cloned();
        let program = match (call, self.options.operands.clone()) {
            (Some(call), _) => Program::Shell(vec![call]),
            (None, words) if words.is_empty() => return Action::Query,
            (None, words) if !specs.is_empty() && self.uses_shell(&words[0]) => {
                Program::Shell(words)
            }
            (None, mut words) => {
                if specs.is_empty() {
                    specs.push(words[0].clone());
                    words[0] = binary_of(&words[0]);
                }
                Program::Binary(words)
            }
        };
        Action::FetchExec { specs, program, prefers_local: matches!(self.manager, Npm | Bun) }
    }

    fn uses_shell(&self, first_word: &Arg) -> bool {
        self.options.has(&["-c", "--shell-mode"])
            || (self.manager != Pnpm && first_word.text.contains(' '))
    }

    fn has_script(&self, name: &str) -> bool {
        let Some(folder) = self.options.folder(&FOLDER_OPTIONS, self.invocation) else {
            return false;
        };
        let packages = self.selection().packages(self.manager, &folder, self.repo);
        let mut manifests = packages.iter().filter_map(|package| self.repo.package_json(package));
        manifests.any(|manifest| manifest.script(name).is_some())
    }
}

fn is_file(name: &str) -> bool {
    let extension = Path::new(name).extension().and_then(|extension| extension.to_str());
    name.starts_with('.') && !name.contains("node_modules/") && extension.is_none()
        || extension.is_some_and(|extension| SOURCE_EXTENSIONS.contains(&extension))
}

/// The binary that a package most likely offers: its name, without scope and version.
fn binary_of(spec: &Arg) -> Arg {
    let package = PackageSpec::parse(&spec.text);
    let start = package.scope().map_or(0, |scope| scope.len() + 1);
    Arg::new(spec.text.slice(Span::new(start, package.name.len())), spec.place.clone())
}
