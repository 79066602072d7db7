//! Ecosystems, and the repository's packages in each.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{ECOSYSTEMS, Parser, Part, Registry, ToolMode, js, jvm, make, native};
use crate::Target;
use crate::plan::Runner;
use crate::repo::{Reader, paths};
use crate::wording::camel_case;

const SAMPLE_FOLDERS: &[&str] = &[
    "bench", "benches", "benchmark", "benchmarks", "demo", "demos", "doc", "docs", "example",
    "examples", "fixture", "fixtures", "fuzz", "playground", "playgrounds", "sample", "samples",
    "starters", "template", "templates", "testdata", "testfixtures", "website", "www",
];

/// Folders whose code builds only with a phone's SDK, as part of the package around them.
const PLATFORM_FOLDERS: &[&str] = &["android", "ios", "mobile"];

/// Names of install folders that projects of any kind use for other things too.
const COMMON_FOLDERS: &[&str] = &["deps", "vendor"];

/// A package manager or build tool, with its kin.
pub(crate) struct Ecosystem {
    pub(super) name: &'static str,
    /// The files that mark a package's folder. A leading `*` stands for any name.
    pub(super) manifests: &'static [&'static str],
    /// Those of its source files, without the dot.
    pub(super) extensions: &'static [&'static str],
    pub(super) nesting: Nesting,
    pub(crate) registry: Option<Registry>,
    /// Where an install lands in a project's folder, the usual name first.
    pub(crate) install_folders: &'static [&'static str],
    pub(super) read: Parser,
    /// The tests of the package in a folder, as loom detects them.
    pub(super) suite: fn(&Reader<'_>, &Path) -> Option<Suite>,
    /// What provisions the project in a folder, or a clause that says why nothing can.
    pub(super) recipe: fn(&Reader<'_>, &Path, &Wanted) -> Result<Recipe, String>,
    /// What adds a dependency to the file of this name in a folder, if that is one of its own.
    pub(crate) adding: fn(&Reader<'_>, &Path, &str) -> Option<String>,
    /// Regular expressions for the commands with which a description adds a dependency.
    pub(crate) adding_in_prose: &'static [&'static str],
    /// Its watch modes, servers and formatters.
    pub(super) modes: &'static [ToolMode],
}

/// What a package inside another of its ecosystem is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nesting {
    /// A member, whose tests the outer suite runs.
    Member,
    /// A project with a suite of its own.
    Separate,
    /// Just a folder of the outer one.
    Folder,
}

/// A folder with dependencies of one ecosystem.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Project {
    pub(crate) ecosystem: &'static Ecosystem,
    pub(crate) folder: PathBuf,
}

/// A package's tests.
pub(crate) struct Suite {
    pub(crate) runner: Runner,
    /// Runs them all, from the package's folder, and offline if the tool can be told to.
    pub(crate) command: String,
    /// Where the runner looks for a new test file. `*` stands for its name.
    pub(crate) test_file: String,
    /// Whether any is written yet. loom detects the runner either way.
    pub(crate) has_tests: bool,
    /// Whether loom finds the runner without being told.
    pub(crate) is_detected: bool,
    /// Whether it takes in the tests of the packages inside it, where they have the same runner.
    pub(super) runs_members: bool,
    /// Whether all its tests drive a browser, and so test the whole product rather than the package.
    pub(super) is_end_to_end: bool,
    /// The `setup` entry without which the command that loom builds for a contract fails.
    pub(crate) setup: Option<String>,
    /// The file that lists what the tests depend on, and how loom itself runs them.
    pub(crate) as_selected: Option<(&'static str, &'static str)>,
}

/// What a recipe is asked to do.
pub(crate) struct Wanted {
    pub(crate) target: Target,
    /// Those that the plan's commands use, and that no entry installs.
    pub(crate) parts: BTreeSet<Part>,
    /// Those that entries install.
    pub(crate) installed: BTreeSet<Part>,
    /// Whether an entry has installed the rest of the project, which must stay as it is.
    pub(crate) is_addition: bool,
}

/// A provision entry. Recipes sort in the order that their entries must run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Recipe {
    pub(crate) layer: Layer,
    pub(crate) folder: PathBuf,
    pub(crate) command: String,
    /// Whether it runs code of the project or of its packages.
    pub(crate) runs_code: bool,
    /// The start of `command` that runs no code, where `install-scripts-skipped` asks for the rest.
    pub(crate) safe_start: Option<String>,
    /// What its user must know or decide, as a clause.
    pub(crate) caveat: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Layer {
    Sources,
    Packages,
    Binaries,
}

/// Where a build tool looks for its project.
#[derive(Clone)]
pub(crate) struct ManifestLookup {
    pub(crate) folder: PathBuf,
    /// The usual one first. Any of them will do.
    pub(crate) names: &'static [&'static str],
    pub(super) goes_up: bool,
}

