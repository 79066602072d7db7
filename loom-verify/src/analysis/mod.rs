//! Every command of a plan, traced once, with what it needs. Findings, the inventory and the
//! editor's answers all read this, so they cannot disagree.

mod access;

mod command;
mod contracts;
mod gaps;
mod hooks;
mod location;
mod remedy;
mod run;
mod scripts;

mod worktree;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::loom::{proof_of_confinement, script};
use crate::plan::{CheckKind, Plan, Stage};
use crate::repo::{Reader, paths};
use crate::shell::{Call, Review};
use crate::source::Text;
use crate::tools::js::{JS, JsPackage};
use crate::tools::{self, Resource, Resources};
use crate::{Config, Target};
use remedy::PartsByProject;
use run::{PlanBudget, Tracer};
use worktree::WorktreeCache;

pub(crate) use access::{Access, Denial};
pub(crate) use command::PlanCommand;
pub(crate) use contracts::{BlockedContract, ContractRun, Obstacle};
pub(crate) use gaps::{DeniedFetch, Gap, GapKind, MissingInstall, Outcome, Outcomes, grouped};
pub(crate) use hooks::{HookFault, HookFaultKind, Hooks, StageHook};
pub(crate) use location::{Location, is_temporary, temp_root};
pub(crate) use remedy::Remedy;
pub(crate) use run::{Run, RunPhase, Step};
pub(crate) use worktree::{Absence, FileTest, Moment, PathRole, PathUse, Typo, Worktree};

#[derive(Clone)]
pub(crate) struct Analysis<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) repo: &'a Reader<'a>,
    pub(crate) config: &'a Config,
    pub(crate) target: Target,
    /// What chose the target, if the user did not.
    pub(crate) target_proof: Option<String>,
    /// What the provision entries leave behind.
    pub(crate) provisioned: Rc<Resources<'static>>,
    pub(crate) hooks: Rc<Hooks<'a>>,
    pub(crate) contracts: Rc<[ContractRun<'a>]>,
    runs: Rc<[Run<'a>]>,
    parts: Rc<PartsByProject>,
    reviews: Rc<PlanBudget>,
    worktree: Rc<WorktreeCache>,
}

impl<'a> Analysis<'a> {
    pub(crate) fn new(plan: &'a Plan, repo: &'a Reader<'a>, config: &'a Config) -> Self {
        let target_proof =
            config.target.is_none().then(|| proof_of_confinement(plan, repo)).flatten();
        let target = if target_proof.is_some() { Target::Confined } else { config.target() };
        let tracer = Tracer::new(repo, config.registries());
        let mut provisioned = Resources::default();
        let mut runs: Vec<Run<'a>> = Vec::new();
        for entry in &plan.provision {
            if runs.last().is_some_and(Run::is_left_out) {
                break;
            }
            runs.extend(tracer.provision(entry, &mut provisioned));
        }
        // The checks are traced first, while git is still answering what the hooks must know.
        let checks = plan.stages.iter().flat_map(|stage| stage_runs(&tracer, stage, &provisioned));
        let mut checks: Vec<Run<'a>> = checks.collect();

        let hooks = hooks::trace(&tracer, plan, target, config, &provisioned, &mut runs);
        runs.append(&mut checks);
        let contracts = contracts::trace(&tracer, plan, &provisioned);
        let parts =
            PartsByProject::of(runs.iter().chain(contracts.iter().map(|it| &it.run)), &provisioned);
        Self {
            plan,
            repo,
            config,
            target,
            target_proof,
            provisioned: provisioned.into(),
            hooks: hooks.into(),
            contracts: contracts.into(),
            runs: runs.into(),
            parts: parts.into(),
            reviews: Rc::default(),
            worktree: Rc::default(),
        }
    }

    /// The provision entries, the hooks, and then each stage's checks in the order that loom runs them.
    pub(crate) fn runs(&self) -> &[Run<'a>] {
        &self.runs
    }

    /// Each invocation of every run. Those of a stage's `setup` come once.
    pub(crate) fn steps(&self) -> impl Iterator<Item = (&Run<'a>, &Step)> {
        steps_of(&self.runs)
    }

    /// The folder that a stage's commands start in.
    pub(crate) fn folder_of(&self, stage: &Stage) -> PathBuf {
        paths::join(self.repo.top(), stage.folder())
    }

    /// A path that a stage writes from its `working_dir`.
    pub(crate) fn path_in(&self, stage: &Stage, path: &str) -> PathBuf {
        paths::join(&self.folder_of(stage), path)
    }

    /// Whether the provision entries install all that a JS package's tests need.
    pub(crate) fn provisions(&self, package: &JsPackage) -> bool {
        // Which development dependencies the tests use is worth finding out only if there are none.
        self.provisioned.has(&Resource::DevPackages(JS.at(&package.folder)))
            || (self.installs(&JS.at(&package.folder)) && !package.needs_development(self.repo))
    }

    /// Whether what runs on the host to prepare a worktree leaves `resource` in it.
    pub(crate) fn prepares(&self, resource: &Resource) -> bool {
        let hook = self.runs.iter().filter(|run| run.phase == RunPhase::CheckoutHook);
        let mut installs = hook.flat_map(|run| &run.steps).flat_map(Step::installs);
        self.provisioned.has(resource) || installs.any(|it| it.provides.contains(resource))
    }

    /// Traces a command that the plan only implies, as if `stage` ran it in `folder`.
    pub(crate) fn trace(
        &self,
        stage: &Stage,
        phase: RunPhase,
        command: &Text,
        folder: &Path,
    ) -> Run<'a> {
        let tracer = Tracer::new(self.repo, self.config.registries());
        let call = Call { folder: Some(folder.into()), ..script::plain(command, ".", self.repo) };
        tracer.run(phase, call, &mut available_to(stage, &self.provisioned, self.repo))
    }

    /// Reviews a part of a run on its own. It finds nothing once the parts have cost too much, which
    /// their runs will have done before.
    pub(crate) fn review(&self, call: &Call) -> Review {
        if self.reviews.is_used_up() {
            return Review::default();
        }
        let (trace, _) = tools::trace(call, self.repo);
        self.reviews.charge(call, &trace);
        trace.review
    }

    /// The same plan, judged for another target.
    pub(crate) fn under(&self, target: Target) -> Self {
        Self { target, ..self.clone() }
    }
}

