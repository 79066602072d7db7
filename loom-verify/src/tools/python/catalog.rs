//! Which list of a project's dependencies brings a distribution.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pyproject::{DependencyList, Pyproject};
use super::requirements::{RequirementsFile, files_in, normalized};
use crate::repo::{Data, FileFormat, Reader};
use crate::source::SourceFile;
use crate::tools::packages::mentions;
use crate::tools::tasks::post_order;
use crate::tools::{Part, lockfile};

pub(super) const LOCKFILES: [&str; 4] = ["uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"];
/// The usual names of the list that holds what tests need, the likeliest first.
const TEST_LISTS: [&str; 4] = ["test", "tests", "testing", "dev"];

/// Programs and modules that are not named like their distributions.
const DISTRIBUTIONS: &[(&str, &str)] = &[
    ("django-admin", "django"),
    ("dmypy", "mypy"),
    ("lint-imports", "import-linter"),
    ("pip-compile", "pip-tools"),
    ("poe", "poethepoet"),
    ("py.test", "pytest"),
    ("pyproject-build", "build"),
    ("robot", "robotframework"),
    ("sphinx-build", "sphinx"),
    ("stubtest", "mypy"),
];

/// What is known to bring another distribution, where no lockfile says so.
const CARRIERS: &[(&str, &str)] = &[("pytest-cov", "coverage"), ("fastapi", "uvicorn")];

pub(super) fn distribution_of(program: &str) -> String {
    let known = DISTRIBUTIONS.iter().find(|(name, _)| *name == program);
    normalized(known.map_or(program, |(_, distribution)| distribution))
}

/// All that an environment can be given from the files of its project.
pub(super) struct Catalog<'a> {
    repo: &'a Reader<'a>,
    root: PathBuf,
    /// The nearest first.
    pub(super) projects: Vec<Arc<Pyproject>>,
    /// The lists that stand in no `pyproject.toml`.
    others: Vec<DependencyList>,
}

impl<'a> Catalog<'a> {
    /// For the environment in `root`, as seen from `folder`, which is at or below it.
    pub(super) fn of(repo: &'a Reader<'a>, root: &Path, folder: &Path) -> Self {
        let folders = || folder.ancestors().take_while(|it| it.starts_with(root));
        let mut projects: Vec<_> = folders().filter_map(|it| Pyproject::at(repo, it)).collect();
        projects.extend(projects.last().map(|it| it.members(repo)).unwrap_or_default());
        let files = folders().flat_map(|it| files_in(repo, it));
        let files = files.filter_map(|path| repo.parsed::<RequirementsFile>(&path)).map(|file| {
            DependencyList {
                part: Part::Requirements(file.path.clone()),
                names: file.names().collect(),
                includes: Vec::new(),
            }
        });
        let others = files.chain(folders().filter_map(|it| setuptools_test_extra(repo, it)));
        Self { repo, root: root.to_path_buf(), projects, others: others.collect() }
    }

    pub(super) fn lists(&self) -> impl Iterator<Item = &DependencyList> {
        self.projects.iter().flat_map(|project| &project.lists).chain(&self.others)
    }

    /// Whether a lockfile pins the environment.
    pub(super) fn is_locked(&self) -> bool {
        LOCKFILES.iter().any(|name| self.repo.tracking(&self.root.join(name)).is_some())
    }

    /// The list to install for `distribution`, if any names it or a plugin of it.
    pub(super) fn supplier(&self, distribution: &str) -> Option<&Part> {
        let is_locked = self.is_locked();
        let names_it = |list: &&DependencyList| list.names.iter().any(|it| it == distribution);
        let has_plugin =
            |list: &&DependencyList| list.names.iter().any(|it| it.starts_with("pytest-"));
        let is_runner = distribution == "pytest";
        let suppliers = self.lists().filter(|it| names_it(it) || (is_runner && has_plugin(it)));
        let best = suppliers.min_by_key(|list| {
            let (words, is_file) = match &list.part {
                Part::Group(_, name) | Part::Extra(_, name) => (name.clone(), false),
                Part::Requirements(path) => (self.repo.display(path), true),
                _ => (String::new(), false),
            };
            let has_word = |word: &&str| words.split(['-', '_', '.', '/']).any(|it| it == *word);
            let fit = TEST_LISTS.iter().skip(if is_runner { 0 } else { 3 }).position(has_word);
            let is_main = matches!(list.part, Part::Dependencies(_));
            // A lockfile pins no requirements file, and pip installs nothing else as readily.
            (is_file == is_locked, !is_main, fit.unwrap_or(usize::MAX), words.len())
        });
        best.map(|list| &list.part)
    }

