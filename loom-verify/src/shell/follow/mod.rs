//! The shell text of the repository that a task runner calls.

use super::{Call, Invocation};
use crate::repo::Reader;

/// Shell text that an invocation runs.
pub(super) struct Callee {
    /// To follow the word "runs": "the script `lint`", "the target `check`".
    pub(super) description: String,
    pub(super) call: Call,
    /// Whether the runner carries on when it fails, as make does after a `-`.
    pub(super) masked: bool,
}

/// What `invocation` runs from package.json, a Makefile, a justfile or a hook manager's config.
pub(super) fn callees(_invocation: &Invocation, _repo: &Reader<'_>) -> Vec<Callee> {
    Vec::new()
}
