//! `loom-plan inventory`.

use std::path::PathBuf;

use loom_verify::inventory::{Inventory, Status};
use loom_verify::loom::Pass;
use loom_verify::verify;

use crate::exit::{self, Outcome};
use crate::project::ProjectArgs;
use crate::report::inventory::{self, Format};
use crate::report::{PlanReport, short};

/// List what each stage needs over its whole life, and whether it will have it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The plan, or `-` for standard input [default: the one unfinished plan under doc/plans]
    plan: Option<PathBuf>,
    /// The form of the list
    #[arg(long, default_value = "table")]
    format: Format,
    #[command(flatten)]
    project: ProjectArgs,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        let plan = self.project.single_plan(self.plan)?;
        let project = self.project.open(plan.path())?;
        let (repo, mut reading) = (&project.repo, project.config.clone());
        // What loom cannot load is missing from the inventory.
        reading.select(Pass::Load.rules())?;
        let checked = PlanReport::new(verify(&plan, repo, &reading), repo.root(), false);

        let found = Inventory::of(&plan, repo, &project.config);
        exit::print(|out| inventory::write(out, self.format, &found, &checked))?;
        short::eprint_findings(&checked)?;
        checked.report.notes.iter().for_each(|note| exit::eprint(&format!("note: {note}")));
        Ok(checked.passes && found.count(Status::Missing) == 0)
    }
}
