//! The files that `git ls-files --others --exclude-standard` lists, without the cost of starting git.

use std::{fs, thread};

use foldhash::HashSet;

use super::Repo;
use super::ignored::Audience;
use super::path_set::{PathSet, Subtree};

/// Once this many folders wait to be read, a second thread takes half of them.
const WORTH_SHARING: usize = 32;

/// From the top folder and with its `/`, and the tracked files below it.
type Folder<'a> = (String, Subtree<'a>);

impl Repo {
    /// The files and links that are neither `tracked` nor ignored. A folder that cannot be read has none.
    pub(super) fn find_untracked(&self, tracked: &PathSet) -> PathSet {
        let mut folders = vec![(String::new(), tracked.all())];
        let mut found = self.walk(&mut folders, WORTH_SHARING);
        let other_half = folders.split_off(folders.len() / 2);
        let walk_other_half = || self.walk(&mut other_half.clone(), usize::MAX);
        thread::scope(|scope| {
            let spawn = || thread::Builder::new().spawn_scoped(scope, walk_other_half).ok();
            let helper = (!other_half.is_empty()).then(spawn).flatten();
            found += &self.walk(&mut folders, usize::MAX);
            found += &helper.and_then(|it| it.join().ok()).unwrap_or_else(walk_other_half);
        });
        PathSet::from_records(found)
    }

    /// Reads `folders` and those below them, until none or at least `enough` are left. Each path that
    /// it finds ends in a zero.
    fn walk<'a>(&self, folders: &mut Vec<Folder<'a>>, enough: usize) -> String {
        let (mut found, mut names) = (String::new(), HashSet::default());
        while folders.len() < enough
            && let Some((folder, tracked)) = folders.pop()
        {
            names.clear();
            names.extend(tracked.files_in(&folder));
            self.watch_content(&self.root.join(&folder));
            for entry in fs::read_dir(self.root.join(&folder)).into_iter().flatten().flatten() {
                let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
                if name == ".git" || (!kind.is_dir() && names.contains(name.as_encoded_bytes())) {
                    continue;
                }
                let path = format!("{folder}{}", name.display());
                let is_ignored = || self.is_ignored(&path, kind.is_dir(), Audience::Checkout);
                if kind.is_dir() {
                    let inside = tracked.under(&path);
                    let is_repository = || entry.path().join(".git").exists();
                    if !inside.is_empty() || !(is_ignored() || is_repository()) {
                        folders.push((path + "/", inside));
                    }
                } else if (kind.is_file() || kind.is_symlink()) && !is_ignored() {
                    found.extend([&path, "\0"]);
                }
            }
        }
        found
    }
}
