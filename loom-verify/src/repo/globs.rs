//! The files that a plan's glob names.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::{Repo, Tracking, paths};

impl Repo {
    /// The listed files that `glob` matches from `folder`. A `*` stays within one name.
    pub(crate) fn files_matching(&self, folder: &Path, glob: &str) -> Vec<(PathBuf, Tracking)> {
        let Some(wildcard) = glob.find(['*', '?', '[']) else {
            let path = paths::join(folder, glob);
            return self.tracking(&path).map(|tracking| (path, tracking)).into_iter().collect();
        };
        let (fixed, rest) = glob.split_at(glob[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
        let base = paths::join(folder, fixed);
        let inside = base.strip_prefix(self.top()).ok().and_then(Path::to_str);
        let (Some(inside), Ok(listing), Ok(pattern)) = (inside, self.listing(), Pattern::new(rest))
        else {
            return Vec::new();
        };
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        (listing.under(inside))
            .filter(|(path, _)| {
                pattern.matches_with(path[inside.len()..].trim_start_matches('/'), options)
            })
            .map(|(path, tracking)| (self.top().join(path), tracking))
            .collect()
    }

    /// Those of [`Self::files_matching`] that a new worktree has.
    pub(crate) fn committed_matching(&self, folder: &Path, glob: &str) -> Vec<PathBuf> {
        let files = self.files_matching(folder, glob).into_iter();
        files.filter(|(_, it)| *it == Tracking::Committed).map(|it| it.0).collect()
    }
}
