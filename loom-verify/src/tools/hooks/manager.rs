//! The tools that write hooks into git's folder from a committed config.

use std::path::PathBuf;

use super::{HookScript, call, lefthook, pre_commit};
use crate::repo::{Data, Hook, HookState, Reader};
use crate::source::Text;
use crate::tools::js::MANIFEST;
use crate::tools::{CommandLine, HooksSetup, ToolNeed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HookManager {
    PreCommit,
    Prek,
    Lefthook,
    SimpleGitHooks,
}

/// The hooks that a manager writes.
#[derive(Clone, Debug)]
pub(crate) struct ManagedHooks {
    pub(crate) manager: HookManager,
    /// Empty for those that its config calls for.
    pub(crate) names: Vec<String>,
}

impl HookManager {
    pub(crate) const ALL: [Self; 4] =
        [Self::PreCommit, Self::Prek, Self::Lefthook, Self::SimpleGitHooks];

    /// Its program, and its name in `loom-plan.toml`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::PreCommit => "pre-commit",
            Self::Prek => "prek",
            Self::Lefthook => "lefthook",
            Self::SimpleGitHooks => "simple-git-hooks",
        }
    }

    /// Those that have a committed config. One that two of them read goes to the first.
    pub(crate) fn configured(repo: &Reader<'_>) -> Vec<Self> {
        let configs = Self::ALL.into_iter().filter_map(|it| Some((it, it.config(repo)?)));
        let mut configs: Vec<(Self, PathBuf)> =
            configs.filter(|(_, file)| repo.is_committed(file) == Some(true)).collect();
        configs.dedup_by(|next, first| next.1 == first.1);
        configs.into_iter().map(|(manager, _)| manager).collect()
    }

    /// Whether a hook that runs `line` may be its own. simple-git-hooks copies any command into one.
    pub(crate) fn may_run(self, line: &dyn CommandLine) -> bool {
        match self {
            Self::PreCommit | Self::Prek => line.of::<pre_commit::PreCommit>().is_some(),
            Self::Lefthook => line.of::<lefthook::Lefthook>().is_some(),
            Self::SimpleGitHooks => true,
        }
    }

    /// What its `install` does, given the hooks that it names.
    pub(super) fn installing(self, names: Vec<String>) -> [ToolNeed; 2] {
        [
            ToolNeed::Hooks(HooksSetup::Managed(ManagedHooks { manager: self, names })),
            ToolNeed::Repository { writes: true },
        ]
    }

    pub(super) fn config(self, repo: &Reader<'_>) -> Option<PathBuf> {
        let lefthook = lefthook::file_names("lefthook");
        let names: &[&str] = match self {
            Self::PreCommit => &[".pre-commit-config.yaml"],
            Self::Prek => &["prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml"],
            Self::Lefthook => &Vec::from_iter(lefthook.iter().map(String::as_str)),
            Self::SimpleGitHooks => &[".simple-git-hooks.json", "simple-git-hooks.json", MANIFEST],
        };
        names.iter().map(|name| repo.top().join(name)).find(|it| repo.kind_of(it).is_file())
    }
}

impl From<HookManager> for ManagedHooks {
    fn from(manager: HookManager) -> Self {
        Self { manager, names: Vec::new() }
    }
}

impl ManagedHooks {
    /// The hook `name` as it will be written. It is placed at the start of the config.
    pub(crate) fn hook(&self, name: &'static str, repo: &Reader<'_>) -> Option<(Hook, HookScript)> {
        let (manager, path) = (self.manager, self.manager.config(repo)?);
        let file = repo.read(&path)?;
        let stand_in =
            |command: String| Some(Text::decoded(&command, file.place(file.lines().next()?.1)));
        let is_named = self.names.iter().any(|it| it == name);
        let script = match manager {
            _ if !self.names.is_empty() && !is_named => None,
            HookManager::PreCommit | HookManager::Prek
                if is_named || pre_commit::installs_by_default(&path, name, repo) =>
            {
                stand_in(format!("{} hook-impl --hook-type={name}", manager.name()))
            }
            HookManager::Lefthook if lefthook::has_hook(name, repo) => {
                stand_in(format!("lefthook run {name}"))
            }
            HookManager::SimpleGitHooks => {
                let keys = [manager.name(), name];
                let keys = if path.ends_with(MANIFEST) { &keys[..] } else { &keys[1..] };
                repo.parsed::<Data>(&path)?.at(keys).text().cloned()
            }
            _ => None,
        }?;
        let state = if repo.is_committed(&path) == Some(false) {
            HookState::NotCommitted
        } else {
            HookState::Runs
        };
        Some((
            Hook { name, file: path, state },
            HookScript { file, calls: vec![call(script, repo.top())], husky_helper: None },
        ))
    }
}
