//! From the paths on the command line to plans, each with its repository and config.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use loom_verify::{Config, Repo, SourceFile, Target, find_plans, find_unfinished_plans};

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

/// A plan with the project that it is judged in.
pub(crate) struct Input {
    pub(crate) plan: Arc<SourceFile>,
    pub(crate) project: Arc<Project>,
}

/// In the order of `paths`. A plan that is reached twice counts once.
pub(crate) fn find(paths: &[PathBuf], args: &ProjectArgs) -> Result<Vec<Arc<SourceFile>>, Error> {
    let mut plans = if paths.is_empty() { unfinished(args)? } else { Vec::new() };
    for path in paths {
        if path != STDIN && path.is_dir() {
            let found = find_plans(path).map_err(Error::Input)?;
            plans.extend(at_least_one(found, || format!("no plan in `{}`", path.display()))?);
        } else {
            plans.push(read_plan(path)?);
        }
    }
    let mut seen = HashSet::new();
    plans.retain(|plan| seen.insert(plan.path().canonicalize().unwrap_or(plan.path().into())));
    Ok(plans)
}

/// Plans under one root share one project, so that the repository is read once.
pub(crate) fn with_projects(
    plans: Vec<Arc<SourceFile>>,
    args: &ProjectArgs,
    adjust: impl Fn(&mut Project) -> Result<(), Error>,
) -> Result<Vec<Input>, Error> {
    let mut projects: HashMap<Option<PathBuf>, Arc<Project>> = HashMap::new();
    let input = |plan: Arc<SourceFile>| {
        let project = match projects.entry(args.root_of(plan.path())?) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let mut project = args.open(plan.path())?;
                adjust(&mut project)?;
                new.insert(Arc::new(project))
            }
        };
        Ok(Input { plan, project: Arc::clone(project) })
    };
    plans.into_iter().map(input).collect()
}

fn unfinished(args: &ProjectArgs) -> Result<Vec<Arc<SourceFile>>, Error> {
    let root = args.root_of(Path::new("."))?.unwrap_or_default();
    let found = find_unfinished_plans(from_here(&root)).map_err(Error::Input)?;
    at_least_one(found, || "no unfinished plan under doc/plans; name a plan or a folder".into())
}

fn at_least_one<T>(found: Vec<T>, problem: impl FnOnce() -> String) -> Result<Vec<T>, Error> {
    if found.is_empty() { Err(Error::Usage(problem())) } else { Ok(found) }
}
