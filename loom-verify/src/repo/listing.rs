//! Git's list of files, and which of them a new worktree will have.

use std::collections::HashMap;
use std::path::Path;
use std::thread;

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
    /// Sorted by path, which starts at the top folder.
    files: Vec<(Box<str>, Tracking)>,
    has_commit: bool,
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
        let index = self.files.binary_search_by(|(listed, _)| (**listed).cmp(path)).ok()?;
        Some((&self.files[index].0, self.files[index].1))
    }

    /// The files at any depth below `folder`, in order. The top folder is the empty string.
    pub(crate) fn under(&self, folder: &str) -> impl Iterator<Item = (&str, Tracking)> + use<'_> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let first = self.files.partition_point(|(path, _)| **path < *prefix);
        let rest = &self.files[first..];
        let count = rest.partition_point(|(path, _)| path.starts_with(&prefix));
        rest[..count].iter().map(|(path, tracking)| (&**path, *tracking))
    }

    fn read(git: Git<'_>, root: &Path) -> Result<Self, GitError> {
        // The index corrected by its difference from HEAD is much cheaper than HEAD's whole tree.
        let (listed, staged) = thread::scope(|scope| {
            let args = ["diff-index", "--cached", "--raw", "-z", "--relative", "HEAD", "--"];
            let staged = scope.spawn(move || git.output(&args));
            let listed = git.output(&["ls-files", "-z", "-t", "-s", "-o", "--exclude-standard"]);
            (listed, staged.join().ok().and_then(Result::ok))
        });
        let (listed, has_commit) = (listed?, staged.is_some());
        let staged = String::from_utf8_lossy(staged.as_deref().unwrap_or_default()).into_owned();
        let mut modes_at_head = modes_at_head(&staged);

        let mut files: Vec<(Box<str>, Tracking)> = Vec::new();
        for (path, mode) in String::from_utf8_lossy(&listed).split('\0').filter_map(path_and_mode) {
            let tracking = match modes_at_head.get(path).copied().or(mode) {
                Some(mode) => tracking_of(mode),
                None if has_commit => Tracking::Uncommitted,
                None => {
                    let executable = super::disk::entry_at(&root.join(path)).is_executable();
                    Tracking::Committed { executable }
                }
            };
            files.push((path.into(), tracking));
        }
        files.extend(modes_at_head.drain().map(|(path, mode)| (path.into(), tracking_of(mode))));
        files.sort_by(|a, b| a.0.cmp(&b.0));
        files.dedup_by(|a, b| a.0 == b.0);
        Ok(Self { files, has_commit })
    }
}

/// Reads `? PATH` or `TAG MODE OBJECT STAGE\tPATH`.
fn path_and_mode(record: &str) -> Option<(&str, Option<&str>)> {
    match record.strip_prefix("? ") {
        // A nested repository is listed as a folder.
        Some(path) => (!path.ends_with('/')).then_some((path, None)),
        None => record.split_once('\t').map(|(fields, path)| (path, fields.get(2..8))),
    }
}

/// Reads pairs of `:OLD_MODE NEW_MODE ...` and `PATH`.
fn modes_at_head(staged: &str) -> HashMap<&str, &str> {
    let mut records = staged.split('\0');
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
