//! Whether a path lies in the worktree.

use std::path::Path;

use crate::Span;
use crate::repo::Reader;
use crate::shell::Arg;

const TEMP_ROOTS: [&str; 3] = ["/tmp", "/var/tmp", "/private/tmp"];

/// Where a word says that a path is. What a variable other than `HOME` holds is not judged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Location {
    Inside,
    Temporary,
    Outside,
}

impl Location {
    pub(crate) fn of(arg: &Arg, repo: &Reader<'_>) -> Self {
        let start = arg.literal_start();
        let is_home = || {
            arg.text.starts_with(Arg::UNKNOWN)
                && matches!(arg.text.place_of(Span::new(0, 1)).text(), "$HOME" | "${HOME}")
        };
        match start.chars().next() {
            Some('/') if Path::new(start).starts_with(repo.top()) => Self::Inside,
            Some('/') if is_temporary(start) => Self::Temporary,
            Some('/' | '~') => Self::Outside,
            None if is_home() => Self::Outside,
            _ => Self::Inside,
        }
    }
}

pub(crate) fn is_temporary(path: &str) -> bool {
    temp_root(path).is_some()
}

pub(crate) fn temp_root(path: &str) -> Option<&'static str> {
    TEMP_ROOTS.into_iter().find(|root| Path::new(path).starts_with(root))
}
