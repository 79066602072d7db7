//! uv and uvx.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pip::Requirements;
use super::pyproject::Pyproject;
use super::{PYPI, PYTHON, environment_in};
use crate::repo::{Data, Reader};
use crate::shell::{Arg, Behaviour, Grammar, Invocation, Options, Wrapped};
use crate::tools::fetch::Endpoint;
use crate::tools::lockfile::{LockedSources, LockfileFormat};
use crate::tools::{
    CommandLine, Context, Fetch, Install, Lock, ManifestLookup, Need, Purpose, Resource, Resources,
    Unfrozen,
};

const UV: Grammar = Grammar::new(&[
    "--directory", "--project", "--package", "-p", "--python", "-w", "--with", "--with-editable",
    "--with-requirements", "--from", "--extra", "--no-extra", "--group", "--no-group",
    "--only-group", "--env-file", "--index", "--default-index", "-i", "--index-url",
    "--extra-index-url", "-f", "--find-links", "--index-strategy", "--cache-dir", "--config-file",
    "--color", "--link-mode", "--resolution", "--prerelease", "--exclude-newer", "-P",
    "--upgrade-package", "--reinstall-package", "-r", "--requirement", "--requirements", "-c",
    "--constraint", "--constraints", "-e", "--editable", "-o", "--output-file", "--target",
    "--prefix", "--python-platform", "--python-version", "--format", "--keyring-provider",
    "--refresh-package", "--fork-strategy", "-C", "--config-setting", "--python-preference",
    "--allow-insecure-host", "--no-binary-package", "--no-build-package",
    "--no-build-isolation-package", "--config-settings",
]);
const PYTHON_HOST: &str = "releases.astral.sh";

pub(super) struct Uv {
    /// Of one word or two: `sync`, `pip install`.
    subcommand: String,
    /// uv's own options, wherever they stand, and the operands after the subcommand.
    options: Options,
}

/// A command line of uv's, in its project.
struct UvCall<'a> {
    cx: &'a Context<'a>,
    options: &'a Options,
    project: Option<Pyproject>,
}

struct UvLock;

impl LockfileFormat for UvLock {
    fn download_keys(_: &str) -> &'static [&'static str] {
        &["url =", "git ="]
    }
}

impl Uv {
    pub(super) fn read(invocation: &Invocation) -> Self {
        let mut options = UV.stopping_at_operand().read(invocation.args());
        if invocation.program() == Some("uvx") {
            return Self { subcommand: "tool run".to_owned(), options };
        }
        let mut words: Vec<String> = Vec::new();
        while let Some(word) = options.operands.first() {
            let is_group = words.is_empty() && word.is_any(&["pip", "tool", "python"]);
            let grammar =
                if is_group || word.is_any(&["run"]) { UV.stopping_at_operand() } else { UV };
            words.extend(options.take_subcommand(grammar).map(|it| it.text.to_string()));
            if !is_group {
                break;
            }
        }
        Self { subcommand: words.join(" "), options }
    }
}

impl CommandLine for Uv {
    fn behaviour(&self, invocation: &Invocation, _: &Reader<'_>) -> Behaviour {
        let runs = self.subcommand == "run" && !self.options.has(&["-h", "--help", "--version"]);
        let folder = self.options.value(&["--directory"]);
        runs.then(|| {
            Wrapped::new(self.options.operands.clone(), invocation).in_folder(folder, invocation)
        })
        .into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<Need> {
        let options = &self.options;
        // Tools ignore the project and its settings.
        let has_project = !self.subcommand.starts_with("tool") && !options.has(&["--no-project"]);
        let project =
            has_project.then(|| Pyproject::find(cx, options.value(&["--project", "--directory"])));
        UvCall { cx, options, project: project.flatten() }.needs(&self.subcommand)
    }

    fn manifest(&self, invocation: &Invocation) -> Option<ManifestLookup> {
        let start = self.options.value(&["--project", "--directory"]);
        let needs_project = matches!(self.subcommand.as_str(), "export" | "lock" | "sync");
        ManifestLookup::upwards(invocation, start, &["pyproject.toml"]).filter(|_| needs_project)
    }

    fn inputs(&self, _: &Invocation, _: &Reader<'_>) -> Vec<Arg> {
        let is_read = !self.options.has(&["--no-env-file", "--directory"]);
        self.options.values(&["--env-file"]).filter(|_| is_read).cloned().collect()
    }

    fn launches(&self) -> bool {
        true
    }
}

impl UvCall<'_> {
    fn needs(&self, subcommand: &str) -> Vec<Need> {
        if self.options.has(&["-h", "--help"]) {
            return Vec::new();
        }
        let mut needs = self.online_needs(subcommand);
        let in_config =
            self.config().is_some_and(|(file, at)| file.at(at).get("offline").is_true());
        if self.is_on("--offline", "UV_OFFLINE") || in_config {
            needs.retain(|need| !matches!(need, Need::Fetch(_)));
        }
        needs
    }

