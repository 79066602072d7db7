//! The needs that no command of the plan spells out: those of the work, and of the repository.

use std::path::{Path, PathBuf};

use super::commands::of_project;
use super::need::{Kind, Need, Phase, Status};
use super::stage::Visit;
use super::{description, hosts};
use crate::analysis::{self, Analysis, Remedy, Run};
use crate::plan::{CheckKind, StageType, Str};
use crate::repo::{Glob, paths};
use crate::source::{Place, Span, Text};
use crate::tools::git::{Submodule, submodules, submodules_recipe};
use crate::tools::js::{Download, JS, JsPackage, downloads};
use crate::tools::{ECOSYSTEMS, Packages, Project, Provider, Resource, Suite};

const RUNS_AS: analysis::Phase = analysis::Phase::Check(CheckKind::Acceptance);

/// What the repository asks of any stage, found once for all of them.
pub(super) struct RepoNeeds<'a> {
    submodules: Vec<Submodule>,
    downloads: Vec<Download>,
    /// The JS packages with tests, for each of which loom demands an install.
    js_packages: Vec<JsPackage>,
    /// The other packages' tests, which loom may select whatever the plan's checks are.
    selected: Vec<(Project, Run<'a>)>,
}

impl<'a> RepoNeeds<'a> {
    pub(super) fn of(analysis: &Analysis<'a>) -> Self {
        let repo = analysis.repo;
        // Version 1 has no impact-selected tests.
        let selects = !analysis.plan.is_version_1();
        let packages = Packages::of(repo);
        let suites = packages.suites().filter(|_| selects);
        Self {
            submodules: submodules(repo),
            downloads: downloads(repo),
            js_packages: repo
                .js_packages()
                .into_iter()
                .filter(|it| selects && it.needs_install())
                .collect(),
            selected: suites
                .filter_map(|(project, suite)| selected_run(analysis, project, &suite))
                .collect(),
        }
    }

    pub(super) fn needs(&self, work: &Visit<'_>) -> Vec<Need> {
        let mut needs = description::needs(work);
        needs.extend(work.stage.files.iter().filter_map(|it| of_manifest(work, it)).flatten());
        // The main checkout, where a knowledge stage works, has all the rest already.
        if !work.stage.has_worktree() {
            return needs;
        }
        let area = work_area(work);
        let touches = |package: &Path| {
            area.iter().any(|it| it.starts_with(package) || package.starts_with(it))
        };
        needs.extend(self.submodules.iter().map(|it| of_submodule(work, it)));
        let downloads = self.downloads.iter().filter(|it| touches(&it.recipe.folder));
        needs.extend(downloads.flat_map(|it| of_download(work, it)));
        for package in &self.js_packages {
            let provider = work.analysis.provisions(package).then_some(Provider::Provision);
            needs.push(of_project(
                &in_tests(work, package.manifest.place()),
                &JS.at(&package.folder),
                provider,
            ));
        }
        let selected = self.selected.iter().filter(|(project, _)| touches(&project.folder));
        needs.extend(selected.flat_map(|(project, run)| of_selected(work, project, run)));
        needs
    }
}

/// Where a stage works. One that lists no `files` may touch anything under its `working_dir`.
fn work_area(Visit { analysis, stage, .. }: &Visit<'_>) -> Vec<PathBuf> {
    let folder = analysis.folder_of(stage);
    match stage.kind {
        StageType::Knowledge | StageType::KnowledgeDistill => Vec::new(),
        StageType::Standard if !stage.files.is_empty() => {
            stage.files.iter().map(|glob| paths::join(&folder, Glob::split(glob).0)).collect()
        }
        _ => vec![folder],
    }
}

/// A manifest among a stage's `files` means that its agent will add dependencies. Tracing the
/// command that does so finds the project's own mirrors.
fn of_manifest(work: &Visit<'_>, entry: &Str) -> Option<Vec<Need>> {
    let (analysis, name, (fixed, _)) =
        (work.analysis, entry.rsplit('/').next()?, Glob::split(entry));
    let folder = analysis.path_in(work.stage, fixed.strip_suffix(name).unwrap_or(fixed));
    let command = ECOSYSTEMS.iter().find_map(|it| (it.adding)(analysis.repo, &folder, name))?;
    let run =
        analysis.trace(work.stage, work.runs_as, &Text::decoded(&command, entry.place()), &folder);
    Some(hosts_of(&work.at(entry.place(), format!("a change to `{name}`")), &run).collect())
}

fn of_submodule(work: &Visit<'_>, Submodule { path, place }: &Submodule) -> Need {
    let visit = Visit { phase: Phase::Checkout, ..work.at(place.clone(), "the submodule") };
    let need = |status| visit.need(Kind::Path, path, status, "is empty in a new worktree");
    let repo = work.analysis.repo;
    if work.analysis.prepares(&Resource::File(repo.top().join(path))) {
        need(Status::Provisioned)
    } else if work.can_provision() {
        need(Status::Missing).with(Remedy::Provision(submodules_recipe(repo)))
    } else {
        let question = "Only a version 2 plan can provision submodules. Does any stage need them?";
        need(Status::Missing).raising(question.to_owned())
    }
}

fn of_download(work: &Visit<'_>, download: &Download) -> Vec<Need> {
    let visit = work.at(download.place.clone(), format!("`{}`", download.dependency));
    let is_made = download.signs.iter().any(|it| work.analysis.prepares(it));
    let need = |host: &&str| {
        let need =
            |status| visit.need(Kind::Network, host, status, "downloads binaries of its own");
        match is_made {
            true => need(Status::Provisioned),
            false if visit.reaches(host) => need(Status::Allowed).with(Remedy::Domains),
            false if visit.can_provision() => {
                need(Status::Missing).with(Remedy::Provision(download.recipe.clone()))
            }
            false => need(Status::Missing).with(Remedy::Domains),
        }
    };
    download.hosts.iter().map(need).collect()
}

/// Every worktree starts out alike, so one trace serves all the stages.
fn selected_run<'a>(
    analysis: &Analysis<'a>,
    project: Project,
    suite: &Suite,
) -> Option<(Project, Run<'a>)> {
    let (manifest, command) = suite.as_selected?;
    let place = analysis.repo.read(&project.folder.join(manifest))?.place(Span::empty(0));
    let stage = analysis.plan.stages.iter().find(|stage| stage.has_worktree())?;
    let run = analysis.trace(stage, RUNS_AS, &Text::decoded(command, place), &project.folder);
    Some((project, run))
}

/// A warm cache may do, and loom may select none of these tests.
fn of_selected(work: &Visit<'_>, project: &Project, run: &Run<'_>) -> Vec<Need> {
    let visit = in_tests(work, run.call.script.place());
    let provider = work.analysis.installs(project).then_some(Provider::Provision);
    let install = (!project.ecosystem.install_folders.is_empty())
        .then(|| of_project(&visit, project, provider));
    hosts_of(&visit, run).chain(install).map(Need::in_doubt).collect()
}

fn in_tests<'a>(work: &Visit<'a>, place: Place) -> Visit<'a> {
    Visit {
        phase: Phase::ImpactTests,
        runs_as: RUNS_AS,
        ..work.at(place, "the package's test run")
    }
}

fn hosts_of(visit: &Visit<'_>, run: &Run<'_>) -> impl Iterator<Item = Need> {
    run.steps
        .iter()
        .flat_map(|step| step.fetches().flat_map(|fetch| hosts::of_fetch(visit, step, fetch)))
}
