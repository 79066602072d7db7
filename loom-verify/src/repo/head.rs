//! What files hold at HEAD, which is what a stage's worktree starts with.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::objects::{Blob, Objects};
use super::{Repo, Tracking};

const SIZE_LIMIT: u64 = 1 << 20;

impl Repo {
    /// The committed files at or below `path`.
    pub(crate) fn committed_files(&self, path: &Path) -> impl Iterator<Item = &str> + use<'_> {
        let inside = path.strip_prefix(&self.root).ok().and_then(Path::to_str);
        let listed = self.listing().ok().zip(inside);
        let files = listed.map(|(listing, inside)| {
            listing.entry(inside).into_iter().chain(listing.under(inside))
        });
        let is_committed = |(_, it): &(&str, Tracking)| matches!(it, Tracking::Committed { .. });
        files.into_iter().flatten().filter(is_committed).map(|(path, _)| path)
    }

    /// Reads many files for [`Self::at_head`] with one question to git.
    pub(crate) fn preload_head<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) {
        let mut paths: Vec<&Path> = paths.into_iter().map(PathBuf::as_path).collect();
        paths.sort_unstable();
        paths.dedup();
        paths.retain(|path| !self.committed_texts.contains(*path) && is_worth_reading(path));
        for (path, blob) in paths.iter().zip(self.blobs(&paths).unwrap_or_default()) {
            self.committed_texts.get(*path, || blob);
        }
    }

    /// The committed bytes of a file. Nothing for a link or a very large file.
    pub(crate) fn at_head(&self, path: &Path) -> Blob {
        let read = || is_worth_reading(path).then(|| self.blobs(&[path])?.pop()?)?;
        self.committed_texts.get(path, read)
    }

    fn blobs(&self, paths: &[&Path]) -> Option<Vec<Blob>> {
        let inside = paths.iter().map(|path| path.strip_prefix(&self.root).ok()?.to_str());
        let inside = inside.collect::<Option<Vec<&str>>>().filter(|it| !it.is_empty())?;
        let start = || Mutex::new(self.git().ok().and_then(Objects::start));
        let mut objects = self.objects.get_or_init(start).lock().ok()?;
        let blobs = objects.as_mut()?.at_head(&inside);
        objects.take_if(|_| blobs.is_none());
        blobs
    }
}

/// The file on the disk stands in for the blob, whose size only git could tell.
fn is_worth_reading(path: &Path) -> bool {
    let is_small_file = |it: std::fs::Metadata| it.is_file() && it.len() <= SIZE_LIMIT;
    path.to_str().is_some_and(|name| !name.contains(['\n', '\r']))
        && path.symlink_metadata().ok().is_none_or(is_small_file)
}

#[cfg(test)]
mod tests {
    use crate::testing::TestRepo;

    #[test]
    fn files_are_read_as_committed_whatever_the_disk_holds() {
        let folder = TestRepo::new(&[("a b.txt", "old\n"), ("d/empty", ""), ("z", "last")]);
        folder.write("a b.txt", "new\n");
        folder.write("untracked", "x");
        let repo = folder.open();
        let paths = ["a b.txt", "d", "d/empty", "untracked", "z"].map(|name| folder.path(name));
        repo.preload_head(&paths);
        let texts = paths.map(|path| repo.at_head(&path).map(|it| it.escape_ascii().to_string()));
        let expected = [Some("old\\n"), None, Some(""), None, Some("last")];
        assert_eq!(texts.each_ref().map(Option::as_deref), expected);
    }
}