    /// The list that the code in `folder` cannot run without.
    pub(super) fn main_list(&self, folder: &Path) -> Option<Part> {
        let declared = Part::Dependencies(folder.to_path_buf());
        let files = ["requirements.txt", "requirements/base.txt"];
        let [file, base] = files.map(|name| Part::Requirements(folder.join(name)));
        let order =
            if self.is_locked() { [&declared, &file, &base] } else { [&file, &declared, &base] };
        let listed = order.into_iter().find(|it| self.lists().any(|list| list.part == **it));
        let is_static = self.projects.iter().any(|it| it.folder == folder && it.is_static());
        let is_unlisted = || {
            let has = |name: &str| self.repo.has_file(folder, name);
            let is_dynamic =
                self.projects.iter().any(|it| it.folder == folder && it.name.is_some());
            has("Pipfile") || (!is_static && (is_dynamic || has("setup.py")))
        };
        listed.cloned().or_else(|| is_unlisted().then_some(declared))
    }

    /// `distribution`, and every other whose install brings it.
    pub(super) fn carriers(&self, distribution: &str) -> Vec<String> {
        let graph = LOCKFILES[..2]
            .iter()
            .find_map(|it| self.repo.parsed::<Dependents>(&self.root.join(it)));
        let known = CARRIERS.iter().filter(|(_, brought)| *brought == distribution);
        let plugin = format!("{distribution}-");
        let plugins = self.lists().flat_map(|it| &it.names).filter(|it| it.starts_with(&plugin));
        let mut direct = vec![distribution];
        direct.extend(known.map(|(carrier, _)| *carrier).chain(plugins.map(String::as_str)));
        let dependents = |name: &&str| {
            graph.iter().filter_map(|it| it.0.get(*name)).flatten().map(String::as_str).collect()
        };
        post_order(direct, dependents).into_iter().map(str::to_owned).collect()
    }
}

/// `setup.py` is a program, so only its most usual way to declare pytest is recognised.
fn setuptools_test_extra(repo: &Reader<'_>, folder: &Path) -> Option<DependencyList> {
    let files = ["setup.cfg", "setup.py"].map(|name| folder.join(name));
    let declares =
        |it: &&PathBuf| mentions(repo, it, "pytest") && mentions(repo, it, "extras_require");
    let file = repo.read(files.iter().find(declares)?)?;
    let extras = file.text().split_once("extras_require")?.1;
    let is_key = |name: &&str| {
        [format!("\"{name}\":"), format!("'{name}':"), format!("\n{name} =")]
            .iter()
            .any(|key| extras.contains(key))
    };
    let part = Part::Extra(folder.to_path_buf(), TEST_LISTS.into_iter().find(is_key)?.to_owned());
    Some(DependencyList { part, names: vec!["pytest".to_owned()], includes: Vec::new() })
}

/// For each distribution in `uv.lock` or `poetry.lock`, those that may depend on it.
struct Dependents(HashMap<String, Vec<String>>);

impl FileFormat for Dependents {
    const SIZE_LIMIT: u64 = lockfile::SIZE_LIMIT;

    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let mut dependents: HashMap<String, Vec<String>> = HashMap::new();
        for package in Data::from_toml(file)?.get("package").items() {
            let is_own =
                ["editable", "virtual"].iter().any(|it| !package.at(&["source", it]).is_absent());
            let extras = package.get("optional-dependencies").entries().iter().filter(|_| !is_own);
            let dependent = normalized(package.get("name").as_str().unwrap_or_default());
            for list in extras.map(|(_, list)| list).chain([package.get("dependencies")]) {
                let named = list.items().iter().filter_map(|it| it.get("name").as_str());
                for name in named.chain(list.entries().iter().map(|(name, _)| name.as_str())) {
                    dependents.entry(normalized(name)).or_default().push(dependent.clone());
                }
            }
        }
        Ok(Self(dependents))
    }
}
