//! Runs `git` so that an untrusted checkout can neither start a program nor cause a fetch.
//!
//! Use only commands that leave file contents in the working tree alone: `git status` and
//! `git diff` run the repository's own filters.

use std::io;
use std::path::Path;
use std::process::{Command, Output};
use std::time::Duration;

use super::process::Running;

/// Far above what the largest repository needs. Git waits for ever on a FIFO.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(30);

/// A git hook that calls us sets these, and they would point git at another tree or index.
const LOCATION_VARIABLES: [&str; 7] = [
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE",
];

/// Why git gave no answer.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum GitError {
    #[error("there is no repository")]
    NoRepository,
    #[error("git could not be started ({0})")]
    NotStarted(String),
    #[error("git failed ({message})")]
    Failed { status: Option<i32>, message: String },
}

#[derive(Clone, Copy)]
pub(super) struct Git<'a> {
    folder: &'a Path,
}

impl<'a> Git<'a> {
    pub(super) fn new(folder: &'a Path) -> Self {
        Self { folder }
    }

    pub(super) fn output(self, args: &[&str]) -> Result<Vec<u8>, GitError> {
        self.output_for(args, &[])
    }

    /// The output without its final line break.
    pub(super) fn line(self, args: &[&str]) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.output(args)?).trim_end_matches('\n').to_owned())
    }

    pub(super) fn output_for(self, args: &[&str], input: &[u8]) -> Result<Vec<u8>, GitError> {
        answer(Running::start(&mut self.command(args), input))
    }

    /// Runs the commands side by side, and starts them in order.
    pub(super) fn outputs<const N: usize>(
        self,
        commands: [&[&str]; N],
    ) -> [Result<Vec<u8>, GitError>; N] {
        commands.map(|args| Running::start(&mut self.command(args), &[])).map(answer)
    }

    pub(super) fn command(self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        command
            .arg("-C")
            .arg(self.folder)
            .args(["-c", "core.fsmonitor=false", "-c", "protocol.allow=never"])
            .args(args)
            .env("GIT_NO_LAZY_FETCH", "1")
            .env("GIT_ALLOW_PROTOCOL", "")
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("LC_ALL", "C");
        for name in LOCATION_VARIABLES {
            command.env_remove(name);
        }
        command
    }
}

fn answer(started: io::Result<Running>) -> Result<Vec<u8>, GitError> {
    match started.and_then(|git| git.finish(TIME_LIMIT)) {
        Ok(Some(output)) => stdout_of(output),
        Ok(None) => {
            let message = format!("no answer within {} seconds", TIME_LIMIT.as_secs());
            Err(GitError::Failed { status: None, message })
        }
        Err(error) => Err(GitError::NotStarted(error.to_string())),
    }
}

fn stdout_of(output: Output) -> Result<Vec<u8>, GitError> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let message = stderr.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
    Err(GitError::Failed { status: output.status.code(), message: message.to_owned() })
}
