//! The commands that loom builds for contracts, traced like checks, and what keeps them from running.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::PathBuf;

use super::gaps::{DeniedFetch, GapKind, MissingInstall, distinct_stages, grouped};
use super::run::Tracer;
use super::{Analysis, Gap, Remedy, Run, RunPhase, Step};
use crate::Severity;
use crate::loom::{self, script};
use crate::plan::{CheckKind, Contract, Plan, Runner, Stage, StageType, Str};
use crate::repo::{Reader, paths};
use crate::shell::Call;
use crate::source::Text;
use crate::tools::js::{JS, missing_setup};
use crate::tools::{OffPath, Packages, Project, Resource, Resources};

pub(crate) struct ContractCommand<'a> {
    /// The contract's `file`, which stands for the command in the plan.
    pub(crate) file: &'a Str,
    /// The words that start the runner. Those that select the test change none of its needs.
    pub(crate) start: &'static str,
    pub(crate) folder: PathBuf,
}

pub(crate) struct ContractRun<'a> {
    pub(crate) stage: &'a Stage,
    pub(crate) command: ContractCommand<'a>,
    /// With the stage's `setup` in front, and the access of a criterion.
    pub(crate) run: Run<'a>,
}

pub(crate) struct BlockedContract<'a> {
    pub(crate) contract: &'a ContractRun<'a>,
    pub(crate) obstacle: Obstacle<'a>,
}

pub(crate) enum Obstacle<'a> {
    Fetch(DeniedFetch<'a>),
    Install(MissingInstall<'a>),
    OffPath(&'a OffPath),
    /// The runner finds no package without this `setup` entry.
    NoLoader(&'static str),
}

impl<'a> ContractCommand<'a> {
    /// Nothing if the runner is unknown, or no package holds the file yet.
    fn of(
        stage: &Stage,
        contract: &'a Contract,
        packages: &Packages<'_>,
        repo: &Reader<'_>,
    ) -> Option<Self> {
        let file = contract.file.as_ref().filter(|file| !file.is_blank())?;
        let path = paths::join(&paths::join(repo.top(), stage.folder()), paths::within_depth(file));
        let owner = packages.owner_of(&path);
        let runner = match &contract.runner {
            Some(name) => Runner::named(name)?,
            None => packages.suite_in(owner?)?.runner,
        };
        let package = loom::contracts::package(runner, &path, owner, repo)?;
        let folder = match &contract.cwd {
            Some(cwd) => paths::join(repo.top(), paths::within_depth(cwd)),
            None => package.to_path_buf(),
        };
        Some(Self { file, start: loom::contracts::start(runner, &folder, repo), folder })
    }
}

pub(super) fn trace<'a>(
    tracer: &Tracer<'a>,
    plan: &'a Plan,
    provisioned: &Resources<'_>,
) -> Vec<ContractRun<'a>> {
    let repo = tracer.repo;
    let packages = LazyCell::new(|| Packages::of(repo));
    let stages = plan
        .stages_of(StageType::Standard)
        .filter(|_| !plan.is_version_1() && repo.root().is_some());
    let commands = stages.flat_map(|stage| {
        let commands =
            stage.contracts.iter().filter_map(|it| ContractCommand::of(stage, it, &packages, repo));
        // The contracts of a stage that start alike fare alike.
        let alike = grouped(commands, |it| (it.start, it.folder.clone()));
        alike.into_iter().filter_map(move |same| Some((stage, same.into_iter().next()?)))
    });
    let traced = commands.map(|(stage, command)| {
        let text = Text::decoded(command.start, command.file.place());
        let call = Call {
            folder: Some(command.folder.clone()),
            ..script::criterion(stage, Some(&text), repo)
        };
        let phase = RunPhase::Check(CheckKind::Acceptance);
        let mut run = Run {
            stage: Some(stage),
            ..tracer.run(phase, call, &mut Resources::after(provisioned))
        };
        // The stage's own checks show what `setup` does in their folder.
        let is_in_working_dir = command.folder == paths::join(repo.top(), stage.folder());
        for step in &mut run.steps {
            step.is_repeat =
                is_in_working_dir && !command.file.span.contains(step.invocation.origin().span);
        }
        ContractRun { stage, command, run }
    });
    traced.collect()
}

impl<'a> Analysis<'a> {
    /// What stops a contract's command, unless another gap has the same cause.
    pub(crate) fn contract_gaps(&'a self) -> Vec<Gap<'a, BlockedContract<'a>>> {
        let explained = LazyCell::new(|| self.projects_in_gaps());
        let blocked = self.contracts.iter().filter_map(|contract| {
            Some(BlockedContract { contract, obstacle: self.obstacle(&contract.run)? })
        });
        let blocked = blocked.filter(|it| {
            it.obstacle.project().is_none_or(|it| !explained.contains(&self.whole_of(&it)))
        });
        let cause = |it: &BlockedContract<'a>| {
            let ContractCommand { start, folder, .. } = &it.contract.command;
            (*start, folder.clone(), std::mem::discriminant(&it.obstacle))
        };
        let gap = |mut cases: Vec<BlockedContract<'a>>| {
            cases.sort_by_cached_key(|it| it.obstacle.severity(self));
            let BlockedContract { contract, obstacle } = &cases[0];
            let (stage, phase) = (contract.stage, contract.run.phase);
            Gap {
                span: contract.command.file.span,
                severity: obstacle.severity(self),
                stages: distinct_stages(cases.iter().map(|it| it.contract.stage)),
                is_certain: !matches!(obstacle, Obstacle::Fetch(it) if !it.is_certain(self)),
                remedy: match obstacle {
                    Obstacle::Fetch(it) => self.remedy_for_fetch(stage, phase, it.step, it.fetch),
                    Obstacle::Install(it) => self.remedy_for_use(it),
                    Obstacle::OffPath(_) | Obstacle::NoLoader(_) => {
                        Remedy::Manual(contract.advice_on(obstacle, self))
                    }
                },
                cases,
            }
        };
        grouped(blocked, cause).into_iter().map(gap).collect()
    }

    fn obstacle(&'a self, run: &'a Run<'a>) -> Option<Obstacle<'a>> {
        let runs = std::slice::from_ref(run);
        let kinds = [GapKind::Registry, GapKind::Network, GapKind::ColdCache];
        let fetch = kinds.into_iter().flat_map(|kind| self.denied_fetches(runs, kind)).next();
        let install = || self.missing_installs(runs).find(|it| it.is_unexplained(self));
        let loader = || {
            let step = run.steps.last().filter(|it| !run.may_change_path_for(it))?;
            missing_setup(self.repo, &step.invocation, step.tests.as_ref()?.runner())
        };
        let off_path = || run.off_path().find(|(step, _)| !step.is_repeat);
        (fetch.map(Obstacle::Fetch))
            .or_else(|| install().map(Obstacle::Install))
            .or_else(|| off_path().map(|(_, it)| Obstacle::OffPath(it)))
            .or_else(|| loader().map(Obstacle::NoLoader))
    }

    /// The projects whose missing install or download the plan's own commands report.
    fn projects_in_gaps(&'a self) -> HashSet<Project> {
        let kinds = [GapKind::Registry, GapKind::Network, GapKind::ColdCache];
        let fetches = kinds.into_iter().flat_map(|kind| self.denied_fetches(self.runs(), kind));
        let installs = self.install_gaps().into_iter().flat_map(|gap| gap.cases);
        let obstacles = fetches.map(Obstacle::Fetch).chain(installs.map(Obstacle::Install));
        let packages = self.package_gaps().into_iter().flat_map(|gap| gap.cases);
        let packages = packages.map(|it| JS.at(it.folder));
        obstacles
            .filter_map(|it| it.project())
            .chain(packages)
            .map(|it| self.whole_of(&it))
            .collect()
    }
}

