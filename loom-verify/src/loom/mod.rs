//! What loom itself does, as of releases 1.1 to 1.3 and the main branch that follows them.
//!
//! The public items serve only `loom-cli`.

pub(crate) mod confinement;
pub(crate) mod contracts;
mod file_names;
pub(crate) mod hardening;
pub(crate) mod limits;
pub(crate) mod lints;
pub(crate) mod masks;
mod passes;
pub(crate) mod script;
mod subcommands;
mod target;
mod verdict;

use std::path::Path;

pub use file_names::without_state_prefix;
pub use passes::Pass;
pub(crate) use subcommands::Loom;
pub use target::Target;
pub(crate) use target::proof_of_confinement;
pub use verdict::{Failure, Heading, Verdict, Warnings};

/// The folders that loom's own scan stays out of.
const SKIPPED_FOLDERS: &[&str] = &[
    ".git", ".loom", ".work", ".worktrees", ".claude", ".codex", ".agents", ".cache", ".next",
    ".terraform", ".venv", "venv", "__pycache__", "node_modules", "target", "vendor", "dist",
    "build", "fixtures",
];

/// Whether loom's scan stays out of `folder`, which starts at the top folder.
pub(crate) fn skips_folder(folder: &Path) -> bool {
    folder.iter().any(|name| SKIPPED_FOLDERS.iter().copied().any(|skipped| name == skipped))
}
