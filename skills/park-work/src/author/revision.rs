//! Keeps options and revision expressions out of receipts.
//!
//! Whoever resumes hands these strings to git or jj, where `--all` is an option and `main~2` or
//! `@-` may mean another commit by then.

use crate::protocol::evidence::{ResumeTarget, TargetKind};
use crate::protocol::repository::{Repository, is_change_id, is_commit_id};

pub(super) fn check(repository: &Repository, target: &ResumeTarget) -> Result<(), &'static str> {
    let head = repository.head.as_str();
    if !is_commit_id(head) && !is_change_id(head) {
        return Err("the repository's `head` must be a full commit or change ID");
    }
    match target.kind {
        TargetKind::Checkpoint if target.value != repository.head => {
            Err("a checkpoint to resume from must be the full ID of the head")
        }
        TargetKind::Branch if !repository.vcs.is_plain_name(target.value.as_str()) => {
            Err("a branch to resume from must be a name, not an option or a revision expression")
        }
        _ => Ok(()),
    }
}
