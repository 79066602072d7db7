//! Where a cargo workspace's dependencies come from.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::CRATES;
use super::config::CargoConfig;
use super::members::{CargoMembers, Manifest};
use crate::address::Address;
use crate::repo::{Data, Reader};
use crate::tools::fetch::Endpoint;
use crate::tools::lockfile::{LockedSources, LockfileFormat};
use crate::tools::{Context, Fetch, Options, Purpose};

/// How a lockfile names the default registry, whichever protocol reaches it.
const DEFAULT_REGISTRY_SOURCE: &str = "registry+https://github.com";

pub(super) struct CargoWorkspace {
    /// The workspace's top.
    pub(super) root: PathBuf,
    pub(super) is_locked: bool,
    origins: Rc<Vec<Origin>>,
}

struct CargoLock;

impl LockfileFormat for CargoLock {
    fn download_keys(_: &str) -> &'static [&'static str] {
        &["source ="]
    }
}

enum Origin {
    /// By its name in the config; none for the default registry.
    Registry(Option<String>),
    Index(Endpoint),
    Git(Endpoint),
}

impl CargoWorkspace {
    pub(super) fn find(cx: &Context<'_>, options: &Options) -> Option<Self> {
        let repo = cx.repo;
        let package = Manifest::of(cx.invocation, options, repo)?;
        let root = package.workspace(repo).map_or(package.folder.clone(), |it| it.folder);
        let lockfile = root.join("Cargo.lock");
        let is_locked = cx.repo.worktree_has(&lockfile);
        let origins = if is_locked {
            let locked = repo.parsed::<LockedSources<CargoLock>>(&lockfile)?;
            Rc::new(locked.sources.iter().map(locked_origin).collect())
        } else {
            let graph = CargoMembers::around(package, repo).graph;
            repo.derived(&graph.start, || distinct_origins(&graph.all))
        };
        Some(Self { root, is_locked, origins })
    }

    pub(super) fn has_remote_dependencies(&self) -> bool {
        !self.origins.is_empty()
    }

    pub(super) fn fetch(&self, cx: &Context<'_>, config: &CargoConfig, purpose: Purpose) -> Fetch {
        self.origins.iter().fold(CRATES.only(purpose), |fetch, origin| match origin {
            Origin::Registry(name) => fetch.and(config.fetch(cx, name.as_deref(), purpose)),
            Origin::Git(Endpoint { address: Address::Host(host), .. })
                if config.vendors_git(host) =>
            {
                fetch
            }
            Origin::Index(endpoint) | Origin::Git(endpoint) => fetch.and_from([endpoint.clone()]),
        })
    }
}

fn locked_origin(source: &Endpoint) -> Origin {
    match source.place.as_ref().map(|place| place.text()).unwrap_or_default() {
        DEFAULT_REGISTRY_SOURCE => Origin::Registry(None),
        written if written.starts_with("git+") => Origin::Git(source.clone()),
        _ => Origin::Index(source.clone()),
    }
}

fn distinct_origins(manifests: &[Manifest]) -> Vec<Origin> {
    let mut registries = HashSet::new();
    let is_new = |origin: &Origin| match origin {
        Origin::Registry(name) => registries.insert(name.clone()),
        Origin::Index(_) | Origin::Git(_) => true,
    };
    manifests.iter().flat_map(declared_origins).filter(is_new).collect()
}

fn declared_origins(manifest: &Manifest) -> Vec<Origin> {
    let origin = |(_, dependency): &(String, Data)| match Endpoint::in_file(dependency.get("git")) {
        Some(git) => Some(Origin::Git(git)),
        None if ["path", "workspace"].iter().any(|key| !dependency.get(key).is_absent()) => None,
        None => Some(Origin::Registry(dependency.get("registry").as_str().map(str::to_owned))),
    };
    manifest.dependencies().filter_map(origin).collect()
}

pub(crate) fn crates_below(folder: &Path, repo: &Reader<'_>) -> usize {
    let manifests = repo
        .committed_files(folder)
        .filter(|it| it.ends_with("Cargo.toml") && !it.contains("fixtures/"));
    let is_package = |path: &&str| {
        repo.read(&repo.top().join(path)).is_some_and(|it| it.text().contains("[package]"))
    };
    manifests.filter(is_package).count()
}
