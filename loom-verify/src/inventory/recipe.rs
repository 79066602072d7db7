//! The provision entry that would meet a need.

use std::path::Path;

use crate::analysis::Analysis;
use crate::needs::{self, Asset};
use crate::registries::Registry;
use crate::repo::Reader;
use crate::repo::js::Manager;

/// Recipes sort in the order that their entries must run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Recipe {
    layer: Layer,
    pub(super) folder: String,
    pub(super) command: String,
    /// What its user must know or decide.
    pub(super) caveat: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Layer {
    Sources,
    Packages,
    Binaries,
}

/// What installs or caches a project's dependencies, given this lockfile. It changes no file.
const LOCKED_INSTALLS: [(Registry, &str, &str); 3] = [
    (Registry::Crates, "Cargo.lock", "cargo fetch --locked"),
    (Registry::Go, "go.mod", "go mod download"),
    (Registry::Pypi, "uv.lock", "uv sync --frozen --no-install-project"),
];

impl Recipe {
    pub(super) fn submodules() -> Self {
        Self::new(Layer::Sources, ".".to_owned(), "git submodule update --init --recursive")
    }

    /// The entry that installs a project's dependencies, or why there is none.
    pub(super) fn installing(
        analysis: &Analysis<'_>,
        registry: Registry,
        project: &Path,
    ) -> Result<Self, String> {
        let repo = analysis.repo;
        if registry != Registry::Npm {
            return Self::locked(repo, registry, project)
                .ok_or_else(|| "no frozen install is known for it".to_owned());
        }
        let needs::Recipe { folder, command, caveat, workaround } =
            needs::Recipe::for_package(repo, project, analysis.target);
        match workaround.or(command) {
            Some(command) => {
                Ok(Self { caveat, ..Self::new(Layer::Packages, repo.display(&folder), &command) })
            }
            None => Err(caveat.unwrap_or_default()),
        }
    }

    /// The entry that warms a cache.
    pub(super) fn filling(analysis: &Analysis<'_>, cache: &Asset) -> Option<Self> {
        let Asset::Cache(registry, project) = cache else { return None };
        Self::installing(analysis, *registry, project).ok()
    }

    /// The entry that runs a dependency's own download.
    pub(super) fn download(repo: &Reader<'_>, package: &Path, command: &str) -> Self {
        let uses_bun = repo.js_manager(package) == Some(Manager::Bun);
        let command =
            if uses_bun { command.replacen("npx", "bunx", 1) } else { command.to_owned() };
        Self::new(Layer::Binaries, repo.display(package), &command)
    }

    fn locked(repo: &Reader<'_>, registry: Registry, project: &Path) -> Option<Self> {
        let (_, lockfile, command) = LOCKED_INSTALLS.iter().find(|it| it.0 == registry)?;
        let folder = repo.nearest_with(project, lockfile)?;
        let is_committed = repo.is_committed(&folder.join(lockfile))?;
        is_committed.then(|| Self::new(Layer::Packages, repo.display(folder), command))
    }

    fn new(layer: Layer, folder: String, command: &str) -> Self {
        Self { layer, folder, command: command.to_owned(), caveat: None }
    }
}
