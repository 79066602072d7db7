//! All that is known of particular tools: one module for each tool or ecosystem.
//!
//! A module reads a command line once, into a [`CommandLine`] that answers every later question.
//! An [`Ecosystem`] also says how its packages are found, tested and provisioned.

#[macro_use]
mod needs;

mod batch;
pub(crate) mod cargo;
mod compose;
mod condition;
mod coreutils;
mod dotnet;
mod fetch;
pub(crate) mod git;
pub(crate) mod go;
pub(crate) mod hooks;
pub(crate) mod js;
mod just;
mod jvm;
mod lockfile;
mod loom;
mod make;
mod mise;
mod mix;
mod modes;
mod native;

mod options;
mod packages;
mod php;
mod poe;
pub(crate) mod python;
mod registry;
mod rejection;
mod ruby;
mod search;
mod services;
mod task;
mod tasks;
mod test_run;
#[cfg(test)]
mod tests;
mod unfollowed;
mod utilities;
mod web;
mod wrappers;

use std::any::Any;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::repo::Reader;
use crate::shell::{self, Arg, Behaviour, Call, Callee, Environment, Invocation, Programs, Trace};
use crate::source::Text;

pub(crate) use compose::{Service, services};
pub(crate) use coreutils::{Mktemp, files_read, seconds_slept};
pub(crate) use fetch::{Fetch, Source, Unnamed, When};
pub(crate) use modes::{ModeKind, ToolMode};
pub(crate) use needs::{
    Context, HooksSetup, Install, Installed, Interference, Lock, OffPath, OutsideWrite, Part,
    Provider, Refusal, Resource, Resources, ToolNeed, Unfrozen, awaited_install,
};
pub(crate) use options::{Flag, Grammar, Options};
pub(crate) use packages::{
    Ecosystem, Layer, ManifestLookup, Packages, Project, Recipe, Suite, Wanted, is_install_folder,
    is_sample, is_source_extension,
};
pub use registry::Registries;
pub(crate) use registry::{Purpose, Registry};
pub(crate) use rejection::Rejection;
pub(crate) use search::{Dialect, Search, Searcher};
pub(crate) use services::ADDING_IN_PROSE;
pub(crate) use tasks::{Lack, MissingName, TASK_RUNNERS, Tasks};
pub(crate) use test_run::{Coverage, TestRun};
pub(crate) use utilities::{
    Effect, advice_on_repeat, effect_of, is_everywhere, script_of, written_operands,
};
pub(crate) use wrappers::is_plain_wrapper;

pub(crate) static ECOSYSTEMS: &[&Ecosystem] = &[
    &js::JS,
    &python::PYTHON,
    &cargo::RUST,
    &go::GO,
    &js::DENO,
    &ruby::RUBY,
    &jvm::MAVEN,
    &jvm::GRADLE,
    &jvm::SBT,
    &dotnet::DOTNET,
    &php::PHP,
    &mix::MIX,
    &native::SWIFT,
    &native::CMAKE,
    &native::DART,
];

/// The tools that belong to no ecosystem.
const TOOLS: &[Parser] = &[
    search::read,
    condition::read,
    git::read,
    make::read,
    just::read,
    task::read,
    mise::read,
    poe::read,
    hooks::read,
    web::read,
    services::read,
    loom::read,
    wrappers::read,
    utilities::read,
];

/// What compilers fill, whenever an agent runs the tests.
pub(crate) const COMPILER_FOLDERS: &[&str] = &[cargo::OUTPUT_FOLDER, mix::OUTPUT_FOLDER];
/// What tools fill with packages, beside the install folders of each ecosystem.
pub(crate) const TOOL_FOLDERS: &[&str] = &[go::VENDOR_FOLDER, python::TOX_FOLDER];

/// What loom passes on, or what the shell, git and task runners set.
const GIVEN_VARIABLES: &[&str] = &[
    "CARGO_HOME", "DISPLAY", "EUID", "HOME", "HOSTNAME", "LANG", "LOGNAME", "MAKELEVEL", "OSTYPE",
    "PATH", "PPID", "RANDOM", "RUSTUP_HOME", "SHELL", "TERM", "TMPDIR", "UID", "USER",
];
const GIVEN_PREFIXES: &[&str] = &["BASH", "GIT_", "LC_", "LOOM_", "npm_"];

