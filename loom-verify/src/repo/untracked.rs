//! The files that `git ls-files --others --exclude-standard` lists, without the cost of starting git.

use std::fs;

use super::Repo;
use super::ignored::Audience;
use super::path_set::PathSet;

impl Repo {
    /// The files and links that are neither `tracked` nor ignored. A folder that cannot be read has none.
    pub(super) fn find_untracked(&self, tracked: &PathSet) -> PathSet {
        let mut found = String::new();
        let mut folders = vec![(String::new(), tracked.all())];
        while let Some((mut path, tracked)) = folders.pop() {
            let (folder, start) = (self.root.join(&path), path.len());
            self.watch_content(&folder);
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
                path.truncate(start);
                path.push_str(&name.to_string_lossy());
                let is_ignored = || self.is_ignored(&path, kind.is_dir(), Audience::Checkout);
                if name == ".git" || (!kind.is_dir() && tracked.contains(&path)) {
                    continue;
                }
                if kind.is_dir() {
                    let inside = tracked.under(&path);
                    let is_repository = || entry.path().join(".git").exists();
                    if !inside.is_empty() || !(is_ignored() || is_repository()) {
                        folders.push((format!("{path}/"), inside));
                    }
                } else if (kind.is_file() || kind.is_symlink()) && !is_ignored() {
                    found.extend([&path, "\0"]);
                }
            }
        }
        PathSet::from_records(found)
    }
}
