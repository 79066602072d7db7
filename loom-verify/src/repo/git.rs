//! Runs `git` so that an untrusted checkout can neither start a program nor cause a fetch.
//!
//! Use only commands that leave file contents in the working tree alone: `git status` and
//! `git diff` run the repository's own filters.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use super::Repo;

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
    Failed { message: String },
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
        match Running::start(&mut self.command(args)).and_then(|git| git.finish(TIME_LIMIT)) {
            Ok(Some(output)) => stdout_of(output),
            Ok(None) => {
                let message = format!("no answer within {} seconds", TIME_LIMIT.as_secs());
                Err(GitError::Failed { message })
            }
            Err(error) => Err(GitError::NotStarted(error.to_string())),
        }
    }

    /// The output without its final line break.
    pub(super) fn line(self, args: &[&str]) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.output(args)?).trim_end_matches('\n').to_owned())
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

/// An object's id as git writes it.
pub(super) fn hex(id: &[u8]) -> String {
    id.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn stdout_of(output: Output) -> Result<Vec<u8>, GitError> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let message = stderr.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
    Err(GitError::Failed { message: message.to_owned() })
}

/// A program at work, whose output is being gathered.
struct Running {
    child: Child,
    stdout: Receiver<Vec<u8>>,
    stderr: Receiver<Vec<u8>>,
}

impl Running {
    fn start(command: &mut Command) -> io::Result<Self> {
        let mut child =
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        Ok(Self { stdout: drain(child.stdout.take())?, stderr: drain(child.stderr.take())?, child })
    }

    /// Nothing if the program was still at work after `limit`, and was killed.
    fn finish(mut self, limit: Duration) -> io::Result<Option<Output>> {
        let Ok(stdout) = self.stdout.recv_timeout(limit) else {
            return self.child.kill().and_then(|()| self.child.wait()).map(|_| None);
        };
        let (status, stderr) = (self.child.wait()?, self.stderr.recv().unwrap_or_default());
        Ok(Some(Output { status, stdout, stderr }))
    }
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> io::Result<Receiver<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        // A pipe that breaks shows in the program's own status too.
        pipe.and_then(|mut pipe| pipe.read_to_end(&mut bytes).ok());
        sender.send(bytes)
    })?;
    Ok(receiver)
}

impl Repo {
    /// The URL of a git remote, as the config gives it.
    pub(crate) fn remote_url(&self, name: &str) -> Option<String> {
        self.remote_urls.get(name, || {
            self.git().ok()?.line(&["config", "--get", &format!("remote.{name}.url")]).ok()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_than_a_pipe_holds_is_gathered() {
        let script = "head -c 1000000 /dev/zero >&2; head -c 2000000 /dev/zero";
        let running = Running::start(Command::new("sh").args(["-c", script])).unwrap();
        let output = running.finish(Duration::from_secs(600)).unwrap().unwrap();
        assert_eq!([output.stderr.len(), output.stdout.len()], [1_000_000, 2_000_000]);
    }

    #[test]
    fn a_program_that_hangs_is_ended() {
        let output = Running::start(Command::new("sleep").arg("600"))
            .unwrap()
            .finish(Duration::from_millis(1));
        assert!(output.unwrap().is_none());
    }
}
