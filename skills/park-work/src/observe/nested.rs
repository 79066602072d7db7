//! The repositories inside a checkout, to any depth.
//!
//! Their git directories go when the checkout does, and no checkpoint reaches into them. So even
//! a stash or a side branch in one is at risk.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::files::{Files, is_on_disk};
use super::finding::Finding;
use super::git::Git;
use super::history::History;
use super::local_only;
use super::process::Read;
use super::vcs::{self, Vcs};
use crate::protocol::repository::Backend;

#[derive(Default)]
pub(super) struct Nested {
    pub(super) at_risk: Vec<Finding>,
    pub(super) local_only: Vec<Finding>,
}

pub(super) fn examine(vcs: &dyn Vcs, files: &Files) -> Nested {
    let mut walk = Walk { top: vcs.folder(), visited: BTreeSet::new(), found: Nested::default() };
    if let Err(error) = walk.children(vcs, files) {
        walk.found.at_risk.push(Finding::Unknown { error });
    }
    walk.found
}

struct Walk<'a> {
    top: &'a Path,
    /// Git directories.
    visited: BTreeSet<PathBuf>,
    found: Nested,
}

impl Walk<'_> {
    fn children(&mut self, parent: &dyn Vcs, files: &Files) -> Read<()> {
        let folder = parent.folder();
        for path in &files.gitlinks {
            self.visit(&folder.join(path), |walk| walk.gitlink(parent, files, path));
        }
        for change in &files.changes {
            if let Finding::Untracked { path } = change
                && folder.join(path).join(".git").exists()
            {
                self.visit(&folder.join(path), |_| Ok(vec![Finding::EmbeddedRepository]));
            }
        }
        // git does not mention a repository that was started in a folder which it tracks.
        for tracked in files.folders.iter().map(|path| folder.join(path)) {
            if tracked.join(".git").exists() {
                self.visit(&tracked, |walk| {
                    let root = vcs::confirmed_root(Backend::Git, &tracked)?;
                    walk.commits(&Git(&root).git_dir()?, &tracked)
                });
            }
        }
        // A second jj workspace shares the first one's git directory, but not its submodules.
        if folder.join(".git").exists() {
            self.retired_submodules(&Path::new(&parent.git_dir()?).join("modules"))?;
        }
        Ok(())
    }

    /// Files what `read` finds under the repository at `folder`.
    fn visit(&mut self, folder: &Path, read: impl FnOnce(&mut Self) -> Read<Vec<Finding>>) {
        let path = folder.strip_prefix(self.top).unwrap_or(folder).display().to_string();
        for finding in read(self).unwrap_or_else(|error| vec![Finding::Unknown { error }]) {
            // git cannot tell a tag that was made here from one that came with the clone.
            let list = match finding {
                Finding::Ignored { .. } | Finding::UnpushedTag { .. } => &mut self.found.local_only,
                _ => &mut self.found.at_risk,
            };
            list.push(Finding::Nested { path: path.clone(), finding: Box::new(finding) });
        }
    }

    fn gitlink(&mut self, parent: &dyn Vcs, files: &Files, path: &str) -> Read<Vec<Finding>> {
        let folder = parent.folder().join(path);
        // A file or a link in its place is one of the parent's changes.
        if !is_on_disk(&folder)? || folder.is_symlink() || !folder.is_dir() {
            return Ok(Vec::new());
        }
        if !is_on_disk(&folder.join(".git"))? {
            let has_files = !entries(&folder)?.is_empty();
            return Ok(Vec::from_iter(has_files.then_some(Finding::FilesWithoutRepository)));
        }
        let root = vcs::confirmed_root(Backend::Git, &folder)?;
        let git = Git(&root);
        let (git_dir, inner) = (git.git_dir()?, git.files()?);

        let is_declared = files.submodules.contains(path);
        let mut findings = Vec::from_iter((!is_declared).then_some(Finding::EmbeddedRepository));
        findings.extend(git.state()?);
        findings.extend(inner.changes.iter().cloned());
        findings.extend(self.commits(&git_dir, &folder)?);
        findings.extend(self.left_behind(parent, path, &git_dir)?);
        findings.extend(local_only::ignored(&folder, &inner));
        self.children(&git, &inner)?;
        Ok(findings)
    }

    fn commits(&mut self, git_dir: &str, folder: &Path) -> Read<Vec<Finding>> {
        self.visited.insert(git_dir.into());
        let history = History::open(git_dir, folder, self.top)?;
        let head = history.head()?;
        let commits = match &head {
            Some(head) => history.unpushed(&[head], None)?.len(),
            None => 0,
        };
        let mut findings = Vec::from_iter((commits > 0).then_some(Finding::Unpushed { commits }));
        findings.extend(local_only::side_work(folder, &history, head.as_deref())?);
        Ok(findings)
    }

    /// `git submodule update` leaves a detached commit to the reflog, though the parent's
    /// history may point at it.
    fn left_behind(&self, parent: &dyn Vcs, path: &str, git_dir: &str) -> Read<Vec<Finding>> {
        let history = History::open(git_dir, &parent.folder().join(path), self.top)?;
        let commits = history.unpushed(&["--reflog"], history.head()?.as_deref())?;
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let mut pointers = parent.history(self.top)?.pointers(path)?;
        pointers.retain(|commit, _| commits.contains(commit));
        let finding = |(commit, branch)| Finding::UnpushedPointer { branch, commit };
        Ok(pointers.into_iter().map(finding).collect())
    }

    /// A submodule that is removed or deinitialised leaves its git directory in `modules`.
    fn retired_submodules(&mut self, modules: &Path) -> Read<()> {
        if !is_on_disk(modules)? {
            return Ok(());
        }
        for entry in entries(modules)? {
            if !entry.is_dir() || self.visited.contains(&entry) {
                continue;
            }
            if entry.join("objects").is_dir() && entry.join("config").is_file() {
                self.visit(&entry, |walk| walk.commits(&entry.to_string_lossy(), &entry));
                self.retired_submodules(&entry.join("modules"))?;
            } else {
                // The name of a submodule may have slashes.
                self.retired_submodules(&entry)?;
            }
        }
        Ok(())
    }
}

fn entries(folder: &Path) -> Read<BTreeSet<PathBuf>> {
    fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .map_err(|error| format!("cannot list {}: {error}", folder.display()))
}
