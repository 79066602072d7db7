//! What git ignores in a new worktree, and what belongs to the user alone.

use std::path::{Path, PathBuf};

use super::{Checkout, GitError, Repo, Tracking};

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
        if paths.is_empty() {
            return None;
        }
        let mut input = String::new();
        for path in paths {
            // Without `./`, git reads a leading colon as pathspec magic.
            input.extend(["./", path.strip_prefix(&self.root).ok()?.to_str()?, "\0"]);
        }
        let args = ["check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching"];
        let output = match self.git().ok()?.output_for(&args, input.as_bytes()) {
            Ok(output) => String::from_utf8_lossy(&output).into_owned(),
            Err(GitError::Failed { status: Some(1), .. }) => return Some(vec![false; paths.len()]),
            Err(_) => return None,
        };
        let fields: Vec<&str> = output.split('\0').collect();
        let ignored = |[source, _line, pattern, _path]: &[&str; 4]| {
            !pattern.is_empty() && !pattern.starts_with('!') && self.reaches_worktrees(source)
        };
        Some(fields.as_chunks().0.iter().map(ignored).collect())
    }

    /// A `.gitignore` counts once it is committed; `info/exclude` and the user's file always do.
    fn reaches_worktrees(&self, ignore_file: &str) -> bool {
        let in_tree = Path::new(ignore_file).is_relative() && ignore_file.ends_with(".gitignore");
        !in_tree || self.tracking(&self.root.join(ignore_file)) == Some(Tracking::Committed)
    }
}

fn file_in(folder: &Path) -> PathBuf {
    folder.join("any-file")
}
