//! The repository's git hooks, which run in the sandbox when a stage commits.

mod faults;
mod fetches;
#[cfg(test)]
mod tests;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    fetches::HOOK_NEEDS_REGISTRY,
    fetches::HOOK_NOT_CONFIGURED,
    faults::HOOK_ABSENT_IN_WORKTREE,
    faults::HOOK_CANNOT_START,
];
