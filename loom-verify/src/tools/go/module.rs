//! `go.mod` and `go.work`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::repo::{FileFormat, Reader, paths};
use crate::shell::Invocation;
use crate::source::SourceFile;

pub(super) const MODULE_FILE: &str = "go.mod";
pub(super) const WORKSPACE_FILE: &str = "go.work";

/// The two files have one syntax.
#[derive(Default)]
pub(super) struct ModFile {
    pub(super) module: String,
    requirements: Vec<String>,
    /// The modules that a folder stands in for.
    replaced: Vec<String>,
    uses: Vec<String>,
}

/// The modules that a command works on: those of a workspace, or else one.
pub(super) struct MainModules {
    /// The folder of the workspace or of the one module.
    pub(super) root: PathBuf,
    /// Each with its folder.
    pub(super) modules: Vec<(PathBuf, Arc<ModFile>)>,
    workspace: Option<Arc<ModFile>>,
}

impl FileFormat for ModFile {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let (mut parsed, mut block) = (Self::default(), None);
        for (line, _) in file.lines() {
            let line = line.split("//").next().unwrap_or_default();
            let words = line.split_whitespace().map(|word| word.trim_matches('"'));
            match block.into_iter().chain(words).collect::<Vec<&str>>()[..] {
                [directive, "("] => block = Some(directive),
                [_, ")"] => block = None,
                ["module", path] => parsed.module = path.to_owned(),
                ["use", folder] => parsed.uses.push(folder.to_owned()),
                ["require", module, _] => parsed.requirements.push(module.to_owned()),
                ["replace", module, .., "=>", path] if path.starts_with(['.', '/']) => {
                    parsed.replaced.push(module.to_owned());
                }
                _ => {}
            }
        }
        Ok(parsed)
    }
}

impl MainModules {
    /// Those of `invocation`, started in `folder`.
    pub(super) fn of(invocation: &Invocation, folder: &Path, repo: &Reader<'_>) -> Option<Self> {
        match invocation.environment.get("GOWORK") {
            None | Some("" | "auto") => Self::at(folder, repo),
            Some("off") => Self::single(folder, repo),
            Some(file) => Self::workspace(&invocation.resolve(file)?, repo),
        }
    }

    pub(super) fn at(folder: &Path, repo: &Reader<'_>) -> Option<Self> {
        let mut files = repo.upwards(folder).map(|it| it.join(WORKSPACE_FILE));
        let workspace =
            files.find(|it| repo.worktree_has(it)).and_then(|it| Self::workspace(&it, repo));
        let module = repo.nearest_with(folder, MODULE_FILE);
        let uses = |all: &Self, module: &Path| all.modules.iter().any(|(it, _)| it == module);
        let workspace = workspace
            .filter(|it| module.is_none_or(|module| module == it.root || uses(it, module)));
        workspace.or_else(|| Self::single(folder, repo))
    }

    fn single(folder: &Path, repo: &Reader<'_>) -> Option<Self> {
        let root = repo.nearest_with(folder, MODULE_FILE)?.to_path_buf();
        let modules = vec![(root.clone(), repo.parsed(&root.join(MODULE_FILE))?)];
        Some(Self { root, modules, workspace: None })
    }

    fn workspace(file: &Path, repo: &Reader<'_>) -> Option<Self> {
        let (root, workspace) = (file.parent()?, repo.parsed::<ModFile>(file)?);
        let folders = workspace.uses.iter().map(|it| paths::join(root, it));
        let modules =
            folders.filter_map(|it| Some((it.clone(), repo.parsed(&it.join(MODULE_FILE))?)));
        Some(Self {
            root: root.to_path_buf(),
            modules: modules.collect(),
            workspace: Some(workspace),
        })
    }

    /// The modules that must be downloaded.
    pub(super) fn requirements(&self) -> Vec<&str> {
        let files = || self.modules.iter().map(|(_, file)| file).chain(&self.workspace);
        let is_local = |module: &&String| {
            files().any(|it| it.module == **module || it.replaced.contains(module))
        };
        let required = files().flat_map(|it| &it.requirements);
        required.filter(|it| !is_local(it)).map(String::as_str).collect()
    }

    /// The folder of the package with this import path, if a main module has it.
    pub(super) fn folder_of(&self, import: &str) -> Option<PathBuf> {
        let folders = self.modules.iter().filter_map(|(folder, file)| {
            let inside = Path::new(import)
                .strip_prefix(&file.module)
                .ok()
                .filter(|_| !file.module.is_empty())?;
            Some((file.module.len(), paths::join(folder, inside)))
        });
        folders.max().map(|(_, folder)| folder)
    }
}
