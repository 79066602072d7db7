//! The subcommands of `loom-plan`.

mod graph;
mod hook;
mod inventory;
mod new;
mod reference;
mod verify;

use std::env;
use std::process::ExitCode;

use clap::Parser;

use crate::exit::{Error, Outcome};

/// Finds what will stop a loom plan's stages, before the plan runs
#[derive(Parser)]
#[command(name = "loom-plan", version)]
enum Cli {
    #[command(visible_alias = "check")]
    Verify(verify::Args),
    Inventory(inventory::Args),
    New(new::Args),
    Schema(reference::SchemaArgs),
    /// Run the language server on standard input and output
    Lsp {
        /// Has no effect; some editors always pass it
        #[arg(long)]
        stdio: bool,
    },
    Hook(hook::Args),
    Graph(graph::Args),
    Explain(reference::ExplainArgs),
    Rules(reference::RulesArgs),
    Registries(reference::RegistriesArgs),
    Completions(reference::CompletionsArgs),
}

/// Runs the process's command line.
pub(crate) fn run() -> Outcome {
    match Cli::try_parse() {
        Ok(command) => command.run(),
        // An agent shows its model whatever a hook says with exit code 2.
        Err(error) if env::args_os().nth(1).is_some_and(|command| command == "hook") => {
            error.print().ok();
            Ok(true)
        }
        Err(error) => error.exit(),
    }
}

impl Cli {
    fn run(self) -> Outcome {
        match self {
            Self::Verify(args) => args.run(),
            Self::Inventory(args) => args.run(),
            Self::New(args) => args.run(),
            Self::Schema(args) => args.run(),
            Self::Lsp { .. } => serve(),
            Self::Hook(args) => args.run(),
            Self::Graph(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Rules(args) => args.run(),
            Self::Registries(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}

fn serve() -> Outcome {
    let cannot_start = |cause| Error::Usage(format!("cannot start the server: {cause}"));
    Ok(loom_lsp::run().map_err(cannot_start)? == ExitCode::SUCCESS)
}
