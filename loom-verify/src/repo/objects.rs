//! One `git cat-file` that serves every plan and rule of a repository.
//!
//! It gives the stored bytes, so none of the repository's filters run.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use memchr::memchr;

use super::git::{Git, TIME_LIMIT};

/// What a path is in a commit.
#[derive(Clone)]
pub(super) enum Object {
    File(Arc<[u8]>),
    Folder(Arc<HashMap<Vec<u8>, Mode>>),
    /// Also a submodule, whose commit is in another repository.
    Missing,
}

/// How a new worktree gets an entry of a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    File {
        executable: bool,
    },
    /// A submodule's is empty.
    Folder,
}

pub(super) struct Objects {
    git: Child,
    answers: Receiver<Object>,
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

    /// What HEAD has, by paths from the top folder. After a failure the answers may be
    /// out of step, so ask no more.
    pub(super) fn at_head(&mut self, paths: &[&str]) -> Option<Vec<Object>> {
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
fn answer(output: &mut impl BufRead) -> Option<Object> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    let mut fields = header.split_ascii_whitespace().rev();
    let Ok(size) = fields.next()?.parse::<u64>() else { return Some(Object::Missing) };
    let mut content = Vec::new();
    output.take(size).read_to_end(&mut content).ok()?;
    output.read_exact(&mut [0]).ok()?;
    Some(match (fields.next()?, fields.next()?) {
        ("blob", _) => Object::File(content.into()),
        ("tree", id) => Object::Folder(Arc::new(entries(&content, id.len() / 2).collect())),
        _ => Object::Missing,
    })
}

/// A tree is a run of `MODE NAME\0`, each followed by the bytes of an object id.
fn entries(mut tree: &[u8], id_size: usize) -> impl Iterator<Item = (Vec<u8>, Mode)> {
    std::iter::from_fn(move || {
        let (space, end) = (memchr(b' ', tree)?, memchr(0, tree)?);
        let mode = match &tree[..space] {
            b"40000" | b"160000" => Mode::Folder,
            mode => Mode::File { executable: mode == b"100755" },
        };
        let name = tree.get(space + 1..end)?.to_vec();
        tree = tree.get(end + 1 + id_size..)?;
        Some((name, mode))
    })
}