/// Every folder with a manifest that git does not ignore.
pub(crate) struct Packages<'a> {
    repo: &'a Reader<'a>,
    ecosystems: Rc<EcosystemsByFolder>,
}

type EcosystemsByFolder = BTreeMap<PathBuf, Vec<&'static Ecosystem>>;

impl Ecosystem {
    /// The defaults for an ecosystem that is known only in part.
    pub(super) const BASIC: Self = Self {
        name: "",
        manifests: &[],
        extensions: &[],
        nesting: Nesting::Member,
        registry: None,
        install_folders: &[],
        read: |_, _| None,
        suite: |_, _| None,
        recipe: |_, _, _| Err("no frozen install is known for it".to_owned()),
        adding: |_, _, _| None,
        adding_in_prose: &[],
        modes: &[],
    };

    pub(crate) fn at(&'static self, folder: impl Into<PathBuf>) -> Project {
        Project { ecosystem: self, folder: folder.into() }
    }

    /// The one whose installs land in a folder of this name.
    pub(super) fn installing_in(name: &str) -> Option<&'static Self> {
        ECOSYSTEMS.iter().copied().find(|it| it.install_folders.contains(&name))
    }

    /// Whether what is named like its install folder, in `project`, is one.
    pub(super) fn may_install_in(&self, project: &Path, repo: &Reader<'_>) -> bool {
        !self.install_folders.iter().any(|it| COMMON_FOLDERS.contains(it))
            || self.manifests.iter().any(|it| repo.has_file(project, it))
    }

    fn is_marked_by(&self, file: &str) -> bool {
        let matches =
            |name: &&str| name.strip_prefix('*').map_or(*name == file, |end| file.ends_with(end));
        self.manifests.iter().any(matches)
    }
}

impl PartialEq for Ecosystem {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Ecosystem {}

impl Hash for Ecosystem {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for Ecosystem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

impl Project {
    /// What provisions it, or a clause that says why nothing can.
    pub(crate) fn recipe(&self, repo: &Reader<'_>, wanted: &Wanted) -> Result<Recipe, String> {
        (self.ecosystem.recipe)(repo, &self.folder, wanted)
    }

    /// Where it is installed from.
    pub(crate) fn root(&self, repo: &Reader<'_>) -> PathBuf {
        if *self.ecosystem == js::JS {
            repo.install_root(&self.folder)
        } else {
            self.folder.clone()
        }
    }

    /// A command that asks its registry as any install of it does.
    pub(crate) fn adding(&self, repo: &Reader<'_>) -> Option<String> {
        let mut manifests =
            self.ecosystem.manifests.iter().filter(|it| repo.has_file(&self.folder, it));
        manifests.find_map(|name| (self.ecosystem.adding)(repo, &self.folder, name))
    }

    /// Its install, to follow "needs".
    pub(crate) fn describe(&self, repo: &Reader<'_>) -> String {
        match self.ecosystem.install_folders {
            [] => {
                format!("the {} packages of `{}`", self.ecosystem.name, repo.display(&self.folder))
            }
            _ => format!("`{}`", repo.display(&self.install_folder())),
        }
    }

    /// Where its install lands.
    pub(crate) fn install_folder(&self) -> PathBuf {
        self.folder.join(self.ecosystem.install_folders.first().unwrap_or(&""))
    }
}

impl Suite {
    /// A new test file, for `words` that are joined by `_`. A class's file is named like the class.
    pub(crate) fn file_for(&self, words: &str) -> String {
        let is_class = self.test_file.contains("*Test.");
        self.test_file.replace('*', &if is_class { camel_case(words) } else { words.to_owned() })
    }

    pub(super) fn new(runner: Runner, command: impl Into<String>, test_file: &str) -> Self {
        let (command, test_file) = (command.into(), test_file.to_owned());
        Self {
            runner,
            command,
            test_file,
            has_tests: true,
            is_detected: true,
            runs_members: true,
            is_end_to_end: false,
            setup: None,
            as_selected: None,
        }
    }
}

impl Recipe {
    pub(crate) fn new(folder: impl Into<PathBuf>, command: impl Into<String>) -> Self {
        let (folder, command) = (folder.into(), command.into());
        Self {
            layer: Layer::Packages,
            folder,
            command,
            runs_code: false,
            safe_start: None,
            caveat: None,
        }
    }

    /// `command`, in the nearest folder at or above `project` that has `lockfile` committed.
    pub(super) fn locked(
        repo: &Reader<'_>,
        project: &Path,
        lockfile: &str,
        command: &str,
    ) -> Result<Self, String> {
        let is_committed = |folder: &&Path| repo.is_committed(&folder.join(lockfile)) == Some(true);
        let folder = repo.nearest_with(project, lockfile).filter(is_committed);
        folder
            .map(|it| Self::new(it, command))
            .ok_or_else(|| format!("it has no committed `{lockfile}`"))
    }
}

impl ManifestLookup {
    /// In `folder`, and then in those above it.
    pub(super) fn upwards(folder: PathBuf, names: &'static [&'static str]) -> Self {
        Self { folder, names, goes_up: true }
    }

