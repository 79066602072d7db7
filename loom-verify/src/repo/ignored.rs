//! What git ignores, and what belongs to the user alone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix_ignore::glob::Pattern;
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::wildmatch::Mode;

use super::disk::read_bytes;
use super::{Checkout, FileKind, Repo};

const SIZE_LIMIT: u64 = 1 << 20;

/// The lines of an ignore file.
pub(super) type IgnoreRules = Arc<[Pattern]>;

/// Git's own top folder, whose rules count too where a folder inside it is opened as the repository.
pub(super) struct GitTop {
    top: PathBuf,
    /// The way from there to the opened folder, with its `/`.
    prefix: String,
}

/// Whose ignore files count. `info/exclude` and the user's own always do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Audience {
    Checkout,
    /// It has only the `.gitignore` files that are committed.
    NewWorktree,
}

impl Repo {
    /// Whether a new worktree ignores a file at `path`. It need not exist. Unknown if git fails.
    pub(crate) fn ignores(&self, path: &Path) -> Option<bool> {
        self.listing().ok()?;
        let is_folder = path.symlink_metadata().is_ok_and(|it| it.is_dir());
        Some(self.is_ignored(self.inside(path)?, is_folder, Audience::NewWorktree))
    }

    /// Whether a new worktree ignores whatever is written into `folder`.
    pub(crate) fn ignores_folder(&self, folder: &Path) -> Option<bool> {
        self.ignores(&folder.join("any-file"))
    }

    /// Whether `path` is the user's own file of settings, such as `.env`. No stage gets it and its
    /// values are often secret, so a script or a Makefile that takes it in is read without it.
    pub(crate) fn is_private(&self, path: &Path) -> bool {
        let path = self.real_path(path);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(".env") || name.ends_with(".env") {
            return self.is_committed(&path) != Some(true);
        }
        // Git lists a submodule as one entry, and hook managers keep their launchers ignored.
        let is_listed = path.ancestors().any(|it| self.tracking(it).is_some());
        let hooks = [Checkout::Worktree, Checkout::Main].map(|it| self.hooks_folder(it, None));
        self.listing().is_ok()
            && !is_listed
            && !hooks.iter().flatten().any(|hooks| path.starts_with(self.real_path(&hooks.path)))
    }

    /// `path` starts in the top folder. No rule takes back what lies in an ignored folder.
    pub(super) fn is_ignored(&self, path: &str, is_folder: bool, audience: Audience) -> bool {
        let GitTop { top, prefix } = self.git_top();
        let path = &format!("{prefix}{path}");
        let is_committed =
            |file: &str| file.strip_prefix(prefix).is_none_or(|it| self.committed().contains(it));
        // The weakest first, each with where its folder ends in `path`.
        let mut files = Vec::from_iter(self.shared_ignore_rules().iter().map(|it| (0, it.clone())));
        let (case, mut start) = (self.case(), 0);
        path.split('/').any(|name| {
            let (folder, end) = (&path[..start], start + name.len());
            let file = format!("{folder}.gitignore");
            if audience == Audience::Checkout || is_committed(&file) {
                files.push((
                    start,
                    self.ignore_rules.get(&file, || self.rules_in_tree(&top.join(&file))),
                ));
            }
            let is_folder = Some(is_folder || end < path.len());
            let decisive = files.iter().rev().find_map(|(base, rules)| {
                let (path, name) = (path[*base..end].into(), (start > *base).then(|| start - base));
                let mode = Mode::NO_MATCH_SLASH_LITERAL;
                rules
                    .iter()
                    .rfind(|it| it.matches_repo_relative_path(path, name, is_folder, case, mode))
            });
            start = end + 1;
            decisive.is_some_and(|rule| !rule.is_negative())
        })
    }

