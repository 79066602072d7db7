//! The repository's JS packages, and their tests.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::manager::Manager;
use super::manifest::{DependencyKind, MANIFEST, PackageJson};
use crate::loom::skips_folder;
use crate::plan::Runner;
use crate::repo::{Reader, Tracking};
use crate::tools::Suite;

/// Dependencies that are test runners. Loom's three come first, in its order.
const RUNNER_PACKAGES: &[&str] = &[
    "vitest", "jest", "mocha", "@playwright/test", "cypress", "ava", "jasmine", "karma", "tap",
    "tape", "uvu", "qunit", "@web/test-runner", "@wdio/cli", "@japa/runner", "@cucumber/cucumber",
    "@hapi/lab", "@rstest/core", "nightwatch", "testcafe",
];

/// Programs that run tests when given a word, which a test script shows.
const RUNNER_COMMANDS: [(&str, &str, &str); 9] = [
    ("bun", "test", "bun-test"),
    ("node", "--test", "node-test"),
    ("tsx", "--test", "node-test"),
    ("playwright", "test", "playwright"),
    ("react-scripts", "test", "react-scripts"),
    ("craco", "test", "craco"),
    ("ng", "test", "ng"),
    ("ember", "test", "ember"),
    ("vue-cli-service", "test:unit", "vue-cli-service"),
];

#[derive(Clone, Debug)]
pub(crate) struct JsPackage {
    pub(crate) folder: PathBuf,
    pub(crate) manifest: Arc<PackageJson>,
    /// Its test runner: a package's name, or a name such as `bun-test` and `node-test`.
    pub(crate) runner: Option<&'static str>,
    /// Whether it has `dependencies` or `devDependencies`.
    pub(crate) has_dependencies: bool,
    pub(crate) committed: bool,
}

impl JsPackage {
    /// Whether it has tests that fail until something installs its dependencies.
    pub(crate) fn needs_install(&self) -> bool {
        self.runner.is_some() && self.has_dependencies
    }
}

/// Every folder with a package.json that git does not ignore, outside `node_modules`.
pub(super) fn package_folders(repo: &Reader<'_>) -> Vec<PathBuf> {
    let is_installed = |folder: &&PathBuf| {
        folder.strip_prefix(repo.top()).is_ok_and(|it| it.iter().any(|name| name == "node_modules"))
    };
    repo.folders_with(MANIFEST).iter().filter(|it| !is_installed(it)).cloned().collect()
}

pub(super) fn suite(repo: &Reader<'_>, folder: &Path) -> Option<Suite> {
    let manifest = repo.package_json(folder)?;
    let script = manifest.script("test").map_or("", |script| script.as_str());
    let installs = |runner: &Runner| installed_names(&manifest).any(|it| it == runner.name());
    let has_bun_lockfile =
        || Manager::Bun.lockfile_names().iter().any(|name| repo.has_file(folder, name));
    let (runner, direct) =
        match [Runner::Vitest, Runner::Jest, Runner::Mocha].into_iter().find(installs) {
            Some(Runner::Vitest) => (Runner::Vitest, "node_modules/.bin/vitest run".to_owned()),
            Some(runner) => (runner, format!("node_modules/.bin/{}", runner.name())),
            None if script.starts_with("bun test") || has_bun_lockfile() => {
                (Runner::BunTest, "bun test".to_owned())
            }
            None if script.contains("node --test") => (Runner::NodeTest, script.to_owned()),
            None => return None,
        };
    let command = match repo.js_manager(folder).unwrap_or(Manager::Npm) {
        _ if !script.contains(runner.name()) => direct,
        Manager::Bun => "bun run test".to_owned(),
        manager => format!("{} test", manager.name()),
    };
    Some(Suite::new(runner, command, "test/*.test.js"))
}

/// The command that runs the top package's `test` script, if it has one.
pub(in crate::tools) fn test_script(repo: &Reader<'_>) -> Option<String> {
    // `npm init` writes a `test` script that only complains.
    repo.package_json(repo.top())?.script("test").filter(|script| !script.starts_with("echo "))?;
    Some(format!("{} run test", repo.js_manager(repo.top()).unwrap_or(Manager::Npm).name()))
}