impl ContractRun<'_> {
    /// The `setup` entry that clears `obstacle`, if one entry serves the criteria as well.
    pub(crate) fn setup_for(
        &self,
        obstacle: &Obstacle<'_>,
        analysis: &Analysis<'_>,
    ) -> Option<String> {
        let folder =
            Some(&self.command.folder).filter(|it| **it == analysis.folder_of(self.stage))?;
        match obstacle {
            Obstacle::OffPath(missed) => {
                let script = paths::relative_text(folder, &missed.folder.join("activate"));
                Some(format!(". {}", shlex::try_quote(&script).ok()?))
            }
            Obstacle::NoLoader(entry) => Some((*entry).to_owned()),
            Obstacle::Fetch(_) | Obstacle::Install(_) => None,
        }
    }

    fn advice_on(&self, obstacle: &Obstacle<'_>, analysis: &Analysis<'_>) -> String {
        if let Some(entry) = self.setup_for(obstacle, analysis) {
            return format!("add `{entry}` to the stage's `setup`, which loom puts in front");
        }
        let then = match obstacle {
            Obstacle::NoLoader(entry) => format!("add `{entry}` to"),
            _ => "activate the environment in".to_owned(),
        };
        let folder = analysis.repo.display(&self.command.folder);
        format!("make `{folder}` the stage's `working_dir`, and {then} its `setup`")
    }
}

impl Obstacle<'_> {
    fn project(&self) -> Option<Project> {
        let lacking =
            |step: &Step| step.uses().find(|it| it.provider.is_none()).map(|it| it.project.clone());
        match self {
            Self::Fetch(denied) => lacking(denied.step).or_else(|| match &denied.fetch.cache {
                Some(Resource::Cache(project) | Resource::Built(project)) => Some(project.clone()),
                _ => None,
            }),
            Self::Install(missing) => Some(missing.used.project.clone()),
            Self::OffPath(_) | Self::NoLoader(_) => None,
        }
    }

    fn severity(&self, analysis: &Analysis<'_>) -> Severity {
        match self {
            Self::Fetch(denied) => denied.severity(),
            Self::Install(missing) => missing.severity(analysis),
            // Without an install, the plan may be counting on the host that runs loom.
            Self::OffPath(missed) if missed.is_installed => Severity::Error,
            // The test that is yet to be written may import no package.
            Self::OffPath(_) | Self::NoLoader(_) => Severity::Warning,
        }
    }
}
