//! Which packages are installed together.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::manager::Manager;
use super::manifest::{MANIFEST, PackageJson};
use super::packages::package_folders;
use crate::repo::{Data, FileFormat, Glob, Reader};
use crate::source::{SourceFile, Text};

const PNPM_WORKSPACE: &str = "pnpm-workspace.yaml";

#[derive(Clone, Debug)]
pub(crate) struct Workspace {
    pub(crate) root: PathBuf,
    /// The one that lists the members.
    pub(super) file: PathBuf,
    patterns: Arc<FolderPatterns>,
}

impl Reader<'_> {
    /// The workspace that the package in `folder` is a member or the root of, however declared.
    pub(crate) fn workspace_of(&self, folder: &Path) -> Option<Workspace> {
        let declared = |manager| self.workspace_for(manager, folder);
        declared(Manager::Pnpm).filter(|it| it.includes(folder)).or_else(|| declared(Manager::Npm))
    }

    /// Where the package in `folder` is installed from: its workspace's top, or else itself.
    pub(crate) fn install_root(&self, folder: &Path) -> PathBuf {
        self.workspace_of(folder).map_or_else(|| folder.to_path_buf(), |workspace| workspace.root)
    }

    /// The workspace that `manager` acts on when it is started in the package in `folder`.
    ///
    /// pnpm takes the nearest one even where that leaves the package out.
    pub(crate) fn workspace_for(&self, manager: Manager, folder: &Path) -> Option<Workspace> {
        let mut declared = self.upwards(folder).filter_map(|root| self.declared(root, manager));
        declared.find(|workspace| manager == Manager::Pnpm || workspace.includes(folder))
    }

    /// The packages that the install of the package in `folder` takes in, with the top one first.
    pub(crate) fn installed_together(&self, folder: &Path) -> Vec<PathBuf> {
        let members = self.workspace_of(folder).map(|it| it.members(self));
        [self.install_root(folder)].into_iter().chain(members.unwrap_or_default()).collect()
    }

    /// Each manager reads only one of the two places where a workspace may list its members.
    fn declared(&self, root: &Path, manager: Manager) -> Option<Workspace> {
        let file = root.join(if manager == Manager::Pnpm { PNPM_WORKSPACE } else { MANIFEST });
        let patterns = match manager {
            Manager::Pnpm => Arc::clone(&self.parsed::<PnpmWorkspace>(&file)?.0),
            _ => self.parsed::<PackageJson>(&file)?.workspaces.clone()?,
        };
        Some(Workspace { root: root.to_path_buf(), file, patterns })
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
        let is_member = |folder: &PathBuf| *folder != self.root && self.includes(folder);
        let read = || MemberFolders(package_folders(repo).into_iter().filter(is_member).collect());
        repo.derived(&self.file, read).0.clone()
    }
}

struct MemberFolders(Vec<PathBuf>);

struct PnpmWorkspace(Arc<FolderPatterns>);

impl FileFormat for PnpmWorkspace {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let config = Data::parse(file)?;
        Ok(Self(Arc::new(FolderPatterns::new(config.get("packages").texts().map(Text::as_str)))))
    }
}

#[derive(Debug, Default)]
pub(super) struct FolderPatterns {
    /// Kept apart from the globs, as a large workspace may list every member by name.
    listed: HashSet<String>,
    included: Vec<Glob>,
    excluded: Vec<Glob>,
}

impl FolderPatterns {
    pub(super) fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Self {
        let mut all = Self::default();
        for pattern in patterns {
            let folder = pattern.trim_start_matches('!').trim_start_matches("./").trim_matches('/');
            let glob = || Glob::new(&format!("{folder}/{}", MANIFEST));
            if pattern.starts_with('!') {
                all.excluded.extend(glob());
            } else if folder.contains(['*', '?', '[', '{']) {
                all.included.extend(glob());
            } else {
                all.listed.insert(folder.to_owned());
            }
        }
        all
    }

    pub(super) fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.included.is_empty()
    }

    /// `folder` starts at the workspace's root.
    pub(super) fn matches(&self, folder: &str) -> bool {
        // The managers match the manifest's path, so `a/**` takes in `a` itself.
        let manifest = format!("{folder}/{}", MANIFEST);

        let matches = |glob: &Glob| glob.matches(&manifest);
        (self.listed.contains(folder) || self.included.iter().any(matches))
            && !self.excluded.iter().any(matches)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::TestRepo;

    #[test]
    fn patterns_select_folders() {
        let patterns = FolderPatterns::new(["./{apps,libs}/*/", "docs", "tools/**", "!**/test/**"]);
        for member in ["apps/a", "libs/b", "docs", "tools", "tools/a/b"] {
            assert!(patterns.matches(member), "{member}");
        }
        for other in ["apps", "apps/a/b", "docs/a", "tools/test", "tools/test/a"] {
            assert!(!patterns.matches(other), "{other}");
        }
    }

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
