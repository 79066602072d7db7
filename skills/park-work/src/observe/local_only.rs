//! What only this disk holds, beside the work that is being parked.
//!
//! It may belong to other tasks, and a receipt does not cover it. So it is listed for the person
//! to judge, and does not stop a park.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::files::Files;
use super::finding::Finding;
use super::history::History;
use super::jj::Jj;
use super::process::Read;
use super::vcs::{self, Vcs};
use super::{build_output, nested};
use crate::protocol::repository::Backend;

pub(super) fn list(vcs: &dyn Vcs, files: &Files) -> Read<Vec<Finding>> {
    let folder = vcs.folder();
    let history = vcs.history(folder)?;
    let mut found = side_work(folder, &history, vcs.commit()?.as_deref())?;

    let mut others = BTreeSet::new();
    for other in other_checkouts(folder, &history)? {
        match other {
            Ok(path) => _ = others.insert(path),
            Err(error) => found.push(Finding::Unknown { error }),
        }
    }
    others.remove(folder);
    for other in &others {
        match is_dirty(other) {
            Ok(true) => found.push(Finding::DirtyWorktree { path: other.display().to_string() }),
            Ok(false) => {}
            Err(error) => found.push(Finding::Unknown { error }),
        }
    }

    found.extend(ignored(folder, files).filter(|finding| {
        !matches!(finding, Finding::Ignored { path } if holds_only(&folder.join(path), &others))
    }));
    Ok(found)
}

/// Stashes, and unpushed commits that `head` does not lead to.
pub(super) fn side_work(
    folder: &Path,
    history: &History,
    head: Option<&str>,
) -> Read<Vec<Finding>> {
    let mut found = history.stashes()?;
    if is_jj(folder) {
        found.extend(Jj(&vcs::confirmed_root(Backend::Jj, folder)?).other_changes(history)?);
    }
    // jj keeps git's branches up to date only where it shares a checkout with git.
    if !is_jj(folder) || folder.join(".git").exists() {
        let mut refs = history.unpushed_refs(head)?;
        refs.retain(|finding| !found.contains(finding));
        found.extend(refs);
    }
    Ok(found)
}

pub(super) fn ignored(folder: &Path, files: &Files) -> impl Iterator<Item = Finding> {
    let is_tracked = |parent: &str| files.folders.contains(parent);
    let paths = files.ignored.iter();
    let paths = paths.filter(move |path| build_output::holds_work(folder, path, is_tracked));
    paths.map(|path| Finding::Ignored { path: path.clone() })
}

/// git's worktrees and jj's workspaces, the one at `folder` among them.
fn other_checkouts(folder: &Path, history: &History) -> Read<Vec<Read<PathBuf>>> {
    // git lists the git directory of a submodule, or of jj, as if it were the main worktree.
    let is_git_dir = |path: &Path| path.join("objects").is_dir() && !path.join(".git").exists();
    let worktrees = history.worktrees()?.into_iter().filter(|worktree| worktree.has_files);
    let paths = worktrees.map(|worktree| PathBuf::from(worktree.path));
    let mut paths: Vec<_> = paths.filter(|path| !is_git_dir(path)).map(Ok).collect();
    if is_jj(folder) {
        paths.extend(Jj(&vcs::confirmed_root(Backend::Jj, folder)?).workspaces()?);
    }
    Ok(paths)
}

fn is_dirty(folder: &Path) -> Read<bool> {
    let backend = if is_jj(folder) { Backend::Jj } else { Backend::Git };
    let root = vcs::confirmed_root(backend, folder)?;
    let vcs = vcs::open(&root);
    let files = vcs.files()?;
    Ok(!files.changes.is_empty()
        || !vcs.state()?.is_empty()
        || !nested::examine(&*vcs, &files).at_risk.is_empty())
}

/// Whether `path` is one of the `checkouts`, or a folder of nothing else.
fn holds_only(path: &Path, checkouts: &BTreeSet<PathBuf>) -> bool {
    checkouts.contains(path)
        || checkouts.iter().any(|checkout| checkout.starts_with(path))
            && fs::read_dir(path).is_ok_and(|mut entries| {
                entries.all(|entry| entry.is_ok_and(|entry| holds_only(&entry.path(), checkouts)))
            })
}

fn is_jj(folder: &Path) -> bool {
    folder.join(".jj").is_dir()
}
