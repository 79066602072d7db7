//! Where a build tool looks for its project.

use std::path::PathBuf;

use super::Cargo;
use super::js::{Action, JsCommand, Selection};
use crate::repo::Reader;
use crate::shell::{Arg, Grammar, Invocation};

const CARGO_SUBCOMMANDS: &[&str] = &[
    "bench", "build", "check", "clippy", "doc", "fetch", "fmt", "metadata", "nextest", "run",
    "test", "tree",
];
const GO_SUBCOMMANDS: &[&str] = &["build", "generate", "list", "run", "test", "vet"];
const PYTEST_MANIFESTS: &[&str] = &[
    "pyproject.toml", "pytest.ini", "setup.cfg", "setup.py", "tox.ini", "conftest.py",
    "requirements.txt",
];

pub(crate) struct ManifestLookup {
    pub(crate) folder: PathBuf,
    /// Between spaces, the usual one first. Any of them will do.
    names: &'static [&'static str],
    goes_up: bool,
}

impl ManifestLookup {
    /// Nothing if `invocation` needs no project, or if its folder cannot be known.
    pub(crate) fn of(invocation: &Invocation, repo: &Reader<'_>) -> Option<Self> {
        let is_opaque = |arg: &Arg| arg.splits || arg.is_any(&["--help", "--version"]);
        match invocation.program()? {
            _ if invocation.args().iter().any(is_opaque) => None,
            "cargo" => Self::of_cargo(invocation),
            "go" => Self::of_go(invocation),
            "uv" => Self::of_uv(invocation),
            "pytest" => Self::upwards(invocation, None, PYTEST_MANIFESTS),
            _ => Self::of_js(JsCommand::read(invocation, repo)?),
        }
    }

    pub(crate) fn usual_name(&self) -> &'static str {
        self.names[0]
    }

    /// Every path in the repository at which a manifest would do.
    pub(crate) fn candidates(&self, repo: &Reader<'_>) -> Vec<PathBuf> {
        let folders = repo.upwards(&self.folder).take(if self.goes_up { usize::MAX } else { 1 });
        folders.flat_map(|folder| self.names.iter().map(|name| folder.join(name))).collect()
    }

    fn of_cargo(invocation: &Invocation) -> Option<Self> {
        let cargo = Cargo::read(invocation).filter(|it| CARGO_SUBCOMMANDS.contains(&it.name()))?;
        let Some(manifest) = cargo.options.value(&["--manifest-path"]) else {
            return Self::upwards(invocation, cargo.options.value(&["-C"]), &["Cargo.toml"]);
        };
        let folder = invocation.resolve(manifest.known()?)?.parent()?.to_path_buf();
        Some(Self { folder, names: &["Cargo.toml"], goes_up: false })
    }

    fn of_go(invocation: &Invocation) -> Option<Self> {
        let options = Grammar::new(&["-C"]).read(invocation.args());
        let stands_alone = |arg: &Arg| arg.text.ends_with(".go") || arg.text.contains('@');
        let needs_module = GO_SUBCOMMANDS.contains(&options.operand(0)?)
            && !options.operands.iter().any(stands_alone);
        Self::upwards(invocation, options.value(&["-C"]), &["go.mod", "go.work"])
            .filter(|_| needs_module)
    }

    fn of_uv(invocation: &Invocation) -> Option<Self> {
        let options = Grammar::new(&["--directory", "--project"]).read(invocation.args());
        let needs_project = ["export", "lock", "sync"].contains(&options.operand(0)?);
        let start = options.value(&["--project", "--directory"]);
        Self::upwards(invocation, start, &["pyproject.toml"]).filter(|_| needs_project)
    }

    fn of_js(js: JsCommand) -> Option<Self> {
        let needs_package = matches!(js.action, Action::Run { .. } | Action::Install { .. })
            && matches!(js.selection, Selection::Nearest)
            && !js.is_global();
        Some(Self {
            folder: js.folder.filter(|_| needs_package)?,
            names: &["package.json"],
            goes_up: true,
        })
    }

    /// From the folder that an option names, or else the current one.
    fn upwards(
        invocation: &Invocation,
        start: Option<&Arg>,
        names: &'static [&'static str],
    ) -> Option<Self> {
        let folder = invocation.resolve(start.map_or(Some("."), Arg::known)?)?;
        Some(Self { folder, names, goes_up: true })
    }
}
