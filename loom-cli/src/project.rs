//! A plan named on the command line, and the repository and config that it is judged with.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use loom_verify::{Config, Repo, SourceFile, Target};

use crate::exit::Error;

/// The path that stands for standard input.
pub(crate) const STDIN: &str = "-";
/// In bytes: enough for the library to find a plan too large, and an end to an endless stream.
const MOST_INPUT: u64 = 16 << 20;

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
        let repo = self.root_of(path)?.map_or_else(Repo::none, Repo::open);
        let mut config = Config::load(&repo)?;
        if let Some(target) = self.target {
            config.set_target(target);
        }
        Ok(Project { repo, config })
    }

    pub(crate) fn root_of(&self, path: &Path) -> Result<Option<PathBuf>, Error> {
        match &self.root {
            Some(root) if root.is_dir() => Ok(Some(root.clone())),
            Some(root) => Err(Error::Usage(format!("--root: `{}` is no folder", root.display()))),
            None => Ok(Repo::find_root(path)),
        }
    }
}

/// The file at `path`, or standard input.
pub(crate) fn read_plan(path: &Path) -> Result<Arc<SourceFile>, Error> {
    if path != STDIN {
        return Ok(SourceFile::read(path));
    }
    let mut bytes = Vec::new();
    let failure = |error| Error::Input(io::Error::other(format!("standard input: {error}")));
    io::stdin().take(MOST_INPUT).read_to_end(&mut bytes).map_err(failure)?;
    Ok(SourceFile::from_bytes("<stdin>", bytes))
}

/// An absolute path without the current folder, if it is inside it.
pub(crate) fn from_here(path: &Path) -> &Path {
    let here = std::env::current_dir().ok();
    here.and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path)
}
