//! uv and uvx.

use std::path::PathBuf;
use std::sync::Arc;

use super::pip::Request;
use super::pyproject::Pyproject;
use super::script::InlineMetadata;
use super::venv::{USUAL_NAME, Venv, in_venv};
use super::{PYPI, PYTHON, build_litter, selection, tool_install};
use crate::repo::{Data, Reader, paths};
use crate::shell::{Arg, Behaviour, Invocation, Wrapped};
use crate::source::Span;
use crate::tools::fetch::Endpoint;
use crate::tools::lockfile::{LockedSources, LockfileFormat};
use crate::tools::wrappers::unversioned;
use crate::tools::{
    CommandLine, Context, Fetch, Grammar, Install, Lock, ManifestLookup, Options, Part, Provider,
    Purpose, Resource, ToolNeed, Unfrozen,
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
    "--no-build-isolation-package", "--config-settings", "--no-install-package",
]);
/// The options that add packages to a run, in an environment of its own.
const WITH: &[&str] = &["-w", "--with", "--with-editable", "--with-requirements"];
const PROJECT: &[&str] = &["--project", "--directory"];
/// It is part of uv. Any other backend is not locked, and is looked up for each build.
const OWN_BACKEND: &str = "uv_build";
/// The tools that are known by name when `uvx` starts them.
const PROGRAMS: &[&str] = &["lefthook", "pre-commit", "prek"];
const PYTHON_HOST: &str = "releases.astral.sh";

pub(super) struct Uv {
    /// Of one word or two: `sync`, `pip install`.
    subcommand: String,
    /// uv's own options, wherever they stand, and the operands after the subcommand.
    options: Options,
    /// Tools and scripts with inline metadata ignore the project and its settings.
    project: Option<Arc<Pyproject>>,
    /// The script that it runs or syncs, if that declares its own dependencies.
    script: Option<(PathBuf, Arc<InlineMetadata>)>,
}

/// A command line of uv's, in its surroundings.
struct UvCall<'a> {
    cx: &'a Context<'a>,
    uv: &'a Uv,
    options: &'a Options,
    /// The project's environment.
    venv: Venv<'a>,
}

struct UvLock;

impl LockfileFormat for UvLock {
    fn download_keys(_: &str) -> &'static [&'static str] {
        &["url =", "git ="]
    }
}

impl Uv {
    /// `args` are uv's. They differ from those of `invocation` if a `#!` line starts it.
    pub(super) fn read(args: &[Arg], invocation: &Invocation, repo: &Reader<'_>) -> Self {
        let mut options = UV.stopping_at_operand().read(args);
        let subcommand = match invocation.program() {
            Some("uvx") => "tool run".to_owned(),
            _ => take_subcommand(&mut options),
        };
        let mut uv = Self { subcommand, options, project: None, script: None };
        let path = uv.options.operand(0).filter(|_| uv.names_script());
        let path = path.and_then(|it| {
            Some(paths::join(&uv.options.folder(&["--directory"], invocation)?, it))
        });
        uv.script = path.and_then(|path| {
            let metadata = repo.parsed::<InlineMetadata>(&path).filter(|it| it.0.is_some())?;
            Some((path, metadata))
        });
        let stands_alone = uv.subcommand.starts_with("tool") || uv.options.has(&["--no-project"]);
        if !stands_alone && uv.script.is_none() {
            uv.project = Pyproject::nearest(repo, uv.options.folder(PROJECT, invocation));
        }
        uv
    }

    fn names_script(&self) -> bool {
        self.options.has(&["-s", "--script", "--gui-script"])
            || (self.subcommand == "run"
                && self.options.operand(0).is_some_and(|it| it.ends_with(".py")))
    }

    /// The folder of the project's environment.
    fn venv_folder(&self, invocation: &Invocation, repo: &Reader<'_>) -> Option<PathBuf> {
        let variable = |name: &str| invocation.environment.get(name);
        let active = variable("VIRTUAL_ENV").filter(|_| self.options.has(&["--active"]));
        let name = active.or(variable("UV_PROJECT_ENVIRONMENT")).unwrap_or(USUAL_NAME);
        Some(paths::join(&self.project.as_ref()?.uv_root(repo), name))
    }

    /// What `uv run` starts. The interpreter runs a script or a module.
    fn command(&self, invocation: &Invocation) -> Option<Vec<Arg>> {
        let first = self.options.operands.first()?;
        let is_script = self.names_script() || invocation.program() != Some("uv");
        let lead: &[&str] = match (self.options.has(&["-m", "--module"]), is_script) {
            (true, _) => &["python", "-m"],
            (_, true) => &["python"],
            _ => &[],
        };
        let lead = lead.iter().map(|word| {
            Arg::decoded(word, &first.place.file.place(Span::empty(first.place.span.start)))
        });
        Some(lead.chain(self.options.operands.iter().cloned()).collect())
    }
}

