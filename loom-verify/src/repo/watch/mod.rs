//! Whether anything that a [`Repo`] has read, or that git's answers rest on, has changed since.

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use super::Repo;
use super::config::users_git_folder;
use super::disk::FileKind;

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
    kinds: HashMap<PathBuf, FileKind>,
    contents: HashMap<PathBuf, Option<Stamp>>,
    /// How often a path was found absent.
    absences: usize,
    /// That count at the first check, by when the plan's own paths are known.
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

    pub(super) fn watch_kind(&self, path: &Path) {
        if let Some(mut seen) = self.seen_for(path)
            && seen.must_keep(path)
        {
            seen.kinds.entry(path.to_path_buf()).or_insert_with(|| FileKind::at(path));
        }
    }

    pub(super) fn watch_content(&self, path: &Path) {
        if let Some(mut seen) = self.seen_for(path)
            && seen.must_keep(path)
        {
            seen.contents.entry(path.to_path_buf()).or_insert_with(|| Stamp::of(path));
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
        self.kinds.iter().any(|(path, entry)| FileKind::at(path) != *entry)
            || self.contents.iter().any(|(path, stamp)| Stamp::of(path) != *stamp)
    }

    /// A path that is absent from a watched folder needs no watching, since making it changes the folder.
    fn must_keep(&mut self, path: &Path) -> bool {
        if path.symlink_metadata().is_ok() {
            return true;
        }
        self.absences += 1;
        let nearest = path.ancestors().skip(1).find(|it| it.symlink_metadata().is_ok());
        !nearest.is_some_and(|it| self.contents.contains_key(it))
    }

    fn has_piled_up(&mut self) -> bool {
        self.absences > *self.first_absences.get_or_insert(self.absences) + MOST_NEW_ABSENCES
    }
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        let (length, permissions) = (metadata.len(), metadata.permissions());
        Some(Self { modified: metadata.modified().ok(), length, permissions })
    }
}

const GIT_FILES: [&str; 6] =
    ["HEAD", "index", "config", "config.worktree", "packed-refs", "reftable/tables.list"];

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
        let chosen = std::env::var_os("GIT_CONFIG_GLOBAL").map(PathBuf::from);
        let global = chosen.or_else(|| Some(std::env::home_dir()?.join(".gitconfig")));
        let users = global.into_iter().chain(users_git_folder().map(|it| it.join("config")));
        origins.map(|file| self.root.join(file)).chain(users).collect()
    }
}
