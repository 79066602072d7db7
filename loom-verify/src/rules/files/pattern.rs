//! A file, a folder or a glob that someone means to edit.

use glob::Pattern;

const WILDCARDS: [char; 6] = ['*', '?', '[', ']', '{', '}'];
const ANY_DEPTH: &str = "**";
/// Comparing two patterns costs the product of their depths, so deeper names are disregarded.
const DEEPEST: usize = 64;

/// Its path from the top folder, without `.` and `..`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct FilePattern(String);

impl FilePattern {
    pub(super) fn new(folder: &str, entry: &str) -> Self {
        let mut names: Vec<&str> = Vec::new();
        for name in folder.split('/').chain(entry.split('/')) {
            match name {
                "" | "." => {}
                ".." => drop(names.pop()),
                _ => names.push(name),
            }
        }
        Self(names.join("/"))
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    /// What every path that it covers starts with.
    pub(super) fn stem(&self) -> &str {
        self.0.split(WILDCARDS).next().unwrap_or_default()
    }

    /// Whether some file could be covered by both.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.names(), other.names());
        // `meets[i][j]`: whether our first `i` names and their first `j` can spell one path.
        let mut meets = vec![vec![false; theirs.len() + 2]; ours.len() + 2];
        meets[0][0] = true;
        for (i, j) in (0..=ours.len()).flat_map(|i| (0..=theirs.len()).map(move |j| (i, j))) {
            match (ours.get(i).copied(), theirs.get(j).copied()) {
                _ if !meets[i][j] => {}
                (Some(ANY_DEPTH), _) | (_, Some(ANY_DEPTH)) => {
                    (meets[i + 1][j], meets[i][j + 1]) = (true, true);
                }
                (Some(ours), Some(theirs)) => meets[i + 1][j + 1] |= names_overlap(ours, theirs),
                _ => {}
            }
        }
        meets[ours.len()][theirs.len()]
    }

    /// A last name without an extension may be a folder, which covers all below it.
    fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> =
            self.0.split('/').filter(|name| !name.is_empty()).take(DEEPEST).collect();
        if names.last().is_none_or(|last| !last.trim_start_matches('.').contains('.')) {
            names.push(ANY_DEPTH);
        }
        names
    }
}

fn names_overlap(a: &str, b: &str) -> bool {
    // The `glob` crate has no braces, so only the ends of such a name count.
    let compiled = |name: &str| Pattern::new(name).ok().filter(|_| !name.contains('{'));
    let matches = |glob: &str, name: &str| {
        compiled(glob).map_or_else(|| ends_agree(glob, name), |glob| glob.matches(name))
    };
    match (a.contains(WILDCARDS), b.contains(WILDCARDS)) {
        (false, false) => a == b,
        (true, false) => matches(a, b),
        (false, true) => matches(b, a),
        (true, true) => ends_agree(a, b),
    }
}

fn ends_agree(a: &str, b: &str) -> bool {
    let [a_start, b_start] = [a, b].map(|name| name.split(WILDCARDS).next().unwrap_or_default());
    let [a_end, b_end] = [a, b].map(|name| name.rsplit(WILDCARDS).next().unwrap_or_default());
    (a_start.starts_with(b_start) || b_start.starts_with(a_start))
        && (a_end.ends_with(b_end) || b_end.ends_with(a_end))
}

#[cfg(test)]
mod tests {
    use super::FilePattern;

    #[test]
    fn patterns_overlap_if_one_file_fits_both() {
        for (a, b, expected) in [
            ("lib/**", "lib/tax.rb", true),
            ("lib", "./lib/tax/vat.rb", true),
            ("lib/ta*", "lib/tax.rb", true),
            ("**/*.rb", "lib/tax/**", true),
            ("lib/{tax,vat}.rb", "lib/tax.rb", true),
            ("app/[id]/page.tsx", "app/[id]/page.tsx", true),
            ("lib", "library/a.rb", false),
            ("lib/*.rb", "lib/*.js", false),
            ("lib/*.rb", "lib/tax/**", false),
            ("**/*.md", "lib/tax.rb", false),
        ] {
            let (a, b) = (FilePattern::new(".", a), FilePattern::new(".", b));
            assert_eq!((a.overlaps(&b), b.overlaps(&a)), (expected, expected), "{a:?} {b:?}");
        }
    }
}
