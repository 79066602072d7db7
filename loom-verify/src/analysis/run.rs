//! One `sh -c` call of loom's, traced.

use std::cell::Cell;
use std::sync::Arc;

use super::StageHook;
use crate::loom::script;
use crate::plan::{Check, CheckKind, Plan, Provision, Stage, Str};
use crate::repo::{HookState, Reader};
use crate::shell::{Assignment, Call, Failure, Invocation, Redirect, Review, Trace, Untraced};
use crate::source::SourceFile;
use crate::tools::{
    self, CommandLine, Context, Effect, Fetch, Install, Installed, OffPath, OutsideWrite,
    Registries, Resources, TestRun, ToolNeed, When, effect_of, python,
};

/// When in a stage's life a command runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RunPhase {
    /// The hook that `git worktree add` runs, on the host.
    CheckoutHook,
    Provision,
    /// The agent's own work.
    Implementation,
    CommitHook,
    Check(CheckKind),
}

pub(crate) struct Run<'a> {
    pub(crate) phase: RunPhase,
    /// None for what belongs to no one stage, as a provision entry does.
    pub(crate) stage: Option<&'a Stage>,
    pub(crate) check: Option<&'a Check>,
    /// Its places are in the hook's files, and none is in the plan.
    pub(crate) hook: Option<StageHook>,
    /// The plan's string, without the `setup` in front of it.
    pub(crate) command: Option<&'a Str>,
    /// What the shell is given: for a criterion, with `setup` and loom's variables.
    pub(crate) call: Call,
    pub(crate) steps: Vec<Step>,
    pub(crate) untraced: Vec<Untraced>,
    /// The scripts and task files that it was read from.
    pub(crate) files: Vec<Arc<SourceFile>>,
    /// Those that stand before no command.
    pub(crate) assignments: Vec<Assignment>,
    /// Those that belong to no simple command.
    pub(crate) redirects: Vec<Redirect>,
    pub(crate) review: Review,
}

pub(crate) struct Step {
    pub(crate) invocation: Invocation,
    /// As its tool reads it.
    pub(crate) line: Box<dyn CommandLine>,
    pub(crate) needs: Vec<ToolNeed>,
    pub(crate) tests: Option<Box<TestRun>>,
    /// Whether it comes from `setup`, which an earlier run has shown already.
    pub(crate) is_repeat: bool,
}