fn steps_of<'r, 'a>(runs: &'r [Run<'a>]) -> impl Iterator<Item = (&'r Run<'a>, &'r Step)> {
    runs.iter().flat_map(|run| {
        run.steps.iter().filter(|step| !step.is_repeat).map(move |step| (run, step))
    })
}

/// What a stage's session starts with.
fn available_to<'s>(
    stage: &Stage,
    provisioned: &'s Resources<'s>,
    repo: &Reader<'_>,
) -> Resources<'s> {
    if stage.has_worktree() { Resources::after(provisioned) } else { Resources::in_checkout(repo) }
}

fn stage_runs<'a>(
    tracer: &Tracer<'a>,
    stage: &'a Stage,
    provisioned: &Resources<'_>,
) -> Vec<Run<'a>> {
    let mut before_provision = Resources::default();
    let mut available = available_to(stage, provisioned, tracer.repo);
    let mut runs: Vec<Run<'a>> = Vec::new();
    // Contract tests get the prefix too, so it counts even without a criterion.
    if stage.acceptance.is_empty() && !stage.setup.is_empty() {
        runs.push(tracer.check(stage, None, &mut Resources::after(provisioned), false));
    }
    let mut has_seen_setup = false;
    for check in stage.checks() {
        if runs.last().is_some_and(Run::is_left_out) {
            break;
        }
        let available = if check.kind == CheckKind::BeforeStage {
            &mut before_provision
        } else {
            &mut available
        };
        runs.push(tracer.check(stage, Some(check), available, has_seen_setup));
        has_seen_setup |= check.kind == CheckKind::Acceptance;
    }
    runs
}
