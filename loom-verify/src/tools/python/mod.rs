//! Python: its interpreter, installers, environments and test runners.

mod catalog;
mod hatch;
mod layout;
mod managers;
mod pdm;
mod pip;
mod programs;
mod pyproject;
mod recipe;
mod requirements;
mod script;
mod selection;
mod sessions;
mod suite;
mod uv;
mod venv;

use std::path::{Path, PathBuf};

use super::modes::{ToolMode, formats, serves, watches};
use super::packages::Nesting;
use super::wrappers::{Wrapper, wrapper};
use super::{
    CommandLine, Context, Ecosystem, Fetch, Fetcher, Grammar, Install, OutsideWrite, Registry,
    Resource, ToolNeed, boxed,
};
use crate::repo::Reader;
use crate::shell::{Arg, Behaviour, Invocation, Wrapped};
use hatch::Hatch;
use managers::{OtherManager, Poetry};
use pyproject::Pyproject;
use requirements::is_requirements;
use uv::Uv;
use venv::Venv;

pub(super) use programs::need;
pub(crate) use suite::bare_suite;
pub(super) use venv::activation;
pub(crate) use venv::may_switch_environment;

pub(super) const INTERPRETER: Grammar =
    Grammar::new(&["-m", "-c", "-W", "-X"]).stopping_at_operand();
const CONDA: Wrapper = Wrapper {
    folder: &["--cwd"],
    ..wrapper("conda run", &["-n", "--name", "-p", "--prefix", "-r", "--cwd"])
};

const WRAPPERS: &[Wrapper] = &[
    wrapper("rye run", &["--pyproject"]),
    wrapper("pyenv exec", &[]),
    wrapper(
        "coverage run",
        &[
            "--source", "--include", "--omit", "--rcfile", "--data-file", "--context",
            "--concurrency",
        ],
    ),
    CONDA,
    Wrapper { name: "mamba run", ..CONDA },
    Wrapper { name: "micromamba run", ..CONDA },
];

const MODES: &[ToolMode] = &[
    watches(&["ptw"]),
    watches(&["pytest"]).with(&["--looponfail"]),
    watches(&["ruff", "check"]).with(&["-w", "--watch"]),
    serves(&["http.server"]),
    serves(&["uvicorn"]),
    serves(&["gunicorn"]).without(&["--check-config", "--print-config", "-D", "--daemon", "-v"]),
    serves(&["flask", "run"]),
    serves(&["fastapi", "dev"]),
    serves(&["fastapi", "run"]),
    serves(&["streamlit", "run"]),
    serves(&["mkdocs", "serve"]),
    serves(&["manage.py", "runserver"]),
    serves(&["python", "manage.py", "runserver"]),
    formats(&["black"], "black --check").without(&["--check"]),
    formats(&["isort"], "isort --check").without(&["-c", "--check", "--check-only"]),
    formats(&["ruff", "format"], "ruff format --check")
        .without(&["--check", "--diff", "--exit-non-zero-on-format"]),
];

pub(super) const PYPI: Registry = Registry {
    key: "pypi",
    title: "the Python package index",
    hosts: ["", env!("LOOM_HOST_PYPI_INDEX"), env!("LOOM_HOST_PYPI_FILES")],
};

pub(super) const TOX_FOLDER: &str = ".tox";

pub(super) static PYTHON: Ecosystem = Ecosystem {
    name: "Python",
    manifests: &["pyproject.toml", "setup.py", "requirements.txt", "Pipfile", "poetry.lock"],
    extensions: &["py"],
    nesting: Nesting::Separate,
    registry: Some(PYPI),
    install_folders: &[".venv", "venv"],
    read,
    suite: suite::of,
    recipe: recipe::for_project,
    adding,
    adding_in_prose: &["uv (?:add|pip install)", "pip3? install", "poetry add"],
    modes: MODES,
};

/// What `python` is told to run.
struct Interpreter {
    /// The word that names it.
    word: Arg,
    /// The module after `-m`, and that module's arguments.
    module: Option<Vec<Arg>>,
    code: Option<String>,
    script: Option<PathBuf>,
}

fn read(invocation: &Invocation, repo: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    if let Some(args) = script::uv_arguments(invocation, repo) {
        return boxed(Uv::read(&args, invocation, repo));
    }
    let program = invocation.program()?;
    match without_version(program) {
        _ if is_interpreter(program) => boxed(Interpreter::read(invocation)),
        "pip" => boxed(Fetcher(pip::pip)),
        "pipx" => boxed(pip::Pipx),
        "uv" | "uvx" => boxed(Uv::read(invocation.args(), invocation, repo)),
        "poetry" => boxed(Poetry::read(invocation, repo)),
        "pdm" | "pipenv" => boxed(OtherManager::read(invocation, repo)),
        "hatch" => boxed(Hatch::read(invocation, repo)),
        "tox" => sessions::tox(invocation, repo),
        "nox" => sessions::nox(invocation, repo),
        "build" => boxed(Fetcher(|cx| needs![is_module(cx).then(|| build(cx))])),
        "pyproject-build" => boxed(Fetcher(build)),
        "venv" => boxed(Fetcher(|cx| needs![is_module(cx).then(|| new_environment(cx, true))])),
        "virtualenv" => boxed(Fetcher(|cx| new_environment(cx, false))),
        "pytest" | "py.test" => suite::PYTEST.read(invocation),
        "unittest" => suite::UNITTEST.read(invocation),
        _ => Wrapper::among(WRAPPERS, invocation),
    }
}

