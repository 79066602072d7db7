//! Which package manager a package uses.

use std::path::{Path, PathBuf};

use crate::repo::Reader;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Manager {
    Bun,
    Pnpm,
    Yarn,
    Npm,
}

impl Manager {
    /// In the order in which loom looks for their lockfiles.
    pub(crate) const ALL: [Self; 4] = [Self::Bun, Self::Pnpm, Self::Yarn, Self::Npm];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|manager| manager.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Bun => "bun",
            Self::Pnpm => "pnpm",
            Self::Yarn => "yarn",
            Self::Npm => "npm",
        }
    }

    /// The one that the manager prefers comes first.
    pub(crate) fn lockfile_names(self) -> &'static [&'static str] {
        match self {
            Self::Bun => &["bun.lock", "bun.lockb"],
            Self::Pnpm => &["pnpm-lock.yaml"],
            Self::Yarn => &["yarn.lock"],
            Self::Npm => &["npm-shrinkwrap.json", "package-lock.json"],
        }
    }
}

impl Reader<'_> {
    /// The lockfile of the package in `folder`: its workspace's, or else its own.
    pub(crate) fn js_lockfile(&self, folder: &Path) -> Option<PathBuf> {
        let mut managers = self.declared_manager(folder).into_iter().chain(Manager::ALL);
        managers.find_map(|manager| self.js_lockfile_for(manager, folder))
    }

    /// The lockfile that `manager` keeps for the package in `folder`.
    pub(crate) fn js_lockfile_for(&self, manager: Manager, folder: &Path) -> Option<PathBuf> {
        let workspace = self.workspace_for(manager, folder).filter(|it| it.includes(folder));
        let folders = workspace.iter().map(|it| it.root.as_path()).chain([folder]);
        let mut paths = folders.flat_map(|it| manager.lockfile_names().iter().map(|n| it.join(n)));
        paths.find(|path| self.kind_of(path).is_file())
    }

    /// The manager of the package in `folder`, if anything names one.
    pub(crate) fn js_manager(&self, folder: &Path) -> Option<Manager> {
        let pnpm_workspace = || self.workspace_for(Manager::Pnpm, folder);
        self.declared_manager(folder)
            .or_else(|| {
                Manager::ALL.into_iter().find(|it| self.js_lockfile_for(*it, folder).is_some())
            })
            .or_else(|| pnpm_workspace()?.includes(folder).then_some(Manager::Pnpm))
    }

    /// The same, with npm where nothing names one.
    pub(super) fn js_manager_or_npm(&self, folder: &Path) -> Manager {
        self.js_manager(folder).unwrap_or(Manager::Npm)
    }

    /// Whether `yarn` is Yarn 2 or later in `folder`.
    pub(crate) fn uses_modern_yarn(&self, folder: &Path) -> bool {
        let declared = self.upwards(folder).find_map(|above| {
            let package = self.package_json(above)?;
            let (manager, version) = package.package_manager()?;
            (manager == Manager::Yarn).then(|| !version.starts_with("1."))
        });
        declared.unwrap_or_else(|| self.nearest_with(folder, ".yarnrc.yml").is_some())
    }

    /// Whether Yarn keeps no `node_modules` there, so that only what Yarn starts finds a package.
    pub(crate) fn uses_plug_n_play(&self, folder: &Path) -> bool {
        let settings =
            || self.config_file(self.nearest_with(folder, ".yarnrc.yml")?, [".yarnrc.yml"]);
        self.js_manager(folder).is_none_or(|it| it == Manager::Yarn)
            && self.uses_modern_yarn(folder)
            && settings()
                .is_none_or(|it| it.get("nodeLinker").as_str().is_none_or(|it| it == "pnp"))
    }

    fn declared_manager(&self, folder: &Path) -> Option<Manager> {
        let declared = |folder: &Path| Some(self.package_json(folder)?.package_manager()?.0);
        declared(folder).or_else(|| declared(&self.workspace_of(folder)?.root))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::TestRepo;

    #[test]
    fn a_member_takes_the_lockfile_of_the_declared_manager() {
        let files = TestRepo::new(&[
            ("package.json", r#"{"workspaces": ["a"], "packageManager": "yarn@4.1.0"}"#),
            ("bun.lock", ""),
            ("yarn.lock", ""),
            ("a/package.json", "{}"),
            ("b/package.json", "{}"),
        ]);
        let repo = files.open();
        let repo = Reader::new(&repo);
        assert_eq!(repo.js_lockfile(&files.path("a")).unwrap(), files.path("yarn.lock"));
        assert!(repo.uses_modern_yarn(&files.path("a")));
        assert_eq!(repo.js_manager(&files.path("b")), None);
    }
}
