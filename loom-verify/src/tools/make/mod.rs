//! GNU make: reads a Makefile as make does, and yields the recipes that its goals need.
//!
//! Values hold [`Arg::UNKNOWN`] for what only a real run could tell, and a conditional on such a
//! value takes both branches.

mod expansion;
mod reading;
mod recipes;
mod rules;
#[cfg(test)]
mod tests;
mod variables;
mod words;

use std::path::PathBuf;

use super::tasks::{TaskRun, Tasks};
use super::{CommandLine, Grammar, ManifestLookup, Options};
use crate::repo::{Reader, paths};
use crate::shell::{Arg, Invocation};
use crate::source::Place;
use reading::AbsentInclude;
use rules::Rules;
use variables::{MakeVariables, VariableDefinition, VariableOrigin};

const GRAMMAR: Grammar = Grammar::new(&[
    "-C", "--directory", "-f", "--file", "--makefile", "-I", "--include-dir", "-o", "--old-file",
    "-W", "--what-if", "--assume-old", "--assume-new", "--new-file", "-E", "--eval",
]);
const DEFAULT_NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

/// One run of make.
struct Make<'a> {
    options: Options,
    folder: PathBuf,
    variables: MakeVariables,
    rules: Rules,
    /// The reference being expanded, which answers for any `$(shell)` that it leads to.
    place: Place,
    /// What `include` names and no stage has, unless some rule makes it.
    absent: Vec<AbsentInclude>,
    /// Whether a `$(wildcard)` has listed files, which a stage may add to.
    has_listed_files: bool,
    run: TaskRun<'a>,
}

pub(super) fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    matches!(invocation.program()?, "make" | "gmake").then(|| Tasks::followed_by(follow))?
}

/// The command that runs the top Makefile's `test` target, if it has one.
pub(super) fn test_target(repo: &Reader<'_>) -> Option<String> {
    let makefile = repo.read(&repo.top().join("Makefile"))?;
    makefile.text().lines().any(|line| line.starts_with("test:")).then(|| "make test".to_owned())
}

fn follow(run: TaskRun<'_>) -> Option<TaskRun<'_>> {
    let mut make = Make::new(run)?;
    let goals = make.take_operands();
    make.note_lookup(&goals);
    for name in make.makefile_names() {
        make.run.is_open |= make.include(&name).is_none();
    }
    make.judge_absent_includes();
    make.build_goals(goals);
    Some(make.run)
}

impl<'a> Make<'a> {
    fn new(run: TaskRun<'a>) -> Option<Self> {
        let invocation = run.invocation;
        let options =
            GRAMMAR.read(invocation.args()).unless(&["-v", "--version", "-h", "--help"])?;
        let mut folder = invocation.folder.clone();
        for step in options.values(&["-C", "--directory"]) {
            folder = match folder {
                Some(folder) => Some(paths::join(&folder, step.known()?)),
                None => invocation.resolve(step.known()?),
            };
        }
        let folder = folder?;
        Some(Self {
            options,
            variables: MakeVariables::initial(&invocation.environment, &folder),
            folder,
            rules: Rules::default(),
            place: invocation.place.clone(),
            absent: Vec::new(),
            has_listed_files: false,
            run,
        })
    }

    /// Applies the command line's assignments, and those of a calling make, and gives its goals.
    fn take_operands(&mut self) -> Vec<String> {
        let inherited = self.run.invocation.environment.get("MAKEOVERRIDES").and_then(shlex::split);
        let own = self.options.operands.iter().map(|operand| operand.text.to_string());
        let (overrides, mut goals): (Vec<_>, Vec<_>) =
            inherited.into_iter().flatten().chain(own).partition(|word| word.contains('='));
        for assignment in overrides.iter().filter_map(|word| VariableDefinition::parse(word)) {
            self.assign(&assignment, VariableOrigin::CommandLine);
        }
        self.variables.hand_down(overrides);
        // The number after `-j` is no goal.
        let counts_jobs = self.options.has(&["-j", "--jobs", "-l"]);
        goals.retain(|goal| {
            !(counts_jobs && goal.chars().all(|it| it.is_ascii_digit() || it == Arg::UNKNOWN))
        });
        self.variables.set("MAKECMDGOALS", goals.join(" "));
        goals
    }

    /// Its own rules can build a file without any Makefile.
    fn note_lookup(&mut self, goals: &[String]) {
        let has_other = self.options.has(&["-f", "--file", "--makefile", "-E", "--eval"]);
        if !has_other && !goals.iter().any(|goal| self.may_be_file(goal)) {
            let (folder, names) = (self.folder.clone(), &["Makefile", "makefile", "GNUmakefile"]);
            self.run.faults.lookup = Some(ManifestLookup { folder, names, goes_up: false });
        }
    }

    fn makefile_names(&self) -> Vec<String> {
        let named = self.options.values(&["-f", "--file", "--makefile"]);
        let named: Vec<String> = named.map(|name| name.text.to_string()).collect();
        if !named.is_empty() {
            return named;
        }
        let exists = |name: &&str| self.run.repo.kind_of(&self.folder.join(name)).is_file();
        vec![DEFAULT_NAMES.into_iter().find(exists).unwrap_or("Makefile").to_owned()]
    }
}
