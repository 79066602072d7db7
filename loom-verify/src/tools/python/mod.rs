//! Python: its interpreter, installers, environments and test runners.

mod managers;
mod pdm;
mod pip;
mod pyproject;
mod uv;

use std::path::Path;

use super::fetch::line_value;
use super::modes::{ToolMode, formats, serves, watches};
use super::needs::is_on;
use super::packages::{Nesting, mentions};
use super::test_run::{Adapter, Start};
use super::wrappers::{Wrapper, wrapper};
use super::{
    CommandLine, Context, Ecosystem, Fetch, Fetcher, Install, Need, Recipe, Registry, Resource,
    Suite, boxed,
};
use crate::plan::Runner;
use crate::repo::Reader;
use crate::shell::{Arg, Behaviour, Grammar, Invocation, Wrapped};
use managers::{OtherManager, Poetry};
use uv::Uv;

pub(super) const INTERPRETER: Grammar =
    Grammar::new(&["-m", "-c", "-W", "-X"]).stopping_at_operand();
const CONDA: Wrapper = Wrapper {
    folder: &["--cwd"],
    ..wrapper("conda run", &["-n", "--name", "-p", "--prefix", "-r", "--cwd"])
};

const WRAPPERS: &[Wrapper] = &[
    wrapper("hatch run", &["-e", "--env", "-p", "--project"]),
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

const PYTEST: Adapter = Adapter {
    filters: &["-k", "-m", "--keyword", "--markexpr", "--deselect", "--ignore", "--ignore-glob"],
    switches: &["--lf", "--last-failed"],
    idle: &["--collect-only", "--co", "--fixtures", "--markers", "--setup-plan"],
    widening: &["-m", "--markexpr"],
    manifests: &[
        "pyproject.toml", "pytest.ini", "setup.cfg", "setup.py", "tox.ini", "conftest.py",
        "requirements.txt",
    ],
    ..Adapter::new(
        Runner::Pytest,
        Start::Always,
        &[
            "-c", "-o", "-p", "-n", "-r", "-W", "--config-file", "--override-ini", "--confcutdir",
            "--rootdir", "--basetemp", "--capture", "--color", "--tb", "--durations", "--junitxml",
            "--junit-xml", "--junit-prefix", "--maxfail", "--log-file", "--log-file-level",
            "--log-file-format", "--log-level", "--numprocesses", "--dist", "--cov",
            "--cov-report", "--cov-config", "--import-mode", "--timeout",
        ],
    )
};

const UNITTEST: Adapter = Adapter {
    filters: &["-k", "-s", "-p", "-t", "--start-directory", "--pattern", "--top-level-directory"],
    ..Adapter::new(Runner::Unittest, Start::Optional(&["discover"], &[]), &[])
};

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

pub(super) static PYTHON: Ecosystem = Ecosystem {
    name: "Python",
    manifests: &["pyproject.toml", "setup.py", "requirements.txt", "Pipfile", "poetry.lock"],
    nesting: Nesting::Member,
    registry: Some(PYPI),
    install_folders: &[".venv", "venv"],
    read,
    suite,
    recipe: |repo, project, _| {
        Recipe::locked(repo, project, "uv.lock", "uv sync --frozen --no-install-project")
    },
    adding,
    adding_in_prose: &["uv (?:add|pip install)", "pip3? install", "poetry add"],
    modes: MODES,
};

/// The module that it runs with `-m`, and that module's arguments.
struct Interpreter(Option<Vec<Arg>>);

fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    let program = invocation.program()?;
    match without_version(program) {
        _ if is_interpreter(program) => boxed(Interpreter(module(invocation.args()))),
        "pip" => boxed(Fetcher(pip::pip)),
        "pipx" => boxed(pip::Pipx),
        "uv" | "uvx" => boxed(Uv::read(invocation)),
        "poetry" => boxed(Poetry::read(invocation.args())),
        "pdm" | "pipenv" => boxed(OtherManager::read(invocation.args())),
        "tox" => boxed(Fetcher(|cx| tox(cx).map(Need::from).into_iter().collect())),
        "build" => boxed(Fetcher(|cx| if is_module(cx) { build(cx) } else { Vec::new() })),
        "pyproject-build" => boxed(Fetcher(build)),
        "venv" => {
            boxed(Fetcher(|cx| if is_module(cx) { new_environment(cx, true) } else { Vec::new() }))
        }
        "virtualenv" => boxed(Fetcher(|cx| new_environment(cx, false))),
        "pytest" | "py.test" => boxed(&PYTEST),
        "unittest" => boxed(&UNITTEST),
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
        self.0
            .clone()
            .map(|argv| Wrapped { is_module: true, ..Wrapped::new(argv, invocation) })
            .into()
    }

    fn launches(&self) -> bool {
        true
    }
}

