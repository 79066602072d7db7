//! A check that only formats.

use crate::analysis::{Analysis, Run, Step};
use crate::plan::{Check, CheckKind};
use crate::rules::Findings;
use crate::tools::git::GitCommand;
use crate::tools::{ModeKind, ToolMode};

/// They stand beside a formatter without checking anything.
const NEUTRAL: &[&str] = &["cd", "echo", "export", "printf", "set"];

pub(super) fn report(analysis: &Analysis<'_>, findings: &mut Findings) {
    let runs = analysis.runs();
    for (index, run) in runs.iter().enumerate() {
        let is_judged = |it: &Check| it.kind != CheckKind::BeforeStage && it.wants_only_success();
        let Some((step, instead)) =
            run.check.filter(|it| is_judged(it)).and_then(|_| only_formatter(run))
        else {
            continue;
        };
        let is_of_stage =
            |later: &&Run<'_>| later.stage.map(|it| it.index) == run.stage.map(|it| it.index);
        let mut later = runs[index + 1..].iter().take_while(is_of_stage).flat_map(|it| &it.steps);
        let sees_changes = |it: &Step| {
            it.line.of::<GitCommand>().is_some_and(|git| matches!(git.name(), "diff" | "status"))
        };
        if run.review.cannot_fail.is_none() && !later.any(sees_changes) {
            let tool = step.invocation.shown();
            let message = format!(
                "this check cannot fail: `{tool}` formats the code, and exits 0 however it looked"
            );
            findings
                .add_at_step(analysis.plan, run, step, message, "runs here")
                .help(format!("use `{instead}`"));
        }
    }
}

/// The first formatter, with the command that would judge, if the check runs nothing else.
fn only_formatter<'r>(run: &'r Run<'_>) -> Option<(&'r Step, &'static str)> {
    let command = run.command.filter(|_| run.untraced.is_empty())?;
    let mut first = None;
    for (at, step) in run.steps.iter().enumerate() {
        let invocation = &step.invocation;
        let leads_on = run.steps.get(at + 1).map(|next| &next.invocation).is_some_and(|next| {
            next.wrapper == Some(at) || next.trail.len() > invocation.trail.len()
        });
        let is_neutral = invocation.is_any(NEUTRAL);
        if command.span.contains(invocation.origin().span) && !leads_on && !is_neutral {
            let ModeKind::Format { check } = ToolMode::of(invocation)?.kind else { return None };
            first.get_or_insert((step, check));
        }
    }
    first
}
