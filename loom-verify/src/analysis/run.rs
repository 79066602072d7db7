//! One `sh -c` call of loom's, traced.

use super::allowance::{Allowance, PLAN_TOO_COSTLY};
use super::{StageHook, script};
use crate::needs::{self, Fetch, Install, Installed, Need, Site, Supply};
use crate::plan::{Check, CheckKind, Provision, Stage, Str};
use crate::registries::Registries;
use crate::repo::Reader;
use crate::shell::tools::{Search, TestRun};
use crate::shell::{
    self, Assignment, Call, Failure, Invocation, Redirect, Review, Trace, Untraced,
};

/// When in a stage's life a command runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Phase {
    /// The hook that `git worktree add` runs, on the host.
    CheckoutHook,
    Provision,
    /// The agent's own work.
    Implementation,
    CommitHook,
    Check(CheckKind),
}

pub(crate) struct Run<'a> {
    pub(crate) phase: Phase,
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
    /// Those that stand before no command.
    pub(crate) assignments: Vec<Assignment>,
    /// Those that belong to no simple command.
    pub(crate) redirects: Vec<Redirect>,
    pub(crate) review: Review,
}

pub(crate) struct Step {
    pub(crate) invocation: Invocation,
    pub(crate) needs: Vec<Need>,
    /// Its command line, if it is a search. Many rules ask.
    pub(crate) search: Option<Box<Search>>,
    /// Likewise, if it is a test run.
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

    /// The entries of `setup` that loom puts in front of the command.
    pub(crate) fn setup(&self) -> &'a [Str] {
        let stage = self.stage.filter(|_| self.phase == Phase::Check(CheckKind::Acceptance));
        stage.map_or(&[], |stage| &stage.setup)
    }

    /// The strings of the plan that the shell is given, in order.
    pub(crate) fn strings(&self) -> impl Iterator<Item = &'a Str> + use<'a> {
        self.setup().iter().chain(self.command)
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

    pub(crate) fn fetches(&self) -> impl Iterator<Item = &Fetch> {
        self.needs
            .iter()
            .filter_map(|need| if let Need::Fetch(fetch) = need { Some(fetch) } else { None })
    }

    pub(crate) fn installs(&self) -> impl Iterator<Item = &Install> {
        self.needs
            .iter()
            .filter_map(|need| if let Need::Install(install) = need { Some(install) } else { None })
    }

    /// The installs that it relies on.
    pub(crate) fn uses(&self) -> impl Iterator<Item = &Installed> {
        self.needs
            .iter()
            .filter_map(|need| if let Need::Installed(used) = need { Some(used) } else { None })
    }
}

pub(super) struct Tracer<'a> {
    pub(super) repo: &'a Reader<'a>,
    registries: &'a Registries,
    allowance: Allowance,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(repo: &'a Reader<'a>, registries: &'a Registries) -> Self {
        Self { repo, registries, allowance: Allowance::default() }
    }

    pub(super) fn provision(
        &self,
        entry: &'a Provision,
        supply: &mut Supply<'_>,
    ) -> Option<Run<'a>> {
        let command = entry.command.as_ref()?;
        let call = script::plain(command, entry.folder(), self.repo);
        Some(Run { command: Some(command), ..self.run(Phase::Provision, call, supply) })
    }

    /// Without a `check`, the stage's `setup` alone.
    pub(super) fn check(
        &self,
        stage: &'a Stage,
        check: Option<&'a Check>,
        supply: &mut Supply<'_>,
        has_seen_setup: bool,
    ) -> Run<'a> {
        let command = check.map(|check| &check.command);
        let kind = check.map_or(CheckKind::Acceptance, |check| check.kind);
        let call = match command {
            Some(command) if kind != CheckKind::Acceptance => {
                script::plain(command, stage.folder(), self.repo)
            }
            _ => script::criterion(stage, command, self.repo),
        };
        let mut run = Run {
            stage: Some(stage),
            check,
            command,
            ..self.run(Phase::Check(kind), call, supply)
        };
        for step in run.steps.iter_mut().filter(|_| has_seen_setup && kind == CheckKind::Acceptance)
        {
            step.is_repeat = command
                .is_some_and(|command| !command.span.contains(step.invocation.origin().span));
        }
        run
    }

    /// Hooks are few and concern every stage, so they are traced whatever the checks have cost.
    fn trace(&self, phase: Phase, call: &Call) -> Trace {
        if self.allowance.is_used_up() && matches!(phase, Phase::Provision | Phase::Check(_)) {
            let untraced =
                Untraced { origin: call.script.place(), reason: PLAN_TOO_COSTLY.to_owned() };
            return Trace { untraced: vec![untraced], ..Trace::default() };
        }
        let trace = shell::trace(call, self.repo);
        self.allowance.charge(call, &trace);
        trace
    }

    pub(super) fn run(&self, phase: Phase, call: Call, supply: &mut Supply<'_>) -> Run<'a> {
        let trace = self.trace(phase, &call);
        let mut steps: Vec<Step> = Vec::with_capacity(trace.invocations.len());
        for invocation in trace.invocations {
            let wrapper =
                invocation.wrapper.and_then(|index| steps.get(index)).map(|step| &step.invocation);
            let site = Site {
                invocation: &invocation,
                wrapper,
                repo: self.repo,
                registries: self.registries,
                supply,
            };
            let mut needs = needs::of(&site);
            supply.settle(&mut needs, phase == Phase::Provision);
            supply.note_files_made_by(&invocation);
            let search = Search::read(&invocation).map(Box::new);
            let tests = TestRun::read(&invocation).map(Box::new);
            steps.push(Step { invocation, needs, search, tests, is_repeat: false });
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
            assignments: trace.assignments,
            redirects: trace.redirects,
            review: trace.review,
        }
    }
}
