//! Virtual environments: which one a command runs in, and what has been installed there.

use std::path::{Path, PathBuf};

use super::catalog::Catalog;
use super::{PYTHON, command_word};
use crate::shell::{Arg, Environment, Invocation, Wrapped};
use crate::tools::{Context, Installed, Part, Provider, Resource, ToolNeed};

pub(super) const USUAL_NAME: &str = ".venv";
/// What may change `PATH` for the commands after it or inside it, in ways that are not followed.
const SWITCHERS: &[&str] = &[
    ".", "conda", "devbox", "direnv", "eval", "mamba", "micromamba", "mise", "nix", "nix-shell",
    "pixi", "poe", "pyenv", "rye", "source", "task", "workon",
];

/// Puts the environment at `folder` in front of `PATH`. Without one, `PATH` is beyond knowing.
pub(super) fn activate(variables: &mut Environment, folder: Option<&Path>) {
    let unknown = Arg::UNKNOWN.to_string();
    let rest = variables.get("PATH").unwrap_or(&unknown);
    let folder = folder.map_or(unknown.clone(), |it| it.display().to_string());
    variables.set("PATH", &format!("{folder}/bin:{rest}"));
    variables.set("VIRTUAL_ENV", &folder);
}

/// `wrapped`, with the environment at `folder` activated.
pub(super) fn in_venv(mut wrapped: Wrapped, folder: Option<&Path>) -> Wrapped {
    activate(&mut wrapped.environment, folder);
    wrapped
}

/// The variables that sourcing `script` sets, if that is an environment's `activate`.
pub(in crate::tools) fn activation(
    script: &Path,
    mut variables: Environment,
) -> Option<Environment> {
    let folder = script.ends_with("bin/activate").then(|| script.ancestors().nth(2))??;
    activate(&mut variables, Some(folder));
    Some(variables)
}

pub(crate) fn may_switch_environment(invocation: &Invocation) -> bool {
    invocation.program().is_some_and(|program| SWITCHERS.contains(&program))
}

/// The environment of the project in `root`, with what has been installed in it so far.
pub(super) struct Venv<'a> {
    cx: &'a Context<'a>,
    pub(super) root: PathBuf,
    /// Its folder, if the command names it.
    pub(super) folder: Option<PathBuf>,
}

impl<'a> Venv<'a> {
    pub(super) fn of(cx: &'a Context<'a>, root: impl Into<PathBuf>) -> Self {
        Self { cx, root: root.into(), folder: None }
    }

    /// The host's own packages.
    pub(super) fn host(cx: &'a Context<'a>) -> Self {
        Self::of(cx, "")
    }

    /// The one that holds the file `program`.
    pub(super) fn holding(cx: &'a Context<'a>, program: &str) -> Option<Self> {
        let path = cx.invocation.resolve(program)?;
        let folder = path.parent().filter(|it| it.ends_with("bin"))?.parent()?;
        Self::at(cx, folder).map(|venv| Self { folder: Some(folder.to_path_buf()), ..venv })
    }

    /// The one in `folder`, if that is named like one or an earlier command made it.
    pub(super) fn at(cx: &'a Context<'a>, folder: &Path) -> Option<Self> {
        let venv = Self::of(cx, folder.parent().filter(|it| cx.repo.contains(it))?);
        let is_usual = PYTHON.install_folders.iter().any(|name| folder.ends_with(name))
            && cx.repo.is_committed(folder) == Some(false);
        (is_usual || venv.provider_of(&Part::Folder(folder.to_path_buf())).is_some())
            .then_some(venv)
    }

    /// The one that `--python` names, by its folder or by its interpreter.
    pub(super) fn named(cx: &'a Context<'a>, path: &str) -> Option<Self> {
        Self::holding(cx, path).or_else(|| Self::at(cx, &cx.invocation.resolve(path)?))
    }

    /// The first on `PATH`.
    pub(super) fn active(cx: &'a Context<'a>) -> Option<Self> {
        let known = cx.variable("PATH")?.split(':').take_while(|it| !it.contains(Arg::UNKNOWN));
        let mut folders = known.filter_map(|it| cx.invocation.resolve(it.strip_suffix("/bin")?));
        folders.find_map(|folder| Self::at(cx, &folder))
    }

