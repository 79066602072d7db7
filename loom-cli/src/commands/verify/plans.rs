//! From the paths on the command line to plans, each with its project.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use loom_verify::{SourceFile, find_plans, find_unfinished_plans};

use crate::exit::Error;
use crate::project::{Project, ProjectArgs, STDIN, from_here, read_plan};

pub(super) struct Job {
    pub(super) plan: Arc<SourceFile>,
    pub(super) project: Arc<Project>,
}

/// In the order of `paths`. A plan that is reached twice counts once.
pub(super) fn find(paths: &[PathBuf], args: &ProjectArgs) -> Result<Vec<Arc<SourceFile>>, Error> {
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
pub(super) fn with_projects(
    plans: Vec<Arc<SourceFile>>,
    args: &ProjectArgs,
    adjust: impl Fn(&mut Project) -> Result<(), Error>,
) -> Result<Vec<Job>, Error> {
    let mut projects: HashMap<Option<PathBuf>, Arc<Project>> = HashMap::new();
    let job = |plan: Arc<SourceFile>| {
        let project = match projects.entry(args.root_of(plan.path())?) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let mut project = args.open(plan.path())?;
                adjust(&mut project)?;
                new.insert(Arc::new(project))
            }
        };
        Ok(Job { plan, project: Arc::clone(project) })
    };
    plans.into_iter().map(job).collect()
}

fn unfinished(args: &ProjectArgs) -> Result<Vec<Arc<SourceFile>>, Error> {
    let root = args.root_of(Path::new("."))?.unwrap_or_default();
    let found = find_unfinished_plans(from_here(&root)).map_err(Error::Input)?;
    at_least_one(found, || "no unfinished plan under doc/plans; name a plan or a folder".into())
}

fn at_least_one<T>(found: Vec<T>, problem: impl FnOnce() -> String) -> Result<Vec<T>, Error> {
    if found.is_empty() { Err(Error::Usage(problem())) } else { Ok(found) }
}
