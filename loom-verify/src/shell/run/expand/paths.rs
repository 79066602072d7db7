//! Globs, where a loop goes through the files that they name.

use glob::{MatchOptions, Pattern};

use super::Expander;
use crate::shell::Arg;
use crate::shell::syntax::Word;

/// With more matches than this, a glob stays unknown.
const MATCH_LIMIT: usize = 16;
const AS_THE_SHELL: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

impl Expander<'_, '_> {
    /// The arguments of `words`. Each glob is preceded by the files that it matches today, and
    /// stays in the list for those that a stage may add.
    pub(in crate::shell::run) fn paths(&mut self, words: &[Word]) -> Vec<Arg> {
        let mut args = Vec::new();
        for word in words {
            for arg in self.fields(word) {
                args.extend(arg.glob.then(|| self.matches(&arg)).flatten().unwrap_or_default());
                args.push(arg);
            }
        }
        args
    }

    fn matches(&mut self, glob: &Arg) -> Option<Vec<Arg>> {
        let written = glob.known().filter(|_| self.walker.can_afford(&glob.place))?;
        let (prefix, name) = written.split_at(written.rfind('/').map_or(0, |slash| slash + 1));
        let repo = self.walker.repo;
        let folder = crate::repo::paths::join(self.state.folder.as_deref()?, prefix);
        let pattern = Pattern::new(name).ok()?;
        let mut names = repo.names_in(&folder);
        self.walker.budget.spend(names.iter().map(String::len).sum());
        names.retain(|name| pattern.matches_with(name, AS_THE_SHELL));
        let path = |name: &String| Arg::decoded(&format!("{prefix}{name}"), &glob.place);
        (names.len() <= MATCH_LIMIT).then(|| names.iter().map(path).collect())
    }
}
