//! Many paths in little memory, since a repository may have a million.

use std::ops::Range;

use memchr::memchr_iter;

/// Paths from the top folder, in git's order and each once.
#[derive(Default)]
pub(super) struct PathSet {
    text: String,
    paths: Vec<Range<usize>>,
}

/// The paths at any depth below one folder.
#[derive(Clone, Copy, Default)]
pub(super) struct Subtree<'a> {
    text: &'a str,
    paths: &'a [Range<usize>],
}

impl PathSet {
    /// Each path ends in a zero, as in git's `-z` output.
    pub(super) fn from_records(text: String) -> Self {
        let ends = memchr_iter(0, text.as_bytes());
        let mut paths =
            Vec::from_iter(ends.scan(0, |next, end| Some(std::mem::replace(next, end + 1)..end)));
        let path = |range: &Range<usize>| &text.as_bytes()[range.clone()];
        if !paths.is_sorted_by(|a, b| path(a) < path(b)) {
            paths.sort_unstable_by_key(path);
            paths.dedup_by_key(|range| path(range));
        }
        Self { text, paths }
    }

    pub(super) fn all(&self) -> Subtree<'_> {
        Subtree { text: &self.text, paths: &self.paths }
    }
}

impl<'a> FromIterator<&'a str> for PathSet {
    fn from_iter<T: IntoIterator<Item = &'a str>>(paths: T) -> Self {
        Self::from_records(paths.into_iter().flat_map(|path| [path, "\0"]).collect())
    }
}

impl<'a> Subtree<'a> {
    pub(super) fn iter(self) -> impl Iterator<Item = &'a str> {
        self.paths.iter().map(|range| &self.text[range.clone()])
    }

    pub(super) fn get(self, path: &str) -> Option<&'a str> {
        let at = self.paths.binary_search_by(|it| self.bytes(it).cmp(path.as_bytes())).ok()?;
        Some(&self.text[self.paths[at].clone()])
    }

    pub(super) fn contains(self, path: &str) -> bool {
        self.get(path).is_some()
    }

    /// The top folder is the empty string.
    pub(super) fn under(self, folder: &str) -> Self {
        if folder.is_empty() {
            return self;
        }
        let prefix = [folder.as_bytes(), b"/"].concat();
        let rest = &self.paths[self.paths.partition_point(|it| *self.bytes(it) < *prefix)..];
        let count = rest.partition_point(|it| self.bytes(it).starts_with(&prefix));
        Self { paths: &rest[..count], ..self }
    }

    pub(super) fn is_empty(self) -> bool {
        self.paths.is_empty()
    }

    fn bytes(self, range: &Range<usize>) -> &'a [u8] {
        &self.text.as_bytes()[range.clone()]
    }
}
