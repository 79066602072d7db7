//! Git's list of files, and which of them a new worktree will have.

use std::collections::HashSet;
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk::lossy_text;
use super::index::Index;
use super::path_set::{PathSet, Subtree};
use super::{GitError, Glob, Repo, paths};

const LIST_STAGED: &[&str] =
    &["diff-index", "--cached", "--name-status", "-z", "--relative", "HEAD", "--"];
/// The status in `git diff-index`.
const ADDED: &str = "A";

/// What git knows of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tracking {
    /// A new worktree has it; of a submodule, an empty folder. Before the first commit, every listed file counts.
    Committed,
    /// Untracked or only staged, and not ignored.
    Uncommitted,
}

/// The files that a new worktree has.
pub(crate) struct Listing {
    committed: Arc<PathSet>,
    has_commit: bool,
}

impl Listing {
    pub(crate) fn has_commit(&self) -> bool {
        self.has_commit
    }

    /// The index corrected by its difference from HEAD is much cheaper than HEAD's whole tree.
    fn read(repo: &Repo) -> Result<Self, GitError> {
        let index = repo.index().map_err(GitError::clone)?;
        let Some(tree) = repo.tree_at_head() else {
            // There is no commit yet, unless git refuses the repository.
            repo.git()?.output(&["rev-parse"])?;
            let untracked = repo.find_untracked(&index.paths);
            let all = index.paths.all().iter().chain(untracked.all().iter());
            return Ok(Self { committed: Arc::new(all.collect()), has_commit: false });
        };
        if index.tree.as_deref() == Some(&*tree) {
            return Ok(Self { committed: Arc::clone(&index.paths), has_commit: true });
        }
        let staged = lossy_text(repo.git()?.output(LIST_STAGED)?);
        let staged = Vec::from_iter(staged.split_terminator('\0'));
        let changes = || staged.as_chunks().0.iter();
        let added: HashSet<&str> =
            changes().filter(|[status, _]| *status == ADDED).map(|[_, path]| *path).collect();
        let known = index.paths.all().iter().chain(changes().map(|[_, path]| *path));
        let committed = known.filter(|path| !added.contains(path)).collect();
        Ok(Self { committed: Arc::new(committed), has_commit: true })
    }
}

impl Repo {
    pub(crate) fn listing(&self) -> Result<&Listing, &GitError> {
        self.listing.get_or_init(|| Listing::read(self)).as_ref()
    }

    /// What git knows of the file at `path`; nothing if it is ignored, absent or a folder.
    pub(crate) fn tracking(&self, path: &Path) -> Option<Tracking> {
        let path = self.inside(path)?;
        if self.committed().contains(path) {
            return Some(Tracking::Committed);
        }
        // A look at one path spares most questions the wait for the walk.
        let is_no_file = self.uncommitted.get().is_none()
            && !self.index().ok()?.paths.all().contains(path)
            && !self.root.join(path).symlink_metadata().is_ok_and(|it| !it.is_dir());
        (!is_no_file && self.uncommitted().contains(path)).then_some(Tracking::Uncommitted)
    }

    /// Whether a worktree has this file, or will once it is committed.
    pub(crate) fn worktree_has(&self, path: &Path) -> bool {
        self.kind_of(path).is_file() && (self.listing().is_err() || self.tracking(path).is_some())
    }

    /// Whether a new worktree has this file or folder. Unknown if git cannot list the files.
    pub(crate) fn is_committed(&self, path: &Path) -> Option<bool> {
        let all = self.listing().ok()?.committed.all();
        let has = |path: &str| path.is_empty() || all.contains(path) || !all.under(path).is_empty();
        Some(self.inside(path).is_some_and(has))
    }

    /// The committed files at or below `path`, from the top folder.
    pub(crate) fn committed_files(&self, path: &Path) -> impl Iterator<Item = &str> + use<'_> {
        let all = self.committed();
        let files = self.inside(path).map(|it| all.get(it).into_iter().chain(all.under(it).iter()));
        files.into_iter().flatten()
    }

    /// The committed files whose path from the top folder has `part` in it.
    pub(crate) fn committed_containing(&self, part: &str) -> Vec<&str> {
        self.committed().containing(part)
    }

    /// The files at any depth below `folder` that are committed, or that git does not ignore. They
    /// are in git's order, and start in `folder`.
    pub(crate) fn files_under(&self, folder: &Path) -> impl Iterator<Item = &str> + use<'_> {
        let inside = self.inside(folder).unwrap_or("..");
        let start = inside.len() + usize::from(!inside.is_empty());
        let below = |all| Subtree::under(all, inside).iter().map(move |it| &it[start..]).peekable();
        let (mut committed, mut others) = (below(self.committed()), below(self.uncommitted()));
        iter::from_fn(move || match others.peek() {
            Some(other) => committed.next_if(|it| it < other).or_else(|| others.next()),
            None => committed.next(),
        })
    }

    /// Empty if git fails.
    pub(super) fn committed(&self) -> Subtree<'_> {
        self.listing().map(|it| it.committed.all()).unwrap_or_default()
    }

    /// Apart from the committed files, since it takes a look at every folder.
    pub(super) fn uncommitted(&self) -> Subtree<'_> {
        let find = || {
            let index = self.index().ok()?;
            let untracked = self.find_untracked(&index.paths);
            let committed = &self.listing().ok()?.committed;
            if Arc::ptr_eq(committed, &index.paths) {
                return Some(untracked);
            }
            let known = index.paths.all().iter().chain(untracked.all().iter());
            Some(known.filter(|path| !committed.all().contains(path)).collect())
        };
        self.uncommitted.get_or_init(|| find().unwrap_or_default()).all()
    }

    fn index(&self) -> Result<&Index, &GitError> {
        self.index.get_or_init(|| Index::read(&self.root, self.git()?)).as_ref()
    }
}

