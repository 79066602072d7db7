//! The globs with which a workspace names its members.

use std::collections::HashSet;

use glob::{MatchOptions, Pattern};

/// More alternatives than any real pattern has; each pair of braces multiplies them.
const ALTERNATIVE_LIMIT: usize = 256;

#[derive(Debug, Default)]
pub(super) struct FolderPatterns {
    /// Kept apart from the globs, as a large workspace may list every member by name.
    listed: HashSet<String>,
    included: Vec<Pattern>,
    excluded: Vec<Pattern>,
}

impl FolderPatterns {
    pub(super) fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Self {
        let mut all = Self::default();
        for pattern in patterns.into_iter().flat_map(alternatives) {
            let folder = pattern.trim_start_matches('!').trim_start_matches("./").trim_matches('/');
            let glob = || Pattern::new(&format!("{folder}/{}", super::MANIFEST));
            if pattern.starts_with('!') {
                all.excluded.extend(glob());
            } else if folder.contains(['*', '?', '[']) {
                all.included.extend(glob());
            } else {
                all.listed.insert(folder.to_owned());
            }
        }
        all
    }

    pub(super) fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.included.is_empty()
    }

    /// `folder` starts at the workspace's root.
    pub(super) fn matches(&self, folder: &str) -> bool {
        // The managers match the manifest's path, so `a/**` takes in `a` itself.
        let manifest = format!("{folder}/{}", super::MANIFEST);
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let matches = |pattern: &Pattern| pattern.matches_with(&manifest, options);
        (self.listed.contains(folder) || self.included.iter().any(matches))
            && !self.excluded.iter().any(matches)
    }
}

/// `{apps,libs}/*` as `apps/*` and `libs/*`.
fn alternatives(pattern: &str) -> Vec<String> {
    let mut expanded = vec![String::new()];
    for part in pattern.split_inclusive('}') {
        let group = part.strip_suffix('}').and_then(|part| part.split_once('{'));
        let (before, choices) = group.unwrap_or((part, ""));
        let extend =
            |start| choices.split(',').map(move |choice| format!("{start}{before}{choice}"));
        expanded = expanded.iter().flat_map(extend).take(ALTERNATIVE_LIMIT).collect();
    }
    expanded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_select_folders() {
        let patterns = FolderPatterns::new(["./{apps,libs}/*/", "docs", "tools/**", "!**/test/**"]);
        for member in ["apps/a", "libs/b", "docs", "tools", "tools/a/b"] {
            assert!(patterns.matches(member), "{member}");
        }
        for other in ["apps", "apps/a/b", "docs/a", "tools/test", "tools/test/a"] {
            assert!(!patterns.matches(other), "{other}");
        }
    }
}
