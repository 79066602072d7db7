//! How a run ends: its output, its error and its exit code.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use loom_verify::ConfigError;

use crate::terminal::Terminal;
use crate::text::visible;

/// Whether the run passed, or why it could not judge.
pub(crate) type Outcome = Result<bool, Error>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error("cannot read {0}")]
    Input(io::Error),
    #[error("`{path}` is left as it was: {cause}")]
    NotReplaced { path: PathBuf, cause: io::Error },
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

/// Writes to standard output. A reader that has gone away is no error, and changes no exit code.
pub(crate) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Writes a message to standard error.
pub(crate) fn eprint(line: &str) {
    // There is nowhere left to report a failure of this write.
    writeln!(io::stderr(), "{}", Terminal::stderr().wrap(&visible(line))).ok();
}

pub(crate) fn code(outcome: Outcome) -> ExitCode {
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprint(&format!("error: {error}"));
            ExitCode::from(2)
        }
    }
}
