//! Git hooks, and the tools that manage them.

mod js_config;
mod launcher;
mod lefthook;
mod lint_staged;
mod pre_commit;

pub(crate) use launcher::{HookScript, hook_script};
pub(super) use lefthook::lefthook;
pub(super) use lint_staged::lint_staged;
pub(super) use pre_commit::pre_commit;
