//! What earlier commands have installed or cached.

use std::collections::HashSet;
use std::path::PathBuf;

use super::{Need, When};
use crate::registries::Registry;
use crate::shell::Invocation;
use crate::source::Place;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Asset {
    /// The dependencies of the project in a folder, installed in the worktree.
    Packages(Registry, PathBuf),
    /// Its development dependencies as well.
    DevPackages(Registry, PathBuf),
    /// The dependencies of the project in a folder, in the user's cache.
    Cache(Registry, PathBuf),
    /// One package, added to the project in a folder.
    Package(Registry, PathBuf, String),
    /// A program, a toolchain or a browser, installed for the user.
    Tool(String),
    /// A file in the worktree.
    File(PathBuf),
}

/// A command that installs something.
#[derive(Clone, Debug, Default)]
pub(crate) struct Install {
    pub(crate) provides: Vec<Asset>,
    /// The folders that it writes in the worktree, unless they tell git to ignore them.
    pub(crate) folders: Vec<PathBuf>,
    pub(crate) lock: Option<Lock>,
    pub(crate) thaw: Option<Thaw>,
}

/// What an install does about the lockfile that a worktree lacks.
#[derive(Clone, Debug)]
pub(crate) enum Lock {
    Creates(PathBuf),
    /// It fails without it.
    Requires(PathBuf),
}

/// Why an install may change a manifest or a lockfile.
#[derive(Clone, Debug)]
pub(crate) enum Thaw {
    /// It adds or upgrades packages.
    ByDesign,
    /// It lacks this option.
    Lacks(&'static str),
    /// This word should be that subcommand.
    Subcommand(Place, &'static str),
}

/// A command that works only after an install.
#[derive(Clone, Debug)]
pub(crate) struct Installed {
    pub(crate) registry: Registry,
    /// The project's folder.
    pub(crate) project: PathBuf,
    /// Where the install came from, if there is one.
    pub(crate) layer: Option<Layer>,
    /// Whether a worktree inside the main checkout may get by on that checkout's install.
    pub(crate) may_borrow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layer {
    Provision,
    /// An earlier command of the same stage, hook or list of provision entries.
    Earlier,
}

#[derive(Default)]
pub(crate) struct Supply<'a> {
    provisioned: Option<&'a Supply<'a>>,
    assets: HashSet<Asset>,
}

impl<'a> Supply<'a> {
    /// What a command finds that runs after the provision entries.
    pub(crate) fn after(provisioned: &'a Self) -> Self {
        Self { provisioned: Some(provisioned), assets: HashSet::new() }
    }

    pub(crate) fn layer_of(&self, asset: &Asset) -> Option<Layer> {
        if self.provisioned.is_some_and(|provisioned| provisioned.has(asset)) {
            return Some(Layer::Provision);
        }
        self.assets.contains(asset).then_some(Layer::Earlier)
    }

    pub(crate) fn has(&self, asset: &Asset) -> bool {
        self.layer_of(asset).is_some()
    }

    /// A command that runs only while a file is missing is taken to make that file.
    pub(crate) fn note_files_made_by(&mut self, invocation: &Invocation) {
        let missing = invocation.probes.iter().filter(|probe| !probe.found);
        self.assets.extend(missing.filter_map(|probe| probe.path.clone().map(Asset::File)));
    }

    /// Takes in what one invocation leaves behind, and strikes what it finds already cached.
    ///
    /// A stage's own fetch on a cold cache warms nothing, so that each check that it would stop
    /// is seen to need the hosts.
    pub(crate) fn settle(&mut self, needs: &mut Vec<Need>, has_network: bool) {
        needs.retain_mut(|need| {
            let Need::Fetch(fetch) = need else { return true };
            let cache = fetch.cache.as_ref().filter(|_| fetch.when == When::ColdCache);
            match cache.and_then(|cache| self.layer_of(cache)) {
                Some(Layer::Provision) => fetch.when = When::Provisioned,
                Some(Layer::Earlier) => return false,
                None => {}
            }
            fetch.is_remote()
        });
        for need in needs {
            match need {
                Need::Install(install) => self.assets.extend(install.provides.iter().cloned()),
                Need::Fetch(fetch) if has_network || fetch.when == When::Always => {
                    self.assets.extend(fetch.cache.clone());
                }
                _ => {}
            }
        }
    }
}
