//! Checks held against the files at HEAD, before any work is done.

mod evaluation;
mod green;
mod preconditions;
#[cfg(test)]
mod tests;

use super::{Example, Findings, Rule, grouped};
use crate::analysis::{Absence, Analysis, Moment, PathRole, PathUse, Worktree};
use crate::plan::{Stage, StageType};
use crate::repo::FileKind;

pub(super) const RULES: &[Rule] =
    &[green::ALREADY_GREEN, preconditions::BEFORE_STAGE_FAILS, OPERAND_UNTRACKED];

/// Whether HEAD is what the plan's first stages will start from.
fn has_baseline(analysis: &Analysis<'_>) -> bool {
    !analysis.plan.has_started() && analysis.repo.listing().is_ok_and(|it| it.has_commit())
}

fn is_judged(stage: &Stage) -> bool {
    matches!(stage.kind, StageType::Standard | StageType::IntegrationVerify)
}

const OPERAND_UNTRACKED: Rule = Rule {
    id: "operand-untracked",
    rests_on_working_dir: true,
    summary: "A check reads a file that is in this checkout but not committed",
    explanation: "A worktree starts with the committed files alone, so a check that works here \
        fails there. The rule reads searches, file tests and `wiring`, and is quiet if a stage, a \
        provision entry or a build creates the file.",
    bad: Example::stage("acceptance: [grep -q API_URL .env]")
        .with_untracked(&[(".env", "API_URL=")]),
    good: Example::stage("acceptance: [grep -q API_URL .env.example]")
        .with_files(&[(".env.example", "")]),
    check: operand_untracked,
    ..Rule::WARNING
};

fn operand_untracked(analysis: &Analysis<'_>, findings: &mut Findings) {
    if !has_baseline(analysis) {
        return;
    }
    let (repo, worktree) = (analysis.repo, Worktree::of(analysis));
    let operands = worktree.uses().into_iter().filter(is_operand);
    let operands = operands.map(|it| (it.path, it.arg.place.span, it.moment));
    let sources = analysis.plan.stages.iter().flat_map(|stage| {
        stage
            .wiring_sources()
            .map(move |it| (analysis.path_in(stage, it), it.span, Moment::end_of(stage)))
    });
    let local = operands.chain(sources).filter(|(path, _, moment)| {
        repo.kind_of(path) != FileKind::Absent
            && moment.stage.is_some_and(is_judged)
            && matches!(
                worktree.lacks(path, *moment),
                Some(Absence::Uncommitted | Absence::Ignored { .. })
            )
    });
    for reads in grouped(local, |(path, ..)| path.clone()) {
        let (shown, span) = (repo.display(&reads[0].0), reads[0].1);
        let mut preconditions = reads[0].2.stage.into_iter().flat_map(|it| &it.before_stage);
        let check = preconditions.find(|it| it.command.span.contains(span));
        findings
            .add(span, format!("`{shown}` is not committed, so a worktree will not have it"))
            .help("commit it, or list it in the `artifacts` of the stage that creates it")
            .unless(preconditions::BEFORE_STAGE_FAILS.id, check.map_or(span, |it| it.command.span))
            .stages(reads.iter().filter_map(|(.., moment)| moment.stage));
    }
}

/// A file test in a longer script may only be looking. `before-stage-fails` judges preconditions.
fn is_operand(it: &PathUse<'_>) -> bool {
    let is_chain = it.run.review.is_chain;
    (it.role == PathRole::Search || (it.role == PathRole::Assertion && is_chain))
        && it.is_in_plan()
        && !it.should_fail()
        && it.step.must_succeed()
        && !(is_chain && it.moment.is_before_work())
}
