//! Poetry, PDM and Pipenv.

use super::pyproject::Pyproject;
use super::{PYPI, PYTHON, environment_in};
use crate::repo::{Data, Reader};
use crate::shell::{Arg, Behaviour, Grammar, Invocation, Options, Wrapped};
use crate::tools::fetch::Endpoint;
use crate::tools::{CommandLine, Context, Fetch, Install, Need, Purpose, Unfrozen};

const POETRY_FOLDER: &[&str] = &["-C", "--directory", "-P", "--project"];
const POETRY: Grammar = Grammar::new(POETRY_FOLDER).stopping_at_operand();
const OTHER: Grammar =
    Grammar::new(&["-p", "--project", "--venv", "--python"]).stopping_at_operand();

pub(super) struct Poetry {
    subcommand: String,
    options: Options,
}

pub(super) struct OtherManager {
    subcommand: String,
    options: Options,
}

impl Poetry {
    pub(super) fn read(args: &[Arg]) -> Self {
        let (subcommand, options) = with_subcommand(POETRY, args);
        Self { subcommand, options }
    }
}

impl OtherManager {
    pub(super) fn read(args: &[Arg]) -> Self {
        let (subcommand, options) = with_subcommand(OTHER, args);
        Self { subcommand, options }
    }
}

/// Asking for help counts as no subcommand.
fn with_subcommand(grammar: Grammar, args: &[Arg]) -> (String, Options) {
    let mut options = grammar.read(args);
    let subcommand = options.take_subcommand(grammar).filter(|_| !options.has(&["--help", "-h"]));
    (subcommand.map(|it| it.text.to_string()).unwrap_or_default(), options)
}

impl CommandLine for Poetry {
    fn behaviour(&self, invocation: &Invocation, _: &Reader<'_>) -> Behaviour {
        let folder = self.options.value(&["-C", "--directory"]);
        (self.subcommand == "run")
            .then(|| {
                Wrapped::new(self.options.operands.clone(), invocation)
                    .in_folder(folder, invocation)
            })
            .into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<Need> {
        let project = Pyproject::find(cx, self.options.value(POETRY_FOLDER));
        let fetch = || sources(cx, project.as_ref().map_or(&Data::Other, |it| &it.manifest)).into();
        let install = || project.as_ref().map(|it| environment_in(&it.folder)).unwrap_or_default();
        match (self.subcommand.as_str(), &project) {
            ("install" | "sync", _) => vec![fetch(), install().into()],
            ("add" | "update" | "lock", _) => {
                vec![fetch(), Install { unfrozen: Some(Unfrozen::ByDesign), ..install() }.into()]
            }
            ("build", Some(project))
                if project.backend().is_some_and(|it| !it.starts_with("poetry")) =>
            {
                vec![fetch()]
            }
            ("publish", _) if !self.options.has(&["--dry-run"]) => vec![Need::Login("pypi")],
            // Poetry keeps one environment for each path, so a new worktree starts with an empty one.
            ("run", Some(project)) if project.has_dependencies() => {
                vec![cx.uses(PYTHON.at(&project.folder), true)]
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
    let fetch = if keeps_public { cx.fetch(PYPI, Purpose::Everything) } else { PYPI.into() };
    let asked = sources.iter().filter(|it| it.get("priority").as_str() != Some("explicit"));
    fetch.and_from(asked.filter_map(|it| Endpoint::in_file(it.get("url"))), Purpose::Everything)
}

impl CommandLine for OtherManager {
    fn behaviour(&self, invocation: &Invocation, repo: &Reader<'_>) -> Behaviour {
        if let Some(scripts) = super::pdm::scripts(invocation, repo) {
            return scripts;
        }
        (self.subcommand == "run")
            .then(|| Wrapped::new(self.options.operands.clone(), invocation))
            .into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<Need> {
        if !matches!(self.subcommand.as_str(), "install" | "sync" | "add" | "lock" | "update") {
            return Vec::new();
        }
        let install = cx.folder().map(environment_in).unwrap_or_default();
        vec![cx.fetch(PYPI, Purpose::Everything).doubtful().into(), install.into()]
    }

    fn launches(&self) -> bool {
        true
    }
}
