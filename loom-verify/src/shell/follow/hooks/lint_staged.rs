//! The tasks of lint-staged. A stage may touch any file, so every glob counts as matched.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::js_config::command_strings;
use crate::repo::js::MANIFEST;
use crate::repo::{ConfigFile, Json, Reader};
use crate::shell::follow::Callee;
use crate::shell::follow::script_text::{UNKNOWN_WORD, append};
use crate::shell::{Grammar, Invocation};
use crate::source::Text;

const GRAMMAR: Grammar =
    Grammar::new(&["-c", "--config", "--cwd", "--diff", "--diff-filter", "--max-arg-length"]);
const SCRIPT_EXTENSIONS: [&str; 6] = ["js", "mjs", "cjs", "ts", "mts", "cts"];

pub(crate) fn lint_staged(invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let options = GRAMMAR.read(invocation.args());
    if options.has(&["-h", "--help", "-V", "--version"]) {
        return None;
    }
    let folder =
        invocation.resolve(options.value(&["--cwd"]).map_or(Some("."), |it| it.known())?)?;
    let configs = match options.value(&["-c", "--config"]) {
        Some(path) => BTreeMap::from([(folder, tasks(&invocation.resolve(path.known()?)?, repo)?)]),
        None => discover(&folder, repo),
    };
    let run = |(folder, tasks): (PathBuf, Vec<Text>)| {
        let callees = tasks.into_iter().map(|task| Callee::new("a task", task, invocation));
        callees.map(move |callee| callee.in_folder(&folder).with_node_binaries())
    };
    Some(configs.into_iter().flat_map(run).collect())
}

/// The tasks of each folder at or below `folder`, or else of the nearest one above it.
fn discover(folder: &Path, repo: &Reader<'_>) -> BTreeMap<PathBuf, Vec<Text>> {
    let files = repo.listing().into_iter().flat_map(|listing| listing.under(""));
    let paths = files.filter(|(path, _)| is_config(path)).map(|(path, _)| repo.top().join(path));
    let configs =
        paths.filter_map(|path| Some((path.parent()?.to_path_buf(), tasks(&path, repo)?)));
    let mut configs: BTreeMap<PathBuf, Vec<Text>> = configs.collect();
    let nearest = folder.ancestors().find(|above| configs.contains_key(*above));
    configs.retain(|at, _| at.starts_with(folder) || Some(at.as_path()) == nearest);
    configs
}

fn is_config(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_named = name == MANIFEST
        || name.starts_with(".lintstagedrc")
        || name.starts_with("lint-staged.config.");
    is_named && !path.split('/').any(|folder| matches!(folder, "node_modules" | "fixtures"))
}

fn tasks(path: &Path, repo: &Reader<'_>) -> Option<Vec<Text>> {
    if path.ends_with(MANIFEST) {
        let manifest = repo.package_json(path.parent()?)?;
        return Some(manifest.field("lint-staged")).filter(|it| !it.is_absent()).map(tasks_of);
    }
    if SCRIPT_EXTENSIONS.iter().any(|it| path.extension() == Some(it.as_ref())) {
        return Some(command_strings(&repo.read(path)?));
    }
    Some(tasks_of(&repo.parsed::<ConfigFile>(path)?.0))
}

fn tasks_of(config: &Json) -> Vec<Text> {
    let groups = config.entries().iter().flat_map(|(_, it)| {
        [it].into_iter().chain(it.items().iter().filter(|it| it.text().is_none()))
    });
    let with_files = |task: &Text| {
        let mut task = task.clone();
        append(&mut task, &format!(" {UNKNOWN_WORD}"));
        task
    };
    groups.flat_map(Json::texts).map(with_files).collect()
}

#[cfg(test)]
mod tests {
    use crate::shell::follow::testing::check;

    #[test]
    fn each_config_runs_in_its_own_folder() {
        let (a, b, c) = ("a ${UNKNOWN}", "b ${UNKNOWN}", "api: c ${UNKNOWN}");
        check(
            &[
                ("package.json", r#"{"lint-staged": {"*.js": ["a", "b"]}}"#),
                ("api/.lintstagedrc", "{\n\t\"*.py\": \"c\"\n}"),
                ("ui/package.json", "{}"),
                ("ui/lint-staged.config.mjs", "export default {'*.ts': () => 'd'}"),
            ],
            &[
                ("lint-staged", &[a, b, c, "ui: d"]),
                ("lint-staged --cwd api", &[c]),
                ("lint-staged -c ui/lint-staged.config.mjs", &["d"]),
            ],
        );
    }
}