fn take_subcommand(options: &mut Options) -> String {
    let mut words: Vec<String> = Vec::new();
    while let Some(word) = options.operands.first() {
        let is_group = words.is_empty() && word.is_any(&["pip", "tool", "python"]);
        let grammar = if is_group || word.is_any(&["run"]) { UV.stopping_at_operand() } else { UV };
        words.extend(options.take_subcommand(grammar).map(|it| it.text.to_string()));
        if !is_group {
            break;
        }
    }
    words.join(" ")
}

impl CommandLine for Uv {
    fn behaviour(&self, invocation: &Invocation, repo: &Reader<'_>) -> Behaviour {
        let options = &self.options;
        if self.subcommand == "tool run" {
            return unversioned(&options.operands, PROGRAMS)
                .map(|argv| Wrapped::new(argv, invocation))
                .into();
        }
        let runs = self.subcommand == "run" && !options.has(&["-h", "--help", "--version"]);
        let is_projects = !options.has(WITH) && !options.has(&["--isolated"]);
        let venv = self.venv_folder(invocation, repo).filter(|_| is_projects);
        let wrapped = self.command(invocation).filter(|_| runs).map(|argv| {
            Wrapped::new(argv, invocation).in_folder(options.value(&["--directory"]), invocation)
        });
        wrapped.map(|it| in_venv(it, venv.as_deref())).into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let root = self.project.as_ref().map(|it| it.uv_root(cx.repo));
        let venv = Venv::of(cx, root.or(cx.folder().map(Into::into)).unwrap_or_default());
        UvCall { cx, uv: self, options: &self.options, venv }.needs(&self.subcommand)
    }

