//! What loom itself does, as of releases 1.1 to 1.3 and the main branch that follows them.
//!
//! The public items serve only `loom-cli`.

pub(crate) mod confinement;
pub(crate) mod contracts;
pub(crate) mod hardening;
pub(crate) mod limits;
pub(crate) mod lints;
pub(crate) mod masks;
mod passes;
pub(crate) mod script;
mod subcommands;
mod target;

use std::path::{Path, PathBuf};

pub use passes::Pass;
pub(crate) use passes::{Bucket, is_plan_wide};
pub(crate) use subcommands::Loom;
pub use target::Target;
pub(crate) use target::proof_of_confinement;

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

pub(crate) const STATE_PREFIXES: [&str; 3] = ["IN_PROGRESS-", "DONE-", "RETIRED-"];

/// The path that a plan had before loom started on it.
pub fn without_state_prefix(path: &Path) -> PathBuf {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let original = STATE_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix));
    original.map_or_else(|| path.to_path_buf(), |name| path.with_file_name(name))
}
