//! The questions that `observe` puts to a version control system.

use std::str::FromStr;

use super::finding::Finding;
use super::process::Read;
use crate::protocol::commands::BoundRoot;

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

    /// Work on disk that no commit holds.
    fn uncommitted(&self) -> Read<Vec<Finding>>;

    /// Why no remote is known to have the head; `None` if one does.
    fn unpushed(&self, head: &Head) -> Read<Option<Finding>>;

    fn conflicts(&self) -> Read<Vec<String>>;

    /// Merges, rebases and the like that were started and not finished.
    fn operations(&self) -> Read<Vec<&'static str>>;

    /// The full ID that a plain name or an ID stands for, if any.
    fn resolve(&self, name: &str) -> Read<Option<String>>;

    /// The URL of `origin`, credentials included.
    fn origin(&self) -> Read<String>;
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