impl<'a> Run<'a> {
    /// The string of the plan that leads to `step`: the command, or an entry of `setup`.
    pub(crate) fn string_of(&self, step: &Step) -> Option<&'a Str> {
        let origin = step.invocation.origin().span;
        self.strings().find(|string| string.span.contains(origin))
    }

    /// The stages whose sandbox it runs in. A provision entry has none.
    pub(crate) fn stages(&self, plan: &'a Plan) -> impl Iterator<Item = &'a Stage> {
        self.stage.into_iter().chain(self.hook.iter().flat_map(|hook| hook.stages(plan)))
    }

    /// A hook may be off: not executable, or not committed.
    pub(crate) fn is_switched_on(&self) -> bool {
        self.hook.as_ref().is_none_or(|it| it.hook.state == HookState::Runs)
    }

    /// The entries of `setup` that loom puts in front of the command.
    pub(crate) fn setup(&self) -> &'a [Str] {
        let stage = self.stage.filter(|_| self.phase == RunPhase::Check(CheckKind::Acceptance));
        stage.map_or(&[], |stage| &stage.setup)
    }

    /// The strings of the plan that the shell is given, in order.
    pub(crate) fn strings(&self) -> impl Iterator<Item = &'a Str> + use<'a> {
        self.setup().iter().chain(self.command)
    }

    /// `! curl ...` checks that a host is out of reach. `! npx tool` is about the tool, and needs it.
    fn drop_expected_refusals(&mut self) {
        for index in 0..self.steps.len() {
            let Invocation { trail, failure, .. } = &self.steps[index].invocation;
            let wraps =
                self.steps.get(index + 1).is_some_and(|it| it.invocation.wrapper == Some(index));
            if self.should_fail(index) && trail.is_empty() && *failure != Failure::Dropped && !wraps
            {
                let is_expected = |need: &ToolNeed| matches!(need, ToolNeed::Fetch(it) if it.when == When::Always);
                self.steps[index].needs.retain(|need| !is_expected(need));
            }
        }
    }

    /// The commands that run `step` as their operand, innermost first.
    pub(crate) fn wrappers_of<'r>(
        &'r self,
        step: &'r Step,
    ) -> impl Iterator<Item = &'r Invocation> {
        let wrapper =
            |invocation: &&Invocation| Some(&self.steps.get(invocation.wrapper?)?.invocation);
        std::iter::successors(Some(&step.invocation), wrapper).skip(1)
    }

    /// The programs of a Python environment that its steps surely look for on the host.
    pub(crate) fn off_path(&self) -> impl Iterator<Item = (&Step, &OffPath)> {
        let needs = self.steps.iter().flat_map(|step| step.needs.iter().map(move |it| (step, it)));
        let missed = needs.filter_map(|(step, need)| {
            if let ToolNeed::OffPath(it) = need { Some((step, it)) } else { None }
        });
        missed.filter(|(step, _)| step.must_succeed() && !self.may_change_path_for(step))
    }

    /// Whether a command before `step` may have changed its PATH in a way that is not followed.
    pub(crate) fn may_change_path_for(&self, step: &Step) -> bool {
        let invocation = &step.invocation;
        let launches_it = |other: &Step| {
            other.line.launches()
                && !other.invocation.program().is_some_and(python::is_interpreter)
                && invocation.is_within(&other.invocation.place)
        };
        let mut earlier = self.steps.iter().take_while(|it| !std::ptr::eq(*it, step));
        earlier.any(|it| python::may_switch_environment(&it.invocation) || launches_it(it))
    }

    /// The command that `step` is part of: itself, or the `uv run` or `npx` that starts it.
    pub(crate) fn launcher_of<'r>(&'r self, step: &'r Step) -> &'r Invocation {
        let launcher =
            |step: &&Step| self.steps.get(step.invocation.wrapper?).filter(|it| it.line.launches());
        &std::iter::successors(Some(step), launcher).last().unwrap_or(step).invocation
    }

    /// Whether it was not traced, and stands for the rest of its stage's checks or of `provision`.
    pub(crate) fn is_left_out(&self) -> bool {
        self.untraced.iter().any(|it| it.reason == PLAN_TOO_COSTLY)
    }
}

impl Step {
    /// A command that first looks for its program, or whose failure is excused, copes without.
    pub(crate) fn must_succeed(&self) -> bool {
        self.invocation.failure != Failure::Excused
            && !self.invocation.probes.iter().any(|probe| probe.found)
    }

    /// What it may leave in the worktree, beside its redirects.
    pub(crate) fn effect(&self) -> Effect {
        if self.line.only_reads() { Effect::Nothing } else { effect_of(&self.invocation) }
    }

    pub(crate) fn fetches(&self) -> impl Iterator<Item = &Fetch> {
        self.needs
            .iter()
            .filter_map(|need| if let ToolNeed::Fetch(fetch) = need { Some(fetch) } else { None })
    }

    pub(crate) fn installs(&self) -> impl Iterator<Item = &Install> {
        self.needs.iter().filter_map(|need| {
            if let ToolNeed::Install(install) = need { Some(install) } else { None }
        })
    }

    /// What it needs that no sandbox setting grants.
    pub(crate) fn ungrantable(&self) -> Option<&'static str> {
        self.needs
            .iter()
            .find_map(|need| if let ToolNeed::Ungrantable(it) = need { Some(*it) } else { None })
    }

    pub(crate) fn outside_writes(&self) -> impl Iterator<Item = OutsideWrite> {
        self.needs
            .iter()
            .filter_map(|need| if let ToolNeed::Writes(write) = need { Some(*write) } else { None })
    }

    /// The installs that it relies on.
    pub(crate) fn uses(&self) -> impl Iterator<Item = &Installed> {
        self.needs
            .iter()
            .filter_map(|need| if let ToolNeed::Installed(used) = need { Some(used) } else { None })
    }
}

