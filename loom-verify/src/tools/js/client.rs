//! Which registry each JS package manager asks, in that manager's own order of settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::command::{Action, JsCommand, PackageSpec};
use super::lockfile::JsLock;
use super::manager::Manager;
use super::{JS, NPM};
use crate::address::Address;
use crate::repo::{Data, Reader};
use crate::source::{Place, SourceFile};
use crate::tools::fetch::{Endpoint, line_value};
use crate::tools::lockfile::LockedSources;
use crate::tools::needs::is_on;
use crate::tools::{Context, Fetch, Resource};

pub(super) const NPMRC: &str = ".npmrc";
const NPM_VARIABLES: [&str; 2] = ["npm_config_registry", "NPM_CONFIG_REGISTRY"];
/// The first pnpm that ignores npm's variables and installs before it runs a script.
const MODERN_PNPM: u32 = 11;

/// A package manager, as one command line sets it up.
pub(super) struct Client<'a> {
    pub(super) cx: &'a Context<'a>,
    pub(super) command: &'a JsCommand,
    /// The package that it acts in, or else its folder.
    pub(super) package: Option<PathBuf>,
    /// The top of that package's workspace, or else the package.
    pub(super) root: Option<PathBuf>,
}

impl<'a> Client<'a> {
    pub(super) fn new(cx: &'a Context<'a>, command: &'a JsCommand) -> Self {
        let package = command.folder.as_deref().map(|it| cx.repo.nearest_package(it).unwrap_or(it));
        let workspace = package.and_then(|package| cx.repo.workspace_for(command.manager, package));
        let package = package.map(Path::to_path_buf);
        Self { cx, command, root: workspace.map(|it| it.root).or(package.clone()), package }
    }

    pub(super) fn cache(&self) -> Resource {
        Resource::Cache(JS.at(self.root.clone().unwrap_or_default()))
    }

    pub(super) fn is_offline(&self) -> bool {
        let variables = ["npm_config_offline", "NPM_CONFIG_OFFLINE"];
        match self.command.manager {
            _ if self.command.options.is_on(&["--offline"]) => true,
            Manager::Yarn if self.is_modern_yarn() => match self.cx.variable("YARN_ENABLE_NETWORK")
            {
                Some(value) => !is_on(value),
                None => self
                    .yaml_value(".yarnrc.yml", &["enableNetwork"])
                    .is_some_and(|it| !is_on(it.text())),
            },
            Manager::Npm | Manager::Pnpm => {
                variables.iter().any(|name| self.cx.variable_is_on(name))
                    || self.npmrc("offline").is_some_and(|value| is_on(value.text()))
            }
            Manager::Yarn | Manager::Bun => false,
        }
    }