    fn online_needs(&self, subcommand: &str) -> Vec<Need> {
        let (options, project) = (self.options, self.project.as_ref());
        let index = || Need::from(self.index(None));
        let changes =
            || Need::from(Install { unfrozen: Some(Unfrozen::ByDesign), ..self.environment() });
        let tool = options
            .value(&["--from"])
            .or(options.operands.first())
            .map(|it| Resource::Tool(it.text.to_string()));
        let is_upgrade = options.has(&["-U", "--upgrade", "-P", "--upgrade-package"]);
        match subcommand {
            "sync" => self.sync(true),
            "run" => self.run(),
            "add" | "remove" if options.has(&["--frozen"]) => vec![changes()],
            "add" | "remove" => vec![index(), changes()],
            "lock" if is_upgrade => vec![index(), changes()],
            "lock" | "tree" | "export"
                if self.lockfile().is_none()
                    && project.is_some_and(Pyproject::has_dependencies) =>
            {
                vec![index()]
            }
            "pip install" | "pip sync" | "pip compile" => self.pip(subcommand == "pip install"),
            "tool run" if tool.as_ref().is_none_or(|tool| self.cx.available.has(tool)) => {
                Vec::new()
            }
            "tool run" | "tool upgrade" => vec![index()],
            "tool install" => vec![
                index(),
                Install { provides: tool.into_iter().collect(), ..Install::default() }.into(),
            ],
            "build" if project.and_then(Pyproject::backend) != Some("uv_build") => vec![index()],
            "venv" => {
                let folder = self.cx.invocation.resolve(options.operand(0).unwrap_or(".venv"));
                let install = folder
                    .as_deref()
                    .and_then(|it| it.parent())
                    .map(|it| environment_in(it).into());
                options.has(&["--seed"]).then(index).into_iter().chain(install).collect()
            }
            "publish" if !options.has(&["--dry-run"]) => vec![Need::Login("pypi")],
            "python install" => {
                let fetch =
                    Fetch::of("a Python build").with_hosts([PYTHON_HOST]).sometimes(["github.com"]);
                vec![fetch.unless_cached(Resource::Tool("python".into())).into()]
            }
            _ => Vec::new(),
        }
    }

    fn run(&self) -> Vec<Need> {
        let script = self.options.operand(0).filter(|word| word.ends_with(".py"));
        let script = script.and_then(|path| self.cx.repo.read(&self.cx.invocation.resolve(path)?));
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
                vec![self.cx.uses(PYTHON.at(project.uv_root(self.cx)), true)]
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
        let (cx, root) = (self.cx, self.root());
        let absent_set = self.absent_set();
        let cache = absent_set.clone().unwrap_or_else(|| Resource::Cache(PYTHON.at(&root)));
        let skips_project = self.options.has(&["--no-install-project", "--no-install-workspace"]);
        let built = Resource::Package(PYTHON.at(&root), ".".into());
        // Any backend but uv's own is not locked, and is looked up for each build.
        let needs_backend =
            self.project.as_ref().and_then(Pyproject::backend).is_some_and(|it| it != "uv_build")
                && !skips_project
                && !cx.available.has(&built);
        let is_in_sync =
            absent_set.is_none() && cx.available.has(&Resource::DevPackages(PYTHON.at(&root)));
        let purpose = if is_explicit { Purpose::Everything } else { Purpose::Files };
        let locked =
            self.lockfile().and_then(|path| cx.repo.parsed::<LockedSources<UvLock>>(&path));
        let has_dependencies = self.project.as_ref().is_some_and(Pyproject::has_dependencies);

        let mut install = self.environment();
        install.provides.extend((!skips_project).then_some(built));
        install.provides.extend(chosen_sets(self.options, &root));
        let need = match locked.as_ref().filter(|it| !it.sources.is_empty() && !self.moves_index())
        {
            _ if is_in_sync && !needs_backend => Some(cx.uses(PYTHON.at(&root), true)),
            Some(locked) => {
                let fetch = Fetch::from(PYPI).and_from(locked.sources.iter().cloned(), purpose);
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
            install.unfrozen = (!self.is_frozen()).then_some(Unfrozen::Lacks("--frozen"));
        }
        need.into_iter().chain([install.into()]).collect()
    }

    /// An extra or a group that it asks for, and that an earlier install of the project left out.
    fn absent_set(&self) -> Option<Resource> {
        let (root, available) = (self.root(), self.cx.available);
        let project = self
            .project
            .as_ref()
            .filter(|_| available.has(&Resource::Packages(PYTHON.at(&root))))?;
        first_absent_set(self.options, project, &root, available)
    }

    fn pip(&self, names_packages: bool) -> Vec<Need> {
        let packages: &[Arg] = if names_packages { &self.options.operands } else { &[] };
        let requirements = Requirements::read(self.cx, self.options, packages);
        let fetch =
            requirements.fetch(self.cx, self.options, self.index(requirements.index.clone()));
        vec![
            fetch.into(),
            Install { provides: requirements.resources(self.cx), ..Install::default() }.into(),
        ]
    }

    fn root(&self) -> PathBuf {
        let folder = || self.cx.folder().map(Into::into).unwrap_or_default();
        self.project.as_ref().map_or_else(folder, |project| project.uv_root(self.cx))
    }

    fn environment(&self) -> Install {
        let mut install = environment_in(&self.root());
        let is_whole = !self.options.has(&["--no-dev", "--no-default-groups", "--only-group"]);
        install.provides.extend(is_whole.then(|| Resource::DevPackages(PYTHON.at(self.root()))));
        install
    }

    fn lockfile(&self) -> Option<PathBuf> {
        Some(self.root().join("uv.lock")).filter(|path| self.cx.worktree_has(path))
    }

    fn is_on(&self, option: &str, variable: &str) -> bool {
        self.options.has(&[option]) || self.cx.variable_is_on(variable)
    }

    fn is_frozen(&self) -> bool {
        self.is_on("--frozen", "UV_FROZEN") || self.is_on("--locked", "UV_LOCKED")
    }

    /// Another index makes uv lock again, unless it is told to keep to the lockfile.
    fn moves_index(&self) -> bool {
        !self.is_frozen() && self.index_of_command().is_some()
    }

    fn index_of_command(&self) -> Option<Endpoint> {
        let flag =
            self.options.value(&["--default-index", "-i", "--index-url"]).map(Endpoint::of_arg);
        flag.or_else(|| self.cx.endpoint(&["UV_DEFAULT_INDEX", "UV_INDEX_URL"]))
    }

    /// The config file, with the keys that lead to uv's settings in it.
    fn config(&self) -> Option<(Arc<Data>, &'static [&'static str])> {
        let folder = self.project.as_ref().map(|_| self.root());
        let read = |name: &str| self.cx.repo.parsed::<Data>(&folder.as_ref()?.join(name));
        let own = read("uv.toml").map(|file| (file, &[][..]));
        own.or_else(|| Some((read("pyproject.toml")?, &["tool", "uv"][..])))
    }

