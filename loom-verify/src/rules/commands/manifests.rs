use std::path::{Path, PathBuf};

use super::wrong_paths::doubled_prefix;
use crate::analysis::{Analysis, Command, Worktree};
use crate::repo::Reader;
use crate::rules::{Example, Findings, Rule};
use crate::shell::Arg;
use crate::shell::tools::js::{Action, JsCommand, Selection};
use crate::shell::tools::{Cargo, Grammar, is_listed};

/// How many files are searched for a manifest to suggest.
const FILES_SEARCHED: usize = 20_000;
const CARGO_SUBCOMMANDS: &str =
    "bench build check clippy doc fetch fmt metadata nextest run test tree";
const GO: Grammar = Grammar::new("-C");
const UV: Grammar = Grammar::new("--directory --project");
const PYTHON_MANIFESTS: &[&str] = &[
    "pyproject.toml",
    "pytest.ini",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    "conftest.py",
    "requirements.txt",
];

pub(super) const MANIFEST_NOT_FOUND: Rule = Rule {
    id: "manifest-not-found",
    summary: "A tool runs in a folder that has no project of its kind",
    explanation: "cargo, go, the JS package managers, uv and pytest look for their manifest in the \
        current folder and in those above it. The rule follows `cd` and the tools' own options, and \
        is quiet if a stage or an earlier command may create the manifest.",
    bad: Example::stage("acceptance: [go vet ./...]").with_files(&[("api/go.mod", "module api")]),
    good: Example::stage("acceptance: [cd api && go vet ./...]")
        .with_files(&[("api/go.mod", "module api")]),
    check: manifest_not_found,
    ..Rule::WARNING
};

/// Where a tool looks for its project.
struct Lookup {
    folder: PathBuf,
    /// Any of them will do. The first is the usual one.
    names: &'static [&'static str],
    goes_up: bool,
}

fn manifest_not_found(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (repo, worktree) = (analysis.repo, Worktree::of(analysis));
    for command in analysis.commands().filter(|it| repo.root().is_some() && !it.should_fail()) {
        let Some(lookup) = lookup(&command, analysis) else { continue };
        if !is_missing(&lookup, &command, &worktree, analysis) {
            continue;
        }
        let (name, folder) = (lookup.names[0], repo.display(&lookup.folder));
        let files = repo.committed_files(&lookup.folder).take(FILES_SEARCHED);
        let below = files
            .filter_map(|it| it.strip_suffix(name)?.strip_suffix('/'))
            .min_by_key(|it| it.len());
        findings
            .add(
                command.span(),
                format!("`{}` will find no `{name}` in `{folder}`", command.invocation.shown()),
            )
            .help(below.map_or_else(
                || format!("run it in the project's folder, or list `{name}` in `artifacts`"),
                |below| format!("there is one in `{below}`: run it there"),
            ))
            .stages(command.run.stage);
    }
}

fn is_missing(
    lookup: &Lookup,
    command: &Command<'_>,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
) -> bool {
    let repo = analysis.repo;
    let folders = repo.upwards(&lookup.folder).take(if lookup.goes_up { usize::MAX } else { 1 });
    let paths: Vec<PathBuf> =
        folders.flat_map(|it| lookup.names.iter().map(|name| it.join(name))).collect();
    // A `working_dir` that is itself missing has a finding of its own.
    let is_lost =
        || command.run.stage.and_then(|it| worktree.lacks_working_dir(it, &analysis.folder_of(it)));
    !paths.is_empty()
        && !paths.iter().any(|path| repo.entry(path).is_file())
        && paths.iter().all(|path| worktree.lacks(path, command.moment).is_some())
        && is_lost().is_none()
}

fn lookup(command: &Command<'_>, analysis: &Analysis<'_>) -> Option<Lookup> {
    let invocation = command.invocation;
    let folder_at = |arg: Option<&Arg>| match arg {
        Some(arg) => {
            let start = command.run.call.folder.as_deref()?;
            let is_doubled = doubled_prefix(arg, invocation, start, analysis).is_some();
            invocation.resolve(arg.known().filter(|_| !is_doubled)?)
        }
        None => invocation.folder.clone(),
    };
    let upwards =
        |folder: Option<PathBuf>, names| Some(Lookup { folder: folder?, names, goes_up: true });
    if invocation.args().iter().any(|arg| arg.splits || is_listed(&arg.text, "--help --version")) {
        return None;
    }
    match command.program() {
        "cargo" => {
            let cargo =
                Cargo::read(invocation).filter(|it| is_listed(it.name(), CARGO_SUBCOMMANDS))?;
            let Some(manifest) = cargo.options.value(&["--manifest-path"]) else {
                return upwards(folder_at(cargo.options.value(&["-C"])), &["Cargo.toml"]);
            };
            let folder = folder_at(Some(manifest))?.parent()?.to_path_buf();
            Some(Lookup { folder, names: &["Cargo.toml"], goes_up: false })
        }
        "go" => {
            let options = GO.read(invocation.args());
            let names_files =
                options.operands.iter().any(|it| it.text.ends_with(".go") || it.text.contains('@'));
            is_listed(
                options.operand(0).filter(|_| !names_files)?,
                "build test vet run generate list",
            )
            .then_some(())?;
            upwards(folder_at(options.value(&["-C"])), &["go.mod", "go.work"])
        }
        "uv" => {
            let options = UV.read(invocation.args());
            is_listed(options.operand(0)?, "sync lock export").then_some(())?;
            upwards(folder_at(options.value(&["--project", "--directory"])), &PYTHON_MANIFESTS[..1])
        }
        "pytest" => upwards(
            folder_at(None).filter(|it| !has_python(it, command, analysis)),
            PYTHON_MANIFESTS,
        ),
        _ => upwards(js_folder(command, analysis.repo), &["package.json"]),
    }
}

fn js_folder(command: &Command<'_>, repo: &Reader<'_>) -> Option<PathBuf> {
    let js = JsCommand::read(command.invocation, repo).filter(|js| !js.is_global())?;
    let needs_one = matches!(js.action, Action::Run { .. } | Action::Install { .. });
    js.folder.filter(|_| needs_one && matches!(js.selection, Selection::Nearest))
}

/// pytest needs no manifest where there are tests to find.
fn has_python(folder: &Path, command: &Command<'_>, analysis: &Analysis<'_>) -> bool {
    let contracts = command.run.stage.into_iter().flat_map(|stage| &stage.contracts);
    let mut named = contracts
        .filter_map(|it| it.file.as_deref())
        .chain(command.own_args.iter().map(|it| &it.text));
    named.any(|it| it.contains(".py"))
        || analysis.repo.committed_files(folder).any(|it| it.ends_with(".py"))
}