pub(crate) fn is_interpreter(program: &str) -> bool {
    matches!(without_version(program), "python" | "pypy")
}

fn without_version(program: &str) -> &str {
    program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.')
}

fn is_module(cx: &Context<'_>) -> bool {
    cx.wrapper.is_some_and(|it| it.of::<Interpreter>().is_some())
}

/// The word that the shell looks up: for a module, that of its interpreter.
fn command_word<'a>(cx: &Context<'a>) -> &'a Arg {
    let interpreter = cx.wrapper.and_then(|it| it.of::<Interpreter>());
    interpreter.map_or(&cx.invocation.argv[0], |it| &it.word)
}

impl Interpreter {
    fn read(invocation: &Invocation) -> Self {
        let options = INTERPRETER.read(invocation.args());
        let script = options.operand(0).filter(|_| !options.has(&["-m", "-c"]));
        Self {
            word: invocation.argv[0].clone(),
            module: module(invocation.args()),
            code: options.value(&["-c"]).map(|it| it.text.to_string()),
            script: script.and_then(|it| invocation.resolve(it)),
        }
    }

    /// The text of its script, or the code after `-c`.
    fn source(&self, repo: &Reader<'_>) -> Option<String> {
        self.code.clone().or_else(|| Some(repo.read(self.script.as_ref()?)?.text().to_owned()))
    }
}

/// The `X ...` of `python -m X ...`.
fn module(args: &[Arg]) -> Option<Vec<Arg>> {
    let options = INTERPRETER.read(args);
    let module = options.first(&["-m", "-c"]).filter(|flag| flag.name == "-m")?.value.as_ref()?;
    // All that follows the module is the module's, options included.
    let holds_module = |arg: &Arg| {
        arg.place.span.contains(module.place.span) && arg.text.ends_with(module.text.as_str())
    };
    let rest = args.iter().skip_while(|arg| !holds_module(arg)).skip(1);
    Some([module].into_iter().chain(rest).cloned().collect())
}

impl CommandLine for Interpreter {
    fn behaviour(&self, invocation: &Invocation, _: &Reader<'_>) -> Behaviour {
        self.module
            .clone()
            .map(|argv| Wrapped { is_module: true, ..Wrapped::new(argv, invocation) })
            .into()
    }

    fn launches(&self) -> bool {
        true
    }
}

fn adding(repo: &Reader<'_>, folder: &Path, file: &str) -> Option<String> {
    let command = match file {
        "pyproject.toml" | "poetry.lock" if repo.nearest_with(folder, "poetry.lock").is_some() => {
            "poetry add example"
        }
        "pyproject.toml" | "uv.lock" => "uv add example",
        _ if is_requirements(file) => "pip install example",
        _ => return None,
    };
    Some(command.to_owned())
}

/// Before Python 3.13, `venv` does not tell git to ignore the folder; virtualenv and uv do.
fn new_environment(cx: &Context<'_>, shows_in_git: bool) -> Vec<ToolNeed> {
    let options = cx.options(Grammar::new(&["--prompt", "-p", "--python"]));
    let Some(folder) = options.operand(0).and_then(|name| cx.invocation.resolve(name)) else {
        return Vec::new();
    };
    let provides = Venv::created(cx, &folder);
    let folders = shows_in_git.then_some(folder).into_iter().collect();
    needs![Install { provides, folders, ..Install::default() }]
}

/// The install of a program for the user, which lands in the home folder unless `variable` moves it.
fn tool_install(
    cx: &Context<'_>,
    fetch: Fetch,
    tool: Option<&Arg>,
    variable: &str,
) -> Vec<ToolNeed> {
    const USER_INSTALL: OutsideWrite = OutsideWrite {
        folder: "~/.local",
        advice: "make it a development dependency of the project, and call it from `.venv/bin`",
    };
    let written = tool.map(|it| it.text.to_string());
    let names = written.as_deref().and_then(requirements::name_of).into_iter().chain(written);

    let write = (cx.is_provision && cx.variable(variable).is_none())
        .then_some(ToolNeed::Writes(USER_INSTALL));
    needs![fetch, Install::providing(names.map(Resource::Tool)), write]
}

/// The folder that setuptools leaves beside the code of a package that it builds.
fn build_litter(repo: &Reader<'_>, project: &Pyproject) -> Option<PathBuf> {
    let name = project.manifest.at(&["project", "name"]).as_str()?.replace('-', "_");
    let is_setuptools = project.backend().starts_with("setuptools");
    is_setuptools.then(|| {
        layout::SourceLayout::of(repo, &project.folder).import_root.join(name + ".egg-info")
    })
}

fn build(cx: &Context<'_>) -> Vec<ToolNeed> {
    let is_isolated =
        !cx.options(Grammar::new(&["-o", "--outdir", "-C"])).has(&["-n", "--no-isolation"]);
    needs![is_isolated.then(|| pip::index(cx, None))]
}
