use std::path::PathBuf;

use loom_verify::{SourceFile, verify};

use crate::exit::{self, Outcome};
use crate::project::ProjectArgs;
use crate::report::json;

/// Check plans against their repository
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The plans
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[arg(long, value_parser = ["json"])]
    format: Option<String>,
    #[command(flatten)]
    project: ProjectArgs,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        let mut reports = Vec::new();
        for path in &self.paths {
            let project = self.project.open(path)?;
            let report = verify(&SourceFile::read(path), &project.repo, &project.config);
            reports.push((report, project.repo.root().map(PathBuf::from)));
        }
        exit::print(|out| json::write(out, &reports))?;
        Ok(reports.iter().all(|(report, _)| report.passes(self.strict)))
    }
}
