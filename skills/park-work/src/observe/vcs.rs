//! The questions that `observe` puts to a version control system.

use std::path::Path;
use std::str::FromStr;

use super::files::Files;
use super::finding::Finding;
use super::git::Git;
use super::history::History;
use super::jj::Jj;
use super::process::{Process, Read};
use crate::protocol::commands::BoundRoot;
use crate::protocol::repository::Backend;

/// The commit that holds the work.
pub(super) struct Head {
    /// A full commit ID, or a full jj change ID.
    pub(super) id: String,
    pub(super) branch: Option<String>,
}

pub(super) trait Vcs {
    fn root(&self) -> &BoundRoot;

    /// `None` before the first commit.
    fn head(&self) -> Read<Option<Head>>;

    /// The git commit that the files on disk are compared with.
    fn commit(&self) -> Read<Option<String>>;

    /// The linked worktree's own folder, where there is one.
    fn git_dir(&self) -> Read<String>;

    fn files(&self) -> Read<Files>;

    /// Why no remote is known to have the head; `None` if one does.
    fn unpushed(&self, head: &Head) -> Read<Option<Finding>>;

    /// Whether the head would be kept if this checkout were removed from its repository.
    fn keeps(&self, head: &Head) -> Read<bool>;

    fn conflicts(&self) -> Read<Vec<String>>;

    /// Merges, rebases and the like that were started and not finished.
    fn operations(&self) -> Read<Vec<&'static str>>;

    /// The full ID that a plain name or an ID stands for, if any.
    fn resolve(&self, name: &str) -> Read<Option<String>>;

    /// The URL of `origin`, credentials included.
    fn origin(&self) -> Read<String>;

    fn folder(&self) -> &Path {
        Path::new(self.root().path.as_str())
    }

    /// `checkout` is the outermost one under examination.
    fn history(&self, checkout: &Path) -> Read<History> {
        History::open(&self.git_dir()?, self.folder(), checkout)
    }

    /// Conflicts and unfinished operations.
    fn state(&self) -> Read<Vec<Finding>> {
        let operations = self.operations()?.into_iter();
        let operations = operations.map(|operation| Finding::UnfinishedOperation { operation });
        let conflicts = self.conflicts()?.into_iter().map(|path| Finding::Conflict { path });
        Ok(operations.chain(conflicts).collect())
    }
}

pub(super) fn open(root: &BoundRoot) -> Box<dyn Vcs + '_> {
    match root.backend {
        Backend::Git => Box::new(Git(root)),
        Backend::Jj => Box::new(Jj(root)),
    }
}

/// Past a damaged `.git`, git carries on upwards and would describe an enclosing repository.
pub(super) fn confirmed_root(backend: Backend, folder: &Path) -> Read<BoundRoot> {
    let path = folder.to_string_lossy();
    let path = path.parse().map_err(|rule| format!("{path} {rule}"))?;
    let root = BoundRoot { backend, path };
    let shown = Process::new(root.show_root()).stdout()?;
    if shown == root.path.as_str() {
        Ok(root)
    } else {
        Err(format!("{backend} takes {} to be part of the checkout at {shown}", root.path))
    }
}

/// A commit or change ID, possibly abbreviated, and so never an option or an expression.
#[derive(Clone)]
pub(super) struct CheckpointId(String);

impl CheckpointId {
    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for CheckpointId {
    type Err = &'static str;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        let is_hex = id.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'));
        let is_change = id.chars().all(|c| matches!(c, 'k'..='z'));
        if id.len() >= 4 && (is_hex || is_change) {
            Ok(Self(id.to_owned()))
        } else {
            Err("must be at least 4 characters of a commit ID or a jj change ID")
        }
    }
}
