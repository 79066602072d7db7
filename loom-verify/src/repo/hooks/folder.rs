//! Where git looks for hooks.

use std::path::{Path, PathBuf};

use super::STAGE_WORKTREE;
use crate::repo::{Repo, paths};

/// Where a stage works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Checkout {
    /// A fresh linked worktree.
    Worktree,
    /// The checkout that loom runs in, as a knowledge stage does.
    Main,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HooksFolder {
    pub(crate) path: PathBuf,
    /// Whether a worktree uses its own copy, which holds only what is committed.
    pub(crate) is_per_worktree: bool,
    /// Whether husky has run in the worktree, and written its launchers there.
    pub(crate) is_recreated: bool,
}

impl Repo {
    /// `hooks_path` takes the place of git's `core.hooksPath`.
    pub(crate) fn hooks_folder(
        &self,
        checkout: Checkout,
        hooks_path: Option<&Path>,
    ) -> Option<HooksFolder> {
        let shared = |path| HooksFolder { path, is_per_worktree: false, is_recreated: false };
        let Some(setting) = hooks_path.or_else(|| self.hooks_path(checkout)) else {
            return Some(shared(self.common_git_folder()?.join("hooks")));
        };
        if checkout == Checkout::Main {
            return Some(shared(paths::join(self.top(), setting)));
        }
        let worktree = self.top().join(STAGE_WORKTREE);
        let path = paths::join(&worktree, setting);
        Some(match path.strip_prefix(&worktree) {
            Ok(inside) => HooksFolder { is_per_worktree: true, ..shared(self.top().join(inside)) },
            Err(_) => shared(path),
        })
    }

    /// Whether `path` is in a hooks folder that only the user, and no commit, can have filled.
    pub(in crate::repo) fn is_in_users_hooks_folder(&self, path: &Path) -> bool {
        let folders = [Checkout::Worktree, Checkout::Main].map(|it| self.hooks_folder(it, None));
        let is_users = |folder: &Path| {
            !folder.starts_with(self.top())
                || self.common_git_folder().is_some_and(|it| folder.starts_with(it))
        };
        folders.iter().flatten().any(|it| path.starts_with(&it.path) && is_users(&it.path))
    }
}

impl HooksFolder {
    /// The folder with the scripts, if this one is the `_` in which husky 9 keeps its launchers.
    pub(crate) fn husky_folder(&self) -> Option<&Path> {
        self.path.parent().filter(|_| self.path.ends_with("_"))
    }
}
