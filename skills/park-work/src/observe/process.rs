//! Runs git and jj so that they read the named checkout and write nothing.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Output};

use crate::protocol::commands::Argv;

/// The result of looking at something. An error becomes `unknown` evidence.
pub(super) type Read<T> = Result<T, String>;

/// Set inside git hooks, these would point git at another repository than the bound one.
const REDIRECTIONS: [&str; 7] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_DIR", "GIT_INDEX_FILE",
    "GIT_NAMESPACE", "GIT_OBJECT_DIRECTORY", "GIT_WORK_TREE",
];

const GIT_OPTIONS: &[&str] = &[
    "--no-optional-locks", // `git diff` rewrites the index even without optional locks.
    "-c", "diff.autoRefreshIndex=false", "-c", "core.fsmonitor=false", "-c",
    "core.hooksPath=/dev/null",
    // A split scratch index would leave its shared half in the repository.
    "-c", "core.splitIndex=false",
    // Otherwise git may trust a stale record of the disk, or a rewritten view of history.
    "-c", "core.checkStat=default", "-c", "core.ignoreStat=false", "-c", "core.trustctime=true",
    "-c", "core.untrackedCache=false", "--no-replace-objects",
];

const JJ_OPTIONS: &[&str] = &[
    // Any jj command would first snapshot the working copy and merge concurrent operations.
    "--ignore-working-copy", "--at-op=@", "--color=never", "--no-pager",
    "--config=ui.log-word-wrap=false",
];

pub(super) struct Process {
    command: Command,
    /// For error messages.
    shown: String,
}

impl Process {
    pub(super) fn new(argv: Argv) -> Self {
        let shown = argv.join(" ");
        let mut words = argv.into_iter();
        let program = words.next().unwrap_or_default();
        let mut command = Command::new(&program);
        command.args(if program == "jj" { JJ_OPTIONS } else { GIT_OPTIONS }).args(words);
        command.env("GIT_NO_LAZY_FETCH", "1").env("LC_ALL", "C");
        for variable in REDIRECTIONS {
            command.env_remove(variable);
        }
        Self { command, shown }
    }

    pub(super) fn git(folder: &str, args: &[&str]) -> Self {
        Self::new(["git", "-C", folder].iter().chain(args).map(|&word| word.to_owned()).collect())
    }

    pub(super) fn args(mut self, args: &[&str]) -> Self {
        self.command.args(args);
        self
    }

    pub(super) fn env(mut self, variable: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(variable, value);
        self
    }

    pub(super) fn current_dir(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    /// What the command prints, without the final newline.
    pub(super) fn stdout(mut self) -> Read<String> {
        let output = self.run()?;
        self.accept(&output)
    }

    /// Like [`Self::stdout`], for a command that says "none" by exiting with this status.
    pub(super) fn stdout_unless(mut self, none: i32) -> Read<Option<String>> {
        let output = self.run()?;
        if output.status.code() == Some(none) { Ok(None) } else { self.accept(&output).map(Some) }
    }

    /// Like [`Self::stdout`], for a command that succeeds even where it could not look: git only
    /// warns about a folder that it may not open.
    pub(super) fn complete_stdout(mut self) -> Read<String> {
        let output = self.run()?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        match stderr.lines().find(|line| line.contains("could not open directory")) {
            Some(warning) => Err(format!("`{}` could not see everything: {warning}", self.shown)),
            None => self.accept(&output),
        }
    }

    fn run(&mut self) -> Read<Output> {
        let output = self.command.output();
        output.map_err(|error| {
            format!("cannot run {}: {error}", self.command.get_program().display())
        })
    }

    fn accept(&self, output: &Output) -> Read<String> {
        if !output.status.success() {
            let stderr = String::from_utf8_lossy(&output.stderr);
            let cause = stderr.lines().next().unwrap_or("no message");
            return Err(format!("`{}` failed ({}): {cause}", self.shown, output.status));
        }
        let stdout = String::from_utf8_lossy(&output.stdout);
        Ok(stdout.strip_suffix('\n').unwrap_or(&stdout).to_owned())
    }
}

/// The records of `-z` output.
pub(super) fn records(output: &str) -> impl Iterator<Item = &str> {
    output.split_terminator('\0')
}
