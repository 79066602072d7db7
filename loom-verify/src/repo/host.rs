//! What this machine has outside the repository. Only the inventory asks.

use std::env;

use super::Entry;
use super::disk::entry_at;

pub(crate) fn is_on_path(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders.any(|folder| entry_at(&folder.join(program)).is_executable())
}

pub(crate) fn is_in_home(path: &str) -> bool {
    env::home_dir().is_some_and(|home| entry_at(&home.join(path)) != Entry::Absent)
}
