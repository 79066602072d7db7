//! `observe`: measures a checkout. It is the only command that runs programs, and it only reads.

mod binding;
mod build_output;
mod checks;
mod files;
mod finding;
mod git;
mod history;
mod jj;
mod local_only;
mod nested;
mod process;
mod report;
mod survey;
mod vcs;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::input::{InputError, read_document};
use crate::json::{self, Node};
use crate::protocol::binding::Registration;
use crate::protocol::commands::BoundRoot;
use crate::protocol::id::EpisodeId;
use crate::protocol::repository::Backend;
use crate::protocol::scalar::Text;
use binding::Episode;
use survey::Survey;
use vcs::{CheckpointId, Vcs};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Any folder of the checkout
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// git or jj [default: the nearest checkout's; jj if it is both]
    #[arg(long, value_name = "BACKEND")]
    vcs: Option<Backend>,
    /// The ID of a Rosary checkpoint, which preserves the head if it resolves to it
    #[arg(long, value_name = "ID")]
    checkpoint: Option<CheckpointId>,
    /// Print evidence in the gate's form
    #[arg(long)]
    json: bool,
    /// Rosary's checkpoint tool is available: report unpreserved work as a preflight
    #[arg(long, requires = "json", conflicts_with = "checkpoint")]
    can_checkpoint: bool,
    /// Bind the checkout to this bead
    #[arg(long, value_name = "BEAD", requires = "json")]
    anchor: Option<Text>,
    /// The episode to bind [default: a throwaway ID]
    #[arg(long, value_name = "ID", requires = "anchor")]
    episode_id: Option<EpisodeId>,
    /// Rosary's repositories as a JSON array of {name, url}; - reads stdin
    #[arg(long, value_name = "FILE", requires = "anchor")]
    registrations: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ObserveError {
    #[error("cannot open {0}: {1}")]
    Folder(PathBuf, io::Error),
    #[error("{0} is not inside a {1} checkout")]
    NoCheckout(PathBuf, &'static str),
    #[error("the path of the checkout, {0}, must be a POSIX path in UTF-8")]
    UnusableRoot(PathBuf),
    #[error("--registrations {0}: {1}")]
    Registrations(PathBuf, InputError),
}

pub(crate) struct Observed {
    pub(crate) output: String,
    /// Whether something is at risk, or could not be read.
    pub(crate) has_findings: bool,
}

pub(crate) fn observe(options: Options) -> Result<Observed, ObserveError> {
    let registrations = match options.registrations {
        Some(path) => {
            read_registrations(&path).map_err(|error| ObserveError::Registrations(path, error))?
        }
        None => Vec::new(),
    };
    let root = find_root(&options.folder, options.vcs)?;
    let vcs = &*vcs::open(&root);
    let survey = Survey::take(vcs, options.checkpoint);

    let output = if options.json {
        let episode = options.anchor.map(|anchor| Episode {
            id: options.episode_id.unwrap_or_else(EpisodeId::mint),
            anchor,
            registrations,
        });
        json::compact(&evidence(vcs, &survey, episode.as_ref(), options.can_checkpoint))
    } else {
        report::render(&survey)
    };
    Ok(Observed { output, has_findings: !survey.findings().is_empty() })
}

fn evidence(
    vcs: &dyn Vcs,
    survey: &Survey,
    episode: Option<&Episode>,
    can_checkpoint: bool,
) -> Value {
    let input = match episode {
        Some(episode) => binding::input(vcs, survey, episode),
        None => Err("no --anchor was given".to_owned()),
    };
    let bound = input.as_ref().map_err(String::clone).and_then(binding::bind);
    let phase = survey.phase(can_checkpoint);
    json!({
        "repository": survey.repository(),
        "binding_input": input.as_ref().ok(),
        "binding_error": bound.as_ref().err(),
        "protocol_phase": phase,
        "checks": checks::all(survey, phase, bound.as_ref().ok()),
        "findings": survey.findings(),
        "local_only": survey.local_only,
    })
}

fn read_registrations(path: &Path) -> Result<Vec<Registration>, InputError> {
    let document = if path == Path::new("-") {
        read_document(io::stdin().lock())?
    } else {
        read_document(File::open(path)?)?
    };
    Ok(Node::root(&document).read()?)
}

/// Looks on disk instead of asking git or jj, so that their failure can be reported as evidence.
fn find_root(folder: &Path, only: Option<Backend>) -> Result<BoundRoot, ObserveError> {
    let start =
        folder.canonicalize().map_err(|error| ObserveError::Folder(folder.into(), error))?;
    for candidate in start.ancestors() {
        for (backend, marker) in [(Backend::Jj, ".jj"), (Backend::Git, ".git")] {
            if only.is_none_or(|only| only == backend) && candidate.join(marker).exists() {
                let path = candidate.to_str().and_then(|path| path.parse().ok());
                let path = path.ok_or_else(|| ObserveError::UnusableRoot(candidate.into()))?;
                return Ok(BoundRoot { backend, path });
            }
        }
    }
    Err(ObserveError::NoCheckout(start, only.map_or("git or jj", Backend::as_str)))
}
