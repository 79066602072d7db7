//! loom records a plan's state in its file's name.

use std::path::{Path, PathBuf};

const STATE_PREFIXES: [&str; 3] = ["IN_PROGRESS-", "DONE-", "RETIRED-"];

/// The path that a plan had before loom started on it.
pub fn without_state_prefix(path: &Path) -> PathBuf {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let original = STATE_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix));
    original.map_or_else(|| path.to_path_buf(), |name| path.with_file_name(name))
}
