//! The only door to the disk and to `git`. Everything is read on first use and then kept.
//!
//! Paths are absolute and free of `.` and `..`; [`paths::join`] keeps them so.

mod batch;
mod config;
mod data;
mod disk;
mod git;
mod glob;
mod head;
mod hooks;
mod ignored;
mod index;
mod listing;
mod memo;
mod path_set;
pub(crate) mod paths;
mod reader;
mod search;
mod untracked;
mod watch;

use std::any::{Any, TypeId};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Scope};

use crate::source::SourceFile;
use batch::Batch;
use config::ConfigEntry;
use git::Git;
use head::Object;
use ignored::{GitTop, IgnoreRules};
use index::Index;
use memo::Memo;
use path_set::PathSet;
use watch::Watch;

pub(crate) use data::Data;
pub(crate) use disk::{FileKind, ReadError};
pub(crate) use git::GitError;
pub(crate) use glob::Glob;
pub(crate) use head::Mode;
pub(crate) use hooks::{
    CHECKOUT_HOOK, COMMIT_HOOKS, Checkout, Hook, HookState, HooksFolder, STAGE_BRANCH,
};
pub(crate) use listing::{Listing, Tracking};
pub(crate) use reader::{FileFormat, Reader, is_in_home};

type Parsed = Result<Arc<dyn Any + Send + Sync>, ReadError>;

/// A repository as it was when each part of it was first needed.
///
/// Share one between plans, threads and edits, and open a new one when its files change.
pub struct Repo {
    root: PathBuf,
    /// False when the plan is in no repository: then nothing is read.
    exists: bool,
    index: OnceLock<Result<Index, GitError>>,
    listing: OnceLock<Result<Listing, GitError>>,
    uncommitted: OnceLock<PathSet>,
    settings: OnceLock<Vec<ConfigEntry>>,
    common_git_folder: OnceLock<Option<PathBuf>>,
    /// `core.hooksPath` in this checkout, and in a stage's worktree.
    hooks_paths: OnceLock<(Option<PathBuf>, Option<PathBuf>)>,
    /// By the name of a file in them.
    folders: Memo<String, Arc<[PathBuf]>>,
    /// By an extension and a text.
    searches: Memo<(&'static str, &'static str), Arc<[PathBuf]>>,
    /// A path's bytes hash faster than its names.
    kinds: Memo<OsString, FileKind>,
    real_paths: Memo<PathBuf, PathBuf>,
    heads: Memo<PathBuf, Option<String>>,
    names: Memo<PathBuf, Arc<[String]>>,
    files: Memo<PathBuf, Result<Arc<SourceFile>, ReadError>>,
    parsed: Memo<(TypeId, PathBuf), Parsed>,
    /// By their file, from the top folder.
    ignore_rules: Memo<String, IgnoreRules>,
    /// The user's own, and those of `info/exclude`.
    shared_ignore_rules: OnceLock<[IgnoreRules; 2]>,
    git_top: OnceLock<GitTop>,
    objects: Batch<Object>,
    objects_at_head: Memo<PathBuf, Object>,
    remote_urls: Memo<String, Option<String>>,
    /// Only a language server pays for one.
    watch: Option<Watch>,
}

impl Repo {
    /// The repository whose top folder is `root`.
    pub fn open(root: impl AsRef<Path>) -> Self {
        let root = root.as_ref();
        Self::new(root.canonicalize().unwrap_or_else(|_| paths::absolute(root)), true)
    }

    /// No repository. The checks that need one are skipped.
    pub fn none() -> Self {
        Self::new(PathBuf::from("/no-repository/worktree"), false)
    }

    /// The nearest folder at or above `path` that has a `.git` entry, which is loom's rule too.
    pub fn find_root(path: impl AsRef<Path>) -> Option<PathBuf> {
        let path = paths::absolute(path.as_ref());
        let has_git = |folder: &&Path| folder.join(".git").symlink_metadata().is_ok();
        path.ancestors().find(has_git).map(Path::to_path_buf)
    }

    /// The top folder, unless this is [`Repo::none`].
    pub fn root(&self) -> Option<&Path> {
        self.exists.then_some(&self.root)
    }

