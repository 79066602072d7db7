//! Globs, where a loop goes through the files that they name.

use std::path::Path;

use glob::{MatchOptions, Pattern};

use super::Expander;
use crate::repo::{Entry, paths};
use crate::shell::Arg;
use crate::shell::syntax::Word;

/// Of more matches than this, only the folders and what may be a script get a round of their own.
const DATA_FILE_LIMIT: usize = 64;
const LISTING_COST: usize = 200;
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
        let (repo, folder) = (self.walker.repo, self.state.folder.clone()?);
        let written = glob.known()?;
        let fixed = written[..written.find(['*', '?', '['])?].rfind('/').map_or(0, |at| at + 1);
        let mut found = vec![written[..fixed].to_owned()];
        for part in written[fixed..].split_inclusive('/') {
            let name = part.trim_end_matches('/');
            let pattern = Pattern::new(name).ok()?;
            for prefix in std::mem::take(&mut found) {
                self.walker.can_afford(&glob.place).then_some(())?;
                let mut names = repo.names_in(&paths::join(&folder, &prefix));
                self.walker
                    .budget
                    .spend(LISTING_COST + names.iter().map(String::len).sum::<usize>());
                names.retain(|it| pattern.matches_with(it, AS_THE_SHELL));
                found.extend(names.iter().map(|it| format!("{prefix}{it}{}", &part[name.len()..])));
            }
            if part.ends_with('/') {
                found.retain(|path| repo.entry(&paths::join(&folder, path)) == Entry::Folder);
            }
        }
        if found.len() > DATA_FILE_LIMIT {
            found.retain(|path| {
                Path::new(path).extension().is_none_or(|it| it == "sh" || it == "bash")
                    || repo.entry(&paths::join(&folder, path)) != Entry::File { executable: false }
            });
        }
        Some(found.iter().map(|path| Arg::decoded(path, &glob.place)).collect())
    }
}
