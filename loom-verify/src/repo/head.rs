//! What files hold at HEAD, which is what a stage's worktree starts with.

use std::collections::HashMap;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memchr;

use super::batch::Batch;
use super::git::hex;
use super::{Repo, paths};
use crate::source::SourceFile;

const SIZE_LIMIT: u64 = 1 << 20;

impl Repo {
    /// Reads many files for [`Self::at_head`] with one question to git for each level of folders.
    pub(crate) fn preload_head<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) {
        self.preload_objects(paths.into_iter().map(PathBuf::as_path).collect());
    }

    fn preload_objects(&self, mut paths: Vec<&Path>) {
        paths.sort_unstable();
        paths.dedup();
        paths.retain(|path| self.is_within_reach(path) && !self.objects_at_head.contains(*path));
        if paths.is_empty() {
            return;
        }
        self.preload_objects(paths.iter().filter_map(|path| path.parent()).collect());
        let asked = paths.into_iter().filter_map(|path| Some((path, self.question_for(path)?)));
        let (paths, questions): (Vec<&Path>, Vec<String>) = asked.unzip();
        for (path, object) in paths.into_iter().zip(self.ask(&questions)) {
            self.objects_at_head.get(path, || object);
        }
    }

    /// The committed bytes of a file. Nothing for a link or a very large file.
    pub(crate) fn at_head(&self, path: &Path) -> Option<Arc<[u8]>> {
        if let Object::File(bytes) = self.object(path) { Some(bytes) } else { None }
    }

    /// The committed text of `file`, if that differs from what was read. Line ends and a byte order
    /// mark do not count, and a file that git keeps encrypted cannot be compared.
    pub(crate) fn before_edits(&self, file: &SourceFile) -> Option<String> {
        let bytes = self.at_head(&self.real_path(file.path())).filter(|it| !it.contains(&0))?;
        if *bytes == *file.text().as_bytes() {
            return None;
        }
        let committed = String::from_utf8_lossy(&bytes);
        let committed = committed.trim_start_matches('\u{feff}');
        committed.lines().ne(file.slice(file.content()).lines()).then(|| committed.to_owned())
    }

    /// What a new worktree has at `path`. Before the first commit, the disk decides.
    pub(crate) fn mode_at_head(&self, path: &Path) -> Option<Mode> {
        if !self.listing().ok()?.has_commit() {
            return Some(Mode::File { executable: self.kind_of(path).is_executable() });
        }
        if path == self.root {
            return Some(Mode::Folder);
        }
        self.tree_entry(path).map(|(mode, _)| mode)
    }

    fn tree_entry(&self, path: &Path) -> Option<TreeEntry> {
        let Object::Folder { entries, .. } = self.object(path.parent()?) else { return None };
        entries.get(path.file_name()?.as_encoded_bytes()).cloned()
    }

    /// The id of the top folder's tree. Nothing before the first commit, or if git fails.
    pub(super) fn tree_at_head(&self) -> Option<Arc<str>> {
        if let Object::Folder { id, .. } = self.object(&self.root) { Some(id) } else { None }
    }

    fn object(&self, path: &Path) -> Object {
        let read = || self.ask(&[self.question_for(path)?]).pop();
        self.objects_at_head.get(path, || read().unwrap_or(Object::Missing))
    }

    /// By its id, since git would unpack every tree on the way to a path, for each path anew.
    fn question_for(&self, path: &Path) -> Option<String> {
        self.is_within_reach(path).then_some(())?;
        if path == self.root {
            return Some("HEAD:./\n".to_owned());
        }
        let (mode, id) = self.tree_entry(path)?;
        (mode == Mode::Folder || is_worth_reading(path)).then(|| hex(&id) + "\n")
    }

    /// Each folder above a path is read first, by recursion.
    fn is_within_reach(&self, path: &Path) -> bool {
        self.inside(path).is_some_and(|it| paths::within_depth(it) == it)
    }

    fn ask(&self, questions: &[String]) -> Vec<Object> {
        self.git().map(|git| self.objects.ask(git, questions)).unwrap_or_default()
    }
}

/// The file on the disk stands in for the blob, whose size only git could tell.
fn is_worth_reading(path: &Path) -> bool {
    let is_small = |it: std::fs::Metadata| it.is_dir() || (it.is_file() && it.len() <= SIZE_LIMIT);
    path.symlink_metadata().ok().is_none_or(is_small)
}

/// What a path is in a commit.
#[derive(Clone)]
pub(super) enum Object {
    File(Arc<[u8]>),
    Folder {
        id: Arc<str>,
        entries: Arc<HashMap<Vec<u8>, TreeEntry>>,
    },
    /// Also a submodule, whose commit is in another repository.
    Missing,
}

/// With the bytes of its object's id.
type TreeEntry = (Mode, Vec<u8>);

/// How a new worktree gets an entry of a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    File {
        executable: bool,
    },
    /// A submodule's is empty.
    Folder,
}

pub(super) fn objects() -> Batch<Object> {
    Batch::new(&["cat-file", "--batch"], answer)
}

/// Reads `NAME missing`, or `OBJECT TYPE SIZE` and that many bytes.
fn answer(output: &mut impl BufRead) -> Option<Object> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    let mut fields = header.split_ascii_whitespace().rev();
    let Ok(size) = fields.next()?.parse::<u64>() else { return Some(Object::Missing) };
    let mut content = Vec::new();
    output.take(size).read_to_end(&mut content).ok()?;
    output.read_exact(&mut [0]).ok()?;
    Some(match (fields.next()?, fields.next()?) {
        ("blob", _) => Object::File(content.into()),
        ("tree", id) => Object::Folder {
            id: id.into(),
            entries: Arc::new(entries(&content, id.len() / 2).collect()),
        },
        _ => Object::Missing,
    })
}

/// A tree is a run of `MODE NAME\0`, each followed by the bytes of an object id.
fn entries(mut tree: &[u8], id_size: usize) -> impl Iterator<Item = (Vec<u8>, TreeEntry)> {
    std::iter::from_fn(move || {
        let (space, end) = (memchr(b' ', tree)?, memchr(0, tree)?);
        let mode = match &tree[..space] {
            b"40000" | b"160000" => Mode::Folder,
            mode => Mode::File { executable: mode == b"100755" },
        };
        let name = tree.get(space + 1..end)?.to_vec();
        let (id, rest) = tree[end + 1..].split_at_checked(id_size)?;
        tree = rest;
        Some((name, (mode, id.to_vec())))
    })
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
        assert_eq!(repo.at_head(&folder.path(&"d/".repeat(50_000))), None);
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
