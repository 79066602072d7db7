//! What files hold at HEAD, which is what a stage's worktree starts with.

use std::path::{Path, PathBuf};
use std::sync::Arc;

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

    /// Reads many files for [`Self::at_head`] with one call to git.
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
    pub(crate) fn at_head(&self, path: &Path) -> Option<Arc<[u8]>> {
        let read = || is_worth_reading(path).then(|| self.blobs(&[path])?.pop()?)?;
        self.committed_texts.get(path, read)
    }

    /// `cat-file` gives the stored bytes, so none of the repository's filters run.
    fn blobs(&self, paths: &[&Path]) -> Option<Vec<Option<Arc<[u8]>>>> {
        if paths.is_empty() {
            return None;
        }
        let mut input = String::new();
        for path in paths {
            input.extend(["HEAD:./", path.strip_prefix(&self.root).ok()?.to_str()?, "\n"]);
        }
        let output =
            self.git().ok()?.output_for(&["cat-file", "--batch"], input.as_bytes()).ok()?;
        let mut rest = output.as_slice();
        paths.iter().map(|_| take_object(&mut rest)).map(|it| Some(it?.map(Arc::from))).collect()
    }
}

/// The file on the disk stands in for the blob, whose size only git could tell.
fn is_worth_reading(path: &Path) -> bool {
    let is_small_file = |it: std::fs::Metadata| it.is_file() && it.len() <= SIZE_LIMIT;
    path.to_str().is_some_and(|name| !name.contains(['\n', '\r']))
        && path.symlink_metadata().ok().is_none_or(is_small_file)
}

/// Takes `NAME missing`, or `OBJECT TYPE SIZE` and that many bytes. Only a blob has content.
fn take_object<'a>(rest: &mut &'a [u8]) -> Option<Option<&'a [u8]>> {
    let header = rest.split_off(..=rest.iter().position(|&byte| byte == b'\n')?)?;
    let header = String::from_utf8_lossy(header);
    let mut fields = header.split_ascii_whitespace().rev();
    let Ok(size) = fields.next()?.parse::<usize>() else { return Some(None) };
    let content = rest.split_off(..=size)?.get(..size);
    Some(content.filter(|_| fields.next() == Some("blob")))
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
