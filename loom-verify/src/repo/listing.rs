//! Git's list of files, and which of them a new worktree will have.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::thread;

use memchr::{memchr, memchr_iter};

use super::disk::{entry_at, lossy_text};
use super::git::Git;
use super::{GitError, Repo};

const EXECUTABLE_MODE: &str = "100755";
const SUBMODULE_MODE: &str = "160000";
const ABSENT_MODE: &str = "000000";

/// What git knows of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tracking {
    /// A new worktree has it. Before the first commit, every listed file counts.
    Committed { executable: bool },
    /// A new worktree has an empty folder in its place.
    Submodule,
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
        let read = || Listing::read(self.git()?, &self.root).inspect(|it| self.watch_listing(it));
        self.listing.get_or_init(read).as_ref()
    }

    /// What git knows of the file at `path`; nothing if it is ignored, absent or a folder.
    pub(crate) fn tracking(&self, path: &Path) -> Option<Tracking> {
        self.listing().ok()?.get(path.strip_prefix(&self.root).ok()?.to_str()?)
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

    fn read(git: Git<'_>, root: &Path) -> Result<Self, GitError> {
        // The index corrected by its difference from HEAD is much cheaper than HEAD's whole tree.
        let (listed, staged) = thread::scope(|scope| {
            let args = ["diff-index", "--cached", "--raw", "-z", "--relative", "HEAD", "--"];
            let staged = scope.spawn(move || git.output(&args));
            let listed = git.output(&["ls-files", "-z", "-t", "-s", "-o", "--exclude-standard"]);
            (listed, staged.join().ok().and_then(Result::ok))
        });
        let (listed, has_commit) = (lossy_text(listed?), staged.is_some());
        let staged = lossy_text(staged.unwrap_or_default());
        let modes_at_head = modes_at_head(&staged);

        let mut listing = Self { paths: String::new(), files: Vec::new(), has_commit };
        for (path, mode) in records(&listed).filter_map(path_and_mode) {
            let tracking = match modes_at_head.get(path).copied().or(mode) {
                Some(mode) => tracking_of(mode),
                None if has_commit => Tracking::Uncommitted,
                None => {
                    let executable = entry_at(&root.join(path)).is_executable();
                    Tracking::Committed { executable }
                }
            };
            listing.push(path, tracking);
        }
        modes_at_head.into_iter().for_each(|(path, mode)| listing.push(path, tracking_of(mode)));
        listing.sort();
        Ok(listing)
    }
}

/// The pieces of git's `-z` output.
fn records(output: &str) -> impl Iterator<Item = &str> {
    let ends = memchr_iter(0, output.as_bytes());
    ends.scan(0, |next, end| Some(&output[std::mem::replace(next, end + 1)..end]))
}

/// Reads `? PATH` or `TAG MODE OBJECT STAGE\tPATH`.
fn path_and_mode(record: &str) -> Option<(&str, Option<&str>)> {
    match record.strip_prefix("? ") {
        // A nested repository is listed as a folder.
        Some(path) => (!path.ends_with('/')).then_some((path, None)),
        None => memchr(b'\t', record.as_bytes()).map(|tab| (&record[tab + 1..], record.get(2..8))),
    }
}

/// Reads pairs of `:OLD_MODE NEW_MODE ...` and `PATH`.
fn modes_at_head(staged: &str) -> HashMap<&str, &str> {
    let mut records = records(staged);
    std::iter::from_fn(|| {
        let mode = records.next()?.get(1..7)?;
        Some((records.next()?, mode))
    })
    .collect()
}

fn tracking_of(mode: &str) -> Tracking {
    match mode {
        ABSENT_MODE => Tracking::Uncommitted,
        SUBMODULE_MODE => Tracking::Submodule,
        _ => Tracking::Committed { executable: mode == EXECUTABLE_MODE },
    }
}
