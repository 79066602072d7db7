//! Tools that run a script in each package of a workspace.

use std::path::{Path, PathBuf};

use super::manager::Manager;
use super::scripts::Scripts;
use super::selection::Selection;
use crate::repo::{Data, Reader};
use crate::shell::{Callee, Grammar, Invocation, Options};
use crate::tools::tasks::dependencies_first;

const TURBO: Grammar = Grammar::new(&[
    "-F", "--filter", "--concurrency", "--cache", "--cache-dir", "--cwd", "--env-mode",
    "--log-order", "--log-prefix", "--output-logs", "--ui", "--team", "--token", "--api",
]);
const LERNA: Grammar =
    Grammar::new(&["--scope", "--ignore", "--concurrency", "--npm-client", "--loglevel"]);

pub(super) fn turbo(invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let options = TURBO.read(invocation.args());
    if options.has(&["--dry", "--dry-run", "--graph", "--help"]) {
        return None;
    }
    let folder =
        invocation.resolve(options.value(&["--cwd"]).map_or(Some("."), |it| it.known())?)?;
    let root =
        repo.workspace_of(repo.nearest_package(&folder)?).map_or(folder.clone(), |it| it.root);
    let words = options.operands.iter().take(options.before_dashes.unwrap_or(usize::MAX));
    let named = words.filter_map(|word| word.known()).skip_while(|word| *word == "run");
    let config = repo.config_file(&root, ["turbo.json", "turbo.jsonc"]);
    let selected = selected(&options, &["-F", "--filter"], &folder, repo);
    let run = |task: &str| match task.split_once('#') {
        Some(("//", name)) => run_in(std::slice::from_ref(&root), name, invocation, repo),
        Some((package, name)) => {
            let packages = packages(&Selection::Filters(vec![package.into()]), &root, repo);
            run_in(&packages, name, invocation, repo)
        }
        None => run_in(&selected, task, invocation, repo),
    };
    let config = config.as_deref().unwrap_or(&Data::Other);
    let tasks = dependencies_first(named, |task| depends_on(task, config));
    Some(tasks.into_iter().flat_map(run).collect())
}

pub(super) fn lerna(invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let options = LERNA.read(invocation.args());
    let name = options.operand(1).filter(|_| options.operand(0) == Some("run"))?;
    let packages = selected(&options, &["--scope"], invocation.folder.as_deref()?, repo);
    Some(run_in(&packages, name, invocation, repo))
}

fn depends_on<'a>(task: &'a str, config: &'a Data) -> impl Iterator<Item = &'a str> {
    let tables = ["tasks", "pipeline"].into_iter().map(|table| config.get(table));
    let needed = tables.flat_map(move |table| table.get(task).get("dependsOn").texts());
    needed.map(|needed| needed.trim_start_matches('^'))
}

fn selected(options: &Options, filters: &[&str], folder: &Path, repo: &Reader<'_>) -> Vec<PathBuf> {
    packages(&Selection::of(options.values(filters)), folder, repo)
}

fn packages(selection: &Selection, folder: &Path, repo: &Reader<'_>) -> Vec<PathBuf> {
    let is_pnpm = repo.workspace_for(Manager::Pnpm, folder).is_some();
    selection.packages(if is_pnpm { Manager::Pnpm } else { Manager::Npm }, folder, repo)
}

fn run_in(packages: &[PathBuf], name: &str, runner: &Invocation, repo: &Reader<'_>) -> Vec<Callee> {
    let scripts = packages.iter().filter_map(|package| Scripts::at(package, runner, repo));
    scripts.flat_map(|scripts| scripts.with_pre_and_post(name, &[])).collect()
}

#[cfg(test)]
mod tests {
    use crate::tools::tests::check_callees;

    #[test]
    fn tasks_run_in_the_members_after_what_they_depend_on() {
        check_callees(
            &[
                ("package.json", r#"{"workspaces": ["*"], "scripts": {"test": "turbo test"}}"#),
                ("turbo.json", r#"{"tasks": {"test": {"dependsOn": ["^build", "test"]}}}"#),
                ("a/package.json", r#"{"name": "a", "scripts": {"test": "ta", "build": "ba"}}"#),
                ("b/package.json", r#"{"name": "b", "scripts": {"test": "tb"}}"#),
            ],
            &[
                ("turbo run test", &["a: ba", "a: ta", "b: tb"]),
                ("turbo test --filter=b", &["b: tb"]),
                ("turbo a#build", &["a: ba"]),
                ("turbo test --dry", &[]),
                ("lerna run test --scope a", &["a: ta"]),
            ],
        );
    }
}
