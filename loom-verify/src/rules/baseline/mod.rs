//! Checks held against the files at HEAD, before any work is done.

mod evaluation;
mod green;
mod preconditions;
#[cfg(test)]
mod tests;
mod untracked;

use super::Rule;
use crate::analysis::Analysis;
use crate::plan::{Stage, StageType};

pub(super) const RULES: &[Rule] =
    &[green::ALREADY_GREEN, preconditions::BEFORE_STAGE_FAILS, untracked::OPERAND_UNTRACKED];

/// Whether HEAD is what the plan's first stages will start from.
fn has_baseline(analysis: &Analysis<'_>) -> bool {
    !analysis.plan.has_started() && analysis.repo.listing().is_ok_and(|it| it.has_commit())
}

fn is_judged(stage: &Stage) -> bool {
    matches!(stage.kind, StageType::Standard | StageType::IntegrationVerify)
}
