//! What the stages will lack, cause by cause. Findings and the inventory are both views of this.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use super::access::Denial;
use super::remedy::{Remedy, is_early};
use super::run::{Run, RunPhase, Step};
use super::{Analysis, Obstacle, steps_of};
use crate::Severity;
use crate::plan::{CheckKind, Ignores, Network, Plan, Stage};
use crate::repo::{FileKind, Glob, paths};
use crate::source::{Place, Span};
use crate::tools::js::{JS, JsPackage};
use crate::tools::{Fetch, Installed, Project, Purpose, Source, When};

/// One cause of unmet needs, with its remedy.
pub(crate) struct Gap<'a, T> {
    /// Where it is reported, and where an ignore comment waives it.
    pub(crate) span: Span,
    pub(crate) severity: Severity,
    pub(crate) stages: Vec<&'a Stage>,
    /// Each time that it shows, the gravest first. Never empty.
    pub(crate) cases: Vec<T>,
    pub(crate) remedy: Remedy,
    /// Whether committed code is sure to have the need, so that meeting it is no guess.
    pub(crate) is_certain: bool,
}

/// A fetch that will be refused.
pub(crate) struct DeniedFetch<'a> {
    /// The first of `stages`.
    pub(crate) stage: &'a Stage,
    /// All that lack the same hosts. A hook runs in every stage.
    pub(crate) stages: Vec<&'a Stage>,
    pub(crate) run: &'a Run<'a>,
    pub(crate) step: &'a Step,
    pub(crate) fetch: &'a Fetch,
    pub(crate) denial: Denial<'a>,
}

/// One stage's use of an install that is not there.
pub(crate) struct MissingInstall<'a> {
    pub(crate) stage: &'a Stage,
    pub(crate) run: &'a Run<'a>,
    pub(crate) step: &'a Step,
    pub(crate) used: &'a Installed,
}

/// Each kind has a rule of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum GapKind {
    Registry,
    ColdCache,
    Network,
    Hook,
    Packages,
    Install,
    EarlyInstall,
    Contract,
}

/// What becomes of an unmet need.
#[derive(Clone)]
pub(crate) enum Outcome {
    Remedy(Remedy),
    /// An ignore comment or the config says to overlook it.
    Waived,
}

/// The outcome of every gap, by the needs that it is made of. A stage is known by its index.
#[derive(Default)]
pub(crate) struct Outcomes {
    fetches: HashMap<(usize, *const Fetch), Outcome>,
    installs: HashMap<(usize, Project), Outcome>,
    packages: HashMap<Project, Outcome>,
}

impl GapKind {
    /// The id of its rule.
    pub(crate) const fn id(self) -> &'static str {
        match self {
            Self::Registry => "registry-unreachable",
            Self::ColdCache => "registry-cold-cache",
            Self::Network => "network-unreachable",
            Self::Hook => "hook-needs-registry",
            Self::Packages => "js-package-unprovisioned",
            Self::Install => "tool-not-provisioned",
            Self::EarlyInstall => "before-stage-needs-provision",
            Self::Contract => "contract-cannot-run",
        }
    }

    /// The name of its rule's group.
    fn group(self) -> &'static str {
        match self {
            Self::Registry | Self::ColdCache | Self::Network => "network",
            Self::Hook => "hooks",
            Self::Contract => "contracts",
            Self::Packages | Self::Install | Self::EarlyInstall => "provision",
        }
    }

    fn of_fetch(run: &Run<'_>, fetch: &Fetch) -> Self {
        match (fetch.when, fetch.source) {
            _ if run.hook.is_some() => Self::Hook,
            (When::ColdCache, _) => Self::ColdCache,
            (_, Source::Registry(_)) => Self::Registry,
            (_, Source::Other(_)) => Self::Network,
        }
    }
}

