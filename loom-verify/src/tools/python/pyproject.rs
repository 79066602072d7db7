//! `pyproject.toml`.

use std::path::PathBuf;
use std::sync::Arc;

use crate::repo::Data;
use crate::shell::Arg;
use crate::tools::Context;

const MANIFEST: &str = "pyproject.toml";

/// A folder with a pyproject.toml.
pub(super) struct Pyproject {
    pub(super) folder: PathBuf,
    pub(super) manifest: Arc<Data>,
}

impl Pyproject {
    /// The nearest one at or above the folder that an option names, or else the current one.
    pub(super) fn find(cx: &Context<'_>, folder: Option<&Arg>) -> Option<Self> {
        let start = cx.invocation.resolve(folder.map_or(Some("."), Arg::known)?)?;
        Self::at(cx, cx.repo.nearest_with(&start, MANIFEST)?.to_path_buf())
    }

    fn at(cx: &Context<'_>, folder: PathBuf) -> Option<Self> {
        Some(Self { manifest: cx.repo.parsed(&folder.join(MANIFEST))?, folder })
    }

    /// The folder that holds `uv.lock` and `.venv`: that of its uv workspace, or else its own.
    pub(super) fn uv_root(&self, cx: &Context<'_>) -> PathBuf {
        let declares_workspace =
            |project: &Self| !project.manifest.at(&["tool", "uv", "workspace"]).is_absent();
        let has_own_lock = cx.worktree_has(&self.folder.join("uv.lock"));
        let above = cx.repo.upwards(&self.folder).filter(|_| !has_own_lock);
        let workspace =
            above.filter_map(|folder| Self::at(cx, folder.to_path_buf())).find(declares_workspace);
        workspace.map_or_else(|| self.folder.clone(), |workspace| workspace.folder)
    }

    /// Its build backend, if it is built at all.
    pub(super) fn backend(&self) -> Option<&str> {
        Some(
            self.manifest
                .get("build-system")
                .present()?
                .get("build-backend")
                .as_str()
                .unwrap_or("setuptools"),
        )
    }

    pub(super) fn has_dependencies(&self) -> bool {
        let at = |keys: &[&str]| self.manifest.at(keys);
        let groups = at(&["dependency-groups"]).entries().iter().map(|(_, group)| group);
        let mut lists = groups
            .chain([at(&["project", "dependencies"]), at(&["tool", "uv", "dev-dependencies"])]);
        lists.any(|list| !list.items().is_empty())
            || at(&["tool", "poetry", "dependencies"])
                .entries()
                .iter()
                .any(|(name, _)| name != "python")
            || !at(&["tool", "poetry", "group"]).is_absent()
    }
}
