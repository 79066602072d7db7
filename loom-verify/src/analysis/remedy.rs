//! The one way to meet each unmet need, which help, fixes, the inventory and `new` all show.

use std::collections::{BTreeSet, HashMap};

use super::Analysis;
use super::access::Access;
use super::gaps::MissingInstall;
use super::run::{Run, RunPhase, Step};
use crate::plan::{CheckKind, Stage};
use crate::tools::js::{JS, downloads};
use crate::tools::{
    Fetch, Part, Project, Recipe, Resource, Resources, Wanted, When, awaited_install,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Remedy {
    Provision(Recipe),
    /// The fetch's hosts belong among the stage's domains.
    Domains,
    /// No edit of the plan is known to do. This says what a person can do, in the manner of a help line.
    Manual(String),
}

/// The parts of each project that commands lack, and those that entries install.
#[derive(Default)]
pub(super) struct PartsByProject {
    lacking: HashMap<Project, BTreeSet<Part>>,
    provisioned: HashMap<Project, BTreeSet<Part>>,
}

impl PartsByProject {
    pub(super) fn of<'r>(
        runs: impl Iterator<Item = &'r Run<'r>>,
        provisioned: &Resources<'_>,
    ) -> Self {
        let mut parts = Self::default();
        let served = runs.filter(|run| !is_early(run.phase) && run.phase != RunPhase::Provision);
        let steps = served
            .filter(|run| run.stage.is_none_or(Stage::has_worktree))
            .flat_map(|run| &run.steps);
        for used in steps.filter(|step| step.must_succeed()).flat_map(Step::uses) {
            parts
                .lacking
                .entry(used.project.clone())
                .or_default()
                .extend(used.lacking.iter().cloned());
        }
        for (project, part) in provisioned.parts() {
            parts.provisioned.entry(project.clone()).or_default().insert(part.clone());
        }
        parts
    }
}

/// Whether `phase` comes before the provision entries.
pub(super) fn is_early(phase: RunPhase) -> bool {
    matches!(phase, RunPhase::CheckoutHook | RunPhase::Check(CheckKind::BeforeStage))
}

impl<'a> Analysis<'a> {
    /// Whether the provision entries run before `phase` of `stage`.
    pub(crate) fn can_provision(&self, stage: &Stage, phase: RunPhase) -> bool {
        stage.has_worktree() && !is_early(phase) && !self.plan.is_version_1()
    }

    /// A provision entry works under both targets, so it comes before a domain.
    pub(crate) fn remedy_for_fetch(
        &self,
        stage: &'a Stage,
        phase: RunPhase,
        step: &Step,
        fetch: &Fetch,
    ) -> Remedy {
        if let Some(advice) = step.uses().find_map(|used| used.advice.clone()) {
            return Remedy::Manual(advice);
        }
        let download =
            self.can_provision(stage, phase).then(|| self.download_of(step, fetch)).flatten();
        if let Some(recipe) = download.as_ref().filter(|it| self.installs(&JS.at(&it.folder))) {
            return Remedy::Provision(recipe.clone());
        }
        let project =
            self.can_provision(stage, phase).then(|| self.install_that_spares(step, fetch));
        if let Some(Ok(recipe)) =
            project.flatten().or(download.map(|it| JS.at(it.folder))).map(|it| self.recipe_for(&it))
        {
            return Remedy::Provision(recipe);
        }
        if let Some(write) =
            step.outside_writes().find(|it| !self.may_write(stage, phase, it.folder))
        {
            return Remedy::Manual(write.advice.to_owned());
        }
        let advice = match self.access(stage, self.phase_of_fetch(stage, phase, fetch)) {
            Access::Closed if self.can_provision(stage, phase) => {
                "fetch it in a `provision` entry, which has the network, and check offline"
            }
            Access::Closed => {
                "check offline, or set `command_confinement: inherit` and allow the hosts"
            }
            _ => return Remedy::Domains,
        };
        Remedy::Manual(advice.to_owned())
    }

