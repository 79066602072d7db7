//! From the paths on the command line to plans, each with its repository and config.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use loom_verify::{
    Config, PLANS_FOLDER, Repo, Report, Severity, SourceFile, Target, find_plans,
    find_unfinished_plans, is_plan, verify,
};

use crate::exit::Error;
use crate::report::PlanReport;
use crate::text::listed;

/// The path that stands for standard input.
pub(crate) const STDIN: &str = "-";
/// In bytes: enough for the library to find a plan too large, and an end to an endless stream.
const MOST_INPUT: u64 = 16 << 20;
const MOST_PLANS_LISTED: usize = 5;

/// The flags of every subcommand that judges a plan.
#[derive(clap::Args, Default)]
pub(crate) struct ProjectArgs {
    /// How loom runs a stage's checks, whatever the config says
    #[arg(long, value_parser = target_parser())]
    target: Option<Target>,
    /// The repository's top folder [default: the nearest one above the plan]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

pub(crate) struct Project {
    pub(crate) repo: Repo,
    pub(crate) config: Config,
}

pub(crate) struct PlanFile {
    pub(crate) source: Arc<SourceFile>,
    /// Whether nobody named it, and only its file name suggests a plan.
    is_doubtful: bool,
}

/// A plan with the project that it is judged in.
pub(crate) struct Input {
    pub(crate) plan: PlanFile,
    pub(crate) project: Arc<Project>,
}

/// Names the choices to `--help` and to the shells' completions.
fn target_parser() -> impl TypedValueParser<Value = Target> {
    let names = [Target::Sandbox, Target::Confined].map(Target::as_str);
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Target>())
}

impl ProjectArgs {
    pub(crate) fn with_root(root: Option<PathBuf>) -> Self {
        Self { target: None, root }
    }

    /// The project that `path` belongs to.
    pub(crate) fn open(&self, path: &Path) -> Result<Project, Error> {
        let repo = self.root_of(path)?.map_or_else(Repo::none, Repo::open);
        let mut config = Config::load(&repo)?;
        if let Some(target) = self.target {
            config.set_target(target);
        }
        Ok(Project { repo, config })
    }

    /// Plans under one root share one project, so that the repository is read once.
    pub(crate) fn open_all(
        &self,
        plans: Vec<PlanFile>,
        adjust: impl Fn(&mut Project) -> Result<(), Error>,
    ) -> Result<Vec<Input>, Error> {
        let mut projects: HashMap<Option<PathBuf>, Arc<Project>> = HashMap::new();
        let input = |plan: PlanFile| {
            let project = match projects.entry(self.root_of(plan.source.path())?) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let mut project = self.open(plan.source.path())?;
                    adjust(&mut project)?;
                    new.insert(Arc::new(project))
                }
            };
            Ok(Input { plan, project: Arc::clone(project) })
        };
        plans.into_iter().map(input).collect()
    }

    /// The plans that `paths` mean, in order and each once. There are none only if no path is
    /// given and every plan is finished.
    pub(crate) fn plans(&self, paths: &[PathBuf]) -> Result<Vec<PlanFile>, Error> {
        let found = if paths.is_empty() { self.unfinished_plans()? } else { Vec::new() };
        let mut plans = Vec::from_iter(found.into_iter().map(PlanFile::found));
        for path in paths {
            if path != STDIN && path.is_dir() {
                let found = find_plans(path).map_err(Error::Input)?;
                if found.is_empty() {
                    return Err(Error::Usage(format!("no plan in `{}`", path.display())));
                }
                plans.extend(found.into_iter().map(PlanFile::found));
            } else {
                plans.push(PlanFile { source: read_plan(path)?, is_doubtful: false });
            }
        }
        let mut seen = HashSet::new();
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        plans.retain(|plan| seen.insert(real(plan.source.path())));
        Ok(plans)
    }

    /// The unfinished plans, which may be none, and apart the files that are only named as plans.
    pub(crate) fn plans_and_prose(&self) -> Result<(Vec<PlanFile>, Vec<PlanFile>), Error> {
        let root = self.root_of(Path::new("."))?.unwrap_or_default();
        let found = find_unfinished_plans(from_here(&root)).map_err(Error::Input)?;
        Ok(found.into_iter().map(PlanFile::found).partition(|file| !file.is_doubtful))
    }

    /// The one plan that `path` means, as for [`Self::plans`].
    pub(crate) fn single_plan(&self, path: Option<PathBuf>) -> Result<Arc<SourceFile>, Error> {
        let mut plans = self.plans(path.as_slice())?;
        if plans.iter().any(|plan| !plan.is_doubtful) {
            plans.retain(|plan| !plan.is_doubtful);
        }
        let paths = Vec::from_iter(plans.iter().map(|it| it.source.path().to_string_lossy()));
        match &plans[..] {
            [only] => Ok(Arc::clone(&only.source)),
            [] => {
                Err(Error::Usage(format!("every plan under {PLANS_FOLDER} is finished; name one")))
            }
            _ => {
                let paths = listed(&paths, MOST_PLANS_LISTED);
                Err(Error::Usage(format!("this takes one plan; name one of {paths}")))
            }
        }
    }

    /// It is an error if there is no plan at all, not even a finished one.
    fn unfinished_plans(&self) -> Result<Vec<Arc<SourceFile>>, Error> {
        let root = self.root_of(Path::new("."))?.unwrap_or_default();
        let root = from_here(&root);
        let plans = find_unfinished_plans(root).map_err(Error::Input)?;
        let has_finished = || find_plans(root.join(PLANS_FOLDER)).is_ok_and(|all| !all.is_empty());
        if plans.is_empty() && !has_finished() {
            let advice = "name one, or start one with `loom-plan new TITLE`";
            return Err(Error::Usage(format!("no plan under {PLANS_FOLDER}; {advice}")));
        }
        Ok(plans)
    }

    fn root_of(&self, path: &Path) -> Result<Option<PathBuf>, Error> {
        match &self.root {
            Some(root) if root.is_dir() => Ok(Some(root.clone())),
            Some(root) => Err(Error::Usage(format!("--root: `{}` is no folder", root.display()))),
            None => Ok(Repo::find_root(path)),
        }
    }
}

impl PlanFile {
    /// A file that a search turned up.
    pub(crate) fn found(source: Arc<SourceFile>) -> Self {
        Self { is_doubtful: !is_plan(&source), source }
    }
}

impl Input {
    pub(crate) fn verify(&self, strict: bool) -> PlanReport {
        self.judge(verify(&self.plan.source, &self.project.repo, &self.project.config), strict)
    }

    /// A doubtful file may be a plan that lost its block, or prose: it gets warnings, not errors.
    pub(crate) fn judge(&self, mut report: Report, strict: bool) -> PlanReport {
        for finding in report.findings.iter_mut().filter(|_| self.plan.is_doubtful) {
            finding.severity = finding.severity.max(Severity::Warning);
            let help = finding.help.take().map(|help| help + "; ").unwrap_or_default();
            finding.help = Some(help + "if this is no plan, take `PLAN-` out of its name");
        }
        PlanReport::new(report, self.project.repo.root(), strict)
    }
}

/// The file at `path`, or standard input.
fn read_plan(path: &Path) -> Result<Arc<SourceFile>, Error> {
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
