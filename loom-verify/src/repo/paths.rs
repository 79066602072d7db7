//! Path arithmetic that never looks at the disk.

use std::path::{Component, Path, PathBuf};

/// Much is looked up in every folder above a path, which takes the square of its depth.
pub(crate) const DEPTH_LIMIT: usize = 128;

pub(crate) fn depth(path: &Path) -> usize {
    path.components().count()
}

/// `path` and the folders above it. As no path here has a `.` or a doubled `/`, this can be several
/// times as fast as [`Path::ancestors`].
pub(crate) fn ancestors(path: &Path) -> impl Iterator<Item = &Path> {
    std::iter::successors(Some(path), |path| {
        let Some(text) = path.to_str() else { return path.parent() };
        let slash = text.as_bytes().split_last()?.1.iter().rposition(|byte| *byte == b'/')?;
        Some(Path::new(&text[..slash.max(1)]))
    })
}

/// `path` without the names past the limit.
pub(crate) fn within_depth(path: &str) -> &str {
    path.match_indices('/').nth(DEPTH_LIMIT - 1).map_or(path, |(end, _)| &path[..end])
}

/// `path` as seen from `base`, with `.` and `..` resolved as a shell's `cd` resolves them.
pub(crate) fn join(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    let mut joined = PathBuf::with_capacity(base.as_os_str().len() + path.as_os_str().len() + 1);
    joined.as_mut_os_string().push(base);
    let mut names = path.as_os_str().as_encoded_bytes().split(|byte| *byte == b'/');
    // Most paths have nothing to resolve.
    if !names.any(|name| matches!(name, b"" | b"." | b"..")) {
        joined.push(path);
        return joined;
    }
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(joined.pop()),
            other => joined.push(other),
        }
    }
    joined
}

/// The way from the folder `base` to `path`. Neither has a `.` or a `..`.
pub(crate) fn relative(base: &Path, path: &Path) -> PathBuf {
    let shared =
        base.components().zip(path.components()).take_while(|(one, other)| one == other).count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

/// The same, as a command writes it.
pub(crate) fn relative_text(base: &Path, path: &Path) -> String {
    if base == path { ".".to_owned() } else { relative(base, path).display().to_string() }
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

    #[test]
    fn ancestors_are_those_of_the_standard_library() {
        for path in ["/", "/a", "/é/bc/d", "/a/b/"].map(Path::new) {
            assert_eq!(Vec::from_iter(ancestors(path)), Vec::from_iter(path.ancestors()));
        }
    }

    #[test]
    fn only_an_absurd_path_is_cut() {
        assert_eq!(within_depth("a/b/"), "a/b/");
        assert_eq!(depth(Path::new(within_depth(&"a/".repeat(1000)))), DEPTH_LIMIT);
    }
}
