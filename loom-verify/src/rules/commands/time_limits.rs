//! Commands that loom will kill.

use std::collections::HashSet;
use std::path::Path;

use crate::Severity;
use crate::analysis::{Analysis, Run, RunPhase, Step};
use crate::loom::limits;
use crate::plan::CheckKind;
use crate::rules::{Example, Findings, Rule, grouped};
use crate::tools::{ModeKind, Search, ToolMode, ToolNeed, seconds_slept};

pub(super) const CHECK_TIMES_OUT: Rule = Rule {
    id: "check-times-out",
    summary: "A command watches, serves or waits until loom kills it",
    explanation: "loom gives a criterion 300 seconds (under the `sandbox` target, 30 if it is a \
        mapping), a dead-code check 120, other checks 30, and a provision entry 600. Reaching the \
        limit is a failure. The rule follows scripts, recipes and commit hooks. It is quiet for a \
        command that runs in the background, under `timeout` or its like, into `head` or a search, \
        or only on a condition that cannot be known. A Rust build that starts from nothing in 30 \
        seconds is a warning: in `before_stage`, or with a profile that no earlier command has built.",
    bad: Example::stage("acceptance: [python3 -m http.server 8000 && curl localhost:8000]"),
    good: Example::stage(
        "acceptance: [python3 -m http.server 8000 & sleep 1 && curl localhost:8000]",
    ),
    check: check_times_out,
    ..Rule::ERROR
};

fn check_times_out(analysis: &Analysis<'_>, findings: &mut Findings) {
    let runs = || analysis.runs().iter().filter(|run| run.phase != RunPhase::CheckoutHook);
    let endless = runs().filter_map(|run| {
        let is_endless = |mode: &&ToolMode| matches!(mode.kind, ModeKind::Watch | ModeKind::Serve);
        let mut steps = run.steps.iter().enumerate().filter(|(_, step)| !step.is_repeat);
        steps.find_map(|(at, step)| {
            let mode = ToolMode::of(&step.invocation).filter(is_endless)?;
            is_awaited(run, at).then_some((run, step, mode.kind))
        })
    });
    for same in grouped(endless, |(_, step, _)| &step.invocation.place) {
        let (run, step, kind) = same[0];
        let (does, help) = match kind {
            ModeKind::Watch => ("waits for changes", "run it once, without its watch mode"),
            _ => ("is a server", "start it with `&`, and check what it serves in the same command"),
        };
        let message =
            format!("`{}` {does}, so it runs until loom kills it", step.invocation.shown());
        let in_plan = same.iter().filter(|(run, ..)| run.hook.is_none());
        findings
            .add_at_step(analysis.plan, run, step, message, "runs here")
            .help(help)
            .stages(same.iter().flat_map(|(run, ..)| run.stages(analysis.plan)))
            .also_at(analysis.plan, in_plan.map(|(_, step, _)| step.invocation.origin().span));
    }
    runs().for_each(|run| long_wait(run, analysis, findings));
    cold_builds(analysis, findings);
}

/// Whether the run surely waits for the step to end.
fn is_awaited(run: &Run<'_>, at: usize) -> bool {
    let invocation = &run.steps[at].invocation;
    let supervises = |outer: &Step| {
        invocation.is_within(&outer.invocation.place)
            && ToolMode::of(&outer.invocation).is_some_and(|mode| mode.kind == ModeKind::Supervise)
    };
    // A reader that has seen enough closes the pipe.
    let cuts_short = |later: &Step| {
        later.invocation.program() == Some("head") || later.line.of::<Search>().is_some()
    };
    let may_end_early = invocation.is_conditional
        || invocation.may_never_run()
        || invocation.in_background
        || (invocation.is_piped && run.steps[at..].iter().any(cuts_short))
        || run.steps[..at].iter().any(supervises);
    !may_end_early
}

fn long_wait(run: &Run<'_>, analysis: &Analysis<'_>, findings: &mut Findings) {
    let limit =
        run.check.map_or(limits::PREPARATION_SECS, |it| limits::seconds_for(it, analysis.target));
    // Elsewhere a loop may end early, so waits do not add up.
    let is_chain = run.review.is_chain && run.invocations().all(|it| it.trail.is_empty());
    let mut total = 0.0;
    for (at, step) in run.steps.iter().enumerate() {
        let Some(seconds) = seconds_slept(&step.invocation) else { continue };

        let waited = if is_chain { total + seconds } else { seconds };
        if waited >= limit as f64 && limit > 0 && is_awaited(run, at) {
            let can_raise = run.check.is_some_and(|it| limits::can_be_raised(it, analysis.target));
            let message = format!("this waits past loom's limit of {limit} seconds");
            findings
                .add_at_step(analysis.plan, run, step, message, "runs here")
                .help(if can_raise { "wait less, or raise `timeout_secs`" } else { "wait less" })
                .stages(run.stages(analysis.plan));
            return;
        }
        total = waited;
    }
}

fn cold_builds(analysis: &Analysis<'_>, findings: &mut Findings) {
    let mut built: HashSet<(Option<usize>, &Path)> = HashSet::new();
    for (run, step) in analysis.steps().filter(|(run, _)| run.hook.is_none()) {
        let Some((output, is_routine)) = step.needs.iter().find_map(|need| match need {
            ToolNeed::Build { output, is_routine } => Some((output.as_path(), *is_routine)),
            _ => None,
        }) else {
            continue;
        };
        let is_first = built.insert((run.stage.map(|stage| stage.index), output));
        let Some(check) = run.check else { continue };
        let is_warm =
            check.kind != CheckKind::BeforeStage && (is_routine || built.contains(&(None, output)));
        // That is `runner-in-wiring-test`.
        let is_reported = check.kind == CheckKind::WiringTest && step.tests.is_some();
        let limit = limits::seconds_for(check, analysis.target);
        let has_time = limit > limits::SHORTEST_SECS;
        if !is_first || is_warm || is_reported || has_time || step.invocation.is_conditional {
            continue;
        }
        let remedy = match check.kind {
            CheckKind::BeforeStage => "check committed files here",
            _ => "build it first, in an `acceptance` entry that is a plain string",
        };
        let can_raise = limits::can_be_raised(check, analysis.target);
        let raise = if can_raise { "raise `timeout_secs`, or " } else { "" };
        let message =
            format!("this builds every dependency anew, and loom kills it after {limit} seconds");
        findings
            .add_at_step(analysis.plan, run, step, message, "runs here")
            .help(format!("{raise}{remedy}"))
            .severity(Severity::Warning);
    }
}
