//! just: the recipes that a command line asks for, with their dependencies.

mod justfile;
mod run;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::tasks::{TaskRun, Tasks};
use super::{CommandLine, Grammar, Options};
use crate::repo::Reader;
use crate::shell::Invocation;
use justfile::FILE_NAMES;
use run::Just;

const GRAMMAR: Grammar = Grammar::new(&[
    "-f", "--justfile", "-d", "--working-directory", "--set", "--shell", "--shell-arg", "--color",
    "-E", "--dotenv-path", "--dotenv-filename", "--ceiling", "--command-color", "--tempdir",
    "--timestamp-format",
])
.stopping_at_operand();
const RUNS_NO_RECIPE: &[&str] = &[
    "-l", "--list", "-s", "--show", "--summary", "--dump", "--evaluate", "--variables", "--fmt",
    "--init", "-n", "--dry-run", "-V", "--version", "-h", "--help", "--groups", "--choose", "-e",
    "--edit", "--usage", "--completions", "--changelog", "--man", "--json", "--clean", "-c",
    "--command", "-g", "--global-justfile",
];

pub(super) fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    matches!(invocation.program()?, "just").then(|| Tasks::followed_by(follow))?
}

fn follow(mut run: TaskRun<'_>) -> Option<TaskRun<'_>> {
    let TaskRun { invocation, repo, .. } = run;
    let (options, overrides) = read_command_line(invocation);
    let options = options.unless(RUNS_NO_RECIPE)?;
    let mut words: Vec<String> = options.operands.iter().map(|it| it.text.to_string()).collect();
    let path = match options.value(&["-f", "--justfile"]) {
        Some(path) => invocation.resolve(path.known()?)?,
        None => {
            let start = invocation.resolve(&take_folder(&mut words))?;
            let Some(path) = search(&start, repo) else {
                return Some(run.without_file(start, &FILE_NAMES));
            };
            path
        }
    };
    let folder = options.value(&["-d", "--working-directory"]);
    let folder = folder.and_then(|folder| invocation.resolve(folder.known()?));
    let mut just = Just::new(&path, folder, &mut run);
    just.values = overrides;
    just.skips_dependencies = options.has(&["--no-deps"]);
    just.run_words(&words, &options.operands);
    Some(run)
}

/// The options, and the variables that `NAME=value` and `--set NAME value` override.
fn read_command_line(invocation: &Invocation) -> (Options, HashMap<String, String>) {
    let (mut options, mut overrides) = (GRAMMAR.read(invocation.args()), HashMap::new());
    while let Some(first) = options.operands.first() {
        let is_new = |name: &&str| !overrides.contains_key(*name);
        let set = options.text(&["--set"]).filter(is_new);
        let assigned = set.map(|name| (name, first.text.as_str())).or(first.text.split_once('='));
        let Some((name, value)) = assigned else { break };
        overrides.insert(name.to_owned(), value.to_owned());
        options.take_subcommand(GRAMMAR);
    }
    (options, overrides)
}

/// `just ui/test` runs `test` from the justfile of `ui`.
fn take_folder(words: &mut Vec<String>) -> String {
    let Some((folder, recipe)) = words.first().and_then(|first| first.rsplit_once('/')) else {
        return ".".to_owned();
    };
    let (folder, recipe) = (folder.to_owned(), recipe.to_owned());
    words.splice(..1, (!recipe.is_empty()).then_some(recipe));
    folder
}

fn search(folder: &Path, repo: &Reader<'_>) -> Option<PathBuf> {
    let mut paths = repo.upwards(folder).flat_map(|above| FILE_NAMES.map(|name| above.join(name)));
    paths.find(|path| repo.kind_of(path).is_file())
}
