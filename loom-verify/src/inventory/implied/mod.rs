//! The needs that no command of the plan spells out: those of the work, and of the repository.

mod description;
mod downloads;
mod manifests;
mod scope;
mod submodules;
mod suites;

use super::need::Need;
use crate::analysis::{Analysis, Phase, Step};
use crate::plan::Stage;
use crate::shell::Invocation;
use downloads::Download;
use scope::Scope;
use submodules::Submodule;
use suites::Suite;

/// What the repository asks of any stage, found once for all of them.
pub(super) struct Project<'a> {
    analysis: &'a Analysis<'a>,
    submodules: Vec<Submodule>,
    downloads: Vec<Download>,
    suites: Vec<Suite>,
}

impl<'a> Project<'a> {
    pub(super) fn of(analysis: &'a Analysis<'a>) -> Self {
        Self {
            analysis,
            submodules: submodules::find(analysis),
            downloads: downloads::find(analysis),
            suites: suites::find(analysis),
        }
    }

    pub(super) fn needs(&self, stage: &'a Stage) -> Vec<Need> {
        let (analysis, scope) = (self.analysis, Scope::of(self.analysis, stage));
        let mut needs = description::needs(analysis, stage);
        needs.extend(manifests::needs(analysis, stage));
        // The main checkout, where a knowledge stage works, has all of these already.
        if stage.has_worktree() {
            needs.extend(self.submodules.iter().map(|it| it.need(analysis, stage)));
            needs.extend(self.downloads.iter().flat_map(|it| it.needs(analysis, stage, &scope)));
            needs.extend(self.suites.iter().flat_map(|it| it.needs(analysis, stage, &scope)));
        }
        needs
    }
}

/// What runs on the host to prepare a worktree.
fn preparation<'a>(analysis: &'a Analysis<'_>) -> impl Iterator<Item = &'a Step> {
    let steps = analysis.steps();
    steps
        .filter(|(run, _)| matches!(run.phase, Phase::CheckoutHook | Phase::Provision))
        .map(|it| it.1)
}

fn words(invocation: &Invocation) -> Vec<&str> {
    invocation.argv.iter().map(|arg| arg.text.as_str()).collect()
}
