//! `loom-plan hook`: tells a coding agent what is wrong with the plan that it has just written.

mod event;
mod feedback;

use std::io::{self, BufReader, IsTerminal};
use std::path::Path;
use std::sync::Arc;

use loom_verify::inventory::Inventory;
use loom_verify::{Repo, SourceFile, read_unfinished_plan};
use serde_json::json;

use crate::exit::{self, Error, Outcome};
use crate::json::write_json;
use crate::project::{Input, PlanFile, ProjectArgs, from_here};
use event::{Event, POST_TOOL_USE};
use feedback::Feedback;

/// Answer a coding agent's PostToolUse event with the findings of the plan that it edited
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    project: ProjectArgs,
}

impl Args {
    /// Always passes: another exit code would interrupt the agent at every edit.
    pub(crate) fn run(self) -> Outcome {
        if let Err(error) = self.answer() {
            exit::eprint(&format!("error: {error}"));
        }
        Ok(true)
    }

    fn answer(&self) -> Result<(), Error> {
        let event = read_event()?;
        if let Some(folder) = &event.cwd {
            // Absolute paths still serve if the folder is gone.
            std::env::set_current_dir(folder).ok();
        }
        let mut feedback = Feedback::default();
        for plan in
            event.written_files().iter().filter_map(|it| read_unfinished_plan(from_here(it)))
        {
            match self.open(&plan) {
                Ok(input) => {
                    let inventory =
                        Inventory::of(&plan, &input.project.repo, &input.project.config);
                    feedback.add(&input.verify(false), &inventory);
                }
                Err(error) => feedback.add_failure(plan.path(), &error),
            }
        }
        let Some(text) = feedback.into_text() else { return Ok(()) };
        let output = json!({"hookEventName": POST_TOOL_USE, "additionalContext": text});
        exit::print(|out| write_json(out, &json!({"hookSpecificOutput": output})))
    }

    /// A draft outside any repository is meant for the one that the agent works in.
    fn open(&self, plan: &Arc<SourceFile>) -> Result<Input, Error> {
        let inside = Repo::find_root(plan.path()).map_or(Path::new("."), |_| plan.path());
        let project = Arc::new(self.project.open(inside)?);
        Ok(Input { plan: PlanFile::found(Arc::clone(plan)), project })
    }
}

fn read_event() -> Result<Event, Error> {
    let expected = "`hook` reads an agent's PostToolUse event, as JSON, from standard input";
    if io::stdin().is_terminal() {
        return Err(Error::Usage(format!("{expected}; to check a plan yourself, use `verify`")));
    }
    serde_json::from_reader(BufReader::new(io::stdin()))
        .map_err(|cause| Error::Usage(format!("{expected}: {cause}")))
}
