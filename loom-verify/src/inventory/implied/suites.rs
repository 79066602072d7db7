//! Each package's tests, which loom may select whatever the plan's checks are.

use std::path::{Path, PathBuf};

use super::scope::Scope;
use crate::Place;
use crate::analysis::{self, Analysis, Step};
use crate::inventory::commands;
use crate::inventory::need::{Need, Phase};
use crate::inventory::visit::Visit;
use crate::needs::{Asset, Fetch, Layer};
use crate::plan::{CheckKind, Stage};
use crate::registries::Registry;
use crate::repo::js::JsPackage;
use crate::source::{Span, Text};

/// Adapters, the file that lists their dependencies, and how loom runs them.
const RUNS: &[(&[&str], &str, &str)] = &[
    (&["cargo-test", "cargo-nextest"], "Cargo.toml", "cargo test"),
    (&["go-test"], "go.mod", "go test ./..."),
    (&["pytest", "unittest"], "uv.lock", "uv run pytest"),
    (&["pytest", "unittest"], "requirements.txt", "python3 -m pytest"),
];
const RUNS_AS: analysis::Phase = analysis::Phase::Check(CheckKind::Acceptance);

pub(super) struct Suite {
    folder: PathBuf,
    place: Place,
    sort: Sort,
}

enum Sort {
    /// Its dependencies live in the worktree, and loom demands an entry that installs them.
    Js { is_provisioned: bool },
    /// What its tests fetch, and whether they need a Python environment.
    Other { fetches: Vec<Fetch>, is_python: bool },
}

/// Version 1 has no impact-selected tests.
pub(super) fn find(analysis: &Analysis<'_>) -> Vec<Suite> {
    if analysis.plan.is_version_1() {
        return Vec::new();
    }
    let (js, packages) = (analysis.repo.js_packages(), analysis.repo.packages());
    let js = js.iter().filter(|it| it.needs_install()).map(|it| Suite::js(analysis, it));
    let others = packages
        .with_runners()
        .filter_map(|(it, runner)| Suite::other(analysis, it, runner.adapter));
    js.chain(others).collect()
}

impl Suite {
    fn js(analysis: &Analysis<'_>, package: &JsPackage) -> Self {
        let sort = Sort::Js { is_provisioned: analysis.provisions(package) };
        Self { folder: package.folder.clone(), place: package.manifest.place(), sort }
    }

    fn other(analysis: &Analysis<'_>, folder: &Path, adapter: &str) -> Option<Self> {
        let mut runs = RUNS.iter().filter(|it| it.0.contains(&adapter));
        let (manifest, command) = runs.find_map(|(_, name, command)| {
            Some((analysis.repo.read(&folder.join(name))?, command))
        })?;
        let place = manifest.place(Span::empty(0));
        // Every worktree starts out alike, so one trace serves all the stages.
        let stage = analysis.plan.stages.iter().find(|stage| stage.has_worktree())?;
        let run = analysis.trace(stage, RUNS_AS, &Text::decoded(command, place.clone()), folder);
        let fetches = run.steps.iter().flat_map(Step::fetches).cloned().collect();
        let sort = Sort::Other { fetches, is_python: command.ends_with("pytest") };
        Some(Self { folder: folder.into(), place, sort })
    }

    pub(super) fn needs<'a>(
        &self,
        analysis: &'a Analysis<'a>,
        stage: &'a Stage,
        scope: &Scope,
    ) -> Vec<Need> {
        let visit = Visit::implied(analysis, stage, self.place.clone(), "the package's test run");
        let visit = Visit { phase: Phase::ImpactTests, runs_as: RUNS_AS, ..visit };
        match &self.sort {
            Sort::Js { is_provisioned } => {
                vec![self.install(
                    &Visit { is_implied: false, ..visit },
                    Registry::Npm,
                    *is_provisioned,
                )]
            }
            // A warm cache may do, and loom may select none of these tests.
            Sort::Other { fetches, is_python } if scope.touches(&self.folder) => {
                let hosts = fetches.iter().flat_map(|fetch| commands::of_fetch(&visit, fetch));
                let environment = is_python.then(|| self.python_environment(&visit));
                hosts.chain(environment).map(Need::in_doubt).collect()
            }
            Sort::Other { .. } => Vec::new(),
        }
    }

    fn python_environment(&self, visit: &Visit<'_>) -> Need {
        let packages = Asset::Packages(Registry::Pypi, self.folder.clone());
        self.install(visit, Registry::Pypi, visit.analysis.provisioned.has(&packages))
    }

    fn install(&self, visit: &Visit<'_>, registry: Registry, is_provisioned: bool) -> Need {
        commands::of_project(
            visit,
            registry,
            &self.folder,
            is_provisioned.then_some(Layer::Provision),
        )
    }
}
