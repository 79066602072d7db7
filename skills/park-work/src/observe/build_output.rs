//! Tells ignored files that a tool can make again from those that may be someone's only copy.
//!
//! Whatever is not known to be build output is taken to be work.

use std::fs;
use std::path::Path;

const NAMES: &[&str] = &[
    ".DS_Store", ".build", ".cache", ".coverage", ".dart_tool", ".eslintcache", ".gradle",
    ".hypothesis", ".mypy_cache", ".next", ".nox", ".nuxt", ".nyc_output", ".parcel-cache",
    ".pnpm-store", ".pytest_cache", ".ruff_cache", ".svelte-kit", ".tox", ".turbo", ".venv",
    ".zig-cache", "Thumbs.db", "__pycache__", "_build", "build", "coverage", "dist", "htmlcov",
    "node_modules", "target", "zig-out",
];

const EXTENSIONS: &[&str] =
    &["a", "class", "dll", "dylib", "egg-info", "o", "pyc", "pyo", "rlib", "so", "tsbuildinfo"];

/// Files by which a tool marks a folder, of any name, as its own.
const MARKERS: &[&str] = &["CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg"];

/// Whether the ignored `path` is or holds anything but build output. `is_tracked` tells the
/// folders with tracked files, such as a `build/` of scripts, whose name proves nothing.
pub(super) fn holds_work(root: &Path, path: &str, is_tracked: impl Fn(&str) -> bool) -> bool {
    let parents = path.trim_end_matches('/').match_indices('/').map(|(end, _)| &path[..end]);
    let mut untracked_parents = parents.filter(|parent| !is_tracked(parent));
    !untracked_parents.any(|parent| is_output(&root.join(parent))) && has_work(&root.join(path))
}

fn has_work(path: &Path) -> bool {
    if is_output(path) {
        return false;
    }
    if path.is_symlink() {
        return true;
    }
    // What cannot be listed is a file, or a folder that may hold anything.
    fs::read_dir(path).map_or(true, |mut entries| {
        entries.any(|entry| entry.map_or(true, |entry| has_work(&entry.path())))
    })
}

fn is_output(path: &Path) -> bool {
    let is_known = NAMES.iter().any(|name| path.ends_with(name))
        || path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found == *known))
        || MARKERS.iter().any(|marker| path.join(marker).exists());
    is_known && !path.join(".git").exists()
}
