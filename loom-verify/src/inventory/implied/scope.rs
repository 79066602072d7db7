//! The part of the repository that a stage works in.

use std::path::{Path, PathBuf};

use crate::analysis::Analysis;
use crate::plan::{Stage, StageType};
use crate::repo::paths;

pub(super) struct Scope(Vec<PathBuf>);

impl Scope {
    /// A stage that lists no `files` may touch anything under its `working_dir`.
    pub(super) fn of(analysis: &Analysis<'_>, stage: &Stage) -> Self {
        let folder = analysis.folder_of(stage);
        let listed = stage.files.iter().map(|glob| paths::join(&folder, fixed_part(glob)));
        Self(match stage.kind {
            StageType::Knowledge | StageType::KnowledgeDistill => Vec::new(),
            StageType::Standard if !stage.files.is_empty() => listed.collect(),
            _ => vec![folder],
        })
    }

    pub(super) fn touches(&self, package: &Path) -> bool {
        self.0.iter().any(|path| path.starts_with(package) || package.starts_with(path))
    }
}

/// The folders of a glob before its first wildcard, or all of a plain path.
pub(super) fn fixed_part(glob: &str) -> &str {
    let Some(wildcard) = glob.find(['*', '?', '[', '{']) else { return glob };
    glob[..wildcard].rsplit_once('/').map_or("", |(folders, _)| folders)
}
