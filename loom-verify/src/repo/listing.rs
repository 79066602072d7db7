//! Git's list of files, and which of them a new worktree will have.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memchr_iter;

use super::disk::lossy_text;
use super::git::Git;
use super::{GitError, Glob, Repo, paths};

/// The status in `git diff-index`, and the tag in `git ls-files`.
const ADDED: &str = "A";
const UNTRACKED: &str = "? ";

/// What git knows of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tracking {
    /// A new worktree has it; of a submodule, an empty folder. Before the first commit, every listed file counts.
    Committed,
    /// Untracked or only staged, and not ignored.
    Uncommitted,
}

/// Every committed file, and every other file that git does not ignore.
pub(crate) struct Listing {
    /// Every path from the top folder, end to end, since there may be a million.
    paths: String,
    /// Sorted by path.
    files: Vec<File>,
    has_commit: bool,
}

struct File {
    /// Where it stands in the listing's `paths`.
    path: Range<usize>,
    tracking: Tracking,
}

impl Repo {
    pub(crate) fn listing(&self) -> Result<&Listing, &GitError> {
        let read = || Listing::read(self.git()?).inspect(|it| self.watch_listing(it));
        self.listing.get_or_init(read).as_ref()
    }

    /// What git knows of the file at `path`; nothing if it is ignored, absent or a folder.
    pub(crate) fn tracking(&self, path: &Path) -> Option<Tracking> {
        self.listing().ok()?.get(path.strip_prefix(&self.root).ok()?.to_str()?)
    }

    /// Whether a worktree has this file, or will once it is committed.
    pub(crate) fn worktree_has(&self, path: &Path) -> bool {
        self.entry(path).is_file() && (self.listing().is_err() || self.tracking(path).is_some())
    }

    /// Whether a new worktree has this file or folder. Unknown if git cannot list the files.
    pub(crate) fn is_committed(&self, path: &Path) -> Option<bool> {
        let listing = self.listing().ok()?;
        let Ok(inside) = path.strip_prefix(&self.root) else { return Some(false) };
        let inside = inside.to_str()?;
        let mut known = listing.get(inside).into_iter().chain(listing.under(inside).map(|f| f.1));
        Some(inside.is_empty() || known.any(|tracking| tracking != Tracking::Uncommitted))
    }
}

impl Listing {
    pub(crate) fn has_commit(&self) -> bool {
        self.has_commit
    }

    pub(crate) fn get(&self, path: &str) -> Option<Tracking> {
        self.entry(path).map(|(_, tracking)| tracking)
    }

    pub(super) fn entry(&self, path: &str) -> Option<(&str, Tracking)> {
        let index = self.files.binary_search_by(|file| self.path_of(file).cmp(path)).ok()?;
        Some((self.path_of(&self.files[index]), self.files[index].tracking))
    }

    /// The files at any depth below `folder`, in order. The top folder is the empty string.
    pub(crate) fn under(&self, folder: &str) -> impl Iterator<Item = (&str, Tracking)> + use<'_> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let first = self.files.partition_point(|file| *self.path_of(file) < *prefix);
        let rest = &self.files[first..];
        let count = rest.partition_point(|file| self.path_of(file).starts_with(&prefix));
        rest[..count].iter().map(|file| (self.path_of(file), file.tracking))
    }

    fn path_of(&self, file: &File) -> &str {
        &self.paths[file.path.clone()]
    }

    fn push(&mut self, path: &str, tracking: Tracking) {
        let start = self.paths.len();
        self.paths.push_str(path);
        self.files.push(File { path: start..self.paths.len(), tracking });
    }

    /// Of two entries for one path, the first stays.
    fn sort(&mut self) {
        let path = |file: &File| &self.paths.as_bytes()[file.path.clone()];
        self.files.sort_by(|a, b| path(a).cmp(path(b)));
        self.files.dedup_by(|a, b| path(a) == path(b));
    }

    fn read(git: Git<'_>) -> Result<Self, GitError> {
        // The index corrected by its difference from HEAD is much cheaper than HEAD's whole tree.
        let [listed, staged] = git.outputs([
            &["ls-files", "-z", "-t", "-c", "-o", "--exclude-standard"],
            &["diff-index", "--cached", "--name-status", "-z", "--relative", "HEAD", "--"],
        ]);
        let (listed, has_commit) = (lossy_text(listed?), staged.is_ok());
        let paths = String::with_capacity(listed.len());
        let mut listing = Self { paths, files: Vec::new(), has_commit };

        let staged = lossy_text(staged.unwrap_or_default());
        for [status, path] in records(&staged).collect::<Vec<&str>>().as_chunks().0 {
            listing.push(path, Tracking::of(*status != ADDED));
        }
        // A nested repository is listed as a folder.
        for record in records(&listed).filter(|record| !record.ends_with('/')) {
            let Some((tag, path)) = record.split_at_checked(UNTRACKED.len()) else { continue };
            listing.push(path, Tracking::of(tag != UNTRACKED || !has_commit));
        }
        listing.sort();
        Ok(listing)
    }
}

impl Tracking {
    fn of(is_committed: bool) -> Self {
        if is_committed { Self::Committed } else { Self::Uncommitted }
    }
}

/// The pieces of git's `-z` output.
fn records(output: &str) -> impl Iterator<Item = &str> {
    let ends = memchr_iter(0, output.as_bytes());
    ends.scan(0, |next, end| Some(&output[std::mem::replace(next, end + 1)..end]))
}

impl Repo {
    /// Every folder that has a listed file called `name`, in git's order.
    pub(crate) fn folders_with(&self, name: &str) -> Arc<[PathBuf]> {
        self.folders.get(name, || {
            let files = self.listing().into_iter().flat_map(|listing| listing.under(""));
            files
                .filter_map(|(path, _)| path.strip_suffix(name))
                .filter(|folder| folder.is_empty() || folder.ends_with('/'))
                .map(|folder| paths::join(self.top(), folder))
                .collect()
        })
    }

    /// The listed files that `glob` matches from `folder`. A `*` stays within one name.
    pub(crate) fn files_matching(&self, folder: &Path, glob: &str) -> Vec<(PathBuf, Tracking)> {
        let (fixed, rest) = Glob::split(glob);
        if rest.is_empty() {
            let path = paths::join(folder, glob);
            return self.tracking(&path).map(|tracking| (path, tracking)).into_iter().collect();
        }
        let base = paths::join(folder, fixed);
        let inside = base.strip_prefix(self.top()).ok().and_then(Path::to_str);
        let (Some(inside), Ok(listing), Some(pattern)) = (inside, self.listing(), Glob::new(rest))
        else {
            return Vec::new();
        };

        (listing.under(inside))
            .filter(|(path, _)| pattern.matches(path[inside.len()..].trim_start_matches('/')))
            .map(|(path, tracking)| (self.top().join(path), tracking))
            .collect()
    }

    /// Those of [`Self::files_matching`] that a new worktree has.
    pub(crate) fn committed_matching(&self, folder: &Path, glob: &str) -> Vec<PathBuf> {
        let files = self.files_matching(folder, glob).into_iter();
        files.filter(|(_, it)| *it == Tracking::Committed).map(|it| it.0).collect()
    }
}