    fn git_top(&self) -> &GitTop {
        self.git_top.get_or_init(|| {
            let top = Self::find_root(&self.root).unwrap_or_else(|| self.root.clone());
            let names = self.root.strip_prefix(&top).into_iter().flatten();
            GitTop { prefix: names.map(|it| format!("{}/", it.display())).collect(), top }
        })
    }

    fn shared_ignore_rules(&self) -> &[IgnoreRules; 2] {
        self.shared_ignore_rules.get_or_init(|| {
            let excludes = self.common_git_folder().map(|it| it.join("info/exclude"));
            [self.excludes_file(), excludes]
                .map(|it| it.map(|it| self.rules_in(&it)).unwrap_or_default())
        })
    }

    /// Git follows no link to a `.gitignore`.
    fn rules_in_tree(&self, file: &Path) -> IgnoreRules {
        if file.is_symlink() { IgnoreRules::default() } else { self.rules_in(file) }
    }

    fn rules_in(&self, file: &Path) -> IgnoreRules {
        self.watch_content(file);
        let bytes = read_bytes(file, SIZE_LIMIT).unwrap_or_default();
        gix_ignore::parse(&bytes, false).map(|(rule, ..)| rule).collect()
    }

    /// Git, too, sets `core.ignoreCase` by looking for a file of its own in the wrong case.
    fn case(&self) -> Case {
        match self.kind_of(&self.git_top().top.join(".GIT")) {
            FileKind::Absent => Case::Sensitive,
            _ => Case::Fold,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::testing::TestRepo;

    #[test]
    fn only_committed_rules_and_the_users_own_reach_a_worktree() {
        let folder = TestRepo::new(&[(".gitignore", "*.log\n!keep.log\n"), ("d/a", "")]);
        folder.write("d/.gitignore", "*.tmp\n!b.log\n");
        folder.write(".git/info/exclude", "*.swp\n!wanted.bak\n");
        folder.write(".git/own", "*.bak\n");
        folder.git(&["config", "core.excludesFile", ".git/own"]);
        let repo = folder.open();
        let ignores = |path| repo.ignores(&folder.path(path)).unwrap();
        assert_eq!(["a.log", "d/b.log", "d/a.swp", "a.bak"].map(ignores), [true; 4]);
        assert_eq!(["keep.log", "d/a.tmp", "wanted.bak", "d"].map(ignores), [false; 4]);
    }

    #[test]
    fn the_rules_above_an_opened_folder_count() {
        let folder = TestRepo::new(&[(".gitignore", "*.log\n/app/web/\n/new\n"), ("app/a", "")]);
        ["app/a.log", "app/web/a", "app/new"].iter().for_each(|path| folder.write(path, ""));
        let repo = crate::Repo::open(folder.path("app"));
        assert_eq!(Vec::from_iter(repo.files_under(repo.top())), ["a", "new"]);
        assert_eq!(repo.ignores(&folder.path("app/b.log")), Some(true));
    }

    #[test]
    fn rules_are_read_as_git_reads_them() {
        let paths = ["a", "ab", "a b", "b/a", "b/b/a", "b/b/b", "b/c/a/b", "c/a/a", "c/b"];
        let folder = TestRepo::new(&[("b/b/kept", "")]);
        paths.iter().for_each(|path| folder.write(path, ""));
        let rule = r"(!?/?((a|b|c|\*|\*\*|a\*|\?|\[ab\]|\[!a\]|a\\ b)/){0,2}(a|b|c|\*|\*\*|\*b)/? ?\r?\n){1,4}";
        proptest!(crate::testing::seeded(128), |(top in rule, inner in rule)| {
            folder.write(".gitignore", &top);
            folder.write("b/.gitignore", &inner);
            let repo = folder.open();
            let found = repo.find_untracked(&["b/b/kept"].into_iter().collect());
            let listed = repo.git().unwrap().line(&["ls-files", "-zo", "--exclude-standard"]).unwrap();
            prop_assert_eq!(Vec::from_iter(found.all().iter()), Vec::from_iter(listed.split_terminator('\0')));
        });
    }
}
