//! One `git cat-file` that serves every plan and rule of a repository.
//!
//! It gives the stored bytes, so none of the repository's filters run.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use super::git::{Git, TIME_LIMIT};

/// Nothing for an object that is missing or no file.
pub(super) type Blob = Option<Arc<[u8]>>;

pub(super) struct Objects {
    git: Child,
    answers: Receiver<Blob>,
}

impl Objects {
    pub(super) fn start(git: Git<'_>) -> Option<Self> {
        let mut command = git.command(&["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let (sender, answers) = mpsc::channel();
        let mut objects = Self { git: command.spawn().ok()?, answers };
        let mut output = BufReader::new(objects.git.stdout.take()?);
        // With a reader of its own, git never stops taking questions.
        let read =
            move || std::iter::from_fn(|| answer(&mut output)).try_for_each(|it| sender.send(it));
        thread::Builder::new().spawn(read).ok().map(|_| objects)
    }

    /// The files at HEAD, by their paths from the top folder. After a failure the answers may be
    /// out of step, so ask no more.
    pub(super) fn at_head(&mut self, paths: &[&str]) -> Option<Vec<Blob>> {
        let questions: String = paths.iter().flat_map(|path| ["HEAD:./", path, "\n"]).collect();
        self.git.stdin.as_mut()?.write_all(questions.as_bytes()).ok()?;
        paths.iter().map(|_| self.answers.recv_timeout(TIME_LIMIT).ok()).collect()
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        let _ = self.git.kill().and_then(|()| self.git.wait());
    }
}

/// Reads `NAME missing`, or `OBJECT TYPE SIZE` and that many bytes.
fn answer(output: &mut impl BufRead) -> Option<Blob> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    let mut fields = header.split_ascii_whitespace().rev();
    let Ok(size) = fields.next()?.parse::<u64>() else { return Some(None) };
    let mut content = Vec::new();
    output.take(size).read_to_end(&mut content).ok()?;
    output.read_exact(&mut [0]).ok()?;
    Some((fields.next() == Some("blob")).then(|| content.into()))
}
