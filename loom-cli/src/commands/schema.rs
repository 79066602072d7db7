//! `loom-plan schema`.

use crate::exit::{self, Outcome};

/// Print the JSON Schema of a plan's YAML
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        exit::print(|out| writeln!(out, "{}", loom_verify::json_schema()))?;
        Ok(true)
    }
}
