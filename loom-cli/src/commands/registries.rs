use std::io::{self, Write};
use std::path::Path;

use loom_verify::{Config, Registries};
use serde_json::Value;

use super::ListFormat;
use crate::exit::{self, Outcome};
use crate::project::ProjectArgs;
use crate::text::write_json;

/// List the default hosts of each package registry, as this repository's config sets them
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The form of the list
    #[arg(long, default_value = "text")]
    format: ListFormat,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        let project = ProjectArgs::default().open(Path::new("."))?;
        let registries = project.config.registries();
        exit::print(|out| match self.format {
            ListFormat::Text => write_table(out, registries),
            ListFormat::Json => write_json(out, &registries.iter().collect::<Value>()),
        })?;
        Ok(true)
    }
}

fn write_table(out: &mut dyn Write, registries: &Registries) -> io::Result<()> {
    let width = registries.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
    let unknown = format!("unknown; set it under [registries] in {}", Config::FILE_NAME);
    for (name, hosts) in registries.iter() {
        let hosts = if hosts.is_empty() { &unknown } else { &hosts.join(", ") };
        writeln!(out, "{name:width$}  {hosts}")?;
    }
    Ok(())
}
