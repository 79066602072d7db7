//! `loom-plan lsp`.

use std::process::ExitCode;

use crate::exit::{Error, Outcome};

/// Run the language server on standard input and output
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Has no effect; some editors always pass it
    #[arg(long)]
    stdio: bool,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        let cannot_start = |cause| Error::Usage(format!("cannot start the server: {cause}"));
        Ok(loom_lsp::run().map_err(cannot_start)? == ExitCode::SUCCESS)
    }
}
