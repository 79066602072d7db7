//! Runs a program to its end, or to a deadline.

use std::io::{self, Read, Write};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// Nothing if the program was still at work after `limit`, and was killed.
pub(super) fn run(
    command: &mut Command,
    input: &[u8],
    limit: Duration,
) -> io::Result<Option<Output>> {
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    let mut child = command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        // A failed write shows in the program's own status.
        let _writer = stdin.map(|mut stdin| scope.spawn(move || stdin.write_all(input)));
        scope.spawn(move || sender.send(drain(stdout)));
        let stderr = scope.spawn(|| drain(stderr));
        let stdout = receiver.recv_timeout(limit);
        if stdout == Err(RecvTimeoutError::Timeout) {
            child.kill()?;
        }
        let (status, stderr) = (child.wait()?, stderr.join().unwrap_or_default());
        Ok(stdout.ok().map(|stdout| Output { status, stdout, stderr }))
    })
}

fn drain(pipe: Option<impl Read>) -> Vec<u8> {
    let mut bytes = Vec::new();
    // A pipe that breaks shows in the program's own status too.
    pipe.and_then(|mut pipe| pipe.read_to_end(&mut bytes).ok());
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_than_a_pipe_holds_passes_both_ways() {
        let input = vec![b'x'; 1 << 20];
        let output = run(&mut Command::new("cat"), &input, Duration::from_secs(600));
        assert_eq!(output.unwrap().unwrap().stdout, input);
    }

    #[test]
    fn a_program_that_hangs_is_ended() {
        let output = run(Command::new("sleep").arg("600"), b"", Duration::from_millis(1));
        assert!(output.unwrap().is_none());
    }
}
