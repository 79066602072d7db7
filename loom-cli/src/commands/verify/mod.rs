mod diff;
mod plans;
mod replace;

use std::path::PathBuf;

use loom_verify::{Fixed, Report, Safety, fix, verify};

use crate::exit::{self, Error, Outcome};
use crate::parallel;
use crate::project::{Project, ProjectArgs, STDIN};
use crate::report::{self, Checked};
use plans::Job;

/// Check plans against their repository
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Plans, folders of plans, or `-` for standard input [default: the unfinished plans under
    /// doc/plans]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    project: ProjectArgs,
    /// Run only these rules or groups
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    select: Vec<String>,
    /// Leave out these rules or groups
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    ignore: Vec<String>,
    #[command(flatten, next_help_heading = "Output")]
    output: report::Options,
    #[command(flatten, next_help_heading = "Fixes")]
    fixes: FixArgs,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("mend").multiple(true))]
struct FixArgs {
    /// Mend the plans in place, then report what is left
    #[arg(long, group = "mend")]
    fix: bool,
    /// Print what --fix would change, and write nothing
    #[arg(long, group = "mend", conflicts_with = "format")]
    diff: bool,
    /// Also make the fixes that change what a check means
    #[arg(long, requires = "mend")]
    unsafe_fixes: bool,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        let FixArgs { fix, diff, .. } = self.fixes;
        if fix && !diff && self.paths.iter().any(|path| path == STDIN) {
            return Err(Error::Usage("--fix cannot write to standard input; use --diff".into()));
        }
        let plans = plans::find(&self.paths, &self.project)?;
        let jobs = plans::with_projects(plans, &self.project, |project| self.narrow(project))?;
        if diff {
            return self.preview(&jobs);
        }
        let checked = if fix { self.mend(&jobs)? } else { self.check(&jobs) };
        self.output.print(&checked)?;
        Ok(all_pass(&checked))
    }

    fn narrow(&self, project: &mut Project) -> Result<(), Error> {
        if !self.select.is_empty() {
            project.config.select(&self.select)?;
        }
        Ok(project.config.ignore(&self.ignore)?)
    }

    fn check(&self, jobs: &[Job]) -> Vec<Checked> {
        parallel::map(jobs, |job| {
            self.judged(verify(&job.plan, &job.project.repo, &job.project.config), job)
        })
    }

    /// Each plan's fixes are told as soon as they are written, since a later write may fail.
    fn mend(&self, jobs: &[Job]) -> Result<Vec<Checked>, Error> {
        let write = |(job, fixed): (&Job, Fixed)| {
            if !fixed.applied.is_empty() {
                replace::replace(&job.plan, fixed.report.file.text())?;
                self.output.announce(&titles("fixed", &fixed))?;
            }
            Ok(self.judged(fixed.report, job))
        };
        jobs.iter().zip(self.fixed(jobs)).map(write).collect()
    }

    /// The outcome is that of the plans as they stand.
    fn preview(&self, jobs: &[Job]) -> Outcome {
        for (job, fixed) in jobs.iter().zip(self.fixed(jobs)) {
            diff::print(job, fixed.report.file.text(), self.output.terminal())?;
            titles("would fix", &fixed).iter().for_each(|title| exit::tell(title));
            fixed.report.notes.iter().for_each(|note| exit::tell(&format!("note: {note}")));
        }
        Ok(all_pass(&self.check(jobs)))
    }

    fn fixed(&self, jobs: &[Job]) -> Vec<Fixed> {
        let safety = if self.fixes.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
        parallel::map(jobs, |job| fix(&job.plan, &job.project.repo, &job.project.config, safety))
    }

    fn judged(&self, report: Report, job: &Job) -> Checked {
        Checked::new(report, job.project.repo.root(), self.strict)
    }
}

fn all_pass(checked: &[Checked]) -> bool {
    checked.iter().all(|plan| plan.passes)
}

/// A fix's title names each host and command that it grants.
fn titles(verb: &str, fixed: &Fixed) -> Vec<String> {
    let path = fixed.report.file.path().display();
    fixed.applied.iter().map(|fix| format!("{verb} {path}: {}", fix.title)).collect()
}
