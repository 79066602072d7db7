use std::cell::OnceCell;
use std::path::PathBuf;

use foldhash::HashSet;

use super::Reader;
use crate::wording::closest;

/// A larger tree is not read for its inline modules, and so may have any.
const MOST_FILES: usize = 3000;

/// The names that the repository's Rust modules have at HEAD.
pub(crate) struct ModuleNames<'a> {
    repo: &'a Reader<'a>,
    files: Vec<&'a str>,
    /// Of files and folders.
    names: HashSet<&'a str>,
    /// What follows `mod` or `fn`, since some test macros make a module of a function.
    inline: OnceCell<HashSet<String>>,
}

impl<'a> ModuleNames<'a> {
    pub(crate) fn of(repo: &'a Reader<'a>) -> Self {
        let files: Vec<&str> =
            repo.committed_files(repo.top()).filter(|it| it.ends_with(".rs")).collect();
        let (mut names, mut last_folder) = (HashSet::default(), "");
        names.reserve(files.len());
        for file in &files {
            let (folder, name) = file.rsplit_once('/').unwrap_or(("", file));
            if std::mem::replace(&mut last_folder, folder) != folder {
                names.extend(folder.split('/'));
            }
            names.extend(name.strip_suffix(".rs"));
        }
        Self { repo, files, names, inline: OnceCell::new() }
    }

    pub(crate) fn has_file(&self, name: &str) -> bool {
        matches!(name, "" | "test" | "tests") || self.names.contains(name)
    }

    /// A filter matches anywhere in a test's path, so the end of a name will do.
    pub(crate) fn may_be_inline(&self, name: &str) -> bool {
        let is_unknown =
            !self.repo.listing().is_ok_and(|it| it.has_commit()) || self.files.len() > MOST_FILES;
        is_unknown
            || self.names.iter().any(|it| it.ends_with(name))
            || self.inline.get_or_init(|| self.read_inline()).iter().any(|it| it.ends_with(name))
    }

    fn read_inline(&self) -> HashSet<String> {
        let paths: Vec<PathBuf> = self.files.iter().map(|it| self.repo.top().join(it)).collect();
        self.repo.preload_head(&paths);
        let mut names = HashSet::default();
        for bytes in paths.iter().filter_map(|path| self.repo.at_head(path)) {
            let text = String::from_utf8_lossy(&bytes);
            let starts = text.match_indices("mod ").chain(text.match_indices("fn "));
            let name_at = |(at, keyword): (usize, &str)| {
                text[at + keyword.len()..]
                    .split(|it: char| !it.is_alphanumeric() && it != '_')
                    .next()
            };
            names.extend(starts.filter_map(name_at).map(str::to_owned));
        }
        names
    }

    pub(crate) fn closest(&self, name: &str) -> Option<&'a str> {
        closest(name, self.files.iter().flat_map(|it| it.trim_end_matches(".rs").split('/')))
    }
}
