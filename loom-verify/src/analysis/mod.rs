//! Every command of a plan, traced once, with what it needs. Findings, the inventory and the
//! editor's answers all read this, so they cannot disagree.

mod access;
mod allowance;
mod command;
mod hooks;
mod run;
mod script;
mod worktree;

use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) use access::{Access, Shortfall};
pub(crate) use command::Command;
pub(crate) use hooks::{HookFault, HookFaultKind, Hooks, StageHook};
pub(crate) use run::{Phase, Run, Step};
pub(crate) use worktree::{Absence, Moment, Worktree};

use crate::needs::{Asset, Supply};
use crate::plan::{CheckKind, Plan, Stage};
use crate::registries::Registry;
use crate::repo::js::{DependencyKind, JsPackage};
use crate::repo::{Reader, paths};
use crate::shell::{self, Call, Review};
use crate::source::Text;
use crate::{Config, Target};
use allowance::Allowance;
use run::Tracer;

#[derive(Clone)]
pub(crate) struct Analysis<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) repo: &'a Reader<'a>,
    pub(crate) config: &'a Config,
    pub(crate) target: Target,
    /// What the provision entries leave behind.
    pub(crate) provisioned: Rc<Supply<'static>>,
    pub(crate) hooks: Rc<Hooks<'a>>,
    runs: Rc<[Run<'a>]>,
    reviews: Rc<Allowance>,
}

impl<'a> Analysis<'a> {
    pub(crate) fn new(plan: &'a Plan, repo: &'a Reader<'a>, config: &'a Config) -> Self {
        let tracer = Tracer::new(repo, config.registries());
        let mut provisioned = Supply::default();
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
        let hooks_path = config.hooks_path.as_deref().map(Path::new);
        let hooks = hooks::trace(&tracer, plan, hooks_path, &provisioned, &mut runs);
        runs.append(&mut checks);
        Self {
            plan,
            repo,
            config,
            target: config.target(),
            provisioned: provisioned.into(),
            hooks: hooks.into(),
            runs: runs.into(),
            reviews: Rc::default(),
        }
    }

    /// The provision entries, the hooks, and then each stage's checks in the order that loom runs them.
    pub(crate) fn runs(&self) -> &[Run<'a>] {
        &self.runs
    }

    /// Each invocation of every run. Those of a stage's `setup` come once.
    pub(crate) fn steps(&self) -> impl Iterator<Item = (&Run<'a>, &Step)> {
        self.runs.iter().flat_map(|run| {
            run.steps.iter().filter(|step| !step.is_repeat).map(move |step| (run, step))
        })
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
        let has_development =
            package.manifest.dependencies().any(|it| it.kind == DependencyKind::Dev);
        let asset = if has_development { Asset::DevPackages } else { Asset::Packages };
        self.provisioned.has(&asset(Registry::Npm, package.folder.clone()))
    }

    /// Traces a command that the plan only implies, as if `stage` ran it in `folder`.
    pub(crate) fn trace(
        &self,
        stage: &Stage,
        phase: Phase,
        command: &Text,
        folder: &Path,
    ) -> Run<'a> {
        let tracer = Tracer::new(self.repo, self.config.registries());
        let call = Call { folder: Some(folder.into()), ..script::plain(command, ".", self.repo) };
        tracer.run(phase, call, &mut supply_of(stage, &self.provisioned))
    }

    /// Reviews a part of a run on its own. It finds nothing once the parts have cost too much, which
    /// their runs will have done before.
    pub(crate) fn review(&self, call: &Call) -> Review {
        if self.reviews.is_used_up() {
            return Review::default();
        }
        let trace = shell::trace(call, self.repo);
        self.reviews.charge(call, &trace);
        trace.review
    }

    /// The same plan, judged for another target.
    pub(crate) fn under(&self, target: Target) -> Self {
        Self { target, ..self.clone() }
    }
}

/// What a stage's session starts with.
fn supply_of<'s>(stage: &Stage, provisioned: &'s Supply<'s>) -> Supply<'s> {
    if stage.has_worktree() { Supply::after(provisioned) } else { Supply::default() }
}

fn stage_runs<'a>(tracer: &Tracer<'a>, stage: &'a Stage, provisioned: &Supply<'_>) -> Vec<Run<'a>> {
    let mut before_provision = Supply::default();
    let mut supply = supply_of(stage, provisioned);
    let mut runs: Vec<Run<'a>> = Vec::new();
    // Contract tests get the prefix too, so it counts even without a criterion.
    if stage.acceptance.is_empty() && !stage.setup.is_empty() {
        runs.push(tracer.check(stage, None, &mut Supply::after(provisioned), false));
    }
    let mut has_seen_setup = false;
    for check in stage.checks() {
        if runs.last().is_some_and(Run::is_left_out) {
            break;
        }
        let supply =
            if check.kind == CheckKind::BeforeStage { &mut before_provision } else { &mut supply };
        runs.push(tracer.check(stage, Some(check), supply, has_seen_setup));
        has_seen_setup |= check.kind == CheckKind::Acceptance;
    }
    runs
}
