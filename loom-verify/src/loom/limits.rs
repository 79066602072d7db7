//! How long loom lets a command run.

use super::Target;
use crate::plan::{Check, CheckKind};

/// For a provision entry, and for a commit hook.
pub(crate) const PREPARATION_SECS: i64 = 600;
pub(crate) const SHORTEST_SECS: i64 = 30;

pub(crate) fn seconds_for(check: &Check, target: Target) -> i64 {
    let usual = match check.kind {
        CheckKind::Acceptance if check.node.is_table() && target == Target::Sandbox => {
            SHORTEST_SECS
        }
        CheckKind::Acceptance => 300,
        CheckKind::DeadCode => 120,
        CheckKind::BeforeStage | CheckKind::WiringTest | CheckKind::AfterStage => SHORTEST_SECS,
    };
    check.timeout_secs.map_or(usual, |written| written.value)
}

/// Whether `timeout_secs` can give the check longer.
pub(crate) fn can_be_raised(check: &Check, target: Target) -> bool {
    target == Target::Confined && !matches!(check.kind, CheckKind::WiringTest | CheckKind::DeadCode)
}
