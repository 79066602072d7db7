//! Compares the files on disk with a commit, through an index that is thrown away.
//!
//! This sees what the repository's own index is told to overlook, and what jj would only see by
//! recording a snapshot.

use super::finding::Finding;
use super::process::{Process, Read, records};
use crate::protocol::scalar::AbsolutePath;

pub(super) fn compare(root: &AbsolutePath, git_dir: &str, commit: &str) -> Read<Vec<Finding>> {
    let scratch =
        tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let git = |args: &[&str]| {
        // A split index would leave its shared half in the repository.
        let start = ["git", "-C", root.as_str(), "-c", "core.splitIndex=false"];
        Process::new(start.iter().chain(args).map(|&word| word.to_owned()).collect())
            .env("GIT_DIR", git_dir)
            .env("GIT_WORK_TREE", root.as_str())
            .env("GIT_INDEX_FILE", scratch.path().join("index"))
            .complete_stdout()
    };
    git(&["-c", "core.ignoreStat=false", "read-tree", commit])?;
    git(&["-c", "core.ignoreStat=false", "update-index", "-q", "--refresh"])?;
    let changed = git(&["diff-files", "--name-only", "-z"])?;
    let new = git(&[
        "ls-files", "-z", "--others", "--directory", "--no-empty-directory", "--exclude-standard",
        "--exclude=/.jj",
    ])?;
    let changed = records(&changed).map(|path| Finding::Uncommitted { path: path.to_owned() });
    let new = records(&new).map(|path| Finding::Untracked { path: path.to_owned() });
    Ok(changed.chain(new).collect())
}
