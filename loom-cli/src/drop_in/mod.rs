//! The `loom` binary: `loom plan verify` with loom's flags, output and exit codes.

mod hand_over;
mod text;

use std::path::PathBuf;

use clap::Parser;
use loom_verify::loom::Verdict;
use loom_verify::{SourceFile, verify};

use crate::exit::{self, Error, Outcome};
use crate::project::ProjectArgs;
use crate::terminal::Terminal;
use crate::text::write_json;

/// loom-plan's drop-in for `loom plan verify`. Anything else goes to the next `loom` on PATH
#[derive(Parser)]
#[command(name = "loom", version = concat!("(loom-plan drop-in) ", env!("CARGO_PKG_VERSION")))]
enum Cli {
    /// Work with plans
    #[command(subcommand)]
    Plan(PlanCommand),
}

#[derive(clap::Subcommand)]
enum PlanCommand {
    Verify(Args),
}

/// Check a plan against its repository
#[derive(clap::Args)]
struct Args {
    /// The plan
    path: PathBuf,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    /// Print no colour, even to a terminal
    #[arg(long)]
    no_color: bool,
}

pub(crate) fn run() -> Outcome {
    let refusal = match Cli::try_parse() {
        Ok(Cli::Plan(PlanCommand::Verify(args))) => return args.run(),
        Err(refusal) => refusal,
    };
    if let Some(loom) = hand_over::next_loom() {
        return Err(loom.take_over());
    }
    if !refusal.use_stderr() {
        return exit::print(|out| write!(out, "{refusal}")).map(|()| true);
    }
    refusal.print().ok();
    Err(Error::Usage(
        "this drop-in runs only `loom plan verify PLAN [--strict] [--json] [--no-color]`, \
         and there is no other `loom` on PATH to hand the command to"
            .to_owned(),
    ))
}

impl Args {
    fn run(self) -> Outcome {
        let project = ProjectArgs::default().open(&self.path)?;
        let report = verify(&SourceFile::read(&self.path), &project.repo, &project.config);
        let verdict = Verdict::of(&report);
        let passes = verdict.valid && !(self.strict && verdict.warnings.count() > 0);
        if self.json {
            exit::print(|out| write_json(out, &verdict))?;
        } else {
            text::print(&verdict, passes, Terminal::detect(self.no_color))?;
        }
        Ok(passes)
    }
}
