//! A git command that stays at work and answers one question after another, since starting git
//! costs more than a hundred answers.

use std::io::{BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use super::git::{Git, TIME_LIMIT};

/// Reads one answer. Nothing once git has ended.
type Parse<T> = fn(&mut BufReader<ChildStdout>) -> Option<T>;

pub(super) struct Batch<T> {
    args: &'static [&'static str],
    parse: Parse<T>,
    state: Mutex<ProcessState<T>>,
}

enum ProcessState<T> {
    Idle,
    Running(Process<T>),
    /// It hung, and would hang again.
    Abandoned,
}

struct Process<T> {
    git: Child,
    answers: Receiver<T>,
}

impl<T: Send + 'static> Batch<T> {
    pub(super) fn new(args: &'static [&'static str], parse: Parse<T>) -> Self {
        Self { args, parse, state: Mutex::new(ProcessState::Idle) }
    }

    /// Starts git ahead of the first question.
    pub(super) fn start(&self, git: Git<'_>) {
        drop(self.started(git));
    }

    /// The answers as far as git gave them. A question that it refuses ends it, so the next call
    /// starts it again.
    pub(super) fn ask(&self, git: Git<'_>, questions: &[String]) -> Vec<T> {
        let mut state = self.started(git);
        let ProcessState::Running(process) = &mut *state else { return Vec::new() };
        // A failed write shows as a missing answer.
        let _ = process.git.stdin.as_mut().map(|it| it.write_all(questions.concat().as_bytes()));
        let mut answers = Vec::with_capacity(questions.len());
        while answers.len() < questions.len() {
            match process.answers.recv_timeout(TIME_LIMIT) {
                Ok(answer) => answers.push(answer),
                Err(error) => {
                    let has_hung = error == RecvTimeoutError::Timeout;
                    *state = if has_hung { ProcessState::Abandoned } else { ProcessState::Idle };
                    break;
                }
            }
        }
        answers
    }

    fn started(&self, git: Git<'_>) -> MutexGuard<'_, ProcessState<T>> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if matches!(*state, ProcessState::Idle) {
            *state = self.spawn(git).map_or(ProcessState::Idle, ProcessState::Running);
        }
        state
    }

    fn spawn(&self, git: Git<'_>) -> Option<Process<T>> {
        let mut command = git.command(self.args);
        command.env("GIT_FLUSH", "1");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let (sender, answers) = mpsc::channel();
        let mut process = Process { git: command.spawn().ok()?, answers };
        let (mut output, parse) = (BufReader::new(process.git.stdout.take()?), self.parse);
        // With a reader of its own, git never stops taking questions.
        let read =
            move || std::iter::from_fn(|| parse(&mut output)).try_for_each(|it| sender.send(it));
        thread::Builder::new().spawn(read).ok().map(|_| process)
    }
}

impl<T> Drop for Process<T> {
    fn drop(&mut self) {
        let _ = self.git.kill().and_then(|()| self.git.wait());
    }
}
