//! Which hook files git runs for a stage.

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use super::{FileKind, Mode, Reader, Repo, Tracking, paths};

/// The hooks that can stop a commit, in the order in which git runs them.
pub(crate) const COMMIT_HOOKS: [&str; 3] = ["pre-commit", "prepare-commit-msg", "commit-msg"];
/// The hook that runs when a stage's worktree is made.
pub(crate) const CHECKOUT_HOOK: &str = "post-checkout";

/// Any stage's branch and worktree, as far as a pattern can tell.
pub(crate) const STAGE_BRANCH: &str = "loom/stage";
const STAGE_WORKTREE: &str = ".worktrees/stage";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Hook {
    pub(crate) name: &'static str,
    /// What git starts. For husky 9 it is the script that husky's launcher hands to `sh`.
    pub(crate) file: PathBuf,
    pub(crate) state: HookState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HookState {
    Runs,
    NotExecutable,
    /// It will run once it is committed.
    NotCommitted,
    /// A new worktree lacks the hooks folder or this file in it, and commits without the hook.
    Absent,
}

impl Reader<'_> {
    /// The hook `name` of `folder`, if there is one, be it only in the main checkout.
    pub(crate) fn hook(&self, folder: &HooksFolder, name: &'static str) -> Option<Hook> {
        let started = folder.path.join(name);
        let file = folder.husky_folder().map_or_else(|| started.clone(), |it| it.join(name));
        let is_uncommitted = |path: &Path| self.is_committed(path) == Some(false);
        let state = match folder.is_per_worktree {
            // A sparse checkout may leave out a hook that stages have.
            _ if !self.kind_of(&file).is_file() && self.tracking(&file).is_none() => return None,
            false => self.state_on_disk(&started)?,
            true if file == started => self.state_in_worktree(&file)?,
            true if is_uncommitted(&started) && !folder.is_recreated => HookState::Absent,
            true if is_uncommitted(&file) => HookState::NotCommitted,
            true => HookState::Runs,
        };
        Some(Hook { name, file, state })
    }

    /// The committed mode decides. Of a link, both ends must be committed.
    fn state_in_worktree(&self, file: &Path) -> Option<HookState> {
        let real = self.real_path(file);
        if self.listing().is_err() || !real.starts_with(self.top()) {
            return self.state_on_disk(file);
        }
        let is_listed = file.ancestors().any(|link| self.tracking(link).is_some());
        Some(match self.tracking(&real).filter(|_| is_listed) {
            Some(Tracking::Committed) => match self.mode_at_head(&real) {
                Some(Mode::File { executable: true }) => HookState::Runs,
                Some(Mode::File { executable: false }) => HookState::NotExecutable,
                Some(Mode::Folder) => HookState::Absent,
                None => self.state_on_disk(file)?,
            },
            Some(Tracking::Uncommitted) => HookState::NotCommitted,
            None => HookState::Absent,
        })
    }

    fn state_on_disk(&self, file: &Path) -> Option<HookState> {
        let FileKind::File { executable } = self.kind_of(file) else { return None };
        Some(if executable { HookState::Runs } else { HookState::NotExecutable })
    }
}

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
    /// Where any stage's worktree lies.
    pub(crate) fn stage_worktree(&self) -> PathBuf {
        self.top().join(STAGE_WORKTREE)
    }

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
        let worktree = self.stage_worktree();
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