    fn new(root: PathBuf, exists: bool) -> Self {
        Self {
            root,
            exists,
            index: OnceLock::new(),
            listing: OnceLock::new(),
            uncommitted: OnceLock::new(),
            settings: OnceLock::new(),
            common_git_folder: OnceLock::new(),
            hooks_paths: OnceLock::new(),
            folders: Memo::default(),
            searches: Memo::default(),
            kinds: Memo::default(),
            real_paths: Memo::default(),
            heads: Memo::default(),
            names: Memo::default(),
            files: Memo::default(),
            parsed: Memo::default(),
            ignore_rules: Memo::default(),
            shared_ignore_rules: OnceLock::new(),
            git_top: OnceLock::new(),
            objects: head::objects(),
            objects_at_head: Memo::default(),
            remote_urls: Memo::default(),
            watch: None,
        }
    }

    /// The folder that a plan's paths start from. Without a repository it is a stand-in under
    /// which nothing exists.
    pub(crate) fn top(&self) -> &Path {
        &self.root
    }

    /// Whether `path` is the top folder, or lies in it.
    pub(crate) fn contains(&self, path: &Path) -> bool {
        self.inside(path).is_some()
    }

    /// Whether `path` is the top folder's `.git`, or lies in it.
    pub(crate) fn is_in_git_folder(&self, path: &Path) -> bool {
        self.inside(path).is_some_and(|it| it == ".git" || it.starts_with(".git/"))
    }

    /// `path` from the top folder, as git names it. Nothing if it lies outside.
    pub(crate) fn inside<'p>(&self, path: &'p Path) -> Option<&'p str> {
        // Comparing bytes is several times as fast as comparing names, and nearly always settles it.
        let top = self.root.as_os_str().as_encoded_bytes();
        let is_plain = |end: Option<&u8>| !matches!(end, Some(b'.' | b'/'));
        match path.as_os_str().as_encoded_bytes().strip_prefix(top)? {
            [] => Some(""),
            [b'/', rest @ ..] if is_plain(rest.first()) && is_plain(rest.last()) => {
                str::from_utf8(rest).ok()
            }
            _ => path.strip_prefix(&self.root).ok()?.to_str(),
        }
    }

    /// `path` as a message shows it: from the top folder where possible, and `.` for that folder.
    pub(crate) fn display(&self, path: &Path) -> String {
        match path.strip_prefix(&self.root) {
            Ok(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
            inside => inside.unwrap_or(path).to_string_lossy().into_owned(),
        }
    }

    /// Starts on what every analysis needs, since that takes longer than all the parsing.
    pub(crate) fn read_ahead<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        plan: &'scope Path,
    ) {
        let Ok(git) = self.git() else { return };
        if self.listing.get().is_some() {
            return;
        }
        // What a thread that cannot start would have read is read when it is needed.
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            self.objects.start(git);
            self.hooks_path(Checkout::Worktree);
            self.at_head(&self.real_path(plan))
        });
        let _ = thread::Builder::new().spawn_scoped(scope, || self.uncommitted());
    }

    /// The git folder that all worktrees share.
    pub(crate) fn common_git_folder(&self) -> Option<&Path> {
        let find = || {
            let own = self.root.join(".git");
            if self.kind_of(&own) == FileKind::Folder {
                return Some(self.real_path(&own));
            }
            let args = ["rev-parse", "--path-format=absolute", "--git-common-dir"];
            self.git().ok()?.line(&args).ok().map(PathBuf::from)
        };
        self.common_git_folder.get_or_init(find).as_deref()
    }

    fn git(&self) -> Result<Git<'_>, GitError> {
        self.root().map(Git::new).ok_or(GitError::NoRepository)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_named_from_the_top_folder() {
        let repo = Repo::new("/r".into(), true);
        let inside = |path| repo.inside(Path::new(path));
        assert_eq!(["/r", "/r/", "/r/."].map(inside), [Some(""); 3]);
        assert_eq!(["/r/a/.b", "/r/./a/.b/", "/r//a/.b/."].map(inside), [Some("a/.b"); 3]);
        assert_eq!(["/", "/r2/a", "r/a"].map(inside), [None; 3]);
        assert_eq!(Repo::new("/".into(), true).inside(Path::new("/a")), Some("a"));
    }
}
