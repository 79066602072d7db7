//! Checks whose status is an answer, but not that of the tests that they seem to run.

use std::collections::HashSet;

use crate::analysis::{Analysis, Run, Step, Worktree};
use crate::plan::Runner;
use crate::rules::Findings;
use crate::shell::Arg;
use crate::tools::{Search, Tasks};

/// Each stage with the runners whose status one of its checks keeps.
type PlainRuns = HashSet<(usize, Runner)>;

pub(super) fn report(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (worktree, mut plain_runs) = (Worktree::of(analysis), None);
    for run in analysis.runs().iter().filter(|run| run.review.cannot_fail.is_none()) {
        searched_tests(run, &mut plain_runs, analysis, findings);
        shadowed_targets(run, analysis, &worktree, findings);
    }
}

/// `tests | grep passed` also finds "1 passed; 1 failed".
fn searched_tests(
    run: &Run<'_>,
    plain_runs: &mut Option<PlainRuns>,
    analysis: &Analysis<'_>,
    findings: &mut Findings,
) -> Option<()> {
    run.check.filter(|it| !it.judges_output() && it.expected_status() == 0)?;
    let (tests, pattern) = run.review.pipes.iter().find_map(|pipe| {
        let mut steps = run.steps.iter().filter(|it| pipe.contains(it.invocation.origin().span));
        let tests = steps.find_map(|step| step.tests.as_deref())?;
        let searches = steps.filter(|it| it.invocation.trail.is_empty() && !it.invocation.negated);
        let mut patterns =
            searches.filter_map(|it| it.line.of::<Search>()).flat_map(|it| &it.patterns);
        Some((tests, patterns.find(|it| mentions(it, "passed") || mentions(it, "passing"))?))
    })?;
    let mut written =
        run.steps.iter().filter_map(|it| it.line.of::<Search>()).flat_map(|it| &it.patterns);
    let rules_out_failures = written.any(|it| mentions(it, "fail") || mentions(it, "result: ok"));
    let plain_runs = plain_runs.get_or_insert_with(|| {
        let is_piped = |run: &Run<'_>, step: &Step| {
            run.review.pipes.iter().any(|it| it.contains(step.invocation.origin().span))
        };
        let plain =
            analysis.steps().filter(|(run, step)| step.tests.is_some() && !is_piped(run, step));
        plain
            .filter_map(|(run, step)| Some((run.stage?.index, step.tests.as_ref()?.runner())))
            .collect()
    });
    if !rules_out_failures && !plain_runs.contains(&(run.stage?.index, tests.runner())) {
        findings
            .add(pattern.place.span, "this check passes although tests fail: the pipe drops their status, and the search still finds those that passed")
            .help("keep their status, as in `out=$(tests 2>&1) && echo \"$out\" | grep ...`");
    }
    Some(())
}

fn mentions(pattern: &Arg, word: &str) -> bool {
    pattern.text.to_lowercase().contains(word)
}

fn shadowed_targets(
    run: &Run<'_>,
    analysis: &Analysis<'_>,
    worktree: &Worktree<'_>,
    findings: &mut Findings,
) {
    for step in run.steps.iter().filter(|step| run.check.is_some() && !step.is_repeat) {
        let Some(target) = step.line.of::<Tasks>().and_then(Tasks::shadowed) else { continue };
        let (name, file, origin) =
            (&target.name, target.recipe.file.path(), step.invocation.origin());
        if run.stage.is_some_and(|stage| !worktree.is_declared(stage, file)) {
            findings
                .add(origin.span, format!("the target `{name}` cannot fail: a folder has its name, so make never runs its recipe"))
                .help(format!("add `.PHONY: {name}` to `{}`", analysis.repo.display(file)))
                .trail(&step.invocation, Some(origin), "asks for it here")
                .related(target.recipe.clone(), "never runs");
        }
    }
}
