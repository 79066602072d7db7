//! Git's index, read in place: asking git for the same list takes ten times as long.
//!
//! Only the everyday form is read (`gitformat-index`, versions 2 and 3, with SHA-1). Anything
//! else gives nothing, and is left to git.

use std::path::{Path, PathBuf};

use memchr::memchr;

use super::disk::read_bytes;

const SIZE_LIMIT: u64 = 1 << 30;
const LINK_SIZE_LIMIT: u64 = 1 << 12;
const ID_SIZE: usize = 20;
/// An entry's ten numbers from `stat`, and its object id.
const FLAGS_OFFSET: usize = 40 + ID_SIZE;
const HAS_MORE_FLAGS: u16 = 0x4000;
/// The flags hold the path's length, or this if it is longer.
const LENGTH_MASK: u16 = 0x0fff;

pub(super) struct Index<'a> {
    /// Sorted. A path in conflict comes once for each side.
    pub(super) paths: Vec<&'a str>,
    /// The id of the tree that a commit would have, in hex. Git forgets it when a change is staged.
    pub(super) tree: Option<String>,
}

/// The index file of the checkout whose top folder is `root`.
pub(super) fn read(root: &Path) -> Option<Vec<u8>> {
    read_bytes(&git_folder(root)?.join("index"), SIZE_LIMIT).ok()
}

/// In a linked worktree or a submodule, `.git` is a file that names the folder.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let own = root.join(".git");
    let Ok(link) = read_bytes(&own, LINK_SIZE_LIMIT) else { return Some(own) };
    Some(root.join(str::from_utf8(&link).ok()?.strip_prefix("gitdir: ")?.trim_end_matches('\n')))
}

impl<'a> Index<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (content, _checksum) = bytes.split_last_chunk::<ID_SIZE>()?;
        let mut rest = content.strip_prefix(b"DIRC")?;
        number(&mut rest).filter(|version| matches!(version, 2 | 3))?;
        let paths: Vec<&str> =
            (0..number(&mut rest)?).map(|_| entry(&mut rest)).collect::<Option<_>>()?;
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
        (rest.is_empty() && paths.is_sorted()).then_some(Self { paths, tree })
    }
}

fn number(rest: &mut &[u8]) -> Option<usize> {
    u32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?).try_into().ok()
}

/// An entry's path. One to eight zeros after it make the entry a multiple of eight bytes.
fn entry<'a>(rest: &mut &'a [u8]) -> Option<&'a str> {
    let flags = u16::from_be_bytes(*rest.get(FLAGS_OFFSET..)?.first_chunk()?);
    let start = FLAGS_OFFSET + if flags & HAS_MORE_FLAGS == 0 { 2 } else { 4 };
    let length = memchr(0, rest.get(start..)?)?;
    let entry = rest.split_off(..(start + length + 1).next_multiple_of(8))?;
    let path = str::from_utf8(&entry[start..start + length]).ok()?;
    (usize::from(flags & LENGTH_MASK) == length.min(LENGTH_MASK.into())).then_some(path)
}

/// The first record is `\0ENTRIES SUBTREES\n` and the id. A count of -1 stands for no id.
fn top_tree(cache: &[u8]) -> Option<String> {
    let record = cache.strip_prefix(b"\0").filter(|it| !it.starts_with(b"-"))?;
    let id = record[memchr(b'\n', record)? + 1..].first_chunk::<ID_SIZE>()?;
    Some(id.iter().map(|byte| format!("{byte:02x}")).collect())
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
        let bytes = read(&folder.path(".")).unwrap();
        let index = Index::parse(&bytes).unwrap();
        assert_eq!(index.paths, ["a", "d/e/twelve bytes", "d/é b"]);
        assert_eq!(index.tree.unwrap(), *folder.open().tree_at_head().unwrap());

        folder.write("new", "");
        folder.git(&["add", "--intent-to-add", "new"]);
        let bytes = read(&folder.path(".")).unwrap();
        let index = Index::parse(&bytes).unwrap();
        assert_eq!((index.paths.last(), index.tree), (Some(&"new"), None));
    }

    #[test]
    fn a_linked_worktree_has_an_index_of_its_own() {
        let folder = TestRepo::new(&FILES);
        folder.git(&["worktree", "add", "-q", "other"]);
        folder.git(&["-C", "other", "rm", "-qr", "d"]);
        assert_eq!(Index::parse(&read(&folder.path("other")).unwrap()).unwrap().paths, ["a"]);
    }

    #[test]
    fn a_damaged_index_never_panics() {
        let bytes = read(&TestRepo::new(&FILES).path(".")).unwrap();
        let config = crate::testing::seeded(512);
        proptest!(config, |(at in 0..bytes.len(), byte: u8, end in 0..=bytes.len())| {
            let mut damaged = bytes.clone();
            damaged[at] = byte;
            for part in [&damaged[..], &damaged[..end]] {
                prop_assert!(Index::parse(part).is_none_or(|it| it.paths.len() <= FILES.len()));
            }
        });
    }
}
