//! What this machine has outside the repository.

use std::env;

use super::disk::entry_at;
use super::{Entry, Reader};

impl Reader<'_> {
    pub(crate) fn is_on_path(&self, program: &str) -> bool {
        self.programs.get(program, || is_on_path(program))
    }
}

fn is_on_path(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders.any(|folder| entry_at(&folder.join(program)).is_executable())
}

pub(crate) fn is_in_home(path: &str) -> bool {
    env::home_dir().is_some_and(|home| entry_at(&home.join(path)) != Entry::Absent)
}
