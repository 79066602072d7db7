use std::path::Path;

use glob::{MatchOptions, Pattern};

use crate::repo::{Reader, paths};
use crate::tools::tasks::Budget;

/// The files and folders of git's list that `pattern` names, spelt as it spells them.
pub(super) fn matches(
    pattern: &str,
    folder: &Path,
    repo: &Reader<'_>,
    budget: &mut Budget,
) -> Vec<String> {
    let Some(first_glob) = pattern.find(['*', '?', '[']) else {
        let exists = repo.is_committed(&paths::join(folder, pattern)) == Some(true);
        return Vec::from_iter(exists.then(|| pattern.to_owned()));
    };
    let (fixed, glob) = pattern.split_at(pattern[..first_glob].rfind('/').map_or(0, |at| at + 1));
    let below = names_below(&paths::join(folder, fixed), glob.split('/').count(), repo);
    let names = below.filter(|names| budget.spend(names.len())).unwrap_or_default();
    let glob = Pattern::new(&glob.replace("**", "*")).unwrap_or_default();
    let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
    let found = names.into_iter().filter(|name| glob.matches_with(name, options));
    found.map(|name| format!("{fixed}{name}")).collect()
}

/// The paths that lead exactly `depth` levels down from `folder`.
fn names_below<'a>(folder: &Path, depth: usize, repo: &'a Reader<'_>) -> Option<Vec<&'a str>> {
    let inside = folder.strip_prefix(repo.top()).ok()?.to_str()?;
    let cut = |(path, _): (&'a str, _)| {
        let below = path[inside.len()..].trim_start_matches('/');
        let mut ends = below.match_indices('/').map(|(at, _)| at).chain([below.len()]);
        ends.nth(depth - 1).map(|end| &below[..end])
    };
    let mut names: Vec<&str> = repo.listing().ok()?.under(inside).filter_map(cut).collect();
    names.dedup();
    Some(names)
}
