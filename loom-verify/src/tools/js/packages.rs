//! The repository's JS packages, and which of them need an install.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::imports::imported;
use super::local::programs_of;
use super::manager::Manager;
use super::manifest::{DependencyKind, MANIFEST, PackageJson};
use super::test_files::{is_sample_package, test_files};
use super::test_runners::{ADAPTED, UNADAPTED, runs_of_script};
use crate::loom::skips_folder;
use crate::plan::Runner;
use crate::repo::{Reader, Tracking};
use crate::source::Place;

/// The folders of a project's own site. Unlike an example, it is kept working if it has tests.
const SITE_FOLDERS: &[&str] = &["doc", "docs", "website", "www"];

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

    /// Where its manifest shows that `runner` runs its tests.
    pub(crate) fn place_of(&self, runner: &str) -> Place {
        let script = self.manifest.script("test");
        let mention = script.filter(|it| it.contains(runner));
        let range = || Some(self.manifest.dependency(runner)?.range);
        mention.or_else(range).or(script).map_or_else(|| self.manifest.place(), |it| it.place())
    }

    /// Whether its tests need a development dependency. With a runner that comes with node or bun,
    /// they do only if a test script or a test names one.
    pub(crate) fn needs_development(&self, repo: &Reader<'_>) -> bool {
        let is_built_in =
            [Runner::NodeTest, Runner::BunTest].iter().any(|it| self.runner == Some(it.name()));
        let is_used = |name: &str| {
            let words = [programs_of(name), vec![name.to_owned()]].concat();
            let mut scripts = self.manifest.scripts().filter(|(it, _)| it.contains("test"));
            let imports_it = |file: &String| {
                repo.read(&self.folder.join(file))
                    .is_some_and(|it| imported(it.text()).any(|it| it.starts_with(name)))
            };
            scripts.any(|(_, script)| words.iter().any(|it| script.contains(it.as_str())))
                || test_files(repo, &self.folder).iter().any(imports_it)
        };
        let mut development =
            self.manifest.dependencies().filter(|it| it.kind == DependencyKind::Dev);
        development.any(|it| !is_built_in || is_used(it.name))
    }

    /// Whether no change to the product is tested by it: it is a sample, or has no tests yet.
    pub(crate) fn is_bystander(&self, repo: &Reader<'_>) -> bool {
        let has_script = test_scripts(&self.manifest).next().is_some();
        let is_site = SITE_FOLDERS.iter().any(|it| self.folder == repo.top().join(it));
        match is_sample_package(repo, &self.folder) {
            true => !(is_site && has_script),
            false => {
                !has_script
                    && self.folder != repo.top()
                    && test_files(repo, &self.folder).is_empty()
            }
        }
    }
}

/// Every folder with a package.json that git does not ignore, outside `node_modules`.
pub(super) fn package_folders(repo: &Reader<'_>) -> Vec<PathBuf> {
    let is_installed = |folder: &&PathBuf| {
        folder.strip_prefix(repo.top()).is_ok_and(|it| it.iter().any(|name| name == "node_modules"))
    };
    repo.folders_with(MANIFEST).iter().filter(|it| !is_installed(it)).cloned().collect()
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
        let has_bun_tests = || {
            let mut names = Manager::Bun.lockfile_names().iter();
            names.any(|name| self.tracking(&folder.join(name)).is_some())
                && (test_scripts(&manifest).next().is_some()
                    || !test_files(self, folder).is_empty())
        };
        let mut packages = ADAPTED.iter().map(|it| it.name()).chain(UNADAPTED.iter().copied());
        // A workspace's top may supply the runner that a script starts.
        let scripted = || {
            test_scripts(&manifest)
                .find_map(|it| Some(runs_of_script(self, folder, it).first()?.runner))
        };
        let runner = packages
            .find(|runner| installed_names(&manifest).any(|it| it == *runner))
            .or_else(scripted)
            .or_else(|| has_bun_tests().then_some(Runner::BunTest.name()));
        let has_dependencies = installed_names(&manifest).next().is_some();
        let committed = self.tracking(&folder.join(MANIFEST)) != Some(Tracking::Uncommitted);
        Some(JsPackage { folder: folder.into(), manifest, runner, has_dependencies, committed })
    }
}

pub(super) fn installed_names(manifest: &PackageJson) -> impl Iterator<Item = &str> {
    let installed = [DependencyKind::Normal, DependencyKind::Dev];
    manifest.dependencies().filter(move |it| installed.contains(&it.kind)).map(|it| it.name)
}

/// `test`, `test:unit` and their like, but not the one that `npm init` writes, which only complains.
pub(super) fn test_scripts(manifest: &PackageJson) -> impl Iterator<Item = &str> {
    let named = manifest.scripts().filter(|(name, _)| name.split(':').next() == Some("test"));
    named.filter(|(_, script)| !script.contains("no test specified")).map(|(name, _)| name)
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
            ("b/a.test.ts", ""),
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