    fn manifest(&self, invocation: &Invocation) -> Option<ManifestLookup> {
        let needs_project =
            matches!(self.subcommand.as_str(), "export" | "lock" | "sync") && !self.names_script();
        let folder = self.options.folder(PROJECT, invocation).filter(|_| needs_project)?;
        Some(ManifestLookup::upwards(folder, &["pyproject.toml"]))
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
    fn needs(&self, subcommand: &str) -> Vec<ToolNeed> {
        if self.options.has(&["-h", "--help"]) {
            return Vec::new();
        }
        let mut needs = self.online_needs(subcommand);
        if self.is_offline() {
            needs.retain(|need| !matches!(need, ToolNeed::Fetch(_)));
        }
        needs
    }

    fn is_offline(&self) -> bool {
        self.is_on("--offline", "UV_OFFLINE")
            || self.with_settings(|it| it.get("offline").is_true())
    }

    fn online_needs(&self, subcommand: &str) -> Vec<ToolNeed> {
        let (options, project) = (self.options, self.uv.project.as_deref());
        let index = || ToolNeed::from(self.index(None));
        let changes = || ToolNeed::from(self.install(self.chosen()).changing());
        let tool = options.value(&["--from"]).or(options.operands.first());
        let is_installed = |it: &Arg| self.cx.available.has(&Resource::Tool(it.text.to_string()));
        let must_resolve =
            || self.lockfile().is_none() && project.is_some_and(Pyproject::has_dependencies);
        let is_upgrade = options.has(&["-U", "--upgrade", "-P", "--upgrade-package"]);
        match subcommand {
            "sync" | "run" if let Some(script) = &self.uv.script => self.script(script),
            "sync" if self.uv.names_script() => Vec::new(),
            "sync" => self.sync(),
            "run" => self.run(),
            "add" | "remove" if options.has(&["--frozen"]) => vec![changes()],
            "add" | "remove" => vec![index(), changes()],
            "lock" if is_upgrade => vec![index(), changes()],
            "lock" | "tree" | "export" if must_resolve() => vec![index()],
            "pip install" | "pip sync" | "pip compile" => self.pip(subcommand),
            "tool run" if tool.is_none_or(is_installed) => Vec::new(),
            "tool run" | "tool upgrade" => vec![index()],
            "tool install" => tool_install(self.cx, self.index(None), tool, "UV_TOOL_DIR"),
            "build" if project.map(Pyproject::backend) != Some(OWN_BACKEND) => vec![index()],
            "venv" => {
                let folder = match options.operand(0) {
                    Some(name) => self.cx.invocation.resolve(name),
                    None => Some(self.venv.root.join(USUAL_NAME)),
                };
                let provides = folder.map(|it| Venv::created(self.cx, &it)).unwrap_or_default();
                needs![options.has(&["--seed"]).then(index), Install::providing(provides)]
            }
            "publish" if !options.has(&["--dry-run"]) => vec![ToolNeed::Login("pypi")],
            "python install" => {
                let fetch =
                    Fetch::of("a Python build").with_hosts([PYTHON_HOST]).sometimes(["github.com"]);
                needs![fetch.unless_cached(Resource::Tool("python".into()))]
            }
            _ => Vec::new(),
        }
    }

    /// uv keeps a script's environment in its cache, under the script's path.
    fn script(&self, (path, metadata): &(PathBuf, Arc<InlineMetadata>)) -> Vec<ToolNeed> {
        let made = Resource::Tool(path.display().to_string());
        let has_dependencies =
            metadata.0.iter().any(|it| !it.get("dependencies").items().is_empty());
        let is_made = self.cx.available.provider_of(&made) == Some(Provider::Provision);
        let fetches = (has_dependencies && !is_made) || self.options.has(WITH);
        needs![fetches.then(|| self.index(None).filling(made))]
    }

    fn run(&self) -> Vec<ToolNeed> {
        let mut needs = match &self.uv.project {
            Some(_) if !self.is_on("--no-sync", "UV_NO_SYNC") => self.implicit_sync(),
            Some(project) if project.has_dependencies() => vec![self.venv.used(Vec::new(), true)],
            _ => Vec::new(),
        };
        if self.options.has(&["-w", "--with", "--with-requirements"]) && !self.is_offline() {
            needs.retain(|need| matches!(need, ToolNeed::Install(_)));
            needs.push(self.index(None).into());
        }
        needs
    }

    /// `uv sync` is in loom's own table, so it needs its hosts even on a warm cache.
    fn sync(&self) -> Vec<ToolNeed> {
        let parts = self.chosen();
        let lacking: Vec<Part> = parts.iter().filter(|it| !self.venv.holds(it)).cloned().collect();
        let need = if self.venv.provider().is_some() && lacking.is_empty() {
            self.venv.used(Vec::new(), true)
        } else {
            self.download(&lacking, Purpose::Everything).filling(self.cache()).into()
        };
        let lockfile = self.uv.project.as_ref().filter(|_| self.lockfile().is_none());
        let lockfile = lockfile.map(|_| self.venv.root.join("uv.lock"));
        let install = Install {
            lock: lockfile.map(if self.is_frozen() { Lock::Requires } else { Lock::Creates }),
            unfrozen: (!self.is_frozen()).then_some(Unfrozen::Lacks("--frozen")),
            ..self.install(parts)
        };
        needs![need, install]
    }

    /// What an earlier `uv run` of the stage had to fetch does not count, so that all are seen to fail.
    fn implicit_sync(&self) -> Vec<ToolNeed> {
        let (parts, venv) = (self.chosen(), &self.venv);
        let is_synced = self.cx.available.provider_of(&self.cache()) == Some(Provider::Earlier);
        let is_there = |part: &Part| match (part, venv.provider_of(part)) {
            (Part::Package(_), _) if !self.needs_backend(part) => true,
            (_, Some(Provider::Earlier)) => is_synced,
            _ => venv.holds(part),
        };
        let lacking: Vec<Part> = parts.iter().filter(|it| !is_there(it)).cloned().collect();
        let install = self.install(parts);
        let Some(first) = lacking.first() else {
            return needs![venv.provider().map(|_| venv.used(Vec::new(), true)), install];
        };
        let fetch = self.download(&lacking, Purpose::Files);
        let project = PYTHON.at(&venv.root);
        let fetch = match venv.provider() {
            _ if lacking.iter().any(|it| self.needs_backend(it)) => {
                fetch.in_order_to("build the project").filling(Resource::Built(project))
            }
            _ if self.lockfile().is_none() || self.moves_index() => fetch.filling(self.cache()),
            Some(Provider::Provision) => {
                fetch.unless_cached(Resource::Package(project, first.describe(self.cx.repo)))
            }
            _ => fetch.unless_cached(self.cache()),
        };
        // Without a lockfile it resolves first, which no install spares it.
        let is_spared = self.lockfile().is_some() && !self.moves_index() && fetch.is_remote();
        let used = ((is_spared && !self.cx.is_provision) || self.is_offline())
            .then(|| venv.used(lacking, true));
        needs![fetch, install, used]
    }

    /// From the hosts in the lockfile, and from the index for what that does not pin.
    fn download(&self, parts: &[Part], purpose: Purpose) -> Fetch {
        let locked =
            self.lockfile().and_then(|it| self.cx.repo.parsed::<LockedSources<UvLock>>(&it));
        let Some(locked) = locked.filter(|it| !it.sources.is_empty() && !self.moves_index()) else {
            return self.index(None);
        };
        let fetch = PYPI.only(purpose).and_from(locked.sources.iter().cloned());
        if parts.iter().any(|it| self.needs_backend(it)) {
            fetch.and(self.index(None))
        } else {
            fetch
        }
    }

    fn needs_backend(&self, part: &Part) -> bool {
        let Part::Package(folder) = part else { return false };
        Pyproject::at(self.cx.repo, folder).is_some_and(|it| it.backend() != OWN_BACKEND)
    }

    fn chosen(&self) -> Vec<Part> {
        let chosen = |project| selection::chosen(self.cx.repo, project, self.options);
        self.uv.project.as_ref().map(chosen).unwrap_or_default()
    }

    fn install(&self, parts: Vec<Part>) -> Install {
        let repo = self.cx.repo;
        let built =
            parts.iter().filter(|it| matches!(it, Part::Package(_))).filter_map(Part::package);
        let folders =
            built.filter_map(|it| build_litter(repo, &*Pyproject::at(repo, it)?)).collect();
        let folder = self
            .uv
            .venv_folder(self.cx.invocation, repo)
            .unwrap_or_else(|| self.venv.root.join(USUAL_NAME));
        let mut provides = self.venv.with(parts.into_iter().chain([Part::Folder(folder)]));
        let is_opaque =
            self.cx.invocation.args().iter().any(|it| it.splits) && self.uv.subcommand != "run";
        provides.extend(is_opaque.then(|| self.venv.anything()));
        Install { provides, folders, ..Install::default() }
    }

    fn cache(&self) -> Resource {
        Resource::Cache(PYTHON.at(&self.venv.root))
    }

    /// It installs in the environment that is named or active, or else in the nearest `.venv`.
    fn pip(&self, subcommand: &str) -> Vec<ToolNeed> {
        let (cx, options) = (self.cx, self.options);
        let (packages, files): (&[Arg], &[Arg]) = if subcommand == "pip install" {
            (&options.operands, &[])
        } else {
            (&[], &options.operands)
        };
        let request = Request::read(cx, options, packages, files);
        let is_system = self.is_on("--system", "UV_SYSTEM_PYTHON");
        let named = options
            .value(&["-p", "--python"])
            .and_then(Arg::known)
            .and_then(|it| Venv::named(cx, it));
        let nearest = || {
            let mut above = cx.repo.upwards(cx.folder()?).map(|it| Venv::of(cx, it));
            above.find(|it| it.provider().is_some())
        };
        let venv = named.or_else(|| Venv::active(cx)).or_else(nearest).filter(|_| !is_system);
        let venv = venv.unwrap_or_else(|| Venv::host(cx));
        let fetch = request.fetch(&venv, self.index(request.index()));
        let install = (subcommand != "pip compile").then(|| request.install(&venv));
        let write =
            (is_system && cx.is_provision).then_some(ToolNeed::Writes(super::pip::HOST_INSTALL));
        needs![fetch, install, write]
    }

    fn lockfile(&self) -> Option<PathBuf> {
        Some(self.venv.root.join("uv.lock")).filter(|path| self.cx.repo.worktree_has(path))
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

    /// Looks at uv's settings: those of the script, of `uv.toml`, or else of the manifest.
    fn with_settings<T>(&self, look: impl FnOnce(&Data) -> T) -> T {
        let root = self.uv.project.as_ref().map(|_| self.venv.root.as_path());
        let own = root.and_then(|it| self.cx.repo.parsed::<Data>(&it.join("uv.toml")));
        let manifest = root.and_then(|it| Pyproject::at(self.cx.repo, it));
        let inline =
            self.uv.script.as_ref().and_then(|(_, it)| Some(it.0.as_ref()?.at(&["tool", "uv"])));
        let settings = inline.or(own.as_deref()).or(manifest.as_ref().map(|it| it.tool("uv")));
        look(settings.unwrap_or(&Data::Other))
    }

    /// An index without `default = true` is asked first, and adds to the default.
    fn index(&self, from_requirements: Option<Endpoint>) -> Fetch {
        let mut default = self.index_of_command().or(from_requirements);
        let named = self.options.texts(&["--index"]);
        let listed =
            ["UV_INDEX", "UV_EXTRA_INDEX_URL"].iter().filter_map(|name| self.cx.variable(name));
        let urls = named.chain(listed.flat_map(str::split_whitespace));
        let mut extra: Vec<Endpoint> = urls.map(without_name).map(Endpoint::of).collect();
        self.with_settings(|settings| {
            for index in
                settings.get("index").items().iter().filter(|it| !it.get("explicit").is_true())
            {
                let endpoint = Endpoint::in_file(index.get("url"));
                if index.get("default").is_true() {
                    default = default.take().or(endpoint)
                } else {
                    extra.extend(endpoint)
                }
            }
            default = default.take().or_else(|| Endpoint::in_file(settings.get("index-url")));
        });
        self.cx.fetch_from(PYPI, default).and_from(extra)
    }
}

/// An index may be given as `name=url`.
fn without_name(index: &str) -> &str {
    index.split_once('=').filter(|(name, _)| !name.contains(':')).map_or(index, |(_, url)| url)
}
