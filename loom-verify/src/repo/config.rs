//! The paths in git's config, which conditional includes can make differ in a stage.

use std::env;
use std::path::{Path, PathBuf};

use super::{Checkout, Glob, Repo, STAGE_BRANCH, paths};

const KEYS: &str = r"^(core\.(hookspath|excludesfile)|includeif\..*\.path)$";
const HOOKS_PATH: &str = "core.hookspath";
const EXCLUDES_FILE: &str = "core.excludesfile";

/// One line of git's config.
pub(super) struct ConfigEntry {
    file: Option<PathBuf>,
    key: String,
    /// With `~` expanded.
    value: PathBuf,
}

impl Repo {
    pub(super) fn hooks_path(&self, checkout: Checkout) -> Option<&Path> {
        let (main, worktree) = self.hooks_paths.get_or_init(|| {
            (last(self.settings(), HOOKS_PATH), self.hooks_path_in_worktree(self.settings()))
        });
        if checkout == Checkout::Main { main.as_deref() } else { worktree.as_deref() }
    }

    /// The user's own ignore file, which need not exist.
    pub(super) fn excludes_file(&self) -> Option<PathBuf> {
        let chosen = last(self.settings(), EXCLUDES_FILE).map(|it| self.root.join(it));
        chosen.or_else(|| Some(users_git_folder()?.join("ignore")))
    }

    fn settings(&self) -> &[ConfigEntry] {
        self.settings.get_or_init(|| self.read_settings(&[]))
    }

    /// Git has judged the conditions for this checkout, so each is judged again for a stage.
    fn hooks_path_in_worktree(&self, settings: &[ConfigEntry]) -> Option<PathBuf> {
        let is_judged_again =
            |it: &&ConfigEntry| it.condition().is_some_and(|it| !it.starts_with("hasconfig:"));
        let conditional: Vec<PathBuf> =
            settings.iter().filter(is_judged_again).map(ConfigEntry::included).collect();
        settings.iter().rev().find_map(|setting| match setting.condition() {
            _ if setting.file.as_ref().is_some_and(|file| conditional.contains(file)) => None,
            None => (setting.key == HOOKS_PATH).then(|| setting.value.clone()),
            Some(condition) if self.holds_in_worktree(condition, setting) => {
                let included = self.read_settings(&["--file", setting.included().to_str()?]);
                last(&included, HOOKS_PATH)
            }
            Some(_) => None,
        })
    }

    fn holds_in_worktree(&self, condition: &str, setting: &ConfigEntry) -> bool {
        let git_folder = || self.common_git_folder().unwrap_or(self.top()).join("worktrees/stage");
        match condition.split_once(':') {
            Some(("onbranch", pattern)) => matches(pattern, Path::new(STAGE_BRANCH), true),
            Some((kind @ ("gitdir" | "gitdir/i"), pattern)) => {
                matches(&setting.anchored(pattern), &git_folder(), kind == "gitdir")
            }
            _ => false,
        }
    }

    fn read_settings(&self, source: &[&str]) -> Vec<ConfigEntry> {
        let query = ["-z", "--includes", "--show-origin", "--type=path", "--get-regexp", KEYS];
        let output = self.git().and_then(|git| git.output(&[&["config"], source, &query].concat()));
        let output = String::from_utf8_lossy(output.as_deref().unwrap_or_default()).into_owned();
        let setting = |[origin, entry]: &[&str; 2]| {
            let (key, value) = entry.split_once('\n')?;
            let file = origin.strip_prefix("file:").map(|file| paths::join(self.top(), file));
            Some(ConfigEntry { file, key: key.to_owned(), value: value.into() })
        };
        output.split('\0').collect::<Vec<_>>().as_chunks().0.iter().filter_map(setting).collect()
    }
}

impl ConfigEntry {
    fn condition(&self) -> Option<&str> {
        self.key.strip_prefix("includeif.")?.strip_suffix(".path")
    }

    fn included(&self) -> PathBuf {
        paths::join(self.folder(), &self.value)
    }

    /// A `gitdir:` pattern as one for a whole path.
    fn anchored(&self, pattern: &str) -> String {
        match pattern.split_once('/') {
            Some(("", _)) => pattern.to_owned(),
            Some(("~", rest)) => {
                format!("{}/{rest}", env::home_dir().unwrap_or_default().display())
            }
            Some((".", rest)) => format!("{}/{rest}", self.folder().display()),
            _ => format!("**/{pattern}"),
        }
    }

    fn folder(&self) -> &Path {
        self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new("/"))
    }
}

fn last(settings: &[ConfigEntry], key: &str) -> Option<PathBuf> {
    settings.iter().rfind(|it| it.key == key).map(|it| it.value.clone())
}

pub(super) fn users_git_folder() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_CONFIG_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    Some(chosen.or_else(|| Some(env::home_dir()?.join(".config")))?.join("git"))
}

fn matches(pattern: &str, path: &Path, case_sensitive: bool) -> bool {
    let pattern = if pattern.ends_with('/') { format!("{pattern}**") } else { pattern.to_owned() };
    let fold = |text: &str| if case_sensitive { text.to_owned() } else { text.to_lowercase() };
    Glob::new(&fold(&pattern)).is_some_and(|glob| glob.matches(&fold(&path.to_string_lossy())))
}
