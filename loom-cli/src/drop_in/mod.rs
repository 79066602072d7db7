//! The `loom` binary: `loom plan verify` with loom's flags, output and exit codes.

mod hand_over;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Parser;
use loom_verify::verdict::{Verdict, VerdictError};
use loom_verify::{Severity, SourceFile, verify};

use crate::exit::{self, Error, Outcome};
use crate::json::write_json;
use crate::layout::wrap;
use crate::project::ProjectArgs;
use crate::report::graph;
use crate::terminal::{GOOD, STRONG, Terminal, style_of};
use crate::text::{counted, visible};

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
            print_text(&verdict, passes, Terminal::detect(self.no_color))?;
        }
        Ok(passes)
    }
}

/// The text report, with the sections of loom's in their order.
fn print_text(verdict: &Verdict, passes: bool, terminal: Terminal) -> Result<(), Error> {
    let source = &verdict.plan.source;
    let Some(id) = &verdict.plan.id else {
        let tell =
            |failure: &VerdictError| exit::eprint(&format!("Error: {source}: {}", failure.message));
        verdict.errors.iter().for_each(tell);
        return Ok(());
    };
    exit::print(|out| {
        let name = visible(verdict.plan.name.as_ref().unwrap_or(id));
        let title = format!("Plan: {} ({})", terminal.paint(STRONG, &name), visible(source));
        writeln!(out, "{}\n", terminal.wrap(&title))?;
        write_lists(out, verdict, terminal)?;
        graph::write_levels(out, &verdict.graph, terminal)?;
        writeln!(out, "\n{}", terminal.wrap(&closing_line(verdict, passes, terminal)))
    })?;
    if !passes {
        exit::eprint(&format!("Error: {source} failed verification"));
    }
    Ok(())
}

fn write_lists(out: &mut dyn Write, verdict: &Verdict, terminal: Terminal) -> io::Result<()> {
    let errors = Vec::from_iter(verdict.errors.iter().map(|failure| match &failure.stage_id {
        Some(id) => format!("[{id}] {}", failure.message),
        None => failure.message.clone(),
    }));
    let mut sections = vec![(Severity::Error, ("Errors", &errors[..]))];
    sections.extend(verdict.warnings.titled().map(|list| (Severity::Warning, list)));
    sections.push((Severity::Hint, ("Notes", &verdict.notes)));
    for (severity, (title, list)) in sections.into_iter().filter(|(_, (_, it))| !it.is_empty()) {
        writeln!(out, "{}", terminal.paint(style_of(severity), title))?;
        for entry in list {
            writeln!(out, "{}", wrap(&visible(entry), terminal.width, "  - ", "    "))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn closing_line(verdict: &Verdict, passes: bool, terminal: Terminal) -> String {
    let result = match (passes, verdict.valid) {
        (true, _) => terminal.paint(GOOD, "Passed"),
        (false, true) => terminal.paint(style_of(Severity::Error), "Failed under --strict"),
        (false, false) => terminal.paint(style_of(Severity::Error), "Failed"),
    };
    let errors = counted(verdict.errors.len(), "error");
    format!("{result}: {errors}, {}", counted(verdict.warnings.count(), "warning"))
}
