//! Globs for paths, as plans and most tools write them.

use glob::{MatchOptions, Pattern};

/// More alternatives than any real pattern has; each pair of braces multiplies them.
const ALTERNATIVE_LIMIT: usize = 256;

/// A `*` stays within one name, `**` spans folders, and `{a,b}` offers a choice.
#[derive(Debug)]
pub(crate) struct Glob(Vec<Pattern>);

impl Glob {
    /// Nothing if `glob` is malformed.
    pub(crate) fn new(glob: &str) -> Option<Self> {
        alternatives(glob).iter().map(|it| Pattern::new(it).ok()).collect::<Option<_>>().map(Self)
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        self.0.iter().any(|pattern| pattern.matches_with(path, options))
    }

    /// The folders before the first wildcard, and the rest. A plain path has no rest.
    pub(crate) fn split(glob: &str) -> (&str, &str) {
        let Some(wildcard) = glob.find(['*', '?', '[', '{']) else { return (glob, "") };
        glob.split_at(glob[..wildcard].rfind('/').map_or(0, |slash| slash + 1))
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
