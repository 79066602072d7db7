//! The files of a checkout, as an index sees them.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use tempfile::TempDir;

use super::finding::Finding;
use super::process::{Process, Read, records};
use crate::protocol::scalar::AbsolutePath;

/// The mode of an entry that points at a commit of another repository.
const GITLINK_MODE: &str = "160000";

/// Paths count from the checkout's root.
#[derive(Default)]
pub(super) struct Files {
    /// Work that no commit holds.
    pub(super) changes: Vec<Finding>,
    pub(super) ignored: Vec<String>,
    pub(super) gitlinks: BTreeSet<String>,
    /// The gitlinks that `.gitmodules` declares.
    pub(super) submodules: BTreeSet<String>,
    /// The folders that hold tracked files.
    pub(super) folders: BTreeSet<String>,
}

pub(super) struct Index<'a> {
    root: &'a AbsolutePath,
    git_dir: &'a str,
    scratch: Option<TempDir>,
}

impl<'a> Index<'a> {
    pub(super) fn own(root: &'a AbsolutePath, git_dir: &'a str) -> Self {
        Self { root, git_dir, scratch: None }
    }

    /// An index of `commit` that is thrown away. It sees what the repository's own is told to
    /// overlook, and what jj would only see by recording a snapshot.
    pub(super) fn scratch(root: &'a AbsolutePath, git_dir: &'a str, commit: &str) -> Read<Self> {
        let scratch = tempfile::tempdir()
            .map_err(|error| format!("cannot make a temporary folder: {error}"))?;
        let index = Self { root, git_dir, scratch: Some(scratch) };
        index.git(&["read-tree", commit]).stdout()?;
        index.git(&["update-index", "-q", "--refresh"]).stdout()?;
        Ok(index)
    }

    /// `status` is the output of [`Self::status`].
    pub(super) fn files(&self, changes: Vec<Finding>, status: &str) -> Read<Files> {
        let ignored = records(status).filter_map(|record| record.strip_prefix("! "));
        let ignored = ignored.filter(|path| !is_jj_store(path)).map(str::to_owned).collect();
        let mut files = Files { changes, ignored, ..Files::default() };

        let listing = self.git(&["ls-files", "--stage", "-z"]).stdout()?;
        for (columns, path) in records(&listing).filter_map(|record| record.split_once('\t')) {
            if columns.starts_with(GITLINK_MODE) {
                files.gitlinks.insert(path.to_owned());
            }
            for (end, _) in path.rmatch_indices('/') {
                if !files.folders.insert(path[..end].to_owned()) {
                    break;
                }
            }
        }
        if !files.gitlinks.is_empty() {
            files.submodules = self.declared_submodules()?;
        }
        Ok(files)
    }

    /// `git status --porcelain=v2`, with flags that overrule the settings which hide work.
    pub(super) fn status(&self) -> Read<String> {
        self.git(&["status", "--porcelain=v2", "-z", "--no-renames", "--ignored=matching"])
            .args(&["--untracked-files=normal", "--ignore-submodules=none"])
            .complete_stdout()
    }

    /// The tracked files that differ on disk, or are gone.
    pub(super) fn edited(&self) -> Read<Vec<String>> {
        let diff = self.git(&["diff-files", "--name-only", "-z", "--ignore-submodules=none"]);
        Ok(records(&diff.complete_stdout()?).map(str::to_owned).collect())
    }

    fn declared_submodules(&self) -> Read<BTreeSet<String>> {
        let paths = r"^submodule\..*\.path$";
        let config = self.git(&["config", "--blob", ":.gitmodules", "-z", "--get-regexp", paths]);
        let config = config.stdout_unless(1)?.unwrap_or_default();
        let entries = records(&config).filter_map(|record| record.split_once('\n'));
        Ok(entries.map(|(_, path)| path.to_owned()).collect())
    }

    fn git(&self, args: &[&str]) -> Process {
        let root = self.root.as_str();
        // In a checkout copied from a disk that ignores case, `File` would hide behind `file`.
        let ignores_case = [".GIT", ".JJ"].iter().any(|name| Path::new(root).join(name).exists());
        let case: &[&str] = if ignores_case { &[] } else { &["-c", "core.ignoreCase=false"] };
        let git = Process::git(root, &[case, args].concat());
        let git = git.env("GIT_DIR", self.git_dir).env("GIT_WORK_TREE", root);
        match &self.scratch {
            Some(folder) => git.env("GIT_INDEX_FILE", folder.path().join("index")),
            None => git,
        }
    }
}

/// Whether anything stands at `path`. A path that cannot be looked up is not taken to be absent.
pub(super) fn is_on_disk(path: &Path) -> Read<bool> {
    use io::ErrorKind::{NotADirectory, NotFound};
    match path.symlink_metadata() {
        Ok(_) => Ok(true),
        Err(_) if path.to_string_lossy().contains(char::REPLACEMENT_CHARACTER) => {
            Err(format!("cannot look at {}: its name is not UTF-8", path.display()))
        }
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(false),
        Err(error) => Err(format!("cannot look at {}: {error}", path.display())),
    }
}

pub(super) fn is_jj_store(path: &str) -> bool {
    path.starts_with(".jj/")
}
