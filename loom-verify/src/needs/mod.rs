//! What an invocation needs from outside its worktree, and what it leaves behind for later ones.
//!
//! One file or folder an ecosystem, each listed in [`ECOSYSTEMS`].

mod fetch;
mod git;
mod go;
mod hook_managers;
mod js;
mod lockfile;
mod other_registries;
mod python;
mod rust;
mod setting;
mod supply;
#[cfg(test)]
mod tests;
mod web;

use std::path::{Path, PathBuf};

use crate::registries::{Purpose, Registries, Registry};
use crate::repo::Reader;
use crate::shell::{Arg, Grammar, Invocation, Options, Probe};

pub(crate) use fetch::{Fetch, Source, Unnamed, When};
pub(crate) use js::{NPMRC_GUARD, Recipe, hardening, supplier};
pub(crate) use supply::{Asset, Install, Installed, Layer, Lock, Supply, Thaw};

/// Each looks at an invocation, and says nothing unless it is of one of its tools.
const ECOSYSTEMS: &[fn(&Site<'_>) -> Vec<Need>] = &[
    js::needs,
    python::needs,
    rust::needs,
    go::needs,
    other_registries::needs,
    git::needs,
    web::needs,
    hook_managers::needs,
];

#[derive(Clone, Debug)]
pub(crate) enum Need {
    Fetch(Fetch),
    /// It talks to a server on this machine.
    Loopback,
    Install(Install),
    /// It works only after an install.
    Installed(Installed),
}

/// An invocation in its surroundings.
pub(crate) struct Site<'a> {
    pub(crate) invocation: &'a Invocation,
    /// The invocation that runs it as an operand, as `uv run` does.
    pub(crate) wrapper: Option<&'a Invocation>,
    pub(crate) repo: &'a Reader<'a>,
    pub(crate) registries: &'a Registries,
    pub(crate) supply: &'a Supply<'a>,
}

pub(crate) fn of(site: &Site<'_>) -> Vec<Need> {
    if site.invocation.probes.iter().any(|probe| site.is_ruled_out_by(probe)) {
        return Vec::new();
    }
    ECOSYSTEMS.iter().flat_map(|needs| needs(site)).collect()
}

impl Site<'_> {
    fn program(&self) -> &str {
        self.invocation.program().unwrap_or_default()
    }

    fn options(&self, grammar: Grammar) -> Options {
        grammar.read(self.invocation.args())
    }

    fn folder(&self) -> Option<&Path> {
        self.invocation.folder.as_deref()
    }

    /// A variable that the traced scripts export with a value.
    fn variable(&self, name: &str) -> Option<&str> {
        self.invocation.environment.get(name).filter(|value| !value.is_empty())
    }

    fn variable_is_on(&self, name: &str) -> bool {
        self.variable(name).is_some_and(is_on)
    }

    /// Whether it only prints its version or its help.
    fn is_query(&self) -> bool {
        let mut words =
            self.invocation.args().iter().filter_map(Arg::known).take_while(|word| *word != "--");
        let first = words.clone().next();
        matches!(first, Some("--version" | "-V" | "-h" | "help"))
            || words.any(|word| word == "--help")
    }

    /// Whether it runs only in the absence of something that `provision` has made.
    fn is_ruled_out_by(&self, probe: &Probe) -> bool {
        let packages = |folder: &Path| {
            let registry =
                if folder.ends_with("node_modules") { Registry::Npm } else { Registry::Pypi };
            Asset::Packages(registry, folder.parent().unwrap_or(folder).to_path_buf())
        };
        let wanted = probe.install().map(packages).or_else(|| probe.path.clone().map(Asset::File));
        !probe.found && wanted.is_some_and(|it| self.supply.layer_of(&it) == Some(Layer::Provision))
    }

    /// Whether a worktree has this file, or will once it is committed.
    fn worktree_has(&self, path: &Path) -> bool {
        self.repo.entry(path).is_file()
            && (self.repo.listing().is_err() || self.repo.tracking(path).is_some())
    }

    /// The project around an installed file that it runs, which lies in one of the `folders`.
    fn project_around(&self, folders: &[&str]) -> Option<PathBuf> {
        let runs_operand = matches!(self.program(), "." | "source" | "node" | "sh" | "bash");
        let words = self.invocation.argv.iter().take(if runs_operand { 2 } else { 1 });
        words.filter_map(Arg::known).filter(|word| word.contains('/')).find_map(|word| {
            let path = self.invocation.resolve(word)?;
            let inside = self
                .repo
                .upwards(&path)
                .skip(1)
                .filter(|it| folders.iter().any(|name| it.ends_with(name)));
            let folder = inside
                .last()
                .filter(|it| *it != self.repo.top() && self.repo.is_committed(it) == Some(false))?;
            Some(folder.parent()?.to_path_buf())
        })
    }

    /// A fetch from a registry's default hosts.
    fn fetch(&self, registry: Registry, purpose: Purpose) -> Fetch {
        Fetch::from(registry).with_defaults(self.registries, purpose)
    }
}

fn is_on(value: &str) -> bool {
    ["1", "true", "yes", "on"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

impl From<Fetch> for Need {
    fn from(fetch: Fetch) -> Self {
        Self::Fetch(fetch)
    }
}

impl From<Install> for Need {
    fn from(install: Install) -> Self {
        Self::Install(install)
    }
}
