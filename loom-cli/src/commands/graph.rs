//! `loom-plan graph`.

use std::path::PathBuf;

use loom_verify::StageGraph;

use crate::exit::{self, Outcome};
use crate::project::ProjectArgs;
use crate::report::{PlanReport, graph, short};
use crate::terminal::Terminal;

/// Show which stages wait for which
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The plan, or `-` for standard input [default: the one unfinished plan under doc/plans]
    plan: Option<PathBuf>,
    /// The form of the graph
    #[arg(long, default_value = "text")]
    format: Format,
    /// The repository's top folder [default: the nearest one above this folder]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Mermaid,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        let plan = ProjectArgs::with_root(self.root).single_plan(self.plan)?;
        let graph = StageGraph::of(&plan);
        exit::print(|out| match self.format {
            Format::Text => graph::write_levels(out, &graph, Terminal::detect(false)),
            Format::Mermaid => graph::write_mermaid(out, &graph),
        })?;

        let checked = PlanReport::new(StageGraph::faults(&plan), None, false);
        short::eprint_findings(&checked)?;
        Ok(checked.passes)
    }
}
