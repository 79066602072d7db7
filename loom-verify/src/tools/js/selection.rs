//! Which packages of a workspace a command acts on.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use glob::Pattern;

use super::manager::Manager;
use crate::repo::{Reader, paths};
use crate::shell::Arg;
use crate::tools::Options;
use crate::tools::tasks::post_order;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Selection {
    /// No option selects any.
    Nearest,
    /// `pnpm -w`.
    Root,
    All {
        with_root: bool,
    },
    /// Names, folders and globs of either, in pnpm's syntax, of which the others' are subsets.
    Filters(Vec<String>),
}

impl Selection {
    pub(crate) fn of<'a>(filters: impl IntoIterator<Item = &'a Arg>) -> Self {
        Self::Filters(filters.into_iter().map(|it| it.text.replace(Arg::UNKNOWN, "*")).collect())
    }

    pub(super) fn of_options(manager: Manager, options: &Options) -> Self {
        let (filter, all): (&[&str], &[&str]) = match manager {
            Manager::Npm => (&["-w", "--workspace"], &["--workspaces", "--ws"]),
            Manager::Pnpm => (&["-F", "--filter", "--filter-prod"], &["-r", "--recursive"]),
            Manager::Bun => (&["-F", "--filter"], &["--workspaces"]),
            Manager::Yarn => (&[], &[]),
        };
        // npm's `-ws` reads as `-w s`.
        let is_ws = options.flag(filter).is_some_and(|flag| flag.place.text() == "-ws");
        if options.has(filter) && !is_ws {
            Self::of(options.values(filter))
        } else if is_ws || options.is_on(all) {
            Self::All { with_root: options.is_on(&["--include-workspace-root"]) }
        } else if manager == Manager::Pnpm && options.is_on(&["-w", "--workspace-root"]) {
            Self::Root
        } else {
            Self::Nearest
        }
    }

    pub(super) fn of_yarn_foreach(options: &Options) -> Self {
        let included = options.values(&["--include", "--from"]).map(|it| it.text.to_string());
        let excluded = options.values(&["--exclude"]).map(|it| format!("!{}", it.text));
        Self::Filters(included.chain(excluded).collect())
    }

    /// The folders of the selected packages, for `manager` started in `folder`.
    pub(crate) fn packages(
        &self,
        manager: Manager,
        folder: &Path,
        repo: &Reader<'_>,
    ) -> Vec<PathBuf> {
        let nearest = repo.nearest_package(folder);
        let workspace = || repo.workspace_for(manager, nearest.unwrap_or(folder));
        let Some(workspace) = (*self != Self::Nearest).then(workspace).flatten() else {
            return nearest.into_iter().map(Path::to_path_buf).collect();
        };
        let members = || workspace.members(repo).into_iter();
        let with_root = || members().chain([workspace.root.clone()]).collect();
        match self {
            Self::Nearest | Self::Root => vec![workspace.root.clone()],
            Self::All { with_root: false } => members().collect(),
            Self::All { with_root: true } => with_root(),
            Self::Filters(filters) => {
                Candidates::new(with_root(), &workspace.root, folder, repo).select(filters)
            }
        }
    }
}

/// A workspace's packages. Sets of them are sets of indices.
struct Candidates<'a> {
    folders: Vec<PathBuf>,
    names: Vec<String>,
    root: &'a Path,
    start: &'a Path,
    repo: &'a Reader<'a>,
}

impl<'a> Candidates<'a> {
    fn new(folders: Vec<PathBuf>, root: &'a Path, start: &'a Path, repo: &'a Reader<'a>) -> Self {
        let name = |folder: &PathBuf| Some(repo.package_json(folder)?.name()?.to_owned());
        let names = folders.iter().map(|folder| name(folder).unwrap_or_default()).collect();
        Self { folders, names, root, start, repo }
    }

    fn select(&self, filters: &[String]) -> Vec<PathBuf> {
        let (excluding, including): (Vec<_>, Vec<_>) =
            filters.iter().partition(|it| it.starts_with('!'));
        let mut selected: BTreeSet<usize> =
            including.iter().flat_map(|it| self.filter(it)).collect();
        if including.is_empty() {
            selected = self.matching("*");
        }
        for filter in excluding {
            selected = &selected - &self.filter(&filter[1..]);
        }
        selected.into_iter().map(|index| self.folders[index].clone()).collect()
    }

    /// `a...` adds what `a` depends on, `...a` what depends on it, and `^` leaves `a` itself out.
    fn filter(&self, filter: &str) -> BTreeSet<usize> {
        let pattern = filter.trim_start_matches("...").trim_end_matches("...");
        let matching = self.matching(pattern.trim_matches('^'));
        let mut selected = matching.clone();
        if filter.ends_with("...") {
            selected.extend(reachable(&matching, self.dependencies()));
        }
        if filter.starts_with("...") {
            selected.extend(reachable(&matching, self.dependencies().map(|(from, to)| (to, from))));
        }
        if pattern.contains('^') { &selected - &matching } else { selected }
    }

    fn matching(&self, pattern: &str) -> BTreeSet<usize> {
        // Any package may have changed since the commit in `[main]`.
        let pattern = pattern.split('[').next().unwrap_or_default().trim_matches(['{', '}']);
        let pattern = if pattern.is_empty() { "*" } else { pattern };
        let by_name = Pattern::new(pattern).unwrap_or_default();
        let folder = paths::join(self.start, pattern);
        let by_folder = Pattern::new(&folder.to_string_lossy()).unwrap_or_default();
        let matches = |&index: &usize| {
            let (package, name) = (&self.folders[index], &self.names[index]);
            if package == self.root {
                return name == pattern || *package == folder;
            }
            by_name.matches(name)
                || name.rsplit('/').next() == Some(pattern)
                || by_folder.matches_path(package)
                || (package.starts_with(&folder) && folder != self.root)
        };
        (0..self.folders.len()).filter(matches).collect()
    }

    /// Each package paired with each one that it depends on.
    fn dependencies(&self) -> impl Iterator<Item = (usize, usize)> {
        let by_name: HashMap<&str, usize> =
            self.names.iter().map(String::as_str).zip(0..).collect();
        let manifests = self.folders.iter().map(|folder| self.repo.package_json(folder));
        manifests.enumerate().flat_map(move |(from, manifest)| {
            let dependencies = manifest.iter().flat_map(|manifest| manifest.dependencies());
            dependencies.filter_map(|it| Some((from, *by_name.get(it.name)?))).collect::<Vec<_>>()
        })
    }
}

fn reachable(from: &BTreeSet<usize>, edges: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let edges: BTreeSet<(usize, usize)> = edges.collect();
    let next = |&node: &usize| edges.range((node, 0)..(node + 1, 0)).map(|edge| edge.1).collect();
    post_order(from.iter().copied().collect(), next)
}
