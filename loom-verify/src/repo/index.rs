//! Git's index, read in place: asking git for the same list takes ten times as long.
//!
//! Only the everyday form is read (`gitformat-index`, versions 2 and 3, with SHA-1). Anything
//! else is left to git.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memchr;

use super::GitError;
use super::disk::{lossy_text, read_bytes};
use super::git::{Git, hex};
use super::path_set::PathSet;

const SIZE_LIMIT: u64 = 1 << 30;
const LINK_SIZE_LIMIT: u64 = 1 << 12;
const ID_SIZE: usize = 20;
/// An entry's ten numbers from `stat`, and its object id.
const FLAGS_OFFSET: usize = 40 + ID_SIZE;
const HAS_MORE_FLAGS: u16 = 0x4000;
/// The flags hold the path's length, or this if it is longer.
const LENGTH_MASK: u16 = 0x0fff;

pub(super) struct Index {
    pub(super) paths: Arc<PathSet>,
    /// The id of the tree that a commit would have, in hex. Git forgets it when a change is staged.
    pub(super) tree: Option<String>,
}

/// The index file of the checkout whose top folder is `root`.
fn bytes_of(root: &Path) -> Option<Vec<u8>> {
    read_bytes(&git_folder(root)?.join("index"), SIZE_LIMIT).ok()
}

/// In a linked worktree or a submodule, `.git` is a file that names the folder.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let own = root.join(".git");
    let Ok(link) = read_bytes(&own, LINK_SIZE_LIMIT) else { return Some(own) };
    Some(root.join(str::from_utf8(&link).ok()?.strip_prefix("gitdir: ")?.trim_end_matches('\n')))
}

impl Index {
    pub(super) fn read(root: &Path, git: Git<'_>) -> Result<Self, GitError> {
        let asked = || Ok(Self::new(git.output(&["ls-files", "-z"])?, None));
        bytes_of(root).and_then(|bytes| Self::parse(&bytes)).map_or_else(asked, Ok)
    }

    fn new(records: Vec<u8>, tree: Option<String>) -> Self {
        Self { paths: Arc::new(PathSet::from_records(lossy_text(records))), tree }
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let (content, _checksum) = bytes.split_last_chunk::<ID_SIZE>()?;
        let mut rest = content.strip_prefix(b"DIRC")?;
        number(&mut rest).filter(|version| matches!(version, 2 | 3))?;
        let mut records = Vec::with_capacity(bytes.len());
        for _ in 0..number(&mut rest)? {
            records.extend_from_slice(entry(&mut rest)?);
        }
        let mut tree = None;
        while let Some(name) = rest.split_off(..4) {
            let size = number(&mut rest)?;
            match (name, rest.split_off(..size)?) {
                (b"TREE", cache) => tree = top_tree(cache),
                ([b'A'..=b'Z', ..], _) => {}
                // A split or sparse index, whose entries are not the whole list.
                _ => return None,
            }
        }
        rest.is_empty().then(|| Self::new(records, tree))
    }
}

fn number(rest: &mut &[u8]) -> Option<usize> {
    u32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?).try_into().ok()
}

/// An entry's path, with the first of the one to eight zeros that make the entry a multiple of eight bytes.
fn entry<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let flags = u16::from_be_bytes(*rest.get(FLAGS_OFFSET..)?.first_chunk()?);
    let start = FLAGS_OFFSET + if flags & HAS_MORE_FLAGS == 0 { 2 } else { 4 };
    let length = memchr(0, rest.get(start..)?)?;
    let entry = rest.split_off(..(start + length + 1).next_multiple_of(8))?;
    let path = &entry[start..=start + length];
    (usize::from(flags & LENGTH_MASK) == length.min(LENGTH_MASK.into())).then_some(path)
}

/// The first record is `\0ENTRIES SUBTREES\n` and the id. A count of -1 stands for no id.
fn top_tree(cache: &[u8]) -> Option<String> {
    let record = cache.strip_prefix(b"\0").filter(|it| !it.starts_with(b"-"))?;
    let id = record[memchr(b'\n', record)? + 1..].first_chunk::<ID_SIZE>()?;
    Some(hex(id))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::TestRepo;

    const FILES: [(&str, &str); 3] = [("a", ""), ("d/é b", ""), ("d/e/twelve bytes", "")];

    #[test]
    fn the_tree_is_known_until_a_change_is_staged() {
        let folder = TestRepo::new(&FILES);
        let bytes = bytes_of(&folder.path(".")).unwrap();
        let index = Index::parse(&bytes).unwrap();
        assert_eq!(Vec::from_iter(index.paths.all().iter()), ["a", "d/e/twelve bytes", "d/é b"]);
        assert_eq!(index.tree.unwrap(), *folder.open().tree_at_head().unwrap());

        folder.write("new", "");
        folder.git(&["add", "--intent-to-add", "new"]);
        let bytes = bytes_of(&folder.path(".")).unwrap();
        let index = Index::parse(&bytes).unwrap();
        assert_eq!((index.paths.all().iter().last(), index.tree), (Some("new"), None));
    }

    #[test]
    fn a_linked_worktree_has_an_index_of_its_own() {
        let folder = TestRepo::new(&FILES);
        folder.git(&["worktree", "add", "-q", "other"]);
        folder.git(&["-C", "other", "rm", "-qr", "d"]);
        let index = Index::parse(&bytes_of(&folder.path("other")).unwrap()).unwrap();
        assert_eq!(Vec::from_iter(index.paths.all().iter()), ["a"]);
    }

    #[test]
    fn a_damaged_index_never_panics() {
        let bytes = bytes_of(&TestRepo::new(&FILES).path(".")).unwrap();
        let config = crate::testing::seeded(512);
        proptest!(config, |(at in 0..bytes.len(), byte: u8, end in 0..=bytes.len())| {
            let mut damaged = bytes.clone();
            damaged[at] = byte;
            for part in [&damaged[..], &damaged[..end]] {
                prop_assert!(Index::parse(part).is_none_or(|it| it.paths.all().iter().count() <= FILES.len()));
            }
        });
    }
}