    pub(super) fn remedy_for_use(&self, missing: &MissingInstall<'_>) -> Remedy {
        let MissingInstall { stage, run, used, .. } = missing;
        if let Some(advice) = &used.advice {
            return Remedy::Manual(advice.clone());
        }
        if self.can_provision(stage, run.phase)
            && self.installs(&used.project)
            && used.lacking.is_empty()
        {
            return Remedy::Manual("install the development dependencies as well".to_owned());
        }
        self.remedy_for_install(stage, run.phase, &used.project)
    }

    pub(crate) fn remedy_for_install(
        &self,
        stage: &Stage,
        phase: RunPhase,
        project: &Project,
    ) -> Remedy {
        let advice = match phase {
            _ if !stage.has_worktree() => {
                "a knowledge stage gets no provision; install it in the main checkout before the run"
            }
            RunPhase::Check(CheckKind::BeforeStage) if self.installs(project) => {
                "check committed files here, or move the check to `acceptance`"
            }
            RunPhase::Check(CheckKind::BeforeStage) => {
                "check committed files here: nothing is installed yet"
            }
            _ => return self.remedy_for_project(project),
        };
        Remedy::Manual(advice.to_owned())
    }

    pub(super) fn remedy_for_project(&self, project: &Project) -> Remedy {
        match self.recipe_for(project) {
            Ok(recipe) if self.plan.is_version_1() => {
                Remedy::Manual(format!("move to `version: 2` and {}", self.advice_on(&recipe)))
            }
            Ok(recipe) => Remedy::Provision(recipe),
            Err(obstacle) => Remedy::Manual(format!(
                "add a `provision` entry that installs it. Note that {obstacle}"
            )),
        }
    }

    /// The one entry that installs all that the plan's commands lack of `project`, or a clause that
    /// says why there is none.
    pub(crate) fn recipe_for(&self, project: &Project) -> Result<Recipe, String> {
        let of =
            |all: &HashMap<Project, BTreeSet<Part>>| all.get(project).cloned().unwrap_or_default();
        let wanted = Wanted {
            target: self.target,
            parts: of(&self.parts.lacking),
            installed: of(&self.parts.provisioned),
            is_addition: self.installs(project),
        };
        project.recipe(self.repo, &wanted)
    }

    /// The help line for adding `recipe`.
    pub(crate) fn advice_on(&self, recipe: &Recipe) -> String {
        let (command, folder) = (&recipe.command, self.repo.display(&recipe.folder));
        let caveat =
            recipe.caveat.as_ref().map(|it| format!(". Note that {it}")).unwrap_or_default();
        format!("add a `provision` entry that runs `{command}` in `{folder}`{caveat}")
    }

    /// Whether a provision entry installs `project`, be it without its development dependencies.
    pub(crate) fn installs(&self, project: &Project) -> bool {
        self.provisioned.has(&Resource::Packages(project.clone()))
    }

    /// What makes the same download as `fetch` ahead of time, if that is a JS dependency's own.
    fn download_of(&self, step: &Step, fetch: &Fetch) -> Option<Recipe> {
        let cache = fetch.cache.as_ref().filter(|it| matches!(it, Resource::Tool(_)))?;
        let folder = step.invocation.folder.as_deref()?;
        let made = downloads(self.repo).into_iter().filter(|it| it.signs.contains(cache));
        made.map(|it| it.recipe).filter(|it| folder.starts_with(&it.folder)).max()
    }

    /// The project that no entry installs in full, and after whose install `step` would not fetch.
    fn install_that_spares(&self, step: &Step, fetch: &Fetch) -> Option<Project> {
        if let Some(used) = step.uses().find(|used| !used.lacking.is_empty()) {
            return step.installs().next().map(|_| used.project.clone());
        }
        let cached = match &fetch.cache {
            Some(Resource::Cache(project)) if fetch.when == When::ColdCache => {
                Some(project.clone())
            }
            _ => None,
        };
        let lacking =
            step.uses().find(|used| used.provider.is_none()).map(|used| used.project.clone());
        let project = cached.or(lacking).or_else(|| awaited_install(&step.invocation))?;
        (!self.installs(&project)).then_some(project)
    }
}
