//! Tools that climb out of a stage's worktree, into the main checkout.

use crate::analysis::{Analysis, Run, RunPhase, Step, Worktree, grouped};
use crate::plan::Stage;
use crate::rules::{Example, Findings, Rule};
use crate::shell::Failure;
use crate::tools::{Interference, ToolNeed};

const MODULE: &[(&str, &str)] = &[("go.mod", "module example.com/shop"), (".gitignore", "go.work")];
const WORKSPACE: &[(&str, &str)] = &[("go.work", "use .")];

pub(super) const PARENT_CHECKOUT_INTERFERES: Rule = Rule {
    id: "parent-checkout-interferes",
    rests_on_working_dir: true,
    summary: "A tool climbs out of the worktree, and takes the main checkout's workspace for its own",
    explanation: "A stage's worktree is `.worktrees/ID`, inside the main checkout. go looks upwards \
        for a `go.work`, and so finds one that is not committed. cargo looks upwards for a \
        `[workspace]`, and so finds the main checkout's for a package that the worktree's own \
        excludes. Neither lists the worktree's folders, and the command fails.",
    bad: Example::stage("acceptance: [go vet ./...]").with_files(MODULE).with_untracked(WORKSPACE),
    good: Example::stage("acceptance: [GOWORK=off go vet ./...]")
        .with_files(MODULE)
        .with_untracked(WORKSPACE),
    check: parent_checkout_interferes,
    ..Rule::ERROR
};

struct Case<'a> {
    run: &'a Run<'a>,
    step: &'a Step,
    interference: &'a Interference,
    stages: Vec<&'a Stage>,
}

fn parent_checkout_interferes(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (plan, worktree) = (analysis.plan, Worktree::of(analysis));
    let steps = analysis.steps().filter(|(_, step)| step.must_succeed());
    let cases = steps.filter_map(|(run, step)| {
        let interference = step
            .needs
            .iter()
            .find_map(|need| if let ToolNeed::Climbs(it) = need { Some(it) } else { None })?;
        let is_exposed =
            |it: &&Stage| it.has_worktree() && !worktree.names(it, &interference.shield);
        let stages: Vec<&Stage> = run.stages(plan).filter(is_exposed).collect();
        let is_exposed = !stages.is_empty() || run.phase == RunPhase::Provision;
        is_exposed.then_some(Case { run, step, interference, stages })
    });
    for cases in grouped(cases, |it| it.interference.advice.clone()) {
        let Case { run, step, interference, .. } = cases[0];
        let message = format!(
            "in a worktree `{}` finds the main checkout's `{}`, which leaves the worktree out, and fails",
            step.invocation.shown(),
            analysis.repo.display(&interference.file)
        );
        let is_sure = |it: &Case<'_>| {
            it.step.invocation.failure == Failure::Noticed && !it.step.invocation.may_never_run()
        };
        findings
            .add_at_step(plan, run, step, message, "runs here")
            .warning_unless(cases.iter().any(is_sure))
            .help(&interference.advice)
            .stages(cases.iter().flat_map(|it| it.stages.iter().copied()))
            .also_at(plan, cases.iter().map(|it| it.run.span_of(it.step, plan)));
    }
}