fn suite(repo: &Reader<'_>, folder: &Path) -> Option<Suite> {
    let names = repo.names_in(folder);
    let mut lists = names.iter().filter(|name| *name == "pyproject.toml" || is_requirements(name));
    let uses_pytest = repo.has_file(folder, "pytest.ini")
        || repo.has_file(folder, "conftest.py")
        || lists.any(|name| mentions(repo, &folder.join(name), "pytest"));
    let (runner, test_file) = if uses_pytest {
        (Runner::Pytest, "tests/test_*.py")
    } else {
        (Runner::Unittest, "test_*.py")
    };
    // A hardened install leaves the project out, and to build it needs the network.
    let is_built = mentions(repo, &folder.join("pyproject.toml"), "[build-system]");
    let python = match (repo.nearest_with(folder, "uv.lock").is_some(), is_built) {
        (true, true) if names.iter().any(|name| name == "src") => {
            "PYTHONPATH=src uv run --no-sync python"
        }
        (true, true) => "uv run --no-sync python",
        (true, false) => "UV_OFFLINE=1 uv run python",
        (false, _) => "python3",
    };
    let runs = [("uv.lock", "uv run pytest"), ("requirements.txt", "python3 -m pytest")];
    Some(Suite {
        as_selected: runs.into_iter().find(|(name, _)| repo.has_file(folder, name)),
        ..Suite::new(runner, format!("{python} -m {}", runner.name()), test_file)
    })
}

/// For a repository without tests: it needs no manifest and no download.
pub(crate) fn bare_suite() -> Suite {
    Suite::new(Runner::Unittest, "python3 -m unittest", "test_*.py")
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

fn is_requirements(file: &str) -> bool {
    file.starts_with("requirements") && file.ends_with(".txt")
}

fn environment_in(project: &Path) -> Install {
    Install { provides: vec![Resource::Packages(PYTHON.at(project))], ..Install::default() }
}

/// Before Python 3.13, `venv` does not tell git to ignore the folder; virtualenv and uv do.
fn new_environment(cx: &Context<'_>, shows_in_git: bool) -> Vec<Need> {
    let options = cx.options(Grammar::new(&["--prompt", "-p", "--python"]));
    let Some(folder) = options.operand(0).and_then(|name| cx.invocation.resolve(name)) else {
        return Vec::new();
    };
    let install = environment_in(folder.parent().unwrap_or(&folder));
    vec![
        Install { folders: shows_in_git.then_some(folder).into_iter().collect(), ..install }.into(),
    ]
}

fn build(cx: &Context<'_>) -> Vec<Need> {
    let is_isolated =
        !cx.options(Grammar::new(&["-o", "--outdir", "-C"])).has(&["-n", "--no-isolation"]);
    is_isolated.then(|| pip::index(cx, None).into()).into_iter().collect()
}

fn tox(cx: &Context<'_>) -> Option<Fetch> {
    let options = cx.options(Grammar::new(&["-e", "-c", "--conf", "-m", "-f", "--workdir"]));
    let only_lists = options.has(&["-l", "-a", "--listenvs", "--showconfig"])
        || matches!(options.operand(0), Some("list" | "l" | "config" | "c"));
    let ini = cx
        .folder()
        .and_then(|it| cx.repo.read(&cx.repo.nearest_with(it, "tox.ini")?.join("tox.ini")));
    let installs_nothing = ini.is_some_and(|ini| {
        let is_set = |key: &str| line_value(&ini, key).is_some_and(|value| is_on(value.text()));
        (is_set("skip_install") || is_set("skipsdist")) && line_value(&ini, "deps").is_none()
    });
    (!only_lists && !installs_nothing).then(|| pip::index(cx, None))
}