impl Reader<'_> {
    /// The repository's own packages, in git's order. An unreadable manifest is left to
    /// [`Reader::problems`].
    pub(crate) fn js_packages(&self) -> Vec<JsPackage> {
        let is_skipped = |folder: &PathBuf| folder.strip_prefix(self.top()).is_ok_and(skips_folder);
        let folders = package_folders(self).into_iter().filter(|folder| !is_skipped(folder));
        folders.filter_map(|folder| self.js_package(&folder)).collect()
    }

    fn js_package(&self, folder: &Path) -> Option<JsPackage> {
        let manifest = self.package_json(folder)?;
        let has_bun_lockfile = || {
            let mut names = Manager::Bun.lockfile_names().iter();
            names.any(|name| self.tracking(&folder.join(name)).is_some())
        };
        let runner = named_runner(&manifest).or_else(|| has_bun_lockfile().then_some("bun-test"));
        let has_dependencies = installed_names(&manifest).next().is_some();
        let committed = self.tracking(&folder.join(MANIFEST)) != Some(Tracking::Uncommitted);
        Some(JsPackage { folder: folder.into(), manifest, runner, has_dependencies, committed })
    }
}

fn installed_names(manifest: &PackageJson) -> impl Iterator<Item = &str> {
    let installed = [DependencyKind::Normal, DependencyKind::Dev];
    manifest.dependencies().filter(move |it| installed.contains(&it.kind)).map(|it| it.name)
}

/// The runner among the dependencies, or else in a test script: a workspace's root may supply it.
fn named_runner(manifest: &PackageJson) -> Option<&'static str> {
    let dependencies: Vec<&str> = installed_names(manifest).collect();
    let mut scripts = manifest.scripts().filter(|(name, _)| name.split(':').next() == Some("test"));
    first_runner(&dependencies).or_else(|| {
        scripts.find_map(|(_, script)| script.split(['&', ';', '|']).find_map(runner_of_command))
    })
}

fn first_runner(names: &[&str]) -> Option<&'static str> {
    RUNNER_PACKAGES.iter().copied().find(|runner| names.contains(runner))
}

fn runner_of_command(command: &str) -> Option<&'static str> {
    let words: Vec<&str> = command.split_whitespace().take_while(|word| *word != "echo").collect();
    let is_run = |(program, word, _): &(&str, &str, &str)| {
        let mut args = words.iter().skip_while(|it| *it != program).skip(1);
        // `bun run test` calls a script, while `node --import x --test` runs tests.
        if word.starts_with('-') { args.any(|arg| arg == word) } else { args.next() == Some(word) }
    };
    RUNNER_COMMANDS.into_iter().find(is_run).map(|found| found.2).or_else(|| first_runner(&words))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::TestRepo;

    #[test]
    fn packages_come_with_their_runners() {
        let files = TestRepo::new(&[
            ("package.json", r#"{"devDependencies": {"mocha": "1", "jest": "1"}}"#),
            ("a/package.json", r#"{"scripts": {"test": "tsc && node --import tsx --test"}}"#),
            ("b/package.json", r#"{"dependencies": {"zod": "3"}}"#),
            ("b/bun.lock", ""),
            ("c/package.json", r#"{"scripts": {"test": "echo no jest yet; bun run test:x"}}"#),
            ("c/not-package.json", "{}"),
            ("tests/fixtures/package.json", "{}"),
        ]);
        files.write("d/package.json", r#"{"scripts": {"test:unit": "CI=1 vitest run"}}"#);
        let repo = files.open();
        let found: Vec<_> = (Reader::new(&repo).js_packages().iter())
            .map(|it| (repo.display(&it.folder), it.runner, it.has_dependencies, it.committed))
            .collect();
        assert_eq!(
            found,
            [
                ("a".into(), Some("node-test"), false, true),
                ("b".into(), Some("bun-test"), true, true),
                ("c".into(), None, false, true),
                ("d".into(), Some("vitest"), false, false),
                (".".into(), Some("jest"), true, true),
            ]
        );
    }
}
