use std::path::Path;

use super::evaluation::{Chain, Predicate};
use super::has_baseline;
use crate::analysis::{Analysis, Moment, Phase, Worktree};
use crate::plan::{CheckKind, Stage};
use crate::rules::{Example, Findings, Rule, grouped};
use crate::wording::all_of;

pub(super) const BEFORE_STAGE_FAILS: Rule = Rule {
    id: "before-stage-fails",
    rests_on_working_dir: true,
    summary: "A precondition is false at HEAD, and no earlier stage can change that",
    explanation: "loom blocks a stage whose `before_stage` fails, before any work is done. The rule \
        evaluates `rg`, `grep` and file tests joined by `&&` against the committed files, and runs \
        none of them. It is quiet if a stage that this one waits for lists or describes a path that \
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
        run.phase == Phase::Check(CheckKind::BeforeStage)
            && has_baseline(analysis)
            && run.stage.is_some_and(Stage::has_worktree)
    });
    let chains = runs.filter_map(|(index, run)| Some((index, run, Chain::of(run, repo)?)));

    let settled = chains.map(|(index, run, mut chain)| {
        chain.forget(|step, predicate| {
            let moment = Moment { stage: run.stage, phase: run.phase, order: (index, step) };
            predicate.paths.iter().any(|path| worktree.may_change(path, moment))
        });
        chain
    });
    let chains: Vec<Chain<'_>> = settled.collect();
    repo.preload_head(chains.iter().flat_map(Chain::files));

    let failing = chains.iter().filter_map(|chain| {
        let predicate = chain.failing(repo)?;
        Some((chain.stage, predicate, writer(chain.stage, predicate, &worktree)))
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
