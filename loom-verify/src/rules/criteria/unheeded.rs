//! Checks whose status is an answer, but not that of the tests that they seem to run.

use std::cell::LazyCell;
use std::collections::HashSet;

use crate::analysis::{Analysis, Run, Worktree};
use crate::plan::Runner;
use crate::rules::Findings;
use crate::shell::Arg;
use crate::tools::{Search, Tasks};

/// Each stage with the runners whose status one of its checks keeps.
fn plain_runs(analysis: &Analysis<'_>) -> HashSet<(usize, Runner)> {
    let plain = analysis.steps().filter_map(|(run, step)| {
        let (runner, span) = (step.tests.as_ref()?.runner(), step.invocation.origin().span);
        (!run.review.pipes.iter().any(|pipe| pipe.contains(span)))
            .then_some((run.stage?.index, runner))
    });
    plain.collect()
}

pub(super) fn report(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (worktree, plain_runs) = (Worktree::of(analysis), LazyCell::new(|| plain_runs(analysis)));
    for run in analysis.runs().iter().filter(|run| run.review.cannot_fail.is_none()) {
        if let Some((stage, (runner, pattern))) = run.stage.zip(searched_tests(run))
            && !plain_runs.contains(&(stage.index, runner))
        {
            let message = "this check passes although tests fail: the pipe drops their status, and \
                the search still finds those that passed";
            let help = "keep their status, as in `out=$(tests 2>&1) && echo \"$out\" | grep ...`";
            findings.add(pattern.place.span, message).help(help);
        }
        shadowed_targets(run, analysis, &worktree, findings);
    }
}

/// The runner and the pattern in `tests | grep passed`, which also finds "1 passed; 1 failed".
fn searched_tests<'r>(run: &'r Run<'_>) -> Option<(Runner, &'r Arg)> {
    run.check.filter(|it| it.wants_only_success())?;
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
    (!rules_out_failures).then(|| (tests.runner(), pattern))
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
        let (name, file) = (&target.name, target.recipe.file.path());
        if run.stage.is_some_and(|stage| !worktree.is_declared(stage, file)) {
            let message = format!(
                "the target `{name}` cannot fail: a folder has its name, so make never runs its recipe"
            );
            findings
                .add_at_step(analysis.plan, run, step, message, "asks for it here")
                .help(format!("add `.PHONY: {name}` to `{}`", analysis.repo.display(file)))
                .related(target.recipe.clone(), "never runs");
        }
    }
}