pub(super) struct Tracer<'a> {
    pub(super) repo: &'a Reader<'a>,
    registries: &'a Registries,
    budget: PlanBudget,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(repo: &'a Reader<'a>, registries: &'a Registries) -> Self {
        Self { repo, registries, budget: PlanBudget::default() }
    }

    pub(super) fn provision(
        &self,
        entry: &'a Provision,
        available: &mut Resources<'_>,
    ) -> Option<Run<'a>> {
        let command = entry.command.as_ref()?;
        let call = script::plain(command, entry.folder(), self.repo);
        Some(Run { command: Some(command), ..self.run(RunPhase::Provision, call, available) })
    }

    /// Without a `check`, the stage's `setup` alone.
    pub(super) fn check(
        &self,
        stage: &'a Stage,
        check: Option<&'a Check>,
        available: &mut Resources<'_>,
        has_seen_setup: bool,
    ) -> Run<'a> {
        let command = check.map(|check| &check.command);
        let kind = check.map_or(CheckKind::Acceptance, |check| check.kind);
        let call = match command {
            Some(command) if kind != CheckKind::Acceptance => {
                script::plain(command, stage.folder(), self.repo)
            }
            _ => script::criterion(stage, command.map(|it| &**it), self.repo),
        };
        let mut run = Run {
            stage: Some(stage),
            check,
            command,
            ..self.run(RunPhase::Check(kind), call, available)
        };
        run.drop_expected_refusals();
        for step in run.steps.iter_mut().filter(|_| has_seen_setup && kind == CheckKind::Acceptance)
        {
            step.is_repeat = command
                .is_some_and(|command| !command.span.contains(step.invocation.origin().span));
        }
        run
    }

    /// Hooks are few and concern every stage, so they are traced whatever the checks have cost.
    fn trace(&self, phase: RunPhase, call: &Call) -> (Trace, Vec<Box<dyn CommandLine>>) {
        if self.budget.is_used_up() && matches!(phase, RunPhase::Provision | RunPhase::Check(_)) {
            let untraced =
                Untraced { origin: call.script.place(), reason: PLAN_TOO_COSTLY.to_owned() };
            return (Trace { untraced: vec![untraced], ..Trace::default() }, Vec::new());
        }
        let (trace, lines) = tools::trace(call, self.repo);
        self.budget.charge(call, &trace);
        (trace, lines)
    }

    pub(super) fn run(
        &self,
        phase: RunPhase,
        call: Call,
        available: &mut Resources<'_>,
    ) -> Run<'a> {
        let (trace, lines) = self.trace(phase, &call);
        let mut steps: Vec<Step> = Vec::with_capacity(trace.invocations.len());
        for (invocation, line) in trace.invocations.into_iter().zip(lines) {
            let wrapper =
                invocation.wrapper.and_then(|index| steps.get(index)).map(|step| &*step.line);
            let cx = Context {
                invocation: &invocation,
                wrapper,
                repo: self.repo,
                registries: self.registries,
                available,
                is_provision: phase == RunPhase::Provision,
            };
            let mut needs = cx.needs(&*line);
            available.settle(&mut needs, phase == RunPhase::Provision);
            available.note_files_made_by(&invocation);
            let tests = line.tests(&invocation).map(Box::new);
            steps.push(Step { invocation, line, needs, tests, is_repeat: false });
        }
        Run {
            phase,
            stage: None,
            check: None,
            hook: None,
            command: None,
            call,
            steps,
            untraced: trace.untraced,
            files: trace.files,
            assignments: trace.assignments,
            redirects: trace.redirects,
            review: trace.review,
        }
    }
}

/// About 160 MB, or a plan of 1 MiB that is all everyday commands.
const WORD_LIMIT: usize = 700_000;
/// An invocation takes as much memory as this many words, and so does a run.
const OVERHEAD_IN_WORDS: usize = 8;
/// A script takes as much as a word for this many bytes, with its map to the source.
const BYTES_PER_WORD: usize = 16;
const STEP_LIMIT: usize = 150_000;

/// Why a run past the limits was not traced.
const PLAN_TOO_COSTLY: &str =
    "the plan's earlier commands are too many to follow, so this and later ones were left out";

#[derive(Default)]
pub(super) struct PlanBudget {
    words: Cell<usize>,
    steps: Cell<usize>,
}

impl PlanBudget {
    pub(super) fn is_used_up(&self) -> bool {
        self.words.get() > WORD_LIMIT || self.steps.get() > STEP_LIMIT
    }

    pub(super) fn charge(&self, call: &Call, trace: &Trace) {
        let kept =
            trace.invocations.iter().map(|it| OVERHEAD_IN_WORDS + it.argv.len() + it.trail.len());
        let script = call.script.len() / BYTES_PER_WORD;
        self.words.update(|words| words + OVERHEAD_IN_WORDS + script + kept.sum::<usize>());
        self.steps.update(|steps| steps + trace.steps);
    }
}
