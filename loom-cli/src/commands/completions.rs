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
        // Its bash script spells a hyphenated name in two ways, and so misses every subcommand.
        let script = String::from_utf8_lossy(&script).replace("loom__subcmd__plan", "loom__plan");
        exit::print(|out| out.write_all(script.as_bytes()))?;
        Ok(true)
    }
}
