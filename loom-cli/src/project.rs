//! The repository and the config that a plan is judged with.

use std::path::{Path, PathBuf};

use loom_verify::{Config, Repo, Target};

use crate::exit::Error;

/// The flags of every subcommand that judges a plan.
#[derive(clap::Args, Default)]
pub(crate) struct ProjectArgs {
    /// How loom runs a stage's checks: `sandbox` (the default) or `confined`
    #[arg(long, value_name = "TARGET")]
    target: Option<Target>,
    /// The repository's top folder [default: the nearest one above the plan]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

pub(crate) struct Project {
    pub(crate) repo: Repo,
    pub(crate) config: Config,
}

impl ProjectArgs {
    /// The project that `path` belongs to.
    pub(crate) fn open(&self, path: &Path) -> Result<Project, Error> {
        if let Some(root) = self.root.as_ref().filter(|root| !root.is_dir()) {
            return Err(Error::Usage(format!("--root: `{}` is no folder", root.display())));
        }
        let repo = self.root_of(path).map_or_else(Repo::none, Repo::open);
        let mut config = Config::load(&repo)?;
        if let Some(target) = self.target {
            config.set_target(target);
        }
        Ok(Project { repo, config })
    }

    pub(crate) fn root_of(&self, path: &Path) -> Option<PathBuf> {
        self.root.clone().or_else(|| Repo::find_root(path))
    }
}
