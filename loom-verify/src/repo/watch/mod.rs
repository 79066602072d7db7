//! Whether anything that a [`Repo`] has read, or that git's answers rest on, has changed since.

#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use super::disk::{Entry, entry_at};
use super::{Listing, Repo, paths};

/// Each half-typed path is looked up and kept, so a long session has to start afresh at times.
const MOST_NEW_ABSENCES: usize = 1000;

/// What each path was like just before it was first read.
pub(super) struct Watch {
    seen: Mutex<Seen>,
    /// Knows the names of the folders that installs fill.
    is_install: fn(&str) -> bool,
}

#[derive(Default)]
struct Seen {
    entries: HashMap<PathBuf, Entry>,
    contents: HashMap<PathBuf, Option<Stamp>>,
    /// How many paths were absent at the first check, by when the plan's own are known.
    first_absences: Option<usize>,
}

/// It differs once a file's text or mode changes, or a folder's names.
#[derive(PartialEq)]
struct Stamp {
    modified: Option<SystemTime>,
    length: u64,
    permissions: fs::Permissions,
}

impl Repo {
    pub(crate) fn watched(self, is_install: fn(&str) -> bool) -> Self {
        let repo = Self { watch: Some(Watch { seen: Mutex::default(), is_install }), ..self };
        let files = repo.git_files().into_iter().chain(repo.git_config_files());
        files.for_each(|file| repo.watch_content(&file));
        repo
    }

    pub(crate) fn is_stale(&self) -> bool {
        self.watch.as_ref().is_some_and(|watch| {
            let mut seen = watch.lock();
            seen.has_piled_up() || seen.has_changed()
        })
    }

    pub(super) fn watch_entry(&self, path: &Path) {
        if let Some(mut seen) = self.seen_for(path) {
            seen.entries.entry(path.to_path_buf()).or_insert_with(|| entry_at(path));
        }
    }

    pub(super) fn watch_content(&self, path: &Path) {
        if let Some(mut seen) = self.seen_for(path) {
            seen.contents.entry(path.to_path_buf()).or_insert_with(|| Stamp::of(path));
        }
    }

    /// Git's list changes with the ignore files, and with the names in any folder of the tree.
    pub(super) fn watch_listing(&self, listing: &Listing) {
        if self.watch.is_none() {
            return;
        }
        let files = || listing.under("").map(|(path, _)| Path::new(path));
        let ignore_files = files().filter(|path| path.ends_with(".gitignore"));
        ignore_files.for_each(|path| self.watch_content(&self.root.join(path)));

        let parents = files().flat_map(|path| path.ancestors().skip(1)).chain([Path::new("")]);
        let folders: BTreeSet<&Path> = parents.collect();
        for folder in folders.into_iter().map(|folder| paths::join(&self.root, folder)) {
            self.watch_content(&folder);
            let hollow = subfolders(&folder).filter_map(|below| hollow_tree(&below));
            hollow.flatten().for_each(|below| self.watch_content(&below));
        }
    }

    fn seen_for(&self, path: &Path) -> Option<MutexGuard<'_, Seen>> {
        let watch = self.watch.as_ref()?;
        let mut names = path.strip_prefix(&self.root).into_iter().flatten();
        // Installs and stages write there all the time, and no new worktree has any of it.
        let is_busy = |name: &str| name == ".worktrees" || (watch.is_install)(name);
        (!names.any(|name| name.to_str().is_some_and(is_busy))).then(|| watch.lock())
    }
}

impl Watch {
    fn lock(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Seen {
    fn has_changed(&self) -> bool {
        self.entries.iter().any(|(path, entry)| entry_at(path) != *entry)
            || self.contents.iter().any(|(path, stamp)| Stamp::of(path) != *stamp)
    }

    fn has_piled_up(&mut self) -> bool {
        let absences = self.entries.values().filter(|entry| **entry == Entry::Absent).count()
            + self.contents.values().filter(|stamp| stamp.is_none()).count();
        absences > *self.first_absences.get_or_insert(absences) + MOST_NEW_ABSENCES
    }
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        let (length, permissions) = (metadata.len(), metadata.permissions());
        Some(Self { modified: metadata.modified().ok(), length, permissions })
    }
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().filter_map(|entry| as_folder(&entry.ok()?))
}

/// `folder` and the folders in it, if they hold no file yet. Git lists none of them.
fn hollow_tree(folder: &Path) -> Option<Vec<PathBuf>> {
    let mut tree = vec![folder.to_path_buf()];
    for entry in fs::read_dir(folder).ok()? {
        tree.extend(hollow_tree(&as_folder(&entry.ok()?)?)?);
    }
    Some(tree)
}

/// A link does not count.
fn as_folder(entry: &fs::DirEntry) -> Option<PathBuf> {
    entry.file_type().ok()?.is_dir().then(|| entry.path())
}

const GIT_FILES: [&str; 7] = [
    "HEAD", "index", "config", "config.worktree", "info/exclude", "packed-refs",
    "reftable/tables.list",
];

impl Repo {
    pub(super) fn git_files(&self) -> Vec<PathBuf> {
        let Ok(git) = self.git() else { return Vec::new() };
        let branch = git.line(&["symbolic-ref", "HEAD"]).ok();
        let names = GIT_FILES.into_iter().chain(branch.as_deref());
        let mut args = vec!["rev-parse"];
        args.extend(names.flat_map(|name| ["--git-path", name]));
        match git.line(&args) {
            Ok(found) => found.lines().map(|path| self.root.join(path)).collect(),
            // A broken config, for one, which the user is about to mend.
            Err(_) => GIT_FILES.map(|name| self.root.join(".git").join(name)).into(),
        }
    }

    /// Those that hold a setting now, and the user's own, which may not exist yet.
    pub(super) fn git_config_files(&self) -> Vec<PathBuf> {
        let args = ["config", "--list", "--show-origin", "--name-only", "-z"];
        let listed = self.git().and_then(|git| git.line(&args)).unwrap_or_default();
        let origins = listed.split('\0').filter_map(|field| field.strip_prefix("file:"));
        let variable = |name: &str| std::env::var_os(name).map(PathBuf::from);
        let home = std::env::home_dir().unwrap_or_default();
        let folder = variable("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
        let global = variable("GIT_CONFIG_GLOBAL").unwrap_or_else(|| home.join(".gitconfig"));
        let users = [global, folder.join("git/config"), folder.join("git/ignore")];
        origins.map(|file| self.root.join(file)).chain(users).collect()
    }
}
