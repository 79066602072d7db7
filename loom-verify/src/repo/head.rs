//! What files hold at HEAD, which is what a stage's worktree starts with.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::objects::{Mode, Object, Objects};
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
        let is_committed = |(_, it): &(&str, Tracking)| *it == Tracking::Committed;
        files.into_iter().flatten().filter(is_committed).map(|(path, _)| path)
    }

    /// Reads many files for [`Self::at_head`] with one question to git.
    pub(crate) fn preload_head<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) {
        let mut paths: Vec<&Path> = paths.into_iter().map(PathBuf::as_path).collect();
        paths.sort_unstable();
        paths.dedup();
        paths.retain(|path| !self.committed.contains(*path) && is_worth_reading(path));
        for (path, object) in paths.iter().zip(self.ask_for(&paths).unwrap_or_default()) {
            self.committed.get(*path, || object);
        }
    }

    /// The committed bytes of a file. Nothing for a link or a very large file.
    pub(crate) fn at_head(&self, path: &Path) -> Option<Arc<[u8]>> {
        if let Object::File(bytes) = self.object(path) { Some(bytes) } else { None }
    }

    /// What a new worktree has at `path`. Before the first commit, the disk decides.
    pub(crate) fn mode_at_head(&self, path: &Path) -> Option<Mode> {
        if !self.listing().ok()?.has_commit() {
            return Some(Mode::File { executable: self.entry(path).is_executable() });
        }
        let Some(folder) = path.parent().filter(|_| path != self.root) else {
            return Some(Mode::Folder);
        };
        let Object::Folder(entries) = self.object(folder) else { return None };
        entries.get(path.file_name()?.as_encoded_bytes()).copied()
    }

    fn object(&self, path: &Path) -> Object {
        let read = || is_worth_reading(path).then(|| self.ask_for(&[path])?.pop())?;
        self.committed.get(path, || read().unwrap_or(Object::Missing))
    }

    fn ask_for(&self, paths: &[&Path]) -> Option<Vec<Object>> {
        let inside = paths.iter().map(|path| path.strip_prefix(&self.root).ok()?.to_str());
        let inside = inside.collect::<Option<Vec<&str>>>().filter(|it| !it.is_empty())?;
        let start = || Mutex::new(self.git().ok().and_then(Objects::start));
        let mut objects = self.objects.get_or_init(start).lock().ok()?;
        let answers = objects.as_mut()?.at_head(&inside);
        objects.take_if(|_| answers.is_none());
        answers
    }
}

/// The file on the disk stands in for the blob, whose size only git could tell.
fn is_worth_reading(path: &Path) -> bool {
    let is_small = |it: std::fs::Metadata| it.is_dir() || (it.is_file() && it.len() <= SIZE_LIMIT);
    path.to_str().is_some_and(|name| !name.contains(['\n', '\r']))
        && path.symlink_metadata().ok().is_none_or(is_small)
}

#[cfg(test)]
mod tests {
    use super::Mode;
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

    #[test]
    fn modes_are_those_of_the_commit() {
        let folder = TestRepo::new(&[("bin/run", ""), ("bin/é b", "")]);
        folder.git(&["update-index", "--chmod=+x", "bin/run"]);
        let submodule = format!("160000,{},lib", "1".repeat(40));
        folder.git(&["update-index", "--add", "--cacheinfo", &submodule]);
        folder.git(&["commit", "-qm", "modes"]);
        folder.git(&["update-index", "--chmod=+x", "bin/é b"]);
        let repo = folder.open();
        let mode = |name| repo.mode_at_head(&folder.path(name));
        assert_eq!(mode("bin/run"), Some(Mode::File { executable: true }));
        assert_eq!(mode("bin/é b"), Some(Mode::File { executable: false }));
        assert_eq!([mode("bin"), mode("lib")], [Some(Mode::Folder); 2]);
        assert_eq!([mode("new"), mode("lib/a")], [None; 2]);
    }
}
