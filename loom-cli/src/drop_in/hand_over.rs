//! Gives a command line that is not ours to the next `loom` on PATH.
//!
//! This binary and its copies are known by their bytes. A script that leads back to a drop-in, or
//! another version of one, is known by the trail of programs that the command line has been to.

use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use crate::exit::Error;

/// The command line that the trail belongs to. The real loom's children start trails of their own.
const COMMAND_VARIABLE: &str = "LOOM_PLAN_HANDED_COMMAND";
const TRAIL_VARIABLE: &str = "LOOM_PLAN_HANDED_TO";
/// In characters; the system limits the size of a variable.
const LONGEST_COMMAND: usize = 1024;

pub(super) struct NextLoom {
    path: PathBuf,
    trail: Vec<PathBuf>,
}

pub(super) fn next_loom() -> Option<NextLoom> {
    let own = env::current_exe().unwrap_or_default();
    let mut trail = trail();
    trail.push(own.clone());
    let path = env::split_paths(&env::var_os("PATH")?)
        .filter_map(|folder| std::path::absolute(folder.join(format!("loom{EXE_SUFFIX}"))).ok())
        .find(|path| is_program(path) && !trail.contains(path) && !is_copy(path, &own))?;
    trail.push(path.clone());
    Some(NextLoom { path, trail })
}

impl NextLoom {
    /// Returns only if the program could not be started.
    pub(super) fn take_over(self) -> Error {
        let mut command = Command::new(&self.path);
        command.args(env::args_os().skip(1)).env(COMMAND_VARIABLE, command_line());
        let cause = match env::join_paths(&self.trail) {
            Ok(trail) => replace_process(command.env(TRAIL_VARIABLE, trail)),
            Err(error) => io::Error::other(error),
        };
        Error::Usage(format!("cannot run `{}`: {cause}", self.path.display()))
    }
}

fn trail() -> Vec<PathBuf> {
    let is_ours = env::var(COMMAND_VARIABLE).is_ok_and(|handed| handed == command_line());
    let trail = env::var_os(TRAIL_VARIABLE).filter(|_| is_ours);
    trail.map(|trail| env::split_paths(&trail).collect()).unwrap_or_default()
}

fn command_line() -> String {
    let words = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    Vec::from_iter(words).join(" ").chars().take(LONGEST_COMMAND).collect()
}

fn is_copy(path: &Path, own: &Path) -> bool {
    let size = |path: &Path| fs::metadata(path).ok().map(|metadata| metadata.len());
    path.canonicalize().is_ok_and(|real| real == own)
        || (size(path) == size(own) && fs::read(path).ok() == fs::read(own).ok())
}

#[cfg(unix)]
fn is_program(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_program(path: &Path) -> bool {
    path.is_file()
}

#[cfg(unix)]
fn replace_process(command: &mut Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn replace_process(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
