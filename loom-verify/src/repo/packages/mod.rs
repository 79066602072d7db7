//! The repository's packages, and the test runner that loom detects for each.

mod runner;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use runner::TestRunner;

use super::{Reader, paths};

/// The folders that loom's own scan stays out of.
const SKIPPED_FOLDERS: &[&str] = &[
    ".git", ".loom", ".work", ".worktrees", ".claude", ".codex", ".agents", ".cache", ".next",
    ".terraform", ".venv", "venv", "__pycache__", "node_modules", "target", "vendor", "dist",
    "build", "fixtures",
];

/// In the order in which loom asks them for a folder's runner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Rust,
    Go,
    Python,
    Js,
    Gradle,
    Maven,
    Scala,
    DotNet,
    Ruby,
    Php,
    Swift,
    Elixir,
    Cpp,
    Dart,
}

/// Every folder with a manifest that git does not ignore.
pub(crate) struct Packages<'a> {
    repo: &'a Reader<'a>,
    kinds: BTreeMap<PathBuf, Vec<Kind>>,
}

impl Reader<'_> {
    /// Goes through git's whole list of files, so keep the result.
    pub(crate) fn packages(&self) -> Packages<'_> {
        let mut kinds: BTreeMap<PathBuf, Vec<Kind>> = BTreeMap::new();
        for (path, _) in self.listing().into_iter().flat_map(|listing| listing.under("")) {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            if let Some(kind) = Kind::marked_by(name).filter(|_| !is_skipped(Path::new(folder))) {
                kinds.entry(paths::join(self.top(), folder)).or_default().push(kind);
            }
        }
        let mut packages = Packages { repo: self, kinds };
        packages.keep_outermost(Kind::Cpp);
        packages
    }
}

impl Packages<'_> {
    /// The folder of the nearest package at or above `path`.
    pub(crate) fn owner_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.ancestors().find(|folder| self.kinds.contains_key(*folder))
    }

    /// A folder has one runner, so a `Cargo.toml` hides the `package.json` beside it.
    pub(crate) fn runner_in(&self, folder: &Path) -> Option<TestRunner> {
        let mut kinds = self.kinds.get(folder)?.clone();
        kinds.sort_unstable();
        kinds.into_iter().find_map(|kind| TestRunner::detect(self.repo, folder, kind))
    }

    /// The packages that have a runner. A folder comes before those inside it.
    pub(crate) fn with_runners(&self) -> impl Iterator<Item = (&Path, TestRunner)> {
        self.kinds.keys().filter_map(|folder| Some((folder.as_path(), self.runner_in(folder)?)))
    }

    fn keep_outermost(&mut self, kind: Kind) {
        let mut outermost: Option<PathBuf> = None;
        self.kinds.retain(|folder, kinds| {
            if outermost.as_ref().is_some_and(|outer| folder.starts_with(outer)) {
                kinds.retain(|other| *other != kind);
            } else if kinds.contains(&kind) {
                outermost = Some(folder.clone());
            }
            !kinds.is_empty()
        });
    }
}

impl Kind {
    fn marked_by(file_name: &str) -> Option<Self> {
        Some(match file_name {
            "Cargo.toml" => Self::Rust,
            "go.mod" | "go.sum" => Self::Go,
            "pyproject.toml" | "setup.py" | "requirements.txt" | "Pipfile" | "poetry.lock" => {
                Self::Python
            }
            "package.json" | "tsconfig.json" => Self::Js,
            "build.gradle" | "build.gradle.kts" | "settings.gradle" | "settings.gradle.kts" => {
                Self::Gradle
            }
            "pom.xml" => Self::Maven,
            "build.sbt" => Self::Scala,
            "Gemfile" => Self::Ruby,
            "composer.json" => Self::Php,
            "Package.swift" => Self::Swift,
            "mix.exs" => Self::Elixir,
            "CMakeLists.txt" => Self::Cpp,
            "pubspec.yaml" => Self::Dart,
            name if name.ends_with(".csproj") || name.ends_with(".sln") => Self::DotNet,
            _ => return None,
        })
    }
}

/// Whether loom's scan stays out of `folder`, which starts at the top folder.
pub(super) fn is_skipped(folder: &Path) -> bool {
    folder.iter().any(|name| SKIPPED_FOLDERS.iter().copied().any(|skipped| name == skipped))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::TestRepo;

    #[test]
    fn each_package_has_the_runner_of_its_first_kind() {
        let files = TestRepo::new(&[
            ("Cargo.toml", ""),
            ("package.json", r#"{"devDependencies": {"jest": "1"}}"#),
            ("api/pyproject.toml", "# not pytest\n"),
            ("c/CMakeLists.txt", ""),
            ("c/lib/CMakeLists.txt", ""),
            ("etl/requirements.txt", ""),
            ("etl/requirements-dev.txt", "pytest==8\n"),
            ("site/package.json", "{}"),
            ("tests/fixtures/go.mod", ""),
            (
                "ui/package.json",
                r#"{"devDependencies": {"mocha": "1"}, "scripts": {"test": "mocha"}}"#,
            ),
            ("ui/yarn.lock", ""),
        ]);
        let repo = files.open();
        let repo = Reader::new(&repo);
        let packages = repo.packages();
        let found: Vec<String> = (packages.with_runners())
            .map(|(folder, runner)| format!("{}: {}", repo.display(folder), runner.adapter))
            .collect();
        assert_eq!(
            found,
            [".: cargo-test", "api: unittest", "c: ctest", "etl: pytest", "ui: mocha"]
        );
        assert_eq!(packages.runner_in(&files.path("ui")).unwrap().full_suite, "yarn test");
        assert_eq!(packages.owner_of(&files.path("site/a/b.js")).unwrap(), files.path("site"));
    }

    #[test]
    fn the_suite_of_a_built_uv_project_runs_without_building_it() {
        let files = TestRepo::new(&[
            ("pyproject.toml", "[build-system]"),
            ("uv.lock", ""),
            ("src/a.py", ""),
        ]);
        let repo = files.open();
        let repo = Reader::new(&repo);
        let suite = repo.packages().runner_in(&files.path(".")).unwrap().full_suite.clone();
        assert_eq!(suite, "PYTHONPATH=src uv run --no-sync python -m unittest");
    }
}
