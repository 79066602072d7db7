//! What an editor asks about a plan, answered in byte offsets.
//!
//! This module serves `loom-lsp` only. It is outside the stable API, and any release may change it.

use std::path::Path;

use crate::Repo;

/// Like [`Repo::open`], but it notes what it reads, for [`is_stale`].
pub fn open_watched(root: &Path) -> Repo {
    Repo::open(root).watched()
}

/// Whether `repo` should be opened anew.
pub fn is_stale(repo: &Repo) -> bool {
    repo.is_stale()
}