    /// A fetch of the packages that `specs` name, or with none, a question to the registry.
    pub(super) fn fetch_packages<'s>(&self, specs: impl IntoIterator<Item = &'s str>) -> Fetch {
        let mut specs = specs.into_iter().peekable();
        if self.is_offline() {
            return NPM.into();
        } else if specs.peek().is_none() {
            return self.add_default(NPM.into());
        }
        specs.fold(NPM.into(), |fetch: Fetch, spec| match source_of(spec) {
            Some(address) => fetch.with_address(address),
            None => {
                match PackageSpec::parse(spec).scope().and_then(|scope| self.scoped_registry(scope))
                {
                    Some(endpoint) => fetch.and_from([endpoint]),
                    None => self.add_default(fetch),
                }
            }
        })
    }

    /// A fetch of all that the project depends on.
    pub(super) fn fetch_project(&self) -> Fetch {
        let mut fetch = Fetch::from(NPM);
        if self.is_offline() {
            return fetch;
        }
        let (repo, manager) = (self.cx.repo, self.command.manager);
        let lockfile =
            self.package.as_deref().and_then(|package| repo.js_lockfile_for(manager, package));
        let locked = lockfile.and_then(|lockfile| repo.parsed::<LockedSources<JsLock>>(&lockfile));
        // Yarn 1 keeps to its lockfile; the others move the public registry to the configured one.
        let follows_setting = |source: &&Endpoint| {
            manager != Manager::Yarn
                && matches!(&source.address, Address::Host(it) if NPM.is_public_host(it))
        };
        let (moved, fixed): (Vec<&Endpoint>, Vec<&Endpoint>) =
            locked.iter().flat_map(|locked| &locked.sources).partition(follows_setting);
        let is_addressed =
            locked.as_ref().is_some_and(|it| !it.has_unaddressed && !it.sources.is_empty());
        if !is_addressed || !moved.is_empty() {
            fetch = self.add_default(fetch);
        }
        let manifest = self.package.as_deref().and_then(|package| repo.package_json(package));
        for dependency in
            manifest.iter().filter(|_| !is_addressed).flat_map(|manifest| manifest.dependencies())
        {
            let scoped = || self.scoped_registry(PackageSpec::parse(dependency.name).scope()?);
            let direct = source_of(dependency.range)
                .map(|address| Endpoint { address, place: Some(dependency.range.place()) });
            fetch = fetch.and_from(direct.or_else(scoped));
        }
        fetch.and_from(fixed.into_iter().cloned())
    }

    /// A fetch of what the project depends on and the user's cache lacks.
    pub(super) fn fetch_lacking(&self) -> Fetch {
        self.fetch_project().unless_cached(self.cache())
    }

    /// Whether the repository holds a cache or a mirror of its packages.
    pub(super) fn vendors_packages(&self) -> bool {
        let has_yarn_cache =
            |root: &PathBuf| self.cx.repo.is_committed(&root.join(".yarn/cache")) == Some(true);
        self.line_in(".yarnrc", "yarn-offline-mirror").is_some()
            || ["cache", "store-dir"].iter().any(|key| self.npmrc(key).is_some())
            || self.root.iter().any(has_yarn_cache)
    }

    pub(super) fn is_modern_yarn(&self) -> bool {
        self.package.as_deref().is_some_and(|package| self.cx.repo.uses_modern_yarn(package))
    }

    pub(super) fn is_modern_pnpm(&self) -> bool {
        let major = || {
            let manifest = self.cx.repo.package_json(self.root.as_deref()?)?;
            let (_, version) =
                manifest.package_manager().filter(|(manager, _)| *manager == Manager::Pnpm)?;
            version.split('.').next()?.parse::<u32>().ok()
        };
        self.command.manager == Manager::Pnpm && major().is_some_and(|major| major >= MODERN_PNPM)
    }

    fn add_default(&self, fetch: Fetch) -> Fetch {
        match self.registry() {
            Some(endpoint) => fetch.and_from([endpoint]),
            None => {
                let may_use_alias = self.command.manager == Manager::Yarn;
                Fetch { may_use_alias, ..fetch }.with_defaults(self.cx.registries)
            }
        }
    }

    fn registry(&self) -> Option<Endpoint> {
        let variable = |names: &[&str]| self.cx.endpoint(names);
        let npmrc = || self.npmrc("registry").map(Endpoint::at);
        let yaml = |name: &str, path: &[&str]| self.yaml_value(name, path).map(Endpoint::at);
        let flag = self.command.options.value(&["--registry"]).map(Endpoint::of_arg);
        flag.or_else(|| match self.command.manager {
            Manager::Npm => variable(&NPM_VARIABLES).or_else(npmrc),
            Manager::Pnpm => variable(&["pnpm_config_registry"])
                .or_else(|| {
                    yaml("pnpm-workspace.yaml", &["registry"]).filter(|_| self.is_modern_pnpm())
                })
                .or_else(|| yaml("pnpm-workspace.yaml", &["registries", "default"]))
                .or_else(|| variable(&NPM_VARIABLES).filter(|_| !self.is_modern_pnpm()))
                .or_else(npmrc),
            Manager::Yarn if self.is_modern_yarn() => variable(&["YARN_NPM_REGISTRY_SERVER"])
                .or_else(|| yaml(".yarnrc.yml", &["npmRegistryServer"])),
            Manager::Yarn => variable(&["YARN_REGISTRY"])
                .or_else(|| variable(&NPM_VARIABLES))
                .or_else(npmrc)
                .or_else(|| self.line_in(".yarnrc", "registry").map(Endpoint::at)),
            Manager::Bun => variable(&["BUN_CONFIG_REGISTRY"])
                .or_else(|| variable(&NPM_VARIABLES))
                .or_else(|| self.bunfig_registry(&["install", "registry"]))
                .or_else(npmrc),
        })
    }

    fn scoped_registry(&self, scope: &str) -> Option<Endpoint> {
        let (key, name) = (format!("{scope}:registry"), scope.trim_start_matches('@'));
        let flag = self.command.options.value(&[&format!("--{key}")]).map(Endpoint::of_arg);
        let npmrc = || self.npmrc(&key).map(Endpoint::at);
        flag.or_else(|| match self.command.manager {
            Manager::Yarn if self.is_modern_yarn() => self
                .yaml_value(".yarnrc.yml", &["npmScopes", name, "npmRegistryServer"])
                .map(Endpoint::at),
            Manager::Yarn => npmrc().or_else(|| self.line_in(".yarnrc", &key).map(Endpoint::at)),
            Manager::Bun => [scope, name]
                .iter()
                .find_map(|key| self.bunfig_registry(&["install", "scopes", key]))
                .or_else(npmrc),
            Manager::Pnpm => self
                .yaml_value("pnpm-workspace.yaml", &["registries", scope])
                .map(Endpoint::at)
                .or_else(npmrc),
            Manager::Npm => npmrc(),
        })
    }

    /// The project's config files called `name` that a worktree has. `-g` and bunx read none.
    fn files(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        let is_bunx = self.command.manager == Manager::Bun
            && matches!(self.command.action, Action::FetchExec { .. });
        let reads_project = !is_bunx && !self.command.is_global();
        let own = self.package.as_ref().filter(|_| self.command.manager != Manager::Npm);
        let paths = own.into_iter().chain(&self.root).map(move |folder| folder.join(name));
        paths.filter(move |path| reads_project && self.cx.repo.worktree_has(path))
    }

    pub(super) fn npmrc(&self, key: &str) -> Option<Place> {
        self.line_in(NPMRC, key)
    }

    /// The unset variables that `.npmrc` reads, as in `_authToken=${NPM_TOKEN}`.
    pub(super) fn npmrc_variables(&self) -> Vec<String> {
        let files: Vec<Arc<SourceFile>> =
            self.files(NPMRC).filter_map(|it| self.cx.repo.read(&it)).collect();
        let settings = files
            .iter()
            .flat_map(|it| it.text().lines())
            .filter(|line| !line.trim_start().starts_with(['#', ';']));
        let names = settings.filter_map(|line| Some(line.split_once("${")?.1.split_once('}')?.0));
        names.filter(|name| self.cx.variable(name).is_none()).map(str::to_owned).collect()
    }

    fn line_in(&self, name: &str, key: &str) -> Option<Place> {
        self.files(name).find_map(|path| line_value(&self.cx.repo.read(&path)?, key))
    }

    pub(super) fn yaml_value(&self, name: &str, keys: &[&str]) -> Option<Place> {
        self.files(name)
            .find_map(|path| Some(self.cx.repo.parsed::<Data>(&path)?.at(keys).text()?.place()))
    }

    pub(super) fn bunfig(&self) -> Option<Arc<Data>> {
        let is_replaced = self.command.options.has(&["--config", "-c"]);
        self.files("bunfig.toml")
            .filter(|_| !is_replaced)
            .find_map(|path| self.cx.repo.parsed(&path))
    }

    fn bunfig_registry(&self, keys: &[&str]) -> Option<Endpoint> {
        let bunfig = self.bunfig()?;
        let value = bunfig.at(keys);
        Endpoint::in_file(value.get("url").present().unwrap_or(value))
    }
}

/// The value of `key` in the `.npmrc` of `folder`.
pub(super) fn npmrc_value(repo: &Reader<'_>, folder: &Path, key: &str) -> Option<Place> {
    line_value(&repo.read(&folder.join(NPMRC))?, key)
}

/// Where a spec or a version range points, unless that is a registry.
fn source_of(spec: &str) -> Option<Address> {
    let target = match PackageSpec::parse(spec).version {
        Some(version) if !spec[..spec.len() - version.len()].contains(':') => version,
        _ => spec,
    };
    let host = match target.split_once(':') {
        _ if target.contains("://") => return Some(Address::of_url(target)),
        Some(("github" | "gist", _)) => "github.com",
        Some(("gitlab", _)) => "gitlab.com",
        Some(("bitbucket", _)) => "bitbucket.org",
        Some(("file" | "link" | "workspace" | "portal", _)) => return Some(Address::Local),
        Some(_) => return None,
        None if target.starts_with(['.', '/']) || target.ends_with(".tgz") => {
            return Some(Address::Local);
        }
        None if target.contains('/') && !target.starts_with('@') => "github.com",
        None => return None,
    };
    Some(Address::Host(host.to_owned()))
}
