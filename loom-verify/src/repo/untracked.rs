//! Narrows git's search for untracked files to the places where there can be any.

use std::fs;
use std::path::Path;

use foldhash::HashSet;

/// Git holds each path that it meets against each of these, so more would save nothing.
const MOST_CANDIDATES: usize = 200;

/// The files and folders that lie in a tracked folder, and are not among the sorted `tracked`
/// paths. Git may well ignore them. Nothing if git had better search the whole tree.
pub(super) fn candidates(root: &Path, tracked: &[&str]) -> Option<Vec<String>> {
    let files: HashSet<&str> = tracked.iter().copied().collect();
    let mut found = Vec::new();
    let mut folders = vec![(String::new(), tracked)];
    while let Some((mut path, tracked)) = folders.pop() {
        let start = path.len();
        for entry in fs::read_dir(root.join(&path)).ok()? {
            let entry = entry.ok()?;
            path.replace_range(start.., entry.file_name().to_str()?);
            if entry.file_type().ok()?.is_dir() {
                let folder = format!("{path}/");
                let inside = starting_with(tracked, &folder);
                if !inside.is_empty() {
                    folders.push((folder, inside));
                    continue;
                }
            } else if files.contains(path.as_str()) {
                continue;
            }
            if path != ".git" {
                found.push(path.clone());
            }
            if found.len() > MOST_CANDIDATES {
                return None;
            }
        }
    }
    Some(found)
}

fn starting_with<'a>(sorted: &'a [&'a str], prefix: &str) -> &'a [&'a str] {
    let rest = &sorted[sorted.partition_point(|path| *path < prefix)..];
    &rest[..rest.partition_point(|path| path.starts_with(prefix))]
}
