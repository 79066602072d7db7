//! Git's list of files, and which of them a new worktree will have.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memchr_iter;

use super::disk::lossy_text;
use super::git::Git;
use super::index::{self, Index};
use super::{GitError, Glob, Repo, paths, untracked};

const LIST_UNTRACKED: &[&str] = &["ls-files", "-z", "-t", "--others", "--exclude-standard"];
const LIST_STAGED: &[&str] =
    &["diff-index", "--cached", "--name-status", "-z", "--relative", "HEAD", "--"];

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
        let read = || Listing::read(self).inspect(|it| self.watch_listing(it));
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

    fn read(repo: &Repo) -> Result<Self, GitError> {
        let git = repo.git()?;
        Self::from_index(repo, git).map_or_else(|| Self::from_git(git), Ok)
    }

    /// Asks git only what the index and a look at its folders leave open. Nothing if the
    /// repository is unusual or broken.
    fn from_index(repo: &Repo, git: Git<'_>) -> Option<Self> {
        let bytes = index::read(&repo.root)?;
        let index = Index::parse(&bytes)?;
        let candidates = untracked::candidates(&repo.root, &index.paths);
        let mut search = [&["--literal-pathspecs"], LIST_UNTRACKED, &["--"]].concat();
        search.extend(candidates.iter().flatten().map(String::as_str));
        let may_have_untracked = candidates.as_ref().is_none_or(|it| !it.is_empty());
        let may_have_staged = index.tree.as_deref() != Some(&*repo.tree_at_head()?);
        let [listed, staged] = git.outputs([
            may_have_untracked.then_some(&search),
            may_have_staged.then_some(LIST_STAGED),
        ]);
        Some(Self::of(Some(staged.ok()?), &index.paths, listed.ok()?))
    }

    fn from_git(git: Git<'_>) -> Result<Self, GitError> {
        let list_all = [LIST_UNTRACKED, &["--cached"]].concat();
        let [listed, staged] = git.outputs([Some(&list_all), Some(LIST_STAGED)]);
        Ok(Self::of(staged.ok(), &[], listed?))
    }

    /// The index corrected by its difference from HEAD is much cheaper than HEAD's whole tree.
    /// Before the first commit there is no `staged`.
    fn of(staged: Option<Vec<u8>>, tracked: &[&str], listed: Vec<u8>) -> Self {
        let (listed, has_commit) = (lossy_text(listed), staged.is_some());
        let size = listed.len() + tracked.iter().map(|path| path.len()).sum::<usize>();
        let (paths, files) = (String::with_capacity(size), Vec::with_capacity(tracked.len()));
        let mut listing = Self { paths, files, has_commit };

        let staged = lossy_text(staged.unwrap_or_default());
        for [status, path] in records(&staged).collect::<Vec<&str>>().as_chunks().0 {
            listing.push(path, Tracking::of(*status != ADDED));
        }
        for path in tracked {
            listing.push(path, Tracking::Committed);
        }
        // A nested repository is listed as a folder.
        for record in records(&listed).filter(|record| !record.ends_with('/')) {
            let Some((tag, path)) = record.split_at_checked(UNTRACKED.len()) else { continue };
            listing.push(path, Tracking::of(tag != UNTRACKED || !has_commit));
        }
        listing.sort();
        listing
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

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::testing::TestRepo;

    fn checkout() -> TestRepo {
        let ignored = "*.log\nbuild/\n!keep.log\n";
        TestRepo::new(&[
            (".gitignore", ignored),
            ("a", ""),
            ("d/b", ""),
            ("d/e/c", ""),
            ("d-x", ""),
        ])
    }

    /// Whether the index was read. If so, it must have given what git gives.
    #[track_caller]
    fn is_read_like_git(folder: &TestRepo) -> bool {
        let repo = folder.open();
        let git = repo.git().unwrap();
        let Some(read) = Listing::from_index(&repo, git) else { return false };
        let asked = Listing::from_git(git).unwrap();
        assert_eq!(Vec::from_iter(read.under("")), Vec::from_iter(asked.under("")));
        true
    }

    #[test]
    fn untracked_files_are_those_that_git_finds() {
        let folder = checkout();
        assert!(is_read_like_git(&folder));
        fs::remove_file(folder.path("a")).unwrap();
        fs::remove_dir_all(folder.path("d/e")).unwrap();
        symlink("..", folder.path("d/e")).unwrap();
        for path in [
            "a/was a file", "d/new", "d/x.log", "d/keep.log", "d/[*]", ":(top)", "-n", "build/out",
            "new/deep/é", "new/build/out", "nested/file",
        ] {
            folder.write(path, "");
        }
        folder.git(&["init", "-q", "nested"]);
        assert!(is_read_like_git(&folder));
        assert_eq!(folder.open().tracking(&folder.path("d/[*]")), Some(Tracking::Uncommitted));

        (0..300).for_each(|number| folder.write(&format!("d/{number}"), ""));
        assert!(is_read_like_git(&folder));
    }

    #[test]
    fn staged_changes_are_taken_back() {
        let folder = checkout();
        folder.write("build/kept", "");
        folder.write("build/out", "");
        for step in [
            &["add", "--force", "build/kept"][..],
            &["rm", "-q", "--cached", "a"],
            &["mv", "d/b", "moved"],
            &["update-index", "--skip-worktree", "d-x"],
            // The index then knows its tree, which is not HEAD's.
            &["write-tree"],
            &["commit", "-qm", "more"],
            &["reset", "-q", "--soft", "HEAD~"],
        ] {
            folder.git(step);
            assert!(is_read_like_git(&folder), "{step:?}");
        }
    }

    #[test]
    fn an_unusual_index_is_left_to_git() {
        for step in [
            &["update-index", "--index-version=4"][..],
            &["update-index", "--split-index"],
            &["sparse-checkout", "set", "--sparse-index", "elsewhere"],
            &["checkout", "-q", "--orphan", "unborn"],
        ] {
            let folder = checkout();
            folder.git(step);
            assert!(!is_read_like_git(&folder), "{step:?}");
            assert_eq!(folder.open().tracking(&folder.path("d/e/c")), Some(Tracking::Committed));
        }
    }

    #[test]
    fn so_is_a_repository_with_longer_ids() {
        let folder = checkout();
        fs::remove_dir_all(folder.path(".git")).unwrap();
        folder.git(&["init", "-q", "--object-format=sha256"]);
        folder.commit();
        assert!(!is_read_like_git(&folder));
        assert_eq!(folder.open().tracking(&folder.path("a")), Some(Tracking::Committed));
    }
}