    /// Every path in the repository at which a manifest would do.
    pub(crate) fn candidates(&self, repo: &Reader<'_>) -> Vec<PathBuf> {
        let folders = repo.upwards(&self.folder).take(if self.goes_up { usize::MAX } else { 1 });
        folders.flat_map(|folder| self.names.iter().map(|name| folder.join(name))).collect()
    }
}

impl<'a> Packages<'a> {
    pub(crate) fn of(repo: &'a Reader<'a>) -> Self {
        Self { repo, ecosystems: repo.derived(repo.top(), || Self::find(repo)) }
    }

    fn find(repo: &Reader<'_>) -> EcosystemsByFolder {
        let mut ecosystems = EcosystemsByFolder::new();
        // Few files end like a manifest, and the others need not be held against each name.
        let ending = |name: &str| name.as_bytes().last_chunk::<3>().copied();
        let manifests = ECOSYSTEMS.iter().flat_map(|it| it.manifests);
        let endings: foldhash::HashSet<_> = manifests.map(|name| ending(name)).collect();
        let files = repo.files_under(repo.top());
        for path in files.filter(|path| endings.contains(&ending(path))) {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            let Some(&ecosystem) = ECOSYSTEMS.iter().find(|it| it.is_marked_by(name)) else {
                continue;
            };
            let is_inner =
                |above: &Path| repo.tracking(&repo.top().join(above).join(name)).is_some();
            let is_folder = ecosystem.nesting == Nesting::Folder
                && Path::new(folder).ancestors().skip(1).any(is_inner);
            if !is_folder && !crate::loom::skips_folder(Path::new(folder)) {
                ecosystems.entry(paths::join(repo.top(), folder)).or_default().push(ecosystem);
            }
        }
        ecosystems
    }

    /// The folder of the nearest package at or above `path`.
    pub(crate) fn owner_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.ancestors().find(|folder| self.ecosystems.contains_key(*folder))
    }

    pub(crate) fn suite_in(&self, folder: &Path) -> Option<Suite> {
        self.tested_in(folder).map(|(_, suite)| suite)
    }

    /// The product's own package, with tests of its own if any has them: the one named like the
    /// repository, or else the one that is largest and that most others depend on.
    pub(crate) fn main(&self) -> Option<(Project, Suite)> {
        let mut sizes: HashMap<&Path, usize> = HashMap::new();
        let files = self.repo.files_under(self.repo.top());
        let sources = files
            .map(Path::new)
            .filter(|it| it.extension().is_some_and(|it| it != "md"))
            .filter(|it| {
                !it.iter().any(|name| ["test", "tests", "__tests__"].iter().any(|it| name == *it))
            });
        for file in
            sources.map(|it| self.repo.top().join(it)).filter(|it| !is_sample(self.repo, it))
        {
            if let Some((owner, _)) =
                file.ancestors().find_map(|it| self.ecosystems.get_key_value(it))
            {
                *sizes.entry(owner).or_default() += 1;
            }
        }
        let top = self.repo.top();
        let dependents = js::dependents(self.repo);
        let own = self.detected().filter(|(project, _)| self.is_own(project));
        own.min_by_key(|(Project { folder, ecosystem }, suite)| {
            // A workspace's top has its members' tests, but a separate project's are its own.
            let is_namesake = if folder == top {
                ecosystem.nesting == Nesting::Separate
            } else {
                folder.file_name() == top.file_name()
            };
            let users = dependents.get(folder).copied().unwrap_or(0);
            // Size weighs more, or a few helpers that all the others import would win.
            let weight = sizes.get(folder.as_path()).map(|size| size.pow(2) * (1 + users));
            Reverse((
                suite.has_tests,
                !suite.is_end_to_end,
                is_namesake,
                weight,
                paths::depth(folder),
            ))
        })
    }

    /// Those of [`Self::suites`] that a plan should run.
    fn own_suites(&self) -> impl Iterator<Item = (Project, Suite)> {
        self.suites().filter(|(project, _)| self.is_own(project))
    }

    /// Whether it is a part of the product, and can be tested on its own.
    fn is_own(&self, Project { folder, ecosystem }: &Project) -> bool {
        let outer = folder
            .parent()
            .and_then(|it| self.owner_of(it))
            .filter(|it| !self.ecosystems[*it].contains(ecosystem));
        let mut names = outer.and_then(|it| folder.strip_prefix(it).ok()).into_iter().flatten();
        let is_native = [&jvm::GRADLE, &native::SWIFT].contains(ecosystem);
        !(is_sample(self.repo, folder)
            || (is_native && names.any(|name| PLATFORM_FOLDERS.iter().any(|it| name == *it))))
    }

