//! Sandbox settings that loom refuses or disregards.

mod confinement;
mod denials;
mod grants;
mod listed;
mod patterns;
mod sockets;

use super::Rule;
use crate::plan::{Plan, Sandbox, Stage};

pub(super) const RULES: &[Rule] = &[
    confinement::UNCONFINED_SANDBOX,
    confinement::EXCLUDED_COMMANDS,
    patterns::INVALID_DOMAIN,
    patterns::INVALID_SANDBOX_GLOB,
    grants::TEMP_WRITE_GRANT,
    grants::ABSENT_WRITE_GRANT,
    grants::IN_TREE_WRITE_GRANT,
    denials::IGNORED_KNOWLEDGE_DENY,
    denials::REDUNDANT_STATE_DENY,
    sockets::SOCKET_LIST_IGNORED,
    sockets::ALL_SOCKETS_GRANTED,
];

/// Each place where a setting is written, with the stages that it is in effect for.
fn written<'a, T>(
    plan: &'a Plan,
    setting: impl Fn(&'a Sandbox) -> Option<T>,
) -> Vec<(T, Vec<&'a Stage>)> {
    let heirs = || plan.stages.iter().filter(|stage| setting(&stage.sandbox).is_none()).collect();
    let own = plan.stages.iter().filter_map(|stage| Some((setting(&stage.sandbox)?, vec![stage])));
    setting(&plan.sandbox).map(|value| (value, heirs())).into_iter().chain(own).collect()
}

#[cfg(test)]
mod tests;
