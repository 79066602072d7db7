//! Which packages are installed together.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Manager;
use super::folder_patterns::FolderPatterns;
use crate::repo::{ConfigFile, FileFormat, Reader};
use crate::source::{SourceFile, Text};

#[derive(Clone, Debug)]
pub(crate) struct Workspace {
    pub(crate) root: PathBuf,
    patterns: Arc<FolderPatterns>,
}

/// Where a workspace lists its members. Each manager reads only one of the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Declaration {
    /// `workspaces` in package.json.
    PackageJson,
    /// `packages` in pnpm-workspace.yaml.
    PnpmWorkspace,
}

impl Manager {
    fn workspace_declaration(self) -> Declaration {
        if self == Self::Pnpm { Declaration::PnpmWorkspace } else { Declaration::PackageJson }
    }
}

impl Reader<'_> {
    /// The workspace that the package in `folder` is a member or the root of, however declared.
    pub(crate) fn workspace_of(&self, folder: &Path) -> Option<Workspace> {
        let declared = |manager| self.workspace_for(manager, folder);
        declared(Manager::Pnpm).filter(|it| it.includes(folder)).or_else(|| declared(Manager::Npm))
    }

    /// The workspace that `manager` acts on when it is started in the package in `folder`.
    ///
    /// pnpm takes the nearest one even where that leaves the package out.
    pub(crate) fn workspace_for(&self, manager: Manager, folder: &Path) -> Option<Workspace> {
        let declaration = manager.workspace_declaration();
        let mut declared = self.upwards(folder).filter_map(|root| self.declared(root, declaration));
        declared.find(|workspace| manager == Manager::Pnpm || workspace.includes(folder))
    }

    fn declared(&self, root: &Path, declaration: Declaration) -> Option<Workspace> {
        let patterns = match declaration {
            Declaration::PackageJson => self.package_json(root)?.workspaces.clone()?,
            Declaration::PnpmWorkspace => {
                Arc::clone(&self.parsed::<PnpmWorkspace>(&root.join("pnpm-workspace.yaml"))?.0)
            }
        };
        Some(Workspace { root: root.to_path_buf(), patterns })
    }
}

impl Workspace {
    /// Whether the package in `folder` is a member or the root.
    pub(crate) fn includes(&self, folder: &Path) -> bool {
        let inside = folder.strip_prefix(&self.root).ok().and_then(Path::to_str);
        inside.is_some_and(|inside| inside.is_empty() || self.patterns.matches(inside))
    }

    /// The members' folders, without the root.
    pub(crate) fn members(&self, repo: &Reader<'_>) -> Vec<PathBuf> {
        let is_member = |folder: &&PathBuf| **folder != self.root && self.includes(folder);
        repo.package_folders().iter().filter(is_member).cloned().collect()
    }
}

struct PnpmWorkspace(Arc<FolderPatterns>);

impl FileFormat for PnpmWorkspace {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let ConfigFile(config) = ConfigFile::parse(file)?;
        Ok(Self(Arc::new(FolderPatterns::new(config.get("packages").texts().map(Text::as_str)))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::TestRepo;

    #[test]
    fn each_manager_reads_its_own_declaration() {
        let files = TestRepo::new(&[
            ("package.json", r#"{"workspaces": {"packages": ["libs/*", "!libs/old"]}}"#),
            ("pnpm-workspace.yaml", "packages: [apps/*]"),
            ("apps/a/package.json", "{}"),
            ("libs/b/package.json", "{}"),
            ("libs/old/package.json", "{}"),
        ]);
        let repo = files.open();
        let repo = Reader::new(&repo);
        let members = |manager| repo.workspace_for(manager, repo.top()).unwrap().members(&repo);
        assert_eq!(members(Manager::Pnpm), [files.path("apps/a")]);
        assert_eq!(members(Manager::Yarn), [files.path("libs/b")]);

        let is_member = |folder| repo.workspace_of(&files.path(folder)).is_some();
        assert_eq!(["apps/a", "libs/b", "libs/old"].map(is_member), [true, true, false]);
    }
}
