//! The git hooks of a plan's stages, traced.

use std::path::{Path, PathBuf};

use super::run::Tracer;
use super::{Run, RunPhase};
use crate::loom::confinement;
use crate::plan::{Plan, Stage};
use crate::repo::{CHECKOUT_HOOK, COMMIT_HOOKS, Checkout, Hook, HookState, HooksFolder, Repo};
use crate::shell::Untraced;
use crate::source::Place;
use crate::tools::hooks::{
    HookManager, HookScript, ManagedHooks, hook_script, tracked_hooks_folders,
};
use crate::tools::{HooksSetup, Resources, ToolNeed};
use crate::{Config, Target};

/// How many needs one hook may have, counted once for each stage.
const NEED_LIMIT: usize = 50_000;

/// The hook behind a [`Run`].
#[derive(Clone)]
pub(crate) struct StageHook {
    pub(crate) hook: Hook,
    pub(crate) checkout: Checkout,
    /// The tool that has yet to write it. Its file is then that tool's config.
    pub(crate) manager: Option<HookManager>,
}

#[derive(Default)]
pub(crate) struct Hooks<'a> {
    /// The hooks of the tracked folders that nothing points to, and of the configs whose manager is
    /// not installed. They are no part of any stage.
    pub(crate) unused: Vec<Run<'a>>,
    pub(crate) faults: Vec<HookFault>,
}

struct HookTracer<'t, 'a> {
    tracer: &'t Tracer<'a>,
    target: Target,
    provisioned: &'t Resources<'t>,
    /// The hooks that count though this checkout may lack their files.
    managed: Vec<ManagedHooks>,
    faults: Vec<HookFault>,
}

impl StageHook {
    pub(crate) fn runs_for(&self, stage: &Stage) -> bool {
        checkout_of(stage) == self.checkout
    }

    pub(crate) fn stages<'p>(&self, plan: &'p Plan) -> impl Iterator<Item = &'p Stage> + use<'p> {
        let checkout = self.checkout;
        plan.stages.iter().filter(move |stage| checkout_of(stage) == checkout)
    }
}

/// Adds the hooks' runs to `runs`, which holds those of the provision entries.
pub(super) fn trace<'a>(
    tracer: &Tracer<'a>,
    plan: &Plan,
    target: Target,
    config: &Config,
    provisioned: &Resources<'_>,
    runs: &mut Vec<Run<'a>>,
) -> Hooks<'a> {
    let hooks_path = config.hooks_path.as_deref().map(Path::new);
    let mut hooks =
        HookTracer { tracer, target, provisioned, managed: Vec::new(), faults: Vec::new() };
    let (mut used, mut traced) = (Vec::new(), Vec::new());
    for checkout in [Checkout::Worktree, Checkout::Main] {
        let is_used = plan.stages.iter().any(|stage| checkout_of(stage) == checkout);
        let folder = is_used.then(|| tracer.repo.hooks_folder(checkout, hooks_path));
        let Some(mut folder) = folder.flatten() else { continue };
        hooks.managed = config.hook_manager.into_iter().map(ManagedHooks::from).collect();
        // A confined entry cannot reach git's config, so it sets up no hooks.
        if checkout == Checkout::Worktree && target == Target::Sandbox {
            traced.extend(hooks.checkout_runs(&folder));
            for setup in setups_in(runs) {
                folder = setup.applied_to(folder, tracer.repo);
                if let HooksSetup::Managed(managed) = setup {
                    hooks.managed.push(managed.clone());
                }
            }
        }
        traced.extend(hooks.commit_runs(&folder, checkout));
        used.push(folder);
    }
    let faults = std::mem::take(&mut hooks.faults);
    let mut unused = hooks.unused_runs(&used, &traced);
    for run in traced.iter_mut().chain(&mut unused) {
        cut_to_size(run, plan);
    }
    runs.extend(traced);
    Hooks { unused, faults }
}

/// Every need of a hook is judged for every stage, so their product is what takes the memory.
fn cut_to_size(run: &mut Run<'_>, plan: &Plan) {
    let most = NEED_LIMIT / plan.stages.len().max(1);
    let mut needs = 0;
    let kept = run.steps.iter().take_while(|step| {
        needs += step.needs.len();
        needs <= most
    });
    let kept = kept.count();
    if let Some(first) = run.steps.split_off(kept).first() {
        let reason = format!(
            "it has more than {most} needs, which is too many for {} stages",
            plan.stages.len()
        );
        run.untraced.push(Untraced { origin: first.invocation.origin().clone(), reason });
    }
}

fn checkout_of(stage: &Stage) -> Checkout {
    if stage.has_worktree() { Checkout::Worktree } else { Checkout::Main }
}