impl<'a> Analysis<'a> {
    pub(crate) fn fetch_gaps(&'a self, kind: GapKind) -> Vec<Gap<'a, DeniedFetch<'a>>> {
        let cause = |it: &DeniedFetch<'_>| {
            let is_incidental = kind == GapKind::ColdCache || it.fetch.goal.is_some();
            let cache = it.fetch.cache.clone().filter(|_| is_incidental);
            let is_shared = is_incidental || kind == GapKind::Hook;
            ((!is_shared).then(|| it.span(self.plan)), cache, it.denial.hosts.clone())
        };
        let gap = |mut cases: Vec<DeniedFetch<'a>>| {
            cases.sort_by_key(|it| (it.severity(), it.step.invocation.failure));
            let remedy_for = |it: &DeniedFetch<'a>| {
                self.remedy_for_fetch(it.stage, it.run.phase, it.step, it.fetch)
            };
            // Hosts that one case needs anyway serve the others too.
            let is_provision = |it: &Remedy| matches!(it, Remedy::Provision(_));
            let remedy = cases
                .iter()
                .map(remedy_for)
                .find(|it| !is_provision(it))
                .unwrap_or_else(|| remedy_for(&cases[0]));
            let stages = distinct_stages(cases.iter().flat_map(|it| it.stages.iter().copied()));
            Gap {
                span: cases[0].span(self.plan),
                severity: cases[0].severity(),
                is_certain: cases.iter().any(|it| it.is_certain(self)),
                stages,
                cases,
                remedy,
            }
        };
        grouped(self.denied_fetches(self.runs(), kind), cause).into_iter().map(gap).collect()
    }

    pub(crate) fn denied_fetches(
        &'a self,
        runs: &'a [Run<'a>],
        kind: GapKind,
    ) -> impl Iterator<Item = DeniedFetch<'a>> {
        runs.iter().flat_map(move |run| {
            let alike = LazyCell::new(move || grouped(run.stages(self.plan), |it| it.own_access()));
            let fetches = steps_of(slice::from_ref(run))
                .flat_map(|(_, step)| step.fetches().map(move |fetch| (step, fetch)))
                .filter(move |(_, fetch)| GapKind::of_fetch(run, fetch) == kind);
            fetches.flat_map(move |(step, fetch)| self.denials(run, step, fetch, &alike))
        })
    }

    /// Judges `fetch` once for each group of stages, and joins the groups that fare the same.
    fn denials(
        &'a self,
        run: &'a Run<'a>,
        step: &'a Step,
        fetch: &'a Fetch,
        groups: &[Vec<&'a Stage>],
    ) -> Vec<DeniedFetch<'a>> {
        let mut denied: Vec<DeniedFetch<'a>> = Vec::new();
        for group in groups {
            let stage = group[0];
            let Some(denial) = self.denial(stage, run.phase, fetch) else { continue };
            let is_same = |it: &&mut DeniedFetch<'_>| {
                (&it.denial.hosts, it.denial.severity) == (&denial.hosts, denial.severity)
            };
            match denied.iter_mut().find(is_same) {
                Some(same) => same.stages.extend(group),
                None => {
                    let stages = group.clone();
                    denied.push(DeniedFetch { stage, stages, run, step, fetch, denial });
                }
            }
        }
        denied
    }

    /// The JS packages whose tests may run in a worktree, and need an install there.
    ///
    /// loom demands an entry at or above each package with a runner. Where there is or will be one,
    /// a sample or a package without tests counts only if a stage works in it.
    pub(crate) fn tested_js_packages(&self) -> Vec<JsPackage> {
        let (plan, repo) = (self.plan, self.repo);
        let is_touched = |folder: &Path| {
            plan.stages.iter().filter(|it| it.has_worktree()).any(|stage| {
                let files = stage.files.iter().map(|it| self.path_in(stage, Glob::split(it).0));
                files.chain([self.folder_of(stage)]).any(|it| it.starts_with(folder))
            })
        };
        let packages = repo.js_packages().into_iter().filter(JsPackage::needs_install);
        let packages: Vec<(bool, JsPackage)> =
            packages.map(|it| (!it.is_bystander(repo) || is_touched(&it.folder), it)).collect();
        let entries = plan.provision.iter().map(|it| paths::join(repo.top(), it.folder()));
        let due = packages
            .iter()
            .filter(|(matters, it)| *matters && !self.provisions(it))
            .map(|(_, it)| repo.install_root(&it.folder));
        let covered: HashSet<PathBuf> = entries.chain(due).collect();
        let counts = |(matters, it): &(bool, JsPackage)| {
            *matters || !it.folder.ancestors().skip(1).any(|it| covered.contains(it))
        };
        packages.into_iter().filter(counts).map(|(_, it)| it).collect()
    }

    /// The JS packages with tests that no entry installs, workspace by workspace.
    pub(crate) fn package_gaps(&'a self) -> Vec<Gap<'a, JsPackage>> {
        let (plan, repo) = (self.plan, self.repo);
        let is_damaged = plan.provision.entry.as_ref().is_some_and(|it| plan.is_damaged(it.span()));
        if plan.is_version_1() || is_damaged {
            return Vec::new();
        }
        let lacking = self.tested_js_packages().into_iter().filter(|it| !self.provisions(it));
        let root_of = |it: &JsPackage| repo.install_root(&it.folder);
        let may_be_hidden = self.has_opaque_entry();
        let gap = |cases: Vec<JsPackage>| {
            let is_sure = !may_be_hidden && cases.iter().any(|it| it.committed);
            Gap {
                span: plan.provision_span(),
                severity: if is_sure { Severity::Error } else { Severity::Warning },
                stages: plan.stages.iter().filter(|stage| stage.has_worktree()).collect(),
                is_certain: is_sure,
                remedy: self.remedy_for_project(&JS.at(&cases[0].folder)),
                cases,
            }
        };
        grouped(lacking, root_of).into_iter().map(gap).collect()
    }

    /// The installs that commands lack, and that no other gap explains.
    pub(crate) fn install_gaps(&'a self) -> Vec<Gap<'a, MissingInstall<'a>>> {
        let mut missing: Vec<MissingInstall<'a>> =
            self.missing_installs(self.runs()).filter(|it| it.is_unexplained(self)).collect();
        if !missing.is_empty() {
            let packages = self.package_gaps().into_iter().flat_map(|gap| gap.cases);
            let reported: HashSet<Project> =
                packages.map(|it| self.whole_of(&JS.at(it.folder))).collect();
            missing.retain(|it| {
                !(it.stage.has_worktree() && reported.contains(&self.whole_of(&it.used.project)))
            });
        }
        let cause = |it: &MissingInstall<'_>| {
            (self.whole_of(&it.used.project), it.used.advice.clone(), it.stage.has_worktree())
        };
        let causes = grouped(missing, cause);
        causes.into_iter().map(|cases| self.install_gap(cases)).collect()
    }

    /// The `before_stage` checks that use what `provision` installs later.
    pub(crate) fn early_install_gaps(&'a self) -> Vec<Gap<'a, MissingInstall<'a>>> {
        let early = self
            .missing_installs(self.runs())
            .filter(|it| it.stage.has_worktree() && it.comes_too_early(self));
        let causes = grouped(early, |it| {
            (it.run.launcher_of(it.step).origin().span, it.used.project.clone())
        });
        causes.into_iter().map(|cases| self.install_gap(cases)).collect()
    }

    pub(crate) fn outcomes(&'a self) -> Outcomes {
        let (mut ignores, mut outcomes) = (Ignores::of(self.plan), Outcomes::default());
        let mut outcome = |kind: GapKind, span: Span, remedy: Remedy| {
            let is_waived = self.config.ignored.contains(kind.id())
                || ignores.hide(kind.id(), kind.group(), span);
            if is_waived { Outcome::Waived } else { Outcome::Remedy(remedy) }
        };
        for kind in [GapKind::Registry, GapKind::ColdCache, GapKind::Network, GapKind::Hook] {
            for gap in self.fetch_gaps(kind) {
                let outcome = outcome(kind, gap.span, gap.remedy);
                let keys = gap.cases.iter().flat_map(|it| {
                    it.stages.iter().map(|stage| (stage.index, std::ptr::from_ref(it.fetch)))
                });
                outcomes.fetches.extend(keys.map(|key| (key, outcome.clone())));
            }
        }
        for (kind, gaps) in [
            (GapKind::Install, self.install_gaps()),
            (GapKind::EarlyInstall, self.early_install_gaps()),
        ] {
            for gap in gaps {
                let outcome = outcome(kind, gap.span, gap.remedy);
                let keys = gap.cases.iter().map(|it| (it.stage.index, it.used.project.clone()));
                outcomes.installs.extend(keys.map(|key| (key, outcome.clone())));
            }
        }
        for gap in self.contract_gaps() {
            let outcome = outcome(GapKind::Contract, gap.span, gap.remedy);
            for case in gap.cases {
                let (stage, outcome) = (case.contract.stage.index, outcome.clone());
                match case.obstacle {
                    Obstacle::Fetch(it) => {
                        outcomes.fetches.insert((stage, std::ptr::from_ref(it.fetch)), outcome)
                    }
                    Obstacle::Install(it) => {
                        outcomes.installs.insert((stage, it.used.project.clone()), outcome)
                    }
                    Obstacle::OffPath(_) | Obstacle::NoLoader(_) => None,
                };
            }
        }
        for gap in self.package_gaps() {
            let outcome = outcome(GapKind::Packages, gap.span, gap.remedy);
            let members = self.repo.installed_together(&gap.cases[0].folder).into_iter();
            outcomes.packages.extend(members.map(|it| (JS.at(it), outcome.clone())));
        }
        outcomes
    }

    /// The project whose one install takes in `project`.
    pub(super) fn whole_of(&self, project: &Project) -> Project {
        if *project.ecosystem == JS {
            JS.at(self.repo.install_root(&project.folder))
        } else {
            project.clone()
        }
    }

    pub(super) fn missing_installs(
        &'a self,
        runs: &'a [Run<'a>],
    ) -> impl Iterator<Item = MissingInstall<'a>> {
        let steps = steps_of(runs)
            .filter(|(run, step)| step.must_succeed() && run.phase != RunPhase::CheckoutHook);
        steps.flat_map(move |(run, step)| {
            step.uses().filter(|used| used.provider.is_none()).flat_map(move |used| {
                let stages = run
                    .stages(self.plan)
                    .filter(move |it| !self.agent_fetches(it, run.phase, used));
                stages.map(move |stage| MissingInstall { stage, run, step, used })
            })
        })
    }

    /// Whether the agent's own builds have fetched what is `used` by the time of `phase`.
    pub(crate) fn agent_fetches(&self, stage: &Stage, phase: RunPhase, used: &Installed) -> bool {
        let follows_work = !is_early(phase) && phase != RunPhase::Provision;
        let reaches = |host: &String| self.reaches(stage, RunPhase::Implementation, host);
        follows_work && used.agents_hosts.as_ref().is_some_and(|hosts| hosts.iter().all(reaches))
    }

    fn install_gap(&'a self, mut cases: Vec<MissingInstall<'a>>) -> Gap<'a, MissingInstall<'a>> {
        cases.sort_by_cached_key(|it| it.severity(self));
        let MissingInstall { run, step, .. } = cases[0];
        Gap {
            span: run
                .stage
                .map_or(self.plan.provision_span(), |_| run.launcher_of(step).origin().span),
            severity: cases[0].severity(self),
            stages: distinct_stages(cases.iter().map(|it| it.stage)),
            is_certain: cases.iter().any(|it| self.is_sure_to_run(it.run, it.step)),
            remedy: self.remedy_for_use(&cases[0]),
            cases,
        }
    }

    /// Whether every stage that gets `run` gets `step` too, from files as they are committed.
    fn is_sure_to_run(&self, run: &Run<'_>, step: &Step) -> bool {
        let invocation = &step.invocation;
        let mut places = invocation.trail.iter().map(|it| &it.place).chain([&invocation.place]);
        run.is_switched_on() && !invocation.may_never_run() && places.all(|it| self.is_shared(it))
    }

    fn is_shared(&self, place: &Place) -> bool {
        Arc::ptr_eq(&place.file, &self.plan.file) || self.repo.is_as_committed(&place.file)
    }

    /// Whether an entry may install something that cannot be seen, as `$TOOL install` may.
    fn has_opaque_entry(&self) -> bool {
        let is_opaque = |step: &Step| {
            step.invocation.program().is_none()
                || (step.invocation.folder.is_none() && step.installs().next().is_some())
        };
        let mut entries = self.runs().iter().filter(|run| run.phase == RunPhase::Provision);
        entries.any(|run| !run.untraced.is_empty() || run.steps.iter().any(is_opaque))
    }
}

