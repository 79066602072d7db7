//! The entries of a path list, wherever the list is written.

use super::written;
use crate::edit::{self, Edit};
use crate::plan::{Filesystem, List, Plan, Stage, Str};
use crate::rules::Findings;
use crate::rules::draft::Draft;

pub(super) struct Listed<'a> {
    plan: &'a Plan,
    list: &'a List<Str>,
    pub(super) path: &'a Str,
    stages: Vec<&'a Stage>,
}

/// The entries of one list, in the plan's table and in the stages', that `is_wanted`.
pub(super) fn each_entry(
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
    pub(super) fn report<'f>(&self, findings: &'f mut Findings, message: &str) -> &'f mut Draft {
        findings.add(self.path.span, message).stages(self.stages.iter().copied())
    }

    pub(super) fn removal(&self) -> Option<Edit> {
        edit::remove_item(self.plan, self.list, self.path)
    }
}
