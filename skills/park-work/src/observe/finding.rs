//! Reasons why work is not known to be preserved.

use std::fmt;

use serde::Serialize;

/// Characters of an ID that a person is shown.
pub(super) const SHORT_ID: usize = 12;

#[derive(Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Finding {
    Conflict { path: String },
    UnfinishedOperation { operation: &'static str },
    Uncommitted { path: String },
    Untracked { path: String },
    NoCommit,
    DetachedHead,
    NoUpstream { branch: String, commits: usize },
    Unpushed { commits: usize },
    WrongCheckpoint { checkpoint: String },
    AmbiguousBranch { branch: String },
    Stash { name: String, message: String },
    UnpushedBranch { branch: String, commits: usize },
    UnpushedTag { tag: String },
    UnpushedWorktree { path: String, commits: usize },
    DirtyWorktree { path: String },
    Ignored { path: String },
    Nested { path: String, finding: Box<Finding> },
    EmbeddedRepository,
    FilesWithoutRepository,
    UnpushedPointer { branch: String, commit: String },
    Unknown { error: String },
}

impl Finding {
    pub(super) fn is_unknown(&self) -> bool {
        match self {
            Self::Nested { finding, .. } => finding.is_unknown(),
            _ => matches!(self, Self::Unknown { .. }),
        }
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
            Self::NoUpstream { branch, commits } => {
                write!(f, "unpushed: {}, and {branch} has no upstream", Commits(*commits))
            }
            Self::Unpushed { commits } => write!(f, "unpushed: {}", Commits(*commits)),
            Self::WrongCheckpoint { checkpoint } => {
                write!(f, "wrong checkpoint: {checkpoint} does not resolve to the head")
            }
            Self::AmbiguousBranch { branch } => {
                write!(f, "ambiguous branch: the name {branch} resolves to another commit")
            }
            Self::Stash { name, message } => write!(f, "stash: {name} ({message})"),
            Self::UnpushedBranch { branch, commits } => {
                write!(f, "unpushed branch: {branch} ({})", Commits(*commits))
            }
            Self::UnpushedTag { tag } => write!(f, "tag on an unpushed commit: {tag}"),
            Self::UnpushedWorktree { path, commits } => {
                write!(f, "unpushed detached head: {path} ({})", Commits(*commits))
            }
            Self::DirtyWorktree { path } => write!(f, "dirty worktree: {path}"),
            Self::Ignored { path } => write!(f, "ignored: {path}"),
            Self::Nested { path, finding } => write!(f, "in {path}: {finding}"),
            Self::EmbeddedRepository => f.write_str(
                "embedded repository: it is no submodule, so a clone gets none of its files",
            ),
            Self::FilesWithoutRepository => {
                f.write_str("files without a repository: git records only a pointer here")
            }
            Self::UnpushedPointer { branch, commit } => {
                write!(f, "unpushed: {commit:.SHORT_ID$}, which a commit on {branch} points at")
            }
            Self::Unknown { error } => write!(f, "unknown: {error}"),
        }
    }
}

struct Commits(usize);

impl fmt::Display for Commits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} commit{}", self.0, if self.0 == 1 { "" } else { "s" })
    }
}
