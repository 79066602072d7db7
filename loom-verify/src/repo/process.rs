//! Runs a program to its end, or to a deadline.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

/// A program at work, whose output is being gathered.
pub(super) struct Running {
    child: Child,
    stdout: Receiver<Vec<u8>>,
    stderr: Receiver<Vec<u8>>,
}

impl Running {
    pub(super) fn start(command: &mut Command, input: &[u8]) -> io::Result<Self> {
        let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
        let mut child =
            command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            let input = input.to_vec();
            // A failed write shows in the program's own status.
            thread::Builder::new().spawn(move || stdin.write_all(&input))?;
        }
        Ok(Self { stdout: drain(child.stdout.take())?, stderr: drain(child.stderr.take())?, child })
    }

    /// Nothing if the program was still at work after `limit`, and was killed.
    pub(super) fn finish(mut self, limit: Duration) -> io::Result<Option<Output>> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_than_a_pipe_holds_passes_both_ways() {
        let input = vec![b'x'; 1 << 20];
        let output = Running::start(&mut Command::new("cat"), &input)
            .unwrap()
            .finish(Duration::from_secs(600));
        assert_eq!(output.unwrap().unwrap().stdout, input);
    }

    #[test]
    fn a_program_that_hangs_is_ended() {
        let output = Running::start(Command::new("sleep").arg("600"), b"")
            .unwrap()
            .finish(Duration::from_millis(1));
        assert!(output.unwrap().is_none());
    }
}
