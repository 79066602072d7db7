//! `.pre-commit-config.yaml`.

use std::sync::Arc;

use super::{ConfigFile, FileFormat, Json};
use crate::source::{SourceFile, Text};

pub(crate) struct PreCommitConfig {
    pub(crate) repos: Vec<PreCommitRepo>,
}

pub(crate) struct PreCommitRepo {
    /// Where it is cloned from. Nothing for `local` hooks and for the tool's own.
    pub(crate) url: Option<Text>,
    pub(crate) hooks: Vec<PreCommitHook>,
}

pub(crate) struct PreCommitHook {
    pub(crate) id: Text,
    pub(crate) alias: Option<Text>,
    /// A remote hook mostly leaves this and the language to its own repository.
    pub(crate) entry: Option<Text>,
    pub(crate) language: Option<Text>,
    pub(crate) args: Vec<Text>,
    pub(crate) additional_dependencies: Vec<Text>,
    pub(crate) passes_filenames: bool,
    /// Empty if it runs at every stage.
    stages: Vec<Text>,
}

impl FileFormat for PreCommitConfig {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let ConfigFile(config) = ConfigFile::parse(file)?;
        let default_stages = config.get("default_stages");
        let read_repo = |repo: &Json| PreCommitRepo {
            url: repo
                .get("repo")
                .text()
                .filter(|it| !matches!(it.as_str(), "local" | "meta" | "builtin"))
                .cloned(),
            hooks: repo
                .get("hooks")
                .items()
                .iter()
                .filter_map(|it| PreCommitHook::read(it, default_stages))
                .collect(),
        };
        Ok(Self { repos: config.get("repos").items().iter().map(read_repo).collect() })
    }
}

impl PreCommitHook {
    fn read(hook: &Json, default_stages: &Json) -> Option<Self> {
        let text = |key| hook.get(key).text().cloned();
        let texts = |list: &Json| list.texts().cloned().collect();
        let stages = Some(hook.get("stages")).filter(|stages| stages.texts().next().is_some());
        let passes_filenames = hook.get("pass_filenames");
        Some(Self {
            id: text("id")?,
            alias: text("alias"),
            entry: text("entry"),
            language: text("language"),
            args: texts(hook.get("args")),
            additional_dependencies: texts(hook.get("additional_dependencies")),
            passes_filenames: passes_filenames.is_absent() || passes_filenames.is_true(),
            stages: texts(stages.unwrap_or(default_stages)),
        })
    }

    /// Stages once went without their `pre-`.
    pub(crate) fn runs_at(&self, stage: &str) -> bool {
        let is_stage =
            |it: &Text| it.trim_start_matches("pre-") == stage.trim_start_matches("pre-");
        self.stages.is_empty() || self.stages.iter().any(is_stage)
    }

    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.id.as_str() == name || self.alias.as_deref() == Some(name)
    }
}
