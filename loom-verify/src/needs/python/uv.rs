//! uv and uvx.

use std::path::PathBuf;
use std::sync::Arc;

use super::project::Project;
use super::requirements::Requirements;
use super::{environment_in, sets, uses_environment};
use crate::needs::lockfile::LockedSources;
use crate::needs::setting::Setting;
use crate::needs::{Asset, Fetch, Install, Lock, Need, Site, Thaw};
use crate::registries::{Purpose, Registry};
use crate::repo::Toml;
use crate::shell::{Arg, Grammar, Options};

const UV: Grammar = Grammar::new(&[
    "--directory", "--project", "--package", "-p", "--python", "-w", "--with", "--with-editable",
    "--with-requirements", "--from", "--extra", "--no-extra", "--group", "--no-group",
    "--only-group", "--env-file", "--index", "--default-index", "-i", "--index-url",
    "--extra-index-url", "-f", "--find-links", "--index-strategy", "--cache-dir", "--config-file",
    "--color", "--link-mode", "--resolution", "--prerelease", "--exclude-newer", "-P",
    "--upgrade-package", "--reinstall-package", "-r", "--requirement", "--requirements", "-c",
    "--constraint", "--constraints", "-e", "--editable", "-o", "--output-file", "--target",
    "--prefix", "--python-platform", "--python-version", "--format",
]);
const PYTHON_HOST: &str = "releases.astral.sh";

/// One command line of uv's.
struct Uv<'a> {
    site: &'a Site<'a>,
    /// uv's own options, wherever they stand, and the operands after the subcommand.
    options: Options,
    project: Option<Project>,
}

pub(super) fn uv(site: &Site<'_>) -> Vec<Need> {
    let mut uv = Uv { site, options: site.options(UV.stopping_at_operand()), project: None };
    let mut subcommand = uv.take_word();
    if matches!(subcommand.as_str(), "pip" | "tool" | "python") {
        uv.read_on(UV.stopping_at_operand());
        subcommand = format!("{subcommand} {}", uv.take_word());
    }
    uv.read_on(if subcommand.ends_with("run") { UV.stopping_at_operand() } else { UV });
    // Tools ignore the project and its settings.
    if !subcommand.starts_with("tool") && !uv.options.has(&["--no-project"]) {
        uv.project = Project::find(site, uv.options.value(&["--project", "--directory"]));
    }
    uv.needs(&subcommand)
}

pub(super) fn uvx(site: &Site<'_>) -> Vec<Need> {
    Uv { site, options: site.options(UV.stopping_at_operand()), project: None }.needs("tool run")
}

