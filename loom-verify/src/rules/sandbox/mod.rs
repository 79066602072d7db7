//! Sandbox settings that loom refuses or disregards.

mod confinement;
mod grants;
mod sockets;

use super::draft::Draft;
use super::{Findings, Rule};
use crate::edit::{self, Edit};
use crate::plan::{Filesystem, List, Plan, Sandbox, Stage, Str};

pub(super) const RULES: &[Rule] = &[
    confinement::UNCONFINED_SANDBOX,
    confinement::EXCLUDED_COMMANDS,
    grants::INVALID_DOMAIN,
    grants::INVALID_SANDBOX_GLOB,
    grants::TEMP_WRITE_GRANT,
    grants::ABSENT_WRITE_GRANT,
    grants::IN_TREE_WRITE_GRANT,
    grants::IGNORED_KNOWLEDGE_DENY,
    grants::REDUNDANT_STATE_DENY,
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

struct Listed<'a> {
    plan: &'a Plan,
    list: &'a List<Str>,
    path: &'a Str,
    stages: Vec<&'a Stage>,
}

/// The entries of one list, in the plan's table and in the stages', that `is_wanted`.
fn each_entry(
    plan: &Plan,
    list: fn(&Filesystem) -> &List<Str>,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Listed<'_>> {
    let mut found = Vec::new();
    for (list, stages) in written(plan, |sandbox| sandbox.filesystem.as_ref().map(list)) {
        let paths = list.iter().filter(|path| is_wanted(path));
        found.extend(paths.map(|path| Listed { plan, list, path, stages: stages.clone() }));
    }
    found
}

impl Listed<'_> {
    fn report<'f>(&self, findings: &'f mut Findings, message: &str) -> &'f mut Draft {
        findings.add(self.path.span, message).stages(self.stages.iter().copied())
    }

    fn removal(&self) -> Option<Edit> {
        edit::remove_item(self.plan, self.list, self.path)
    }
}
