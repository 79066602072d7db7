//! The subcommands of `loom-plan`, one to a file.

mod lsp;
mod schema;
mod verify;

use crate::exit::Outcome;

/// Finds what will stop a loom plan's stages, before the plan runs
#[derive(clap::Parser)]
#[command(name = "loom-plan", version)]
pub(crate) enum Cli {
    Verify(verify::Args),
    Schema(schema::Args),
    Lsp(lsp::Args),
}

impl Cli {
    pub(crate) fn run(self) -> Outcome {
        match self {
            Self::Verify(args) => args.run(),
            Self::Schema(args) => args.run(),
            Self::Lsp(args) => args.run(),
        }
    }
}