impl Uv<'_> {
    fn take_word(&mut self) -> String {
        if self.options.operands.is_empty() {
            String::new()
        } else {
            self.options.operands.remove(0).text.to_string()
        }
    }

    fn read_on(&mut self, grammar: Grammar) {
        let further = grammar.read(&self.options.operands);
        self.options.flags.extend(further.flags);
        self.options.operands = further.operands;
    }

    fn needs(&self, subcommand: &str) -> Vec<Need> {
        if self.options.has(&["-h", "--help"]) {
            return Vec::new();
        }
        let mut needs = self.online_needs(subcommand);
        let in_config =
            self.config().and_then(|(file, at)| file.get(&[at, &["offline"]].concat())?.as_bool());
        if self.is_on("--offline", "UV_OFFLINE") || in_config == Some(true) {
            needs.retain(|need| !matches!(need, Need::Fetch(_)));
        }
        needs
    }

    fn online_needs(&self, subcommand: &str) -> Vec<Need> {
        let (options, project) = (&self.options, self.project.as_ref());
        let index = || Need::from(self.index(None));
        let changes = || Need::from(Install { thaw: Some(Thaw::ByDesign), ..self.environment() });
        let tool = options
            .value(&["--from"])
            .or(options.operands.first())
            .map(|it| Asset::Tool(it.text.to_string()));
        let is_upgrade = options.has(&["-U", "--upgrade", "-P", "--upgrade-package"]);
        match subcommand {
            "sync" => self.sync(true),
            "run" => self.run(),
            "add" | "remove" if options.has(&["--frozen"]) => vec![changes()],
            "add" | "remove" => vec![index(), changes()],
            "lock" if is_upgrade => vec![index(), changes()],
            "lock" | "tree" | "export"
                if self.lockfile().is_none() && project.is_some_and(Project::has_dependencies) =>
            {
                vec![index()]
            }
            "pip install" | "pip sync" | "pip compile" => self.pip(subcommand == "pip install"),
            "tool run" if tool.as_ref().is_none_or(|tool| self.site.supply.has(tool)) => Vec::new(),
            "tool run" | "tool upgrade" => vec![index()],
            "tool install" => vec![
                index(),
                Install { provides: tool.into_iter().collect(), ..Install::default() }.into(),
            ],
            "build" if project.and_then(Project::backend) != Some("uv_build") => vec![index()],
            "venv" => {
                let folder = self.site.invocation.resolve(options.operand(0).unwrap_or(".venv"));
                let install = folder
                    .as_deref()
                    .and_then(|it| it.parent())
                    .map(|it| environment_in(it).into());
                options.has(&["--seed"]).then(index).into_iter().chain(install).collect()
            }
            "python install" => {
                let fetch =
                    Fetch::of("a Python build").with_hosts([PYTHON_HOST]).sometimes(["github.com"]);
                vec![fetch.unless_cached(Asset::Tool("python".into())).into()]
            }
            _ => Vec::new(),
        }
    }

    fn run(&self) -> Vec<Need> {
        let script = self.options.operand(0).filter(|word| word.ends_with(".py"));
        let script =
            script.and_then(|path| self.site.repo.read(&self.site.invocation.resolve(path)?));
        let inline = script
            .as_ref()
            .and_then(|it| it.text().split("# /// script").nth(1)?.split("# ///").next());
        if let Some(metadata) = inline {
            let has_dependencies =
                metadata.contains("dependencies") && !metadata.contains("dependencies = []");
            return has_dependencies.then(|| self.index(None).into()).into_iter().collect();
        }
        let mut needs = match &self.project {
            Some(project)
                if self.is_on("--no-sync", "UV_NO_SYNC") && project.has_dependencies() =>
            {
                vec![uses_environment(self.site, project.uv_root(self.site), true)]
            }
            Some(_) if !self.is_on("--no-sync", "UV_NO_SYNC") => self.sync(false),
            _ => Vec::new(),
        };
        if self.options.has(&["-w", "--with", "--with-requirements"]) {
            needs.retain(|need| !matches!(need, Need::Fetch(_)));
            needs.push(self.index(None).into());
        }
        needs
    }

    /// `uv sync` is in loom's own table, so it needs its hosts even on a warm cache.
    fn sync(&self, is_explicit: bool) -> Vec<Need> {
        let (site, root) = (self.site, self.root());
        let absent_set = self.absent_set();
        let cache =
            absent_set.clone().unwrap_or_else(|| Asset::Cache(Registry::Pypi, root.clone()));
        let skips_project = self.options.has(&["--no-install-project", "--no-install-workspace"]);
        let built = Asset::Package(Registry::Pypi, root.clone(), ".".into());
        // Any backend but uv's own is not locked, and is looked up for each build.
        let needs_backend =
            self.project.as_ref().and_then(Project::backend).is_some_and(|it| it != "uv_build")
                && !skips_project
                && !site.supply.has(&built);
        let is_in_sync = absent_set.is_none()
            && site.supply.has(&Asset::DevPackages(Registry::Pypi, root.clone()));
        let purpose = if is_explicit { Purpose::Everything } else { Purpose::Files };
        let locked = self.lockfile().and_then(|path| site.repo.parsed::<LockedSources>(&path));
        let has_dependencies = self.project.as_ref().is_some_and(Project::has_dependencies);

        let mut install = self.environment();
        install.provides.extend((!skips_project).then_some(built));
        install.provides.extend(sets::chosen(&self.options, &root));
        let need = match locked.as_ref().filter(|it| !it.sources.is_empty() && !self.moves_index())
        {
            _ if is_in_sync && !needs_backend => Some(uses_environment(site, root.clone(), true)),
            Some(locked) => {
                let fetch =
                    Fetch::from(Registry::Pypi).and_from(locked.sources.iter().cloned(), purpose);
                let fetch = if needs_backend { fetch.and(self.index(None)) } else { fetch };
                Some(
                    if is_explicit || needs_backend {
                        fetch.filling(cache)
                    } else {
                        fetch.unless_cached(cache)
                    }
                    .into(),
                )
            }
            None if is_explicit || needs_backend || (has_dependencies && locked.is_none()) => {
                Some(self.index(None).filling(cache).into())
            }
            None => has_dependencies.then(|| self.index(None).unless_cached(cache).into()),
        };
        if is_explicit {
            let lockfile =
                self.project.as_ref().filter(|_| locked.is_none()).map(|_| root.join("uv.lock"));
            install.lock =
                lockfile.map(if self.is_frozen() { Lock::Requires } else { Lock::Creates });
            install.thaw = (!self.is_frozen()).then_some(Thaw::Lacks("--frozen"));
        }
        need.into_iter().chain([install.into()]).collect()
    }

    /// An extra or a group that it asks for, and that an earlier install of the project left out.
    fn absent_set(&self) -> Option<Asset> {
        let (root, supply) = (self.root(), self.site.supply);
        let project = self
            .project
            .as_ref()
            .filter(|_| supply.has(&Asset::Packages(Registry::Pypi, root.clone())))?;
        sets::first_absent(&self.options, project, &root, supply)
    }

    fn pip(&self, names_packages: bool) -> Vec<Need> {
        let packages: &[Arg] = if names_packages { &self.options.operands } else { &[] };
        let requirements = Requirements::read(self.site, &self.options, packages);
        let fetch =
            requirements.fetch(self.site, &self.options, self.index(requirements.index.clone()));
        vec![
            fetch.into(),
            Install { provides: requirements.assets(self.site), ..Install::default() }.into(),
        ]
    }

    fn root(&self) -> PathBuf {
        let folder = || self.site.folder().map(Into::into).unwrap_or_default();
        self.project.as_ref().map_or_else(folder, |project| project.uv_root(self.site))
    }

    fn environment(&self) -> Install {
        let mut install = environment_in(&self.root());
        let is_whole = !self.options.has(&["--no-dev", "--no-default-groups", "--only-group"]);
        install.provides.extend(is_whole.then(|| Asset::DevPackages(Registry::Pypi, self.root())));
        install
    }

    fn lockfile(&self) -> Option<PathBuf> {
        Some(self.root().join("uv.lock")).filter(|path| self.site.worktree_has(path))
    }

    fn is_on(&self, option: &str, variable: &str) -> bool {
        self.options.has(&[option]) || self.site.variable_is_on(variable)
    }

    fn is_frozen(&self) -> bool {
        self.is_on("--frozen", "UV_FROZEN") || self.is_on("--locked", "UV_LOCKED")
    }

    /// Another index makes uv lock again, unless it is told to keep to the lockfile.
    fn moves_index(&self) -> bool {
        !self.is_frozen() && self.index_of_command().is_some()
    }

    fn index_of_command(&self) -> Option<Setting> {
        let flag =
            self.options.value(&["--default-index", "-i", "--index-url"]).map(Setting::of_arg);
        flag.or_else(|| self.site.setting(&["UV_DEFAULT_INDEX", "UV_INDEX_URL"]))
    }

    /// The config file, with the keys that lead to uv's settings in it.
    fn config(&self) -> Option<(Arc<Toml>, &'static [&'static str])> {
        let folder = self.project.as_ref().map(|_| self.root());
        let read = |name: &str| self.site.repo.parsed::<Toml>(&folder.as_ref()?.join(name));
        let own = read("uv.toml").map(|file| (file, &[][..]));
        own.or_else(|| Some((read("pyproject.toml")?, &["tool", "uv"][..])))
    }

    /// An index without `default = true` is asked first, and adds to the default.
    fn index(&self, from_requirements: Option<Setting>) -> Fetch {
        let mut default = self.index_of_command().or(from_requirements);
        let named = self.options.values(&["--index"]).map(|arg| arg.text.as_str());
        let listed =
            ["UV_INDEX", "UV_EXTRA_INDEX_URL"].iter().filter_map(|name| self.site.variable(name));
        let urls = named.chain(listed.flat_map(str::split_whitespace));
        let mut extra: Vec<Setting> = urls.map(without_name).map(Setting::of).collect();
        if let Some((file, at)) = self.config() {
            let is_set = |index: &toml::Value, key: &str| {
                index.get(key).and_then(|it| it.as_bool()) == Some(true)
            };
            for index in file
                .items(&[at, &["index"]].concat())
                .iter()
                .filter(|index| !is_set(index, "explicit"))
            {
                let setting = index
                    .get("url")
                    .and_then(|url| url.as_str())
                    .map(|url| Setting::in_toml(&file, url));
                if is_set(index, "default") {
                    default = default.or(setting)
                } else {
                    extra.extend(setting)
                }
            }
            default = default.or_else(|| {
                Some(Setting::in_toml(&file, file.text(&[at, &["index-url"]].concat())?))
            });
        }
        self.site
            .fetch_from(Registry::Pypi, default, Purpose::Everything)
            .and_from(extra, Purpose::Everything)
    }
}

/// An index may be given as `name=url`.
fn without_name(index: &str) -> &str {
    index.split_once('=').filter(|(name, _)| !name.contains(':')).map_or(index, |(_, url)| url)
}
