//! Runs the binary, and holds every run to the process contract.

pub(crate) mod documents;
pub(crate) mod sandbox;

use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_park-work");

pub(crate) fn feed(command: &mut Command, stdin: &[u8]) -> Output {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // The binary may refuse its arguments, or an oversized input, before reading it all.
    _ = child.stdin.take().unwrap().write_all(stdin);
    child.wait_with_output().unwrap()
}

/// The answer, or the message of the rejection.
pub(crate) fn run(args: &[&str], stdin: &[u8]) -> Result<Value, String> {
    let output = feed(Command::new(BINARY).args(args), stdin);
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    if !output.status.success() {
        assert_eq!((output.status.code(), stdout.as_str()), (Some(2), ""), "{stderr}");
        return Err(stderr);
    }
    let mut answer: Value = serde_json::from_str(&stdout).unwrap();
    answer.sort_all_objects();
    assert_eq!((stdout, stderr), (format!("{answer}\n"), String::new()));
    Ok(answer)
}

pub(crate) fn ask(command: &str, input: &Value) -> Result<Value, String> {
    run(&[command], input.to_string().as_bytes())
}

#[track_caller]
pub(crate) fn answer(command: &str, input: &Value) -> Value {
    ask(command, input).unwrap()
}

#[track_caller]
pub(crate) fn assert_rejects(command: &str, input: &Value, message: &str) {
    let rejection = ask(command, input).unwrap_err();
    assert!(rejection.contains(message), "expected {message:?} in {rejection:?}");
}
