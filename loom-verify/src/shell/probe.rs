//! What a script has asked about its surroundings on the way to a command.

use std::path::{Path, PathBuf};

use crate::repo::paths;

/// The folders that a new worktree lacks until something installs them.
const INSTALL_FOLDERS: [&str; 3] = ["node_modules", ".venv", "venv"];

/// One question, and the answer that leads here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Probe {
    pub(crate) kind: ProbeKind,
    /// As it was asked for.
    pub(crate) name: String,
    pub(crate) found: bool,
    /// The file or folder, if the name is a path.
    pub(crate) path: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProbeKind {
    /// `command -v X`, `which X`, `type X`, `hash X` or `[ -x X ]`.
    Program,
    /// `[ -d node_modules ]`, `[ -f bin/tool ]`, or the file of a make target.
    Output,
    /// A variable that loom does not pass on, as in `[ -n "$CI" ]`.
    Variable,
}

impl Probe {
    pub(crate) fn new(kind: ProbeKind, name: &str, found: bool, folder: Option<&Path>) -> Self {
        let is_path = kind == ProbeKind::Output || name.contains('/');
        let path = folder.filter(|_| is_path).map(|folder| paths::join(folder, name));
        Self { kind, name: name.to_owned(), found, path }
    }

    /// Whether `path` looks like something that an install or a build of tools leaves behind.
    pub(crate) fn is_of_output(path: &str) -> bool {
        path.split('/').any(|name| INSTALL_FOLDERS.contains(&name) || name.ends_with("bin"))
    }

    /// The install folder that the path is or lies in.
    pub(crate) fn install(&self) -> Option<&Path> {
        let is_install = |above: &&Path| INSTALL_FOLDERS.iter().any(|name| above.ends_with(name));
        self.path.as_deref()?.ancestors().take(self.name.split('/').count()).find(is_install)
    }

    /// Whether a stage may well get the other answer.
    pub(super) fn is_doubtful(&self) -> bool {
        match self.kind {
            ProbeKind::Program => !self.found && self.install().is_none(),
            ProbeKind::Output => false,
            ProbeKind::Variable => true,
        }
    }
}