impl Outcomes {
    pub(crate) fn of_fetch(&self, stage: &Stage, fetch: &Fetch) -> Option<&Outcome> {
        self.fetches.get(&(stage.index, std::ptr::from_ref(fetch)))
    }

    pub(crate) fn of_install(&self, stage: &Stage, project: &Project) -> Option<&Outcome> {
        let of_package = || self.packages.get(project).filter(|_| stage.has_worktree());
        self.installs.get(&(stage.index, project.clone())).or_else(of_package)
    }
}

impl DeniedFetch<'_> {
    /// A hook is written nowhere in the plan, so it is placed at the domains, or the nearest key to them.
    pub(crate) fn span(&self, plan: &Plan) -> Span {
        self.span_in(self.stage, plan)
    }

    pub(crate) fn span_in(&self, stage: &Stage, plan: &Plan) -> Span {
        if self.run.hook.is_none() {
            return self.step.invocation.origin().span;
        }
        let sandbox = || plan.sandbox.entry.as_ref().map_or(plan.span(), |entry| entry.key.span);
        plan.policy(stage).network().map_or_else(sandbox, Network::span)
    }

    pub(super) fn is_certain(&self, analysis: &Analysis<'_>) -> bool {
        !self.fetch.is_doubtful
            && analysis.is_sure_to_run(self.run, self.step)
            && self.fetch.chosen_at.iter().all(|it| analysis.is_shared(it))
    }

    pub(super) fn severity(&self) -> Severity {
        if self.run.is_switched_on() && !self.step.invocation.may_never_run() {
            self.denial.severity
        } else {
            Severity::Warning
        }
    }
}

