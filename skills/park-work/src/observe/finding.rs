//! Reasons why work is not known to be preserved.

use std::fmt;

use serde::Serialize;

#[derive(PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Finding {
    Conflict { path: String },
    UnfinishedOperation { operation: &'static str },
    Uncommitted { path: String },
    Untracked { path: String },
    NoCommit,
    DetachedHead,
    NoUpstream { branch: String },
    Unpushed { commits: usize },
    WrongCheckpoint { checkpoint: String },
    AmbiguousBranch { branch: String },
    Unknown { error: String },
}

impl Finding {
    pub(super) fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown { .. })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Conflict { path } => write!(f, "conflict: {path}"),
            Self::UnfinishedOperation { operation } => write!(f, "unfinished: {operation}"),
            Self::Uncommitted { path } => write!(f, "uncommitted: {path}"),
            Self::Untracked { path } => write!(f, "untracked: {path}"),
            Self::NoCommit => f.write_str("no commit: nothing has been committed yet"),
            Self::DetachedHead => f.write_str("detached head: no branch follows this commit"),
            Self::NoUpstream { branch } => {
                write!(f, "no upstream: {branch} tracks no branch that exists on a remote")
            }
            Self::Unpushed { commits: 1 } => f.write_str("unpushed: 1 commit"),
            Self::Unpushed { commits } => write!(f, "unpushed: {commits} commits"),
            Self::WrongCheckpoint { checkpoint } => {
                write!(f, "wrong checkpoint: {checkpoint} does not resolve to the head")
            }
            Self::AmbiguousBranch { branch } => {
                write!(f, "ambiguous branch: the name {branch} resolves to another commit")
            }
            Self::Unknown { error } => write!(f, "unknown: {error}"),
        }
    }
}
