//! Many paths in little memory, since a repository may have a million.

use std::ops::Range;

use memchr::{memchr_iter, memmem};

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
        let paths = ends.scan(0, |next, end| Some(std::mem::replace(next, end + 1)..end)).collect();
        let set = Self { text, paths };
        if set.all().iter().is_sorted_by(|a, b| a < b) {
            return set;
        }
        let mut paths = Vec::from_iter(set.all().iter());
        paths.sort_unstable();
        paths.dedup();
        paths.into_iter().collect()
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
        let is_inside = |it: &Range<usize>| self.bytes(it).starts_with(&prefix);
        let count =
            if rest.first().is_some_and(is_inside) { rest.partition_point(is_inside) } else { 0 };
        Self { paths: &rest[..count], ..self }
    }

    /// The names of the files that lie right in this subtree's `folder`, which is given with its `/`.
    pub(super) fn files_in(self, folder: &str) -> impl Iterator<Item = &'a [u8]> {
        let names = self.paths.iter().map(move |it| &self.bytes(it)[folder.len()..]);
        names.filter(|name| !name.contains(&b'/'))
    }

    pub(super) fn is_empty(self) -> bool {
        self.paths.is_empty()
    }

    /// The paths that have `part` in them. One search of their text is faster than one of each.
    pub(super) fn containing(self, part: &str) -> Vec<&'a str> {
        let Some((first, last)) = self.paths.first().zip(self.paths.last()) else {
            return Vec::new();
        };
        let starts = memmem::find_iter(&self.text.as_bytes()[first.start..last.end], part);
        let path_at =
            |at: usize| &self.paths[self.paths.partition_point(|it| it.end < first.start + at)];
        let mut found = Vec::from_iter(starts.map(path_at));
        found.dedup();
        found.into_iter().map(|it| &self.text[it.clone()]).collect()
    }

    fn bytes(self, range: &Range<usize>) -> &'a [u8] {
        &self.text.as_bytes()[range.clone()]
    }
}