impl<'a> HookTracer<'_, 'a> {
    fn checkout_runs(&self, folder: &HooksFolder) -> Vec<Run<'a>> {
        let found = self.read(folder, CHECKOUT_HOOK, Checkout::Worktree);
        let found = found.filter(|(it, _)| it.hook.state != HookState::Absent);
        let runs = |(hook, script)| {
            self.runs(RunPhase::CheckoutHook, &hook, script, &mut Resources::default())
        };
        found.map(runs).unwrap_or_default()
    }

    fn commit_runs(&mut self, folder: &HooksFolder, checkout: Checkout) -> Vec<Run<'a>> {
        let mut available = match checkout {
            Checkout::Worktree => Resources::after(self.provisioned),
            Checkout::Main => Resources::in_checkout(self.tracer.repo),
        };
        let mut runs = Vec::new();
        for (hook, script) in
            COMMIT_HOOKS.map(|name| self.read(folder, name, checkout)).into_iter().flatten()
        {
            let fault = fault_in(&hook.hook, &script, folder, self.tracer.repo);
            // With its line ends mended the hook runs, so what it needs is worth knowing now.
            if matches!(fault, None | Some((HookFaultKind::CarriageReturn, _))) {
                runs.extend(self.runs(RunPhase::CommitHook, &hook, script, &mut available));
            }
            self.faults.extend(fault.map(|(kind, place)| HookFault { hook, kind, place }));
        }
        runs
    }

    /// A folder is in use too if a hook links or calls into it.
    fn unused_runs(&mut self, used: &[HooksFolder], traced: &[Run<'a>]) -> Vec<Run<'a>> {
        let repo = self.tracer.repo;
        let steps = traced.iter().flat_map(|run| &run.steps);
        let mut files: Vec<&Path> = steps.map(|step| step.invocation.place.file.path()).collect();
        files.dedup();
        let reached: Vec<PathBuf> = files.into_iter().map(|file| repo.real_path(file)).collect();
        let is_used = |folder: &PathBuf| {
            let paths = used.iter().map(|it| &it.path).chain(&reached);
            paths.into_iter().any(|path| path.starts_with(folder))
        };
        let unused = tracked_hooks_folders(repo).into_iter().filter(|folder| !is_used(folder));
        let as_configured = |path| HooksFolder { path, is_per_worktree: true, is_recreated: true };
        self.managed.clear();
        let mut runs: Vec<Run<'a>> = unused
            .flat_map(|it| self.commit_runs(&as_configured(it), Checkout::Worktree))
            .collect();
        let is_in_use = |it: &HookManager| {
            traced.iter().flat_map(|run| &run.steps).any(|step| it.may_run(&*step.line))
        };
        for manager in HookManager::configured(repo).into_iter().filter(|it| !is_in_use(it)) {
            let mut available = Resources::after(self.provisioned);
            let hooks = COMMIT_HOOKS.into_iter().filter(|it| self.lets_run(it));
            for (hook, script) in
                hooks.filter_map(|name| ManagedHooks::from(manager).hook(name, repo))
            {
                let hook = StageHook { hook, checkout: Checkout::Worktree, manager: Some(manager) };
                runs.extend(self.runs(RunPhase::CommitHook, &hook, script, &mut available));
            }
        }
        runs
    }

    fn lets_run(&self, name: &str) -> bool {
        self.target == Target::Sandbox || confinement::HOOKS.contains(&name)
    }

    fn read(
        &self,
        folder: &HooksFolder,
        name: &'static str,
        checkout: Checkout,
    ) -> Option<(StageHook, HookScript)> {
        let repo = self.tracer.repo;
        self.lets_run(name).then_some(())?;
        if let Some(hook) = repo.hook(folder, name) {
            let script = hook_script(&hook, repo)?;
            return Some((StageHook { hook, checkout, manager: None }, script));
        }
        self.managed.iter().find_map(|managed| {
            let (hook, script) = managed.hook(name, repo)?;
            Some((StageHook { hook, checkout, manager: Some(managed.manager) }, script))
        })
    }

    fn runs(
        &self,
        phase: RunPhase,
        hook: &StageHook,
        script: HookScript,
        available: &mut Resources<'_>,
    ) -> Vec<Run<'a>> {
        let run =
            |call| Run { hook: Some(hook.clone()), ..self.tracer.run(phase, call, available) };
        script.calls.into_iter().map(run).collect()
    }
}

/// A commit hook that does not do in a stage what it does for its author.
pub(crate) struct HookFault {
    pub(crate) hook: StageHook,
    pub(crate) kind: HookFaultKind,
    /// The line of the hook that shows it.
    pub(crate) place: Place,
}

pub(crate) enum HookFaultKind {
    /// A worktree lacks this folder, or the hook in it, and commits without the hook.
    Skipped(HooksFolder),
    /// A worktree lacks this file, which the hook sources, and cannot commit.
    LacksHelper(PathBuf),
    /// The `#!` line ends in CRLF, and git cannot start the hook.
    CarriageReturn,
}

fn fault_in(
    hook: &Hook,
    script: &HookScript,
    folder: &HooksFolder,
    repo: &Repo,
) -> Option<(HookFaultKind, Place)> {
    let (first_line, span) = script.file.lines().next()?;
    let is_lacking = |helper: &Path| {
        folder.is_per_worktree && !folder.is_recreated && repo.is_committed(helper) == Some(false)
    };
    let has_return =
        first_line.starts_with("#!") && script.file.text()[span.end..].starts_with('\r');
    match &script.husky_helper {
        _ if hook.state == HookState::Absent => {
            Some((HookFaultKind::Skipped(folder.clone()), script.file.place(span)))
        }
        _ if hook.state != HookState::Runs => None,
        // Only bash carries on after a `.` that fails.
        Some((line, helper)) if is_lacking(helper) && !first_line.contains("bash") => {
            Some((HookFaultKind::LacksHelper(helper.clone()), line.clone()))
        }
        _ if has_return && folder.husky_folder().is_none() => {
            Some((HookFaultKind::CarriageReturn, script.file.place(span)))
        }
        _ => None,
    }
}

/// How the provision entries change which hooks git finds, in order.
fn setups_in<'r>(provision: &'r [Run<'_>]) -> impl Iterator<Item = &'r HooksSetup> {
    let needs = provision.iter().flat_map(|run| &run.steps).flat_map(|step| &step.needs);
    needs.filter_map(|need| if let ToolNeed::Hooks(setup) = need { Some(setup) } else { None })
}
