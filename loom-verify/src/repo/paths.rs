//! Path arithmetic that never looks at the disk.

use std::path::{Component, Path, PathBuf};

/// `path` as seen from `base`, with `.` and `..` resolved as a shell's `cd` resolves them.
pub(crate) fn join(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut joined = base.to_path_buf();
    for component in path.as_ref().components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(joined.pop()),
            other => joined.push(other),
        }
    }
    joined
}

/// `path` as seen from the current folder.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    join(&std::env::current_dir().unwrap_or_default(), path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_resolves_dots_and_absolute_paths() {
        assert_eq!(join(Path::new("/r/a"), "./../b/"), Path::new("/r/b"));
        assert_eq!(join(Path::new("/r/a"), "/x/./y"), Path::new("/x/y"));
    }
}
