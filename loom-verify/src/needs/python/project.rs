use std::path::PathBuf;
use std::sync::Arc;

use toml::Value;

use crate::needs::Site;
use crate::repo::Toml;
use crate::shell::Arg;

const MANIFEST: &str = "pyproject.toml";

/// A folder with a pyproject.toml.
pub(super) struct Project {
    pub(super) folder: PathBuf,
    pub(super) manifest: Arc<Toml>,
}

impl Project {
    /// The nearest one at or above the folder that an option names, or else the current one.
    pub(super) fn find(site: &Site<'_>, folder: Option<&Arg>) -> Option<Self> {
        let start = site.invocation.resolve(folder.map_or(Some("."), Arg::known)?)?;
        Self::at(site, site.repo.nearest_with(&start, MANIFEST)?.to_path_buf())
    }

    fn at(site: &Site<'_>, folder: PathBuf) -> Option<Self> {
        Some(Self { manifest: site.repo.parsed(&folder.join(MANIFEST))?, folder })
    }

    /// The folder that holds `uv.lock` and `.venv`: that of its uv workspace, or else its own.
    pub(super) fn uv_root(&self, site: &Site<'_>) -> PathBuf {
        let declares_workspace =
            |project: &Self| project.manifest.get(&["tool", "uv", "workspace"]).is_some();
        let has_own_lock = site.worktree_has(&self.folder.join("uv.lock"));
        let above = site.repo.upwards(&self.folder).filter(|_| !has_own_lock);
        let workspace = above
            .filter_map(|folder| Self::at(site, folder.to_path_buf()))
            .find(declares_workspace);
        workspace.map_or_else(|| self.folder.clone(), |workspace| workspace.folder)
    }

    /// Its build backend, if it is built at all.
    pub(super) fn backend(&self) -> Option<&str> {
        self.manifest.get(&["build-system"])?;
        Some(self.manifest.text(&["build-system", "build-backend"]).unwrap_or("setuptools"))
    }

    pub(super) fn has_dependencies(&self) -> bool {
        let is_filled = |list: &Value| list.as_array().is_some_and(|items| !items.is_empty());
        let table = |keys: &[&str]| self.manifest.get(keys).and_then(Value::as_table);
        self.manifest.get(&["project", "dependencies"]).is_some_and(is_filled)
            || self.manifest.get(&["tool", "uv", "dev-dependencies"]).is_some_and(is_filled)
            || table(&["dependency-groups"]).is_some_and(|groups| groups.values().any(is_filled))
            || table(&["tool", "poetry", "dependencies"])
                .is_some_and(|it| it.keys().any(|name| name != "python"))
            || table(&["tool", "poetry", "group"]).is_some()
    }
}
