//! The invocations that a plan spells out itself, as opposed to those in the scripts that it calls.

use std::path::PathBuf;

use super::{Analysis, Moment, Run, RunPhase, Step};
use crate::edit::{Edit, replace_within};
use crate::plan::{Check, CheckKind, Plan, Stage, Str};
use crate::shell::{Arg, Invocation};
use crate::source::Span;
use crate::tools::{CommandLine, Search, TestRun};

#[derive(Clone, Copy)]
pub(crate) struct PlanCommand<'a> {
    pub(crate) run: &'a Run<'a>,
    pub(crate) invocation: &'a Invocation,
    pub(crate) line: &'a dyn CommandLine,
    /// Its arguments, without those that make up a command which it runs.
    pub(crate) own_args: &'a [Arg],
    pub(crate) search: Option<&'a Search>,
    pub(crate) tests: Option<&'a TestRun>,
    pub(crate) moment: Moment<'a>,
}

impl Analysis<'_> {
    /// The committed files that a glob of `stage` matches.
    pub(crate) fn committed_in(&self, stage: &Stage, glob: &str) -> Vec<PathBuf> {
        self.repo.committed_matching(&self.folder_of(stage), glob)
    }

    /// In the order that they run. Those of a stage's `setup` come once.
    pub(crate) fn commands(&self) -> impl Iterator<Item = PlanCommand<'_>> {
        self.runs().iter().enumerate().flat_map(|(index, run)| run.commands(index))
    }
}

impl<'a> Run<'a> {
    /// `index` is the run's own, among all runs.
    pub(crate) fn commands(&'a self, index: usize) -> impl Iterator<Item = PlanCommand<'a>> {
        let is_written = |step: &Step| self.hook.is_none() && step.invocation.trail.is_empty();
        let steps = self.steps.iter().enumerate();
        steps.filter(move |(_, step)| is_written(step) && !step.is_repeat).map(move |(at, step)| {
            let next = self.steps[at + 1..].iter().find(|step| is_written(step));
            PlanCommand {
                run: self,
                invocation: &step.invocation,
                own_args: own_args(&step.invocation, next.map(|step| &step.invocation)),
                line: &*step.line,
                search: step.line.of(),
                tests: step.tests.as_deref(),
                moment: Moment { stage: self.stage, phase: self.phase, order: (index, at) },
            }
        })
    }

    pub(crate) fn invocations(&self) -> impl Iterator<Item = &Invocation> + Clone {
        self.steps.iter().map(|step| &step.invocation)
    }

    /// The invocations that its own text spells out.
    pub(crate) fn written(&self) -> impl Iterator<Item = &Invocation> {
        self.invocations().filter(|it| it.trail.is_empty())
    }

    /// The place in the plan that answers for `step`. For a hook's, that is the plan as a whole.
    pub(crate) fn span_of(&self, step: &Step, plan: &Plan) -> Span {
        if self.hook.is_some() { plan.span() } else { step.invocation.origin().span }
    }

    /// Replaces the shell text at `span`, in whichever of its strings that is.
    pub(crate) fn edit(&self, span: Span, text: &str) -> Option<Edit> {
        replace_within(self.string_at(span)?, span, text)
    }

    pub(crate) fn string_at(&self, span: Span) -> Option<&'a Str> {
        self.strings().find(|string| string.span.contains(span))
    }

    /// A step in each stage that it runs for. `order` holds the run's own index, and the step's.
    pub(crate) fn moments(&self, plan: &'a Plan, order: (usize, usize)) -> Vec<Moment<'a>> {
        let stages =
            self.stages(plan).map(Some).chain((self.phase == RunPhase::Provision).then_some(None));
        stages.map(|stage| Moment { stage, phase: self.phase, order }).collect()
    }

    /// Whether a step is meant to fail: under `!`, or last in a check that expects a failure.
    pub(crate) fn should_fail(&self, step: usize) -> bool {
        let invocation = &self.steps[step].invocation;
        let expects_failure = self.check.map(Check::expected_status).is_some_and(|it| it != 0);
        let is_last =
            || self.steps.last().is_some_and(|it| it.invocation.origin() == invocation.origin());
        invocation.negated != (expects_failure && is_last())
    }

    pub(crate) fn is_criterion(&self) -> bool {
        self.phase == RunPhase::Check(CheckKind::Acceptance)
    }
}

impl PlanCommand<'_> {
    pub(crate) fn program(&self) -> &str {
        self.invocation.program().unwrap_or_default()
    }

    pub(crate) fn span(&self) -> Span {
        self.invocation.place.span
    }

    pub(crate) fn should_fail(&self) -> bool {
        self.run.should_fail(self.moment.order.1)
    }
}

/// A wrapper's own arguments end where the `next` invocation starts.
fn own_args<'a>(invocation: &'a Invocation, next: Option<&Invocation>) -> &'a [Arg] {
    let (args, span) = (invocation.args(), invocation.place.span);
    let inner = next.map(|next| next.place.span).filter(|it| span.contains(*it) && *it != span);
    let is_own = |arg: &&Arg| inner.is_none_or(|inner| arg.place.span.end <= inner.start);
    &args[..args.iter().take_while(is_own).count()]
}
