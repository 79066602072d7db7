use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::exit::{self, Outcome};

/// Print a shell's completion script
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        // The generator panics on a failed write, so it is kept away from the pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "loom-plan", &mut script);
        exit::print(|out| out.write_all(&script))?;
        Ok(true)
    }
}
