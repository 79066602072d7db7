//! Each package's tests, which loom may select whatever the plan's checks are.

use std::path::{Path, PathBuf};

use super::scope::Scope;
use crate::Place;
use crate::analysis::{self, Analysis};
use crate::inventory::commands;
use crate::inventory::need::{Need, Phase};
use crate::inventory::visit::Visit;
use crate::needs::{Asset, Layer};
use crate::plan::{CheckKind, Stage};
use crate::registries::Registry;
use crate::repo::js::JsPackage;
use crate::shell::tools::is_listed;
use crate::source::{Span, Text};

/// Adapters, the file that lists their dependencies, and how loom runs them.
const RUNS: [(&str, &str, &str); 4] = [
    ("cargo-test cargo-nextest", "Cargo.toml", "cargo test"),
    ("go-test", "go.mod", "go test ./..."),
    ("pytest unittest", "uv.lock", "uv run pytest"),
    ("pytest unittest", "requirements.txt", "python3 -m pytest"),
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
    /// This command shows what it fetches.
    Other(&'static str),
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
        RUNS.iter().filter(|it| is_listed(adapter, it.0)).find_map(|(_, manifest, command)| {
            let place = analysis.repo.read(&folder.join(manifest))?.place(Span::empty(0));
            Some(Self { folder: folder.into(), place, sort: Sort::Other(command) })
        })
    }

    pub(super) fn needs<'a>(
        &self,
        analysis: &'a Analysis<'a>,
        stage: &'a Stage,
        scope: &Scope,
    ) -> Vec<Need> {
        let visit = Visit::implied(analysis, stage, self.place.clone(), "the package's test run");
        let visit = Visit { phase: Phase::ImpactTests, runs_as: RUNS_AS, ..visit };
        match self.sort {
            Sort::Js { is_provisioned } => {
                let (visit, layer) = (
                    Visit { is_implied: false, ..visit },
                    is_provisioned.then_some(Layer::Provision),
                );
                vec![commands::of_project(&visit, Registry::Npm, &self.folder, layer)]
            }
            // A warm cache may do, and loom may select none of these tests.
            Sort::Other(command) if scope.touches(&self.folder) => {
                self.needs_of(&visit, command).into_iter().map(Need::in_doubt).collect()
            }
            Sort::Other(_) => Vec::new(),
        }
    }

    fn needs_of(&self, visit: &Visit<'_>, command: &str) -> Vec<Need> {
        let (analysis, script) = (visit.analysis, Text::decoded(command, self.place.clone()));
        let run = analysis.trace(visit.stage, RUNS_AS, &script, &self.folder);
        let fetches = run.steps.iter().flat_map(|step| step.fetches());
        let environment = command.ends_with("pytest").then(|| {
            let is_there =
                analysis.provisioned.has(&Asset::Packages(Registry::Pypi, self.folder.clone()));
            commands::of_project(
                visit,
                Registry::Pypi,
                &self.folder,
                is_there.then_some(Layer::Provision),
            )
        });
        fetches.flat_map(|fetch| commands::of_fetch(visit, fetch)).chain(environment).collect()
    }
}
