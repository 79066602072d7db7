//! `loom-plan verify`.

mod diff;
mod replace;

use std::path::{Path, PathBuf};

use loom_verify::{Fix, Fixed, PLANS_FOLDER, Safety, SourceFile, fix_where};

use crate::exit::{self, Error, Outcome};
use crate::parallel;
use crate::project::{Input, PlanFile, Project, ProjectArgs, STDIN};
use crate::report::{self, PlanReport};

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
    /// Skip files that hold no plan, and pass if there is none, as a commit hook should
    #[arg(long, conflicts_with = "paths")]
    if_present: bool,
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
#[command(group = clap::ArgGroup::new("fixing").multiple(true))]
struct FixArgs {
    /// Mend the plans in place, then report what is left
    #[arg(long, group = "fixing")]
    fix: bool,
    /// Print what --fix would change, and write nothing
    #[arg(long, group = "fixing", conflicts_with = "format")]
    diff: bool,
    /// Also make the fixes that guess, change a check or run install scripts
    #[arg(long, requires = "fixing")]
    unsafe_fixes: bool,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        let FixArgs { fix, diff, .. } = self.fixes;
        if fix && !diff && self.paths.iter().any(|path| path == STDIN) {
            return Err(Error::Usage("--fix cannot write to standard input; use --diff".into()));
        }
        let plans = self.plans()?;
        if plans.is_empty() {
            return self.report_no_plan();
        }
        let inputs = self.project.open_all(plans, |project| self.select_rules(project))?;
        if diff {
            return self.preview(&inputs);
        }
        let checked = if fix { self.fix(&inputs)? } else { self.check(&inputs) };
        self.output.print(&checked)?;
        Ok(all_pass(&checked))
    }

    fn plans(&self) -> Result<Vec<PlanFile>, Error> {
        if !self.if_present {
            return self.project.plans(&self.paths);
        }
        let (plans, prose) = self.project.plans_and_prose()?;
        for file in prose {
            let path = file.source.path().display();
            exit::eprint(&format!("note: `{path}` holds no plan, so it was not checked"));
        }
        Ok(plans)
    }

    fn report_no_plan(&self) -> Outcome {
        // A mistake in the settings should not lie in wait for the next plan.
        self.select_rules(&mut self.project.open(Path::new("."))?)?;
        let note = if self.if_present {
            format!("there is no unfinished plan under {PLANS_FOLDER}")
        } else {
            format!("every plan under {PLANS_FOLDER} is finished")
        };
        exit::eprint(&format!("note: {note}, so none was checked"));
        self.output.print(&[]).map(|()| true)
    }

    fn select_rules(&self, project: &mut Project) -> Result<(), Error> {
        if !self.select.is_empty() {
            project.config.select(&self.select)?;
        }
        Ok(project.config.ignore(&self.ignore)?)
    }

    fn check(&self, inputs: &[Input]) -> Vec<PlanReport> {
        parallel::map(inputs, |input| input.verify(self.strict))
    }

    /// Each plan's fixes are told as soon as they are written, since a later write may fail.
    fn fix(&self, inputs: &[Input]) -> Result<Vec<PlanReport>, Error> {
        let write = |(input, fixed): (&Input, Fixed)| {
            if !fixed.applied.is_empty() {
                replace::replace(&input.plan.source, fixed.report.file.text())?;
                self.output.announce(&titles("fixed", &fixed))?;
            }
            Ok(input.judge(fixed.report, self.strict))
        };
        inputs.iter().zip(self.fixed(inputs)).map(write).collect()
    }

    /// The outcome is that of the plans as they stand.
    fn preview(&self, inputs: &[Input]) -> Outcome {
        for (input, fixed) in inputs.iter().zip(self.fixed(inputs)) {
            diff::print(input, fixed.report.file.text(), self.output.terminal())?;
            titles("would fix", &fixed).iter().for_each(|title| exit::eprint(title));
            let offered = fixed.report.findings.iter().filter_map(|finding| finding.fix.as_ref());
            for Fix { title, .. } in offered.filter(|fix| self.is_asked_for(fix)) {
                exit::eprint(&format!(
                    "note: left to --fix, since its lines have a credential or a control \
                     character: {title}"
                ));
            }
            fixed.report.notes.iter().for_each(|note| exit::eprint(&format!("note: {note}")));
        }
        Ok(all_pass(&self.check(inputs)))
    }

    fn is_asked_for(&self, fix: &Fix) -> bool {
        self.fixes.unsafe_fixes || fix.safety == Safety::Safe
    }

    fn fixed(&self, inputs: &[Input]) -> Vec<Fixed> {
        let is_wanted = |fix: &Fix, plan: &SourceFile| {
            self.is_asked_for(fix) && (!self.fixes.diff || diff::can_show(fix, plan))
        };
        parallel::map(inputs, |input| {
            fix_where(&input.plan.source, &input.project.repo, &input.project.config, is_wanted)
        })
    }
}

fn all_pass(checked: &[PlanReport]) -> bool {
    checked.iter().all(|plan| plan.passes)
}

/// A fix's title names each host and command that it grants.
fn titles(verb: &str, fixed: &Fixed) -> Vec<String> {
    let path = fixed.report.file.path().display();
    fixed.applied.iter().map(|fix| format!("{verb} {path}: {}", fix.title)).collect()
}
