use std::path::Path;

use super::evaluation::{Predicate, StaticCheck};
use super::has_baseline;
use crate::analysis::{Analysis, Moment, RunPhase, Worktree};
use crate::plan::{CheckKind, Stage};
use crate::rules::{Example, Findings, Rule, grouped};
use crate::wording::all_of;

pub(super) const BEFORE_STAGE_FAILS: Rule = Rule {
    id: "before-stage-fails",
    rests_on_working_dir: true,
    summary: "A precondition is false at HEAD, and no earlier stage can change that",
    explanation: "loom blocks a stage whose `before_stage` fails, before any work is done. The rule \
        evaluates `rg`, `grep` and file tests against the committed files, through `&&`, `||`, `if` \
        and `exit`, and runs none of them. It is quiet if a stage that this one waits for lists or describes a path that \
        the check reads, or lists no `files` at all.",
    bad: Example::stage("before_stage: [{command: test -f lib/ledger.py}]"),
    good: Example::stage("before_stage: [{command: test -f lib/ledger.py}]")
        .with_files(&[("lib/ledger.py", "")]),
    check: before_stage_fails,
    ..Rule::ERROR
};

fn before_stage_fails(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (repo, worktree) = (analysis.repo, Worktree::of(analysis));
    let runs = analysis.runs().iter().enumerate().filter(|(_, run)| {
        run.phase == RunPhase::Check(CheckKind::BeforeStage)
            && has_baseline(analysis)
            && run.stage.is_some_and(Stage::has_worktree)
            && run.review.syntax_error.is_none()
            && (run.review.is_chain || !run.review.cannot_succeed)
    });
    let checks = runs.filter_map(|(index, run)| Some((index, run, StaticCheck::of(run, repo)?)));
    let settled = checks.map(|(index, run, mut check)| {
        check.forget(|step, predicate| {
            let moment = Moment { stage: run.stage, phase: run.phase, order: (index, step) };
            // A `cd` that fails has a finding of its own.
            predicate.folder.iter().any(|folder| worktree.lacks(folder, moment).is_some())
                || predicate.paths.iter().any(|path| worktree.may_change(path, moment))
        });
        check
    });
    let checks: Vec<StaticCheck<'_>> = settled.collect();
    repo.preload_head(checks.iter().flat_map(StaticCheck::files));

    let failing = checks.iter().filter_map(|check| {
        let predicate = check.failing(analysis)?;
        Some((check.stage, predicate, writer(check.stage, predicate, &worktree)))
    });
    // Where a dependency is the remedy, each stage needs its own.
    for same in
        grouped(failing, |(stage, it, writer)| (it.identity(), writer.and(Some(stage.index))))
    {
        let (stage, predicate, writer) = same[0];
        let is_absent = |path: &&Path| repo.is_committed(path) == Some(false);
        let absent = predicate.paths.iter().map(AsRef::as_ref).filter(is_absent);
        let absent: Vec<String> = absent.map(|path| repo.display(path)).collect();
        let fault = match absent.is_empty() {
            true => "this does not hold at HEAD".to_owned(),
            false => format!("HEAD has no {}", all_of(absent)),
        };
        let message =
            format!("{fault}, and no earlier stage changes that, so loom blocks the stage");
        let draft = findings.add(predicate.place.span, message).stages(same.iter().map(|it| it.0));
        draft.also_at(analysis.plan, same.iter().map(|(_, it, _)| it.place.span));
        match writer {
            Some(writer) => draft.wait_for(analysis.plan, stage, writer),
            None => draft.help("commit what it waits for before the run, or mend the check"),
        };
    }
}

/// A stage that writes what `predicate` reads, and that `stage` could wait for.
fn writer<'a>(stage: &Stage, predicate: &Predicate, worktree: &Worktree<'a>) -> Option<&'a Stage> {
    let mut writers = predicate.paths.iter().filter_map(|path| worktree.other_writer(stage, path));
    writers.find(|writer| !worktree.follows(writer, stage))
}
