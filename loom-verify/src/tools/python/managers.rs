//! Poetry, PDM and Pipenv.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::PYPI;
use super::pyproject::Pyproject;
use super::requirements;
use super::venv::{USUAL_NAME, Venv, in_venv};
use crate::repo::{Data, Reader};
use crate::shell::{Arg, Behaviour, Invocation, Wrapped};
use crate::tools::fetch::Endpoint;
use crate::tools::{CommandLine, Context, Fetch, Grammar, Install, Lock, Options, Part, ToolNeed};

const POETRY_FOLDER: &[&str] = &["-C", "--directory", "-P", "--project"];
const POETRY_LISTS: &[&str] = &["--with", "--without", "--only", "-E", "--extras"];
const POETRY: Grammar =
    Grammar::new(POETRY_FOLDER).also_valued([POETRY_LISTS, &[]]).stopping_at_operand();
const OTHER: Grammar =
    Grammar::new(&["-p", "--project", "--venv", "--python"]).stopping_at_operand();

pub(super) struct Poetry {
    subcommand: String,
    options: Options,
    project: Option<Arc<Pyproject>>,
}

pub(super) struct OtherManager {
    subcommand: String,
    options: Options,
    /// The folder of its project.
    root: Option<PathBuf>,
}

impl Poetry {
    pub(super) fn read(invocation: &Invocation, repo: &Reader<'_>) -> Self {
        let (subcommand, options) = with_subcommand(POETRY, invocation.args());
        let project = Pyproject::nearest(repo, options.folder(POETRY_FOLDER, invocation));
        Self { subcommand, options, project }
    }

    /// Unless it is told otherwise, it keeps the environment outside the project.
    fn install(&self, cx: &Context<'_>, project: &Pyproject) -> Install {
        let settings = cx.repo.parsed::<Data>(&project.folder.join("poetry.toml"));
        let is_in_project = cx.variable_is_on("POETRY_VIRTUALENVS_IN_PROJECT")
            || settings.is_some_and(|it| it.at(&["virtualenvs", "in-project"]).is_true());
        let folder = is_in_project.then(|| Part::Folder(project.folder.join(USUAL_NAME)));
        let venv = Venv::active(cx).unwrap_or_else(|| Venv::of(cx, &project.folder));
        let lockfile =
            Some(project.folder.join("poetry.lock")).filter(|it| !cx.repo.worktree_has(it));
        Install {
            provides: venv.with(self.chosen(project).into_iter().chain(folder)),
            lock: lockfile.map(Lock::Creates),
            ..Install::default()
        }
    }

    fn chosen(&self, project: &Pyproject) -> Vec<Part> {
        let options = &self.options;
        let names = |naming| requirements::names(options, naming);
        let (only, with, extras) =
            (names(&["--only"]), names(&["--with"]), names(&["-E", "--extras"]));
        let mut without = names(&["--without"]);
        without.extend(options.has(&["--no-dev"]).then(|| "dev".to_owned()));
        let has_group = |name: &String| match only[..] {
            [] if options.has(&["--all-groups"]) => true,
            [] => {
                (with.contains(name) || project.is_poetry_default(name)) && !without.contains(name)
            }
            _ => only.contains(name),
        };
        let is_chosen = |part: &Part| match part {
            _ if options.has(&["--only-root"]) => false,
            Part::Group(_, name) => has_group(name),
            Part::Extra(_, name) => extras.contains(name) || options.has(&["--all-extras"]),
            _ => has_group(&"main".to_owned()),
        };
        let lists = project.lists.iter().map(|it| it.part.clone());
        let lists = lists.chain([Part::Dependencies(project.folder.clone())]).filter(is_chosen);
        let itself = (!options.has(&["--no-root"])).then(|| Part::Package(project.folder.clone()));
        project.with_included(lists.chain(itself).collect())
    }
}

impl OtherManager {
    pub(super) fn read(invocation: &Invocation, repo: &Reader<'_>) -> Self {
        let (subcommand, options) = with_subcommand(OTHER, invocation.args());
        let manifest =
            if invocation.program() == Some("pdm") { "pyproject.toml" } else { "Pipfile" };
        let start = options.folder(&["-p", "--project"], invocation);
        let root = start.and_then(|it| repo.nearest_with(&it, manifest).map(Path::to_path_buf));
        Self { subcommand, options, root }
    }
}

/// Asking for help counts as no subcommand.
fn with_subcommand(grammar: Grammar, args: &[Arg]) -> (String, Options) {
    let mut options = grammar.read(args);
    let subcommand = options.take_subcommand(grammar).filter(|_| !options.has(&["--help", "-h"]));
    (subcommand.map(|it| it.text.to_string()).unwrap_or_default(), options)
}