impl Repo {
    /// Every folder that has a listed file called `name`, in git's order.
    pub(crate) fn folders_with(&self, name: &str) -> Arc<[PathBuf]> {
        self.folders.get(name, || {
            let mut files = self.committed().containing(name);
            files.extend(self.uncommitted().containing(name));
            files.sort_unstable();
            (files.into_iter())
                .filter_map(|path| path.strip_suffix(name))
                .filter(|folder| folder.is_empty() || folder.ends_with('/'))
                .map(|folder| paths::join(self.top(), folder))
                .collect()
        })
    }

    /// The listed files that `glob` matches from `folder`. A `*` stays within one name.
    pub(crate) fn files_matching(&self, folder: &Path, glob: &str) -> Vec<PathBuf> {
        let (fixed, rest) = Glob::split(glob);
        let base = paths::join(folder, fixed);
        if rest.is_empty() {
            return Vec::from_iter(self.tracking(&base).map(|_| base));
        }
        let Some(glob) = Glob::new(rest) else { return Vec::new() };
        self.files_under(&base).filter(|it| glob.matches(it)).map(|it| base.join(it)).collect()
    }

    /// Those of [`Self::files_matching`] that a new worktree has.
    pub(crate) fn committed_matching(&self, folder: &Path, glob: &str) -> Vec<PathBuf> {
        let files = self.files_matching(folder, glob).into_iter();
        files.filter(|it| self.tracking(it) == Some(Tracking::Committed)).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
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

    #[track_caller]
    fn assert_listed_like_git(folder: &TestRepo) {
        let repo = folder.open();
        let ask = |args: &[&str]| -> BTreeSet<String> {
            let listed = repo.git().unwrap().line(args).unwrap();
            let files = listed.split_terminator('\0').filter(|it| !it.ends_with('/'));
            files.map(str::to_owned).collect()
        };
        let committed = ask(&["ls-tree", "-rz", "--name-only", "HEAD"]);
        let all = &committed | &ask(&["ls-files", "-zco", "--exclude-standard"]);
        assert_eq!(Vec::from_iter(repo.committed_files(repo.top())), Vec::from_iter(&committed));
        assert_eq!(Vec::from_iter(repo.files_under(repo.top())), Vec::from_iter(&all));
    }

    #[test]
    fn untracked_files_are_those_that_git_finds() {
        let folder = checkout();
        assert_listed_like_git(&folder);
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
        assert_listed_like_git(&folder);
        assert_eq!(folder.open().tracking(&folder.path("d/[*]")), Some(Tracking::Uncommitted));

        // Enough folders for a second thread.
        (0..100).for_each(|number| folder.write(&format!("d/{number}/e/new"), ""));
        assert_listed_like_git(&folder);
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
            assert_listed_like_git(&folder);
        }
    }

    #[test]
    fn an_unusual_index_is_left_to_git() {
        for step in [
            &["update-index", "--index-version=4"][..],
            &["update-index", "--split-index"],
            &["sparse-checkout", "set", "--sparse-index", "elsewhere"],
        ] {
            let folder = checkout();
            folder.git(step);
            assert_listed_like_git(&folder);
            assert_eq!(folder.open().tracking(&folder.path("d/e/c")), Some(Tracking::Committed));
        }
    }

    #[test]
    fn before_the_first_commit_every_listed_file_counts() {
        let folder = checkout();
        folder.git(&["checkout", "-q", "--orphan", "unborn"]);
        folder.write("new", "");
        let repo = folder.open();
        let tracking = ["a", "new"].map(|it| repo.tracking(&folder.path(it)));
        assert_eq!(tracking, [Some(Tracking::Committed); 2]);
    }

    #[test]
    fn a_repository_with_longer_ids_is_left_to_git() {
        let folder = checkout();
        fs::remove_dir_all(folder.path(".git")).unwrap();
        folder.git(&["init", "-q", "--object-format=sha256"]);
        folder.commit();
        assert_listed_like_git(&folder);
        assert_eq!(folder.open().tracking(&folder.path("a")), Some(Tracking::Committed));
    }
}