impl MissingInstall<'_> {
    fn is_before_stage(&self) -> bool {
        self.run.phase == RunPhase::Check(CheckKind::BeforeStage)
    }

    fn comes_too_early(&self, analysis: &Analysis<'_>) -> bool {
        let installs_it =
            self.step.fetches().next().is_some() && self.step.installs().next().is_some();
        self.is_before_stage() && analysis.installs(&self.used.project) && !installs_it
    }

    /// Whether no other gap speaks of it, and the main checkout does not serve it.
    pub(super) fn is_unexplained(&self, analysis: &Analysis<'_>) -> bool {
        let is_there =
            || analysis.repo.kind_of(&self.used.project.install_folder()) == FileKind::Folder;
        let is_served = !self.stage.has_worktree() && (self.is_before_stage() || is_there());
        !is_served && !self.comes_too_early(analysis) && self.step.fetches().next().is_none()
    }

    pub(super) fn severity(&self, analysis: &Analysis<'_>) -> Severity {
        let registry = self.used.project.ecosystem.registry;
        let mut hosts = registry
            .into_iter()
            .flat_map(|it| analysis.config.registries().hosts(it, Purpose::Everything));
        let agent_may_install = !self.is_before_stage()
            && hosts.all(|host| analysis.reaches(self.stage, RunPhase::Implementation, &host));
        let is_sure =
            self.run.stage.is_some() && self.stage.has_worktree() && !self.used.may_borrow;
        if is_sure && !agent_may_install { Severity::Error } else { Severity::Warning }
    }
}

pub(super) fn distinct_stages<'a>(stages: impl Iterator<Item = &'a Stage>) -> Vec<&'a Stage> {
    let mut seen = foldhash::HashSet::default();
    stages.filter(|stage| seen.insert(stage.index)).collect()
}

/// The items that share a `cause`, in the order that each cause first appears.
pub(crate) fn grouped<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    cause: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut indices = foldhash::HashMap::<K, usize>::default();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        let index = *indices.entry(cause(&item)).or_insert(groups.len());
        match groups.get_mut(index) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
