//! The subcommands of `loom-plan`, one to a file.

mod completions;
mod explain;
mod graph;
mod inventory;
mod lsp;
mod new;
mod registries;
mod rules;
mod schema;
mod verify;

use crate::exit::Outcome;

/// Finds what will stop a loom plan's stages, before the plan runs
#[derive(clap::Parser)]
#[command(name = "loom-plan", version)]
pub(crate) enum Cli {
    Verify(verify::Args),
    Inventory(inventory::Args),
    New(new::Args),
    Schema(schema::Args),
    Lsp(lsp::Args),
    Graph(graph::Args),
    Explain(explain::Args),
    Rules(rules::Args),
    Registries(registries::Args),
    Completions(completions::Args),
}

/// The forms of a list.
#[derive(Clone, Copy, clap::ValueEnum)]
enum ListFormat {
    Text,
    Json,
}

impl Cli {
    pub(crate) fn run(self) -> Outcome {
        match self {
            Self::Verify(args) => args.run(),
            Self::Inventory(args) => args.run(),
            Self::New(args) => args.run(),
            Self::Schema(args) => args.run(),
            Self::Lsp(args) => args.run(),
            Self::Graph(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Rules(args) => args.run(),
            Self::Registries(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}
