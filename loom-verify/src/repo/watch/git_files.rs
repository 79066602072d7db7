//! The files that git's answers rest on.

use std::path::PathBuf;

use crate::repo::Repo;

const GIT_FILES: [&str; 7] = [
    "HEAD", "index", "config", "config.worktree", "info/exclude", "packed-refs",
    "reftable/tables.list",
];

impl Repo {
    pub(super) fn git_files(&self) -> Vec<PathBuf> {
        let Ok(git) = self.git() else { return Vec::new() };
        let branch = git.line(&["symbolic-ref", "HEAD"]).ok();
        let names = GIT_FILES.into_iter().chain(branch.as_deref());
        let mut args = vec!["rev-parse"];
        args.extend(names.flat_map(|name| ["--git-path", name]));
        match git.line(&args) {
            Ok(found) => found.lines().map(|path| self.root.join(path)).collect(),
            // A broken config, for one, which the user is about to mend.
            Err(_) => GIT_FILES.map(|name| self.root.join(".git").join(name)).into(),
        }
    }

    /// Those that hold a setting now, and the user's own, which may not exist yet.
    pub(super) fn git_config_files(&self) -> Vec<PathBuf> {
        let args = ["config", "--list", "--show-origin", "--name-only", "-z"];
        let listed = self.git().and_then(|git| git.line(&args)).unwrap_or_default();
        let origins = listed.split('\0').filter_map(|field| field.strip_prefix("file:"));
        let variable = |name: &str| std::env::var_os(name).map(PathBuf::from);
        let home = std::env::home_dir().unwrap_or_default();
        let folder = variable("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
        let global = variable("GIT_CONFIG_GLOBAL").unwrap_or_else(|| home.join(".gitconfig"));
        let users = [global, folder.join("git/config"), folder.join("git/ignore")];
        origins.map(|file| self.root.join(file)).chain(users).collect()
    }
}
