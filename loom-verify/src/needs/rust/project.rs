//! Where a cargo workspace's dependencies come from.

use std::path::{Path, PathBuf};

use toml::Value;

use super::config::CargoConfig;
use crate::address::Address;
use crate::needs::lockfile::LockedSources;
use crate::needs::setting::Setting;
use crate::needs::{Fetch, Site};
use crate::registries::{Purpose, Registry};
use crate::repo::Toml;
use crate::shell::Options;

const MANIFEST: &str = "Cargo.toml";
const DEPENDENCY_TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];
/// How a lockfile names the default registry, whichever protocol reaches it.
const DEFAULT_REGISTRY_SOURCE: &str = "registry+https://github.com";

pub(super) struct Project {
    /// The workspace's top.
    pub(super) root: PathBuf,
    pub(super) is_locked: bool,
    origins: Vec<Origin>,
}

enum Origin {
    /// By its name in the config; none for the default registry.
    Registry(Option<String>),
    Index(Setting),
    Git(Setting),
}

impl Project {
    pub(super) fn find(site: &Site<'_>, options: &Options) -> Option<Self> {
        let repo = site.repo;
        let start = match (options.value(&["--manifest-path"]), options.value(&["--path", "-C"])) {
            (Some(manifest), _) => {
                site.invocation.resolve(manifest.known()?)?.parent()?.to_path_buf()
            }
            (None, Some(folder)) => site.invocation.resolve(folder.known()?)?,
            (None, None) => site.folder()?.to_path_buf(),
        };
        let package = repo.nearest_with(&start, MANIFEST)?;
        let is_root = |folder: &&Path| {
            site.worktree_has(&folder.join("Cargo.lock"))
                || repo
                    .parsed::<Toml>(&folder.join(MANIFEST))
                    .is_some_and(|it| it.get(&["workspace"]).is_some())
        };
        let root = repo.upwards(package).find(is_root).unwrap_or(package);
        let lockfile = root.join("Cargo.lock");
        let is_locked = site.worktree_has(&lockfile);
        let origins = if is_locked {
            repo.parsed::<LockedSources>(&lockfile)?.sources.iter().map(locked_origin).collect()
        } else {
            manifests(site, root)
                .iter()
                .filter_map(|path| repo.parsed::<Toml>(path))
                .flat_map(|it| declared_origins(&it))
                .collect()
        };
        Some(Self { root: root.to_path_buf(), is_locked, origins })
    }

    pub(super) fn has_remote_dependencies(&self) -> bool {
        !self.origins.is_empty()
    }

    pub(super) fn fetch(&self, site: &Site<'_>, config: &CargoConfig, purpose: Purpose) -> Fetch {
        self.origins.iter().fold(Registry::Crates.into(), |fetch: Fetch, origin| match origin {
            Origin::Registry(name) => fetch.and(config.fetch(site, name.as_deref(), purpose)),
            Origin::Git(Setting { address: Address::Host(host), .. })
                if config.vendors_git(host) =>
            {
                fetch
            }
            Origin::Index(setting) | Origin::Git(setting) => {
                fetch.and_from([setting.clone()], purpose)
            }
        })
    }
}

fn locked_origin(source: &Setting) -> Origin {
    match source.place.as_ref().map(|place| place.text()).unwrap_or_default() {
        DEFAULT_REGISTRY_SOURCE => Origin::Registry(None),
        written if written.starts_with("git+") => Origin::Git(source.clone()),
        _ => Origin::Index(source.clone()),
    }
}

/// The root's manifest, and those of the members that it lists.
fn manifests(site: &Site<'_>, root: &Path) -> Vec<PathBuf> {
    let top = root.join(MANIFEST);
    let patterns =
        site.repo.parsed::<Toml>(&top).map(|it| it.items(&["workspace", "members"]).to_vec());
    let pattern = |it: &Value| {
        glob::Pattern::new(&format!("{}/{MANIFEST}", it.as_str()?.trim_start_matches("./"))).ok()
    };
    let patterns: Vec<glob::Pattern> = patterns.iter().flatten().filter_map(pattern).collect();
    let inside = root
        .strip_prefix(site.repo.top())
        .ok()
        .and_then(Path::to_str)
        .filter(|_| !patterns.is_empty());
    let listed = site
        .repo
        .listing()
        .ok()
        .zip(inside)
        .into_iter()
        .flat_map(|(listing, inside)| listing.under(inside));
    let candidates = listed
        .filter(|(path, _)| path.ends_with(MANIFEST))
        .map(|(path, _)| site.repo.top().join(path));
    let is_member = |path: &PathBuf| {
        path.strip_prefix(root).is_ok_and(|it| patterns.iter().any(|glob| glob.matches_path(it)))
    };
    [top].into_iter().chain(candidates.filter(is_member)).collect()
}

fn declared_origins(manifest: &Toml) -> Vec<Origin> {
    let targets = manifest
        .get(&["target"])
        .and_then(Value::as_table)
        .into_iter()
        .flat_map(|table| table.values());
    let owners =
        [manifest.get(&[]), manifest.get(&["workspace"])].into_iter().flatten().chain(targets);
    let tables = owners
        .flat_map(|owner| DEPENDENCY_TABLES.iter().filter_map(|key| owner.get(key)?.as_table()));
    let origin = |dependency: &Value| {
        let field = |key: &str| dependency.get(key).and_then(Value::as_str);
        match field("git") {
            Some(url) => Some(Origin::Git(Setting::in_toml(manifest, url))),
            None if field("path").is_some() || dependency.get("workspace").is_some() => None,
            None => Some(Origin::Registry(field("registry").map(str::to_owned))),
        }
    };
    tables.flat_map(|table| table.values()).filter_map(origin).collect()
}