    /// The one that the command itself comes from.
    pub(super) fn around(cx: &'a Context<'a>) -> Option<Self> {
        let word = command_word(cx).known()?;
        if word.contains('/') { Self::holding(cx, word) } else { Self::active(cx) }
    }

    pub(super) fn part(&self, part: Part) -> Resource {
        Resource::Part(PYTHON.at(&self.root), part)
    }

    /// A distribution, or a requirement as it is written.
    pub(super) fn package(&self, name: &str) -> Resource {
        Resource::Package(PYTHON.at(&self.root), name.to_owned())
    }

    /// What an install of unknown extent leaves.
    pub(super) fn anything(&self) -> Resource {
        Resource::DevPackages(PYTHON.at(&self.root))
    }

    /// What an install of `parts` leaves.
    pub(super) fn with(&self, parts: impl IntoIterator<Item = Part>) -> Vec<Resource> {
        let parts = parts.into_iter().map(|it| self.part(it));
        parts.chain([Resource::Packages(PYTHON.at(&self.root))]).collect()
    }

    /// What making an empty one in `folder` leaves.
    pub(super) fn created(cx: &'a Context<'a>, folder: &Path) -> Vec<Resource> {
        Self::of(cx, folder.parent().unwrap_or(folder)).with([Part::Folder(folder.to_path_buf())])
    }

    pub(super) fn provider(&self) -> Option<Provider> {
        self.cx.available.provider_of(&Resource::Packages(PYTHON.at(&self.root)))
    }

    pub(super) fn provider_of(&self, part: &Part) -> Option<Provider> {
        self.cx.available.provider_of(&self.part(part.clone()))
    }

    pub(super) fn catalog(&self) -> Catalog<'a> {
        Catalog::of(self.cx.repo, &self.root, self.inner_folder())
    }

    /// Whether `part` was installed, or other parts brought all of it.
    pub(super) fn holds(&self, part: &Part) -> bool {
        let is_brought = || {
            let catalog = self.catalog();
            let lists = || catalog.lists().filter(|list| list.part == *part);
            lists().next().is_some()
                && lists().all(|list| {
                    list.names.iter().all(|name| self.has_distribution(name, &catalog))
                        && list.includes.iter().all(|it| self.provider_of(it).is_some())
                })
        };
        self.provider_of(part).is_some() || (self.provider().is_some() && is_brought())
    }

    /// The need for it, and for the parts that it lacks.
    pub(super) fn used(&self, lacking: Vec<Part>, may_borrow: bool) -> ToolNeed {
        let provider = self.provider().filter(|_| lacking.is_empty());
        Installed { lacking, ..Installed::new(PYTHON.at(&self.root), provider, may_borrow) }.into()
    }

    /// The current folder, unless that lies outside the project.
    pub(super) fn inner_folder(&self) -> &Path {
        self.cx.folder().filter(|it| it.starts_with(&self.root)).unwrap_or(&self.root)
    }

    pub(super) fn has_distribution(&self, name: &str, catalog: &Catalog<'_>) -> bool {
        let is_installed = |name: &str| {
            let mut lists = catalog.lists().filter(|list| list.names.iter().any(|it| it == name));
            self.cx.available.has(&self.package(name))
                || lists.any(|list| self.provider_of(&list.part).is_some())
        };
        is_installed(name)
            || self.cx.available.has(&self.anything())
            || (self.provider().is_some()
                && catalog.carriers(name).iter().any(|it| is_installed(it)))
    }

    /// Requirements files repeat each other and the manifest, so any part of `list` counts.
    pub(super) fn has_some_of(&self, list: &Part, catalog: &Catalog<'_>) -> bool {
        let mut names = catalog.lists().filter(|it| it.part == *list).flat_map(|it| &it.names);
        self.provider_of(list).is_some()
            || self.cx.available.has(&self.anything())
            || names.any(|name| self.cx.available.has(&self.package(name)))
    }
}
