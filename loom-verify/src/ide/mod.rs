//! What an editor asks about a plan, answered in byte offsets.
//!
//! This module serves `loom-lsp` only. It is outside the stable API, and any release may change it.

mod actions;
mod completion;
mod cursor;
mod fetches;
mod hover;
mod markdown;
mod navigation;

use std::path::Path;

pub use actions::{fix_without_grants, ignore_comment, scaffold, title_of_empty_plan};
pub use completion::{Completion, CompletionKind, Completions, complete};
pub use fetches::{InlayHint, inlay_hints};
pub use hover::{Hover, hover};
pub use markdown::plain_text;
pub use navigation::{References, Symbol, mentions, outline, rename};

use crate::tools::is_install_folder;
use crate::{Repo, SourceFile};

/// Like [`Repo::open`], but it notes what it reads, for [`is_stale`].
pub fn open_watched(root: &Path) -> Repo {
    Repo::open(root).watched(is_install_folder)
}

/// Whether `repo` should be opened anew.
pub fn is_stale(repo: &Repo) -> bool {
    repo.is_stale()
}

fn newline(file: &SourceFile) -> &'static str {
    if file.text().contains("\r\n") { "\r\n" } else { "\n" }
}