/// A manager runs the command in the active environment, or else in that of the project in `root`.
fn run(options: &Options, invocation: &Invocation, root: Option<&Path>) -> Wrapped {
    let wrapped = Wrapped::new(options.operands.clone(), invocation);
    if invocation.environment.get("VIRTUAL_ENV").is_some() {
        return wrapped;
    }
    in_venv(wrapped, root.map(|it| it.join(USUAL_NAME)).as_deref())
}

/// A manager keeps one environment for each path, so a new worktree starts with an empty one.
fn environment_of(cx: &Context<'_>, root: &Path) -> ToolNeed {
    Venv::active(cx).unwrap_or_else(|| Venv::of(cx, root)).used(Vec::new(), true)
}

impl CommandLine for Poetry {
    fn behaviour(&self, invocation: &Invocation, _: &Reader<'_>) -> Behaviour {
        let root = self.project.as_ref().map(|it| it.folder.as_path());
        let folder = self.options.value(&["-C", "--directory"]);
        let wrapped = || run(&self.options, invocation, root).in_folder(folder, invocation);
        (self.subcommand == "run").then(wrapped).into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let project = self.project.as_deref();
        let fetch = || sources(cx, project.map_or(&Data::Other, |it| &it.manifest)).into();
        let install = || project.map(|it| self.install(cx, it)).unwrap_or_default();
        match (self.subcommand.as_str(), project) {
            ("install" | "sync", _) => needs![fetch(), install()],
            ("add" | "update" | "lock", _) => {
                needs![fetch(), install().changing()]
            }
            ("build", Some(project))
                if !project.manifest.get("build-system").is_absent()
                    && !project.backend().starts_with("poetry") =>
            {
                vec![fetch()]
            }
            ("publish", _) if !self.options.has(&["--dry-run"]) => vec![ToolNeed::Login("pypi")],
            ("run", Some(project)) if project.has_dependencies() => {
                vec![environment_of(cx, &project.folder)]
            }
            _ => Vec::new(),
        }
    }

    fn launches(&self) -> bool {
        true
    }
}

/// A primary source replaces the public index; the others add to it. pip's variables play no part.
fn sources(cx: &Context<'_>, manifest: &Data) -> Fetch {
    let sources = manifest.at(&["tool", "poetry", "source"]).items();
    let is_primary = |source: &Data| {
        matches!(source.get("priority").as_str(), None | Some("primary" | "default"))
    };
    let keeps_public =
        !sources.iter().any(is_primary) || sources.iter().any(|it| it.get("url").is_absent());
    let fetch = if keeps_public { cx.fetch(PYPI) } else { PYPI.into() };
    let asked = sources.iter().filter(|it| it.get("priority").as_str() != Some("explicit"));
    fetch.and_from(asked.filter_map(|it| Endpoint::in_file(it.get("url"))))
}

impl CommandLine for OtherManager {
    fn behaviour(&self, invocation: &Invocation, repo: &Reader<'_>) -> Behaviour {
        if let Some(scripts) = super::pdm::scripts(invocation, repo) {
            return scripts;
        }
        (self.subcommand == "run")
            .then(|| run(&self.options, invocation, self.root.as_deref()))
            .into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let root = self.root.as_deref();
        match self.subcommand.as_str() {
            "install" | "sync" | "add" | "lock" | "update" => {
                let install = root.or(cx.folder()).map(|root| {
                    let venv = Venv::active(cx).unwrap_or_else(|| Venv::of(cx, root));
                    let is_in_project =
                        cx.program() == "pdm" || cx.variable_is_on("PIPENV_VENV_IN_PROJECT");
                    let folder = is_in_project.then(|| Part::Folder(root.join(USUAL_NAME)));
                    let mut provides =
                        venv.with(folder.into_iter().chain([Part::Package(root.into())]));
                    // Their choice of groups is not followed.
                    provides.push(venv.anything());
                    Install::providing(provides)
                });
                needs![cx.fetch(PYPI).doubtful(), install]
            }
            "run" => {
                let has_dependencies = |root: &&Path| {
                    cx.program() == "pipenv"
                        || Pyproject::at(cx.repo, root).is_some_and(|it| it.has_dependencies())
                };
                needs![root.filter(has_dependencies).map(|it| environment_of(cx, it))]
            }
            _ => Vec::new(),
        }
    }

    fn launches(&self) -> bool {
        true
    }
}
