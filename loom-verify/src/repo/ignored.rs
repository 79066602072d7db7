//! What git ignores in a new worktree, and what belongs to the user alone.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use super::batch::Batch;
use super::disk::lossy_text;
use super::{Checkout, Repo, Tracking};

/// The file whose rule ignores a path, if one does.
pub(super) type IgnoredBy = Option<String>;

pub(super) fn ignore_rules() -> Batch<IgnoredBy> {
    Batch::new(
        &["check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching"],
        answer,
    )
}

impl Repo {
    /// Whether a new worktree ignores a file at `path`. It need not exist. Unknown if git fails.
    pub(crate) fn ignores(&self, path: &Path) -> Option<bool> {
        self.ignored.get(path, || self.ask_git_about(&[path])?.pop())
    }

    /// Whether a new worktree ignores whatever is written into `folder`.
    pub(crate) fn ignores_folder(&self, folder: &Path) -> Option<bool> {
        self.ignores(&file_in(folder))
    }

    /// Settles [`Self::ignores_folder`] for many folders with one call to git.
    pub(crate) fn preload_ignored_folders<'a>(&self, folders: impl IntoIterator<Item = &'a Path>) {
        let files: Vec<PathBuf> = folders.into_iter().map(file_in).collect();
        self.preload_ignored(files.iter().map(PathBuf::as_path));
    }

    /// The same for [`Self::ignores`].
    pub(crate) fn preload_ignored<'a>(&self, paths: impl Iterator<Item = &'a Path>) {
        let paths: Vec<&Path> = paths.filter(|path| !self.ignored.contains(*path)).collect();
        for (path, ignored) in paths.iter().zip(self.ask_git_about(&paths).unwrap_or_default()) {
            self.ignored.get(*path, || Some(ignored));
        }
    }

    /// Whether `path` is the user's own file of settings, such as `.env`. No stage gets it and its
    /// values are often secret, so a script or a Makefile that takes it in is read without it.
    pub(crate) fn is_private(&self, path: &Path) -> bool {
        let path = self.real_path(path);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(".env") || name.ends_with(".env") {
            return self.is_committed(&path) != Some(true);
        }
        // Git lists a submodule as one entry, and hook managers keep their launchers ignored.
        let is_listed = path.ancestors().any(|it| self.tracking(it).is_some());
        let hooks = [Checkout::Worktree, Checkout::Main].map(|it| self.hooks_folder(it, None));
        self.listing().is_ok()
            && !is_listed
            && !hooks.iter().flatten().any(|hooks| path.starts_with(self.real_path(&hooks.path)))
    }

    fn ask_git_about(&self, paths: &[&Path]) -> Option<Vec<bool>> {
        // Without `./`, git reads a leading colon as pathspec magic.
        let question = |path: &&Path| {
            let inside = path.strip_prefix(&self.root).ok()?.to_str()?;
            (!inside.contains('\0')).then(|| format!("./{inside}\0"))
        };
        let questions = paths.iter().map(question).collect::<Option<Vec<String>>>();
        let answers =
            self.ignore_rules.ask(self.git().ok()?, &questions.filter(|it| !it.is_empty())?);
        Some(
            answers
                .iter()
                .map(|by| by.as_ref().is_some_and(|it| self.reaches_worktrees(it)))
                .collect(),
        )
    }

    /// A `.gitignore` counts once it is committed; `info/exclude` and the user's file always do.
    fn reaches_worktrees(&self, ignore_file: &str) -> bool {
        let in_tree = Path::new(ignore_file).is_relative() && ignore_file.ends_with(".gitignore");
        !in_tree || self.tracking(&self.root.join(ignore_file)) == Some(Tracking::Committed)
    }
}

/// Reads `FILE`, `LINE`, `PATTERN` and `PATH`, each up to a zero.
fn answer(output: &mut impl BufRead) -> Option<IgnoredBy> {
    let mut fields = output.split(0).map_while(Result::ok);
    let [file, _, pattern, _] = [fields.next()?, fields.next()?, fields.next()?, fields.next()?];
    Some(pattern.first().is_some_and(|first| *first != b'!').then(|| lossy_text(file)))
}

fn file_in(folder: &Path) -> PathBuf {
    folder.join("any-file")
}

#[cfg(test)]
mod tests {
    use crate::testing::TestRepo;

    #[test]
    fn a_path_that_git_refuses_spoils_no_other() {
        let folder = TestRepo::new(&[(".gitignore", "*.log\n!keep.log\n"), ("d/a", "")]);
        std::os::unix::fs::symlink("d", folder.path("link")).unwrap();
        let repo = folder.open();
        let paths = ["a.log", "link/b.log", "keep.log", "c.log", "d"].map(|it| folder.path(it));
        repo.preload_ignored(paths.iter().map(|it| it.as_path()));
        let expected = [Some(true), None, Some(false), Some(true), Some(false)];
        assert_eq!(paths.map(|it| repo.ignores(&it)), expected);
    }
}
