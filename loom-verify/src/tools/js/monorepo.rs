//! Turborepo and Lerna, which run a script in each package of a workspace.

use std::path::{Path, PathBuf};

use super::manager::Manager;

use super::scripts::Scripts;
use super::selection::Selection;
use crate::repo::{Data, Reader};
use crate::shell::{Callee, Invocation};
use crate::tools::Grammar;
use crate::tools::tasks::post_order;

const TURBO: Grammar = Grammar::new(&[
    "-F", "--filter", "--concurrency", "--cache", "--cache-dir", "--cwd", "--env-mode",
    "--log-order", "--log-prefix", "--output-logs", "--ui", "--team", "--token", "--api",
]);
const TURBO_CONFIGS: [&str; 2] = ["turbo.json", "turbo.jsonc"];
const LERNA: Grammar =
    Grammar::new(&["--scope", "--ignore", "--concurrency", "--npm-client", "--loglevel"]);

/// A package's folder, and the name of something to run there.
pub(super) type Task = (PathBuf, String);

pub(super) fn turbo(invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let options =
        TURBO.read(invocation.args()).unless(&["--dry", "--dry-run", "--graph", "--help"])?;
    let folder = options.folder(&["--cwd"], invocation)?;
    let nearest = repo.nearest_package(&folder)?;
    let root = repo.install_root(nearest);
    let selected = match options.has(&["-F", "--filter"]) {
        // Inside a member it keeps to that member.
        false if nearest != root => vec![nearest.to_path_buf()],
        _ => packages(&Selection::of(options.values(&["-F", "--filter"])), &folder, repo),
    };
    let tasks_named = |name: &str, usual: &[PathBuf]| -> Vec<Task> {
        let (folders, name) = match name.split_once('#') {
            Some(("//", name)) => (vec![root.clone()], name),
            Some((package, name)) => {
                (packages(&Selection::Filters(vec![package.into()]), &root, repo), name)
            }
            None => (usual.to_vec(), name),
        };
        folders.into_iter().map(|folder| (folder, name.to_owned())).collect()
    };
    let members = repo.members_by_name(&root);
    let needed = |(package, name): &Task| {
        let names = if options.has(&["--only"]) {
            Vec::new()
        } else {
            depends_on(package, name, &root, repo)
        };
        let tasks = names.iter().flat_map(|name| match name.strip_prefix('^') {
            Some(name) => tasks_named(name, &members.used_by(package)),
            None => tasks_named(name, std::slice::from_ref(package)),
        });
        tasks.collect()
    };
    let words = options.around_dashes().0.iter();
    let named = words.filter_map(|word| word.known()).skip_while(|word| *word == "run");
    let tasks = post_order(named.flat_map(|name| tasks_named(name, &selected)).collect(), needed);
    Some(tasks.iter().flat_map(|(package, name)| run_in(package, name, invocation, repo)).collect())
}

pub(super) fn lerna(invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let options = LERNA.read(invocation.args());
    let name = options.operand(1).filter(|_| options.operand(0) == Some("run"))?;
    let packages =
        packages(&Selection::of(options.values(&["--scope"])), invocation.folder.as_deref()?, repo);
    Some(packages.iter().flat_map(|package| run_in(package, name, invocation, repo)).collect())
}

/// The package's own config comes first, then the top one's entry for that package, then its general one.
fn depends_on(package: &Path, task: &str, root: &Path, repo: &Reader<'_>) -> Vec<String> {
    let manifest = repo.package_json(package);
    let name =
        if package == root { Some("//") } else { manifest.as_ref().and_then(|it| it.name()) };
    let qualified = format!("{}#{task}", name.unwrap_or_default());
    let listed = |(folder, key): (&Path, &str)| {
        let config = repo.config_file(folder, TURBO_CONFIGS)?;
        let entry: &Data =
            ["tasks", "pipeline"].iter().find_map(|it| config.get(it).get(key).present())?;
        let needed = if key == qualified {
            entry.get("dependsOn")
        } else {
            entry.get("dependsOn").present()?
        };
        Some(needed.texts().map(ToString::to_string).collect())
    };
    let own = (package != root).then_some((package, task));
    own.into_iter()
        .chain([(root, qualified.as_str()), (root, task)])
        .find_map(listed)
        .unwrap_or_default()
}

fn packages(selection: &Selection, folder: &Path, repo: &Reader<'_>) -> Vec<PathBuf> {
    let is_pnpm = repo.workspace_for(Manager::Pnpm, folder).is_some();
    selection.packages(if is_pnpm { Manager::Pnpm } else { Manager::Npm }, folder, repo)
}

pub(super) fn run_in(
    package: &Path,
    name: &str,
    runner: &Invocation,
    repo: &Reader<'_>,
) -> Vec<Callee> {
    Scripts::at(package, runner, repo).map(|it| it.with_pre_and_post(name, &[])).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use crate::tools::tests::check_callees;

    #[test]
    fn tasks_run_in_the_members_after_what_they_depend_on() {
        let tasks = r#"{"tasks": {"test": {"dependsOn": ["^build", "test"]}, "build": {"dependsOn": ["^build"]},
            "c#lint": {"dependsOn": ["a#test"]}}}"#;
        check_callees(
            &[
                ("package.json", r#"{"workspaces": ["*"], "scripts": {"test": "turbo test"}}"#),
                ("turbo.json", tasks),
                ("a/package.json", r#"{"name": "a", "scripts": {"test": "ta", "build": "ba"}}"#),
                ("b/package.json", r#"{"name": "b", "dependencies": {"a": "*"}}"#),
                (
                    "c/package.json",
                    r#"{"name": "c", "scripts": {"test": "tc"}, "dependencies": {"b": "*"}}"#,
                ),
            ],
            &[
                ("turbo run test", &["a: ta", "a: ba", "c: tc"]),
                ("turbo test --filter=a", &["a: ta"]),
                ("turbo test --filter=c", &["a: ba", "c: tc"]),
                ("turbo test --filter=c --only", &["c: tc"]),
                ("turbo test --cwd a", &["a: ta"]),
                ("turbo lint", &["a: ta"]),
                ("turbo a#build", &["a: ba"]),
                ("turbo test --dry", &[]),
                ("lerna run test --scope a", &["a: ta"]),
            ],
        );
    }
}
