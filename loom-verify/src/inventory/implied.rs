//! The needs that no command of the plan spells out: those of the work, and of the repository.

use std::path::{Path, PathBuf};

use super::commands::{agents_install, of_project};
use super::description;
use super::hosts::hosts_of;
use super::need::{Kind, Need, Phase, Status};
use super::stage::Visit;
use crate::Target;
use crate::analysis::{Analysis, Remedy, Run, RunPhase, grouped};
use crate::plan::{CheckKind, StageType, Str};
use crate::repo::{Glob, paths};
use crate::source::{Place, Span, Text};
use crate::tools::git::{Submodule, submodules, submodules_recipe};
use crate::tools::js::{Download, JS, JsPackage, downloads};
use crate::tools::{
    ECOSYSTEMS, Packages, Project, Provider, Resource, Service, Suite, is_sample, services,
};

const RUNS_AS: RunPhase = RunPhase::Check(CheckKind::Acceptance);

/// What the repository asks of any stage, found once for all of them.
pub(super) struct RepoNeeds<'a> {
    submodules: Vec<Submodule>,
    downloads: Vec<Download>,
    /// The JS packages with tests, workspace by workspace.
    js_packages: Vec<Vec<JsPackage>>,
    services: Vec<Service>,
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
            js_packages: grouped(analysis.tested_js_packages(), |it| repo.install_root(&it.folder)),
            services: services(repo),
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
        // A sample counts only for a stage that works inside it.
        let touches = |package: &Path| {
            let is_own = !is_sample(work.analysis.repo, package);
            area.iter().any(|it| it.starts_with(package) || (is_own && package.starts_with(it)))
        };
        needs.extend(self.submodules.iter().map(|it| of_submodule(work, it)));

        let downloads = self.downloads.iter().filter(|it| touches(&it.recipe.folder));
        let root = |package: &Path| work.analysis.repo.install_root(package);
        let is_tested =
            |package| self.js_packages.iter().any(|it| root(&it[0].folder) == root(package));
        needs.extend(downloads.flat_map(|it| of_download(work, it, is_tested(&it.recipe.folder))));
        for packages in &self.js_packages {
            if !work.analysis.plan.is_version_1() {
                needs.extend(of_workspace(work, packages));
            } else if let Some(package) = packages.iter().find(|it| touches(&it.folder)) {
                needs.extend(agents_install(
                    &work.at(package.manifest.place(), ""),
                    &JS.at(&package.folder),
                ));
            }
        }
        let services = self.services.iter().filter(|it| touches(&it.folder));
        needs.extend(services.map(|it| of_service(work, it)));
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

/// One install serves a whole workspace, so it is one need, by the name of its top.
fn of_workspace(work: &Visit<'_>, packages: &[JsPackage]) -> Vec<Need> {
    let analysis = work.analysis;
    let is_lacking = |it: &&JsPackage| {
        !analysis.provisions(it)
            && work.outcomes.of_install(work.stage, &JS.at(&it.folder)).is_some()
    };
    let lacking = packages.iter().find(is_lacking).map(|it| (it, None));
    let served = || {
        packages.iter().find(|it| analysis.provisions(it)).map(|it| (it, Some(Provider::Provision)))
    };
    let needs = |(package, provider): (&JsPackage, _)| {
        of_project(&in_tests(work, package.manifest.place()), &JS.at(&package.folder), provider)
    };
    lacking.or_else(served).map(needs).unwrap_or_default()
}

fn of_service(work: &Visit<'_>, Service { name, place, .. }: &Service) -> Need {
    let question = format!(
        "The repository is set up for a {name} server, and no stage can start a container. Do the tests need it, and can they use an embedded one?"
    );
    in_tests(work, place.clone())
        .need(Kind::Service, name, Status::Unknown, "probably needs this server")
        .raising(question)
}

fn of_submodule(work: &Visit<'_>, Submodule { path, place }: &Submodule) -> Need {
    let visit = Visit { phase: Phase::Checkout, ..work.at(place.clone(), "the submodule") };
    let need = |status| visit.need(Kind::Path, path, status, "is empty in a new worktree");
    let repo = work.analysis.repo;
    if work.analysis.prepares(&Resource::File(repo.top().join(path))) {
        need(Status::Provisioned)
    } else if work.can_provision() && work.analysis.config.target == Some(Target::Sandbox) {
        need(Status::Missing).with(Remedy::Provision(submodules_recipe(repo)))
    } else {
        let question = "Submodules are empty in a stage, and only `provision` under loom 1.1 or 1.2 can check them out. Does any stage need them?";
        need(Status::Unknown).raising(question.to_owned())
    }
}

/// A download is made by a program of the package, so an entry can make it only after an install.
fn of_download(work: &Visit<'_>, download: &Download, is_tested: bool) -> Vec<Need> {
    let (analysis, package) = (work.analysis, JS.at(&download.recipe.folder));
    let visit = work.at(download.place.clone(), format!("`{}`", download.dependency));
    let is_made = download.signs.iter().any(|it| analysis.prepares(it));
    let is_installed = analysis.installs(&package);
    let can_provision =
        visit.can_provision() && (is_installed || analysis.recipe_for(&package).is_ok());
    let need = |host: &&str| {
        let need =
            |status| visit.need(Kind::Network, host, status, "downloads binaries of its own");
        match is_made {
            true => need(Status::Provisioned),
            false if visit.reaches(host) => need(Status::Allowed).with(Remedy::Domains),
            false if can_provision => {
                need(Status::Missing).with(Remedy::Provision(download.recipe.clone()))
            }
            false => need(Status::Missing).with(Remedy::Domains),
        }
    };
    let mut needs: Vec<Need> = download.hosts.iter().map(need).collect();
    // The tests of a package ask for its install themselves.
    let has_entry = needs.iter().any(|it| matches!(it.remedy, Some(Remedy::Provision(_))));
    if has_entry && !is_installed && !is_tested {
        needs.extend(of_project(&visit, &package, None));
    }
    needs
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
    hosts_of(&visit, run).chain(install.into_iter().flatten()).map(Need::in_doubt).collect()
}

fn in_tests<'a>(work: &Visit<'a>, place: Place) -> Visit<'a> {
    Visit {
        phase: Phase::ImpactTests,
        runs_as: RUNS_AS,
        ..work.at(place, "the package's test run")
    }
}