/// Gives nothing for an invocation of another module's tool.
type Parser = fn(&Invocation, &Reader<'_>) -> Option<Box<dyn CommandLine>>;

/// A command line, as its tool reads it. Each method is given the invocation that it was read from.
pub(crate) trait CommandLine: Any {
    /// What it goes on to run, and how it ends.
    fn behaviour(&self, _: &Invocation, _: &Reader<'_>) -> Behaviour {
        Behaviour::default()
    }

    /// What it needs from outside its worktree, and what it leaves behind for later commands.
    fn needs(&self, _: &Context<'_>) -> Vec<ToolNeed> {
        Vec::new()
    }

    /// Why the tool surely refuses it.
    fn rejection(&self, _: &Invocation, _: &Reader<'_>) -> Option<Rejection> {
        None
    }

    /// The script, target or task that it asks for, if nothing defines that.
    fn missing(&self, _: &Invocation, _: &Reader<'_>) -> Option<MissingName> {
        None
    }

    /// Where it looks for a project that it cannot do without.
    fn manifest(&self, _: &Invocation) -> Option<ManifestLookup> {
        None
    }

    /// The files and folders that it fails without, beside the script that it runs. Each starts in
    /// the invocation's folder, and is placed where it is named, be that in a manifest.
    fn inputs(&self, _: &Invocation, _: &Reader<'_>) -> Vec<Arg> {
        Vec::new()
    }

    /// The files that it may build by itself, beside what the commands that it runs write.
    fn outputs(&self) -> &[PathBuf] {
        &[]
    }

    /// The test run that it is.
    fn tests(&self, _: &Invocation) -> Option<TestRun> {
        None
    }

    /// Whether it only looks at the worktree, though other uses of its tool write there.
    fn only_reads(&self) -> bool {
        false
    }

    /// Whether it finds the program that it wraps among a project's packages, and not on `PATH`.
    fn launches(&self) -> bool {
        false
    }
}

impl dyn CommandLine {
    /// Itself, if it is of the tool `T`.
    pub(crate) fn of<T: CommandLine>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }
}

/// A program of which nothing is known.
struct Unknown;

impl CommandLine for Unknown {}

/// A tool of which only its needs are known.
struct Fetcher(fn(&Context<'_>) -> Vec<ToolNeed>);

impl CommandLine for Fetcher {
    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        if cx.is_query() { Vec::new() } else { self.0(cx) }
    }
}

/// A tool of which it is only known what it refuses.
struct Validator(fn(&Invocation) -> Option<Rejection>);

impl CommandLine for Validator {
    fn rejection(&self, invocation: &Invocation, _: &Reader<'_>) -> Option<Rejection> {
        self.0(invocation)
    }
}

/// A tool that only runs shell text from a file of the repository.
struct TaskRunner(fn(&Invocation, &Reader<'_>) -> Option<Vec<Callee>>);

impl CommandLine for TaskRunner {
    fn behaviour(&self, invocation: &Invocation, repo: &Reader<'_>) -> Behaviour {
        self.0(invocation, repo).into()
    }
}

/// All that `call` may run, with the command line of each of its invocations.
pub(crate) fn trace(call: &Call, repo: &Reader<'_>) -> (Trace, Vec<Box<dyn CommandLine>>) {
    let mut programs = KnownPrograms { repo, lines: BTreeMap::new(), follows_tasks: true };
    let trace = shell::trace(call, repo, &mut programs);
    // The shell asks nothing about its builtins.
    let line = |(index, invocation)| {
        programs.lines.remove(&index).unwrap_or_else(|| read(invocation, repo))
    };
    let lines = trace.invocations.iter().enumerate().map(line).collect();
    (trace, lines)
}

/// What `call` prints, and the work that it took to tell. A task runner asks this of its own
/// commands, so no other is followed here.
fn output(call: &Call, repo: &Reader<'_>) -> (String, usize) {
    shell::output(
        call,
        repo,
        &mut KnownPrograms { repo, lines: BTreeMap::new(), follows_tasks: false },
    )
}

fn read(invocation: &Invocation, repo: &Reader<'_>) -> Box<dyn CommandLine> {
    let mut parsers = TOOLS.iter().chain(ECOSYSTEMS.iter().map(|it| &it.read));
    parsers.find_map(|read| read(invocation, repo)).unwrap_or_else(|| Box::new(Unknown))
}

fn boxed(line: impl CommandLine) -> Option<Box<dyn CommandLine>> {
    Some(Box::new(line))
}

struct KnownPrograms<'a> {
    repo: &'a Reader<'a>,
    /// By their index in the trace.
    lines: BTreeMap<usize, Box<dyn CommandLine>>,
    follows_tasks: bool,
}

impl Programs for KnownPrograms<'_> {
    fn behaviour(
        &mut self,
        index: usize,
        invocation: &Invocation,
        input: Option<&str>,
    ) -> Behaviour {
        let line = self.lines.entry(index).or_insert_with(|| read(invocation, self.repo));
        if !self.follows_tasks && line.of::<Tasks>().is_some() {
            return Behaviour::default();
        }
        let mut behaviour = batch::behaviour(invocation, input)
            .unwrap_or_else(|| line.behaviour(invocation, self.repo));
        behaviour.status = behaviour.status.or_else(|| coreutils::status(invocation));
        behaviour.output =
            behaviour.output.or_else(|| coreutils::printed_path(invocation, self.repo));
        if behaviour.callees.is_empty() && line.tests(invocation).is_none() {
            behaviour.unread.extend(unfollowed::reason(invocation, self.repo));
        }
        behaviour
    }

    fn printed(&self, invocation: &Invocation) -> Option<Text> {
        coreutils::printed(invocation)
    }

    fn forget_from(&mut self, index: usize) {
        self.lines.split_off(&index);
    }

    fn is_install_folder(&self, name: &str) -> bool {
        is_install_folder(name)
    }

    fn is_tool(&self, name: &str) -> bool {
        jvm::WRAPPER_SCRIPTS.contains(&name)
    }

    fn sourced(&self, script: &Path, variables: Environment) -> Option<Environment> {
        python::activation(script, variables)
    }

    fn is_given(&self, name: &str) -> bool {
        GIVEN_VARIABLES.contains(&name) || GIVEN_PREFIXES.iter().any(|it| name.starts_with(it))
    }
}