    /// The packages that have tests. A folder comes before those inside it.
    pub(crate) fn suites(&self) -> impl Iterator<Item = (Project, Suite)> {
        self.detected().filter(|(_, suite)| suite.has_tests)
    }

    fn detected(&self) -> impl Iterator<Item = (Project, Suite)> {
        self.ecosystems.keys().filter_map(|folder| self.tested_in(folder))
    }

    /// The commands that run all the repository's tests from its top folder. None if none is known.
    pub(crate) fn full_suites(&self) -> Vec<String> {
        let runs_with_outer = |(project, suite): &(Project, Suite)| {
            let mut outer = project.folder.ancestors().skip(1).filter_map(|it| self.suite_in(it));
            project.ecosystem.nesting == Nesting::Member
                && outer.any(|it| it.has_tests && it.runs_members && it.runner == suite.runner)
        };
        let from_top = |(project, suite): (Project, Suite)| match self
            .repo
            .display(&project.folder)
            .as_str()
        {
            "." => Some(suite.command),
            path => Some(format!("cd {} && {}", shlex::try_quote(path).ok()?, suite.command)),
        };
        let suites: Vec<String> =
            self.own_suites().filter(|it| !runs_with_outer(it)).filter_map(from_top).collect();
        let conventional = || js::test_script(self.repo).or_else(|| make::test_target(self.repo));
        // The first tests are yet to be written.
        let fallback = || conventional().or_else(|| from_top(self.main()?));
        if suites.is_empty() { fallback().into_iter().collect() } else { suites }
    }

    /// A folder has one runner, so a `Cargo.toml` hides the `package.json` beside it.
    fn tested_in(&self, folder: &Path) -> Option<(Project, Suite)> {
        let ecosystems = self.ecosystems.get(folder)?.iter();
        let suites =
            ecosystems.filter_map(|it| Some((it.at(folder), (it.suite)(self.repo, folder)?)));
        suites.min_by_key(|(_, suite)| (!suite.is_detected, suite.runner))
    }
}

/// Whether a folder of this name holds what a package manager has installed, in any project.
pub(crate) fn is_install_folder(name: &str) -> bool {
    Ecosystem::installing_in(name).is_some() && !COMMON_FOLDERS.contains(&name)
}

pub(crate) fn is_source_extension(extension: &str) -> bool {
    ECOSYSTEMS.iter().any(|it| it.extensions.contains(&extension))
}

/// The committed files of the package in `folder`, from that folder, without those of the packages inside it.
pub(super) fn own_files<'r>(repo: &'r Reader<'_>, folder: &Path, manifest: &str) -> Vec<&'r str> {
    let start = folder.strip_prefix(repo.top()).map_or(0, |it| it.as_os_str().len());
    let files = || repo.committed_files(folder).map(|it| it[start..].trim_start_matches('/'));
    let inner: BTreeSet<&Path> = files()
        .filter_map(|it| it.strip_suffix(manifest)?.strip_suffix('/'))
        .map(Path::new)
        .collect();
    files().filter(|it| !Path::new(it).ancestors().any(|it| inner.contains(it))).collect()
}

/// The folder that holds most of `files`, with its `/`. Of equals, the first.
pub(super) fn usual_folder<'f>(files: impl IntoIterator<Item = &'f str>) -> Option<&'f str> {
    commonest(files.into_iter().map(|file| file.rfind('/').map_or("", |slash| &file[..=slash])))
}

/// The first in order, of those that occur most.
pub(super) fn commonest<'a>(items: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    items.for_each(|it| *counts.entry(it).or_default() += 1);
    counts.into_iter().min_by_key(|(_, count)| Reverse(*count)).map(|(item, _)| item)
}

/// Whether a line of the file, other than a comment, holds `word`.
pub(super) fn mentions(repo: &Reader<'_>, file: &Path, word: &str) -> bool {
    repo.read(file).is_some_and(|file| {
        file.text().lines().any(|line| line.contains(word) && !line.trim().starts_with('#'))
    })
}

/// Whether `folder` holds an example, a template, a fixture, a benchmark or docs, and no part of the product.
pub(crate) fn is_sample(repo: &Reader<'_>, folder: &Path) -> bool {
    let names = folder.strip_prefix(repo.top()).into_iter().flatten().filter_map(|it| it.to_str());
    names.map(|it| it.trim_matches(['_', '.'])).any(|name| {
        SAMPLE_FOLDERS.contains(&name)
            || name
                .split_once('-')
                .is_some_and(|(first, _)| matches!(first, "example" | "template"))
    })
}