    /// An index without `default = true` is asked first, and adds to the default.
    fn index(&self, from_requirements: Option<Endpoint>) -> Fetch {
        let mut default = self.index_of_command().or(from_requirements);
        let named = self.options.values(&["--index"]).map(|arg| arg.text.as_str());
        let listed =
            ["UV_INDEX", "UV_EXTRA_INDEX_URL"].iter().filter_map(|name| self.cx.variable(name));
        let urls = named.chain(listed.flat_map(str::split_whitespace));
        let mut extra: Vec<Endpoint> = urls.map(without_name).map(Endpoint::of).collect();
        if let Some((file, at)) = self.config() {
            let settings = file.at(at);
            for index in
                settings.get("index").items().iter().filter(|it| !it.get("explicit").is_true())
            {
                let endpoint = Endpoint::in_file(index.get("url"));
                if index.get("default").is_true() {
                    default = default.or(endpoint)
                } else {
                    extra.extend(endpoint)
                }
            }
            default = default.or_else(|| Endpoint::in_file(settings.get("index-url")));
        }
        self.cx.fetch_from(PYPI, default, Purpose::Everything).and_from(extra, Purpose::Everything)
    }
}

/// An index may be given as `name=url`.
fn without_name(index: &str) -> &str {
    index.split_once('=').filter(|(name, _)| !name.contains(':')).map_or(index, |(_, url)| url)
}

const ALL: &str = "*";
const GROUP: &str = "group";
/// Each kind of set, the options that name one, and the option for all of them.
const KINDS: [(&str, &[&str], &str); 2] = [
    ("extra", &["--extra"], "--all-extras"),
    (GROUP, &["--group", "--only-group"], "--all-groups"),
];

/// The extras and dependency groups that a command asks for.
fn chosen_sets(options: &Options, root: &Path) -> Vec<Resource> {
    names(options).map(|(kind, name)| resource(root, kind, name)).collect()
}

fn first_absent_set(
    options: &Options,
    project: &Pyproject,
    root: &Path,
    available: &Resources<'_>,
) -> Option<Resource> {
    let is_there = |&(kind, name): &(&str, &str)| {
        (kind == GROUP && is_default_group(name, project))
            || [name, ALL].iter().any(|name| available.has(&resource(root, kind, name)))
    };
    // The project may have no set besides those that are there already.
    let mut named = names(options).filter(|(_, name)| *name != ALL);
    named.find(|set| !is_there(set)).map(|(kind, name)| resource(root, kind, name))
}

fn names(options: &Options) -> impl Iterator<Item = (&'static str, &str)> {
    KINDS.into_iter().flat_map(|(kind, naming, all)| {
        let named = options.values(naming).filter_map(|arg| arg.known());
        named.chain(options.has(&[all]).then_some(ALL)).map(move |name| (kind, name))
    })
}

fn is_default_group(name: &str, project: &Pyproject) -> bool {
    match project.manifest.at(&["tool", "uv", "default-groups"]).present() {
        Some(groups) => {
            groups.as_str() == Some("all") || groups.texts().any(|it| it.as_str() == name)
        }
        None => name == "dev",
    }
}

fn resource(root: &Path, kind: &str, name: &str) -> Resource {
    Resource::Package(PYTHON.at(root), format!("{kind} {name}"))
}
