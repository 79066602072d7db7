//! `loom-plan new`.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use loom_verify::Scaffold;

use crate::exit::{self, Error, Outcome};
use crate::project::{ProjectArgs, from_here};
use crate::text::visible;

const STDOUT: &str = "-";

/// Write a plan for this repository, with its closing stages, provision entries and domains
#[derive(clap::Args)]
pub(crate) struct Args {
    /// What the plan is for, in a few words
    title: String,
    /// The file to create, or `-` for standard output [default: doc/plans/PLAN-<title>.md]
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    project: ProjectArgs,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        let project = self.project.open(self.output.as_deref().unwrap_or(Path::new(".")))?;
        let plan = Scaffold::new(&self.title, &project.repo, &project.config)
            .map_err(|error| Error::Usage(error.to_string()))?;
        let top = project.repo.root().unwrap_or(Path::new(""));
        let path = self.output.unwrap_or_else(|| from_here(&top.join(&plan.path)).to_owned());
        if path == Path::new(STDOUT) {
            exit::print(|out| out.write_all(plan.text.as_bytes()))?;
        } else {
            create(&path, &plan.text).map_err(|cause| not_created(&path, &cause))?;
            exit::print(|out| writeln!(out, "{}", visible(&path.to_string_lossy())))?;
        }
        plan.notes.iter().for_each(|note| exit::eprint(&format!("note: {note}")));
        Ok(true)
    }
}

/// Leaves no half-written file behind, which would block the next try.
fn create(path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = File::create_new(path)?;
    file.write_all(text.as_bytes()).inspect_err(|_| drop(fs::remove_file(path)))
}

fn not_created(path: &Path, cause: &io::Error) -> Error {
    let is_taken = cause.kind() == ErrorKind::AlreadyExists && path.symlink_metadata().is_ok();
    Error::Usage(if is_taken {
        format!("`{}` exists already; choose another title, or use --output", path.display())
    } else {
        format!("cannot create `{}`: {cause}", path.display())
    })
}
