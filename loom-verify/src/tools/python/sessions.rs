//! tox and nox, which make an environment in the worktree for each of their sessions.
//!
//! A session's commands are not followed. They run programs of that environment, unless they say
//! otherwise, and few of those fetch.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::layout::ini_value;
use super::pyproject::Pyproject;
use super::{PYTHON, pip};
use crate::repo::{Data, Reader};
use crate::shell::{Behaviour, Invocation};
use crate::source::SourceFile;
use crate::tools::needs::is_on;
use crate::tools::{CommandLine, Context, Grammar, Install, Options, Resource, ToolNeed, boxed};

const TOX: Grammar =
    Grammar::new(&["-e", "-c", "--conf", "-m", "-f", "--workdir", "-x", "--override"]);
const NOX: Grammar = Grammar::new(&[
    "-f", "--noxfile", "-p", "--python", "-k", "--keywords", "-t", "--tags", "-db",
    "--default-venv-backend", "-fb", "--force-venv-backend", "--reuse-venv", "--envdir",
]);
/// What stands for the sessions that run when none is named.
const DEFAULT: &str = "*";
/// The words with which a program of the environment fetches.
const FETCHING: &[&str] =
    &["-m build", "pip install", "pip-audit", "pip-compile", "pre-commit", "prek", "uv", "uvx"];
/// Programs that no environment has, and that may run or fetch anything.
const OUTSIDE: &[&str] =
    &["bash", "cargo", "curl", "docker", "go", "make", "npm", "npx", "pnpm", "sh", "wget", "yarn"];
const RUNS_NO_COMMAND: &[&str] = &["-h", "--help", "--version", "--notest", "--install-only"];

struct Tox {
    options: Options,
    folder: PathBuf,
}

struct Nox {
    options: Options,
    file: Arc<SourceFile>,
}

pub(super) fn tox(invocation: &Invocation, repo: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    let options =
        TOX.read(invocation.args()).unless(&["-l", "-a", "--listenvs", "--showconfig"])?;
    let lists = matches!(options.operand(0), Some("list" | "l" | "config" | "c"));
    let start = invocation.folder.as_deref().unwrap_or(Path::new(""));
    let folder = ["tox.ini", "tox.toml"].iter().find_map(|it| repo.nearest_with(start, it));
    boxed(Tox { options, folder: folder.unwrap_or(start).into() }).filter(|_| !lists)
}

pub(super) fn nox(invocation: &Invocation, repo: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    let options = NOX.read(invocation.args()).unless(&["-l", "--list", "--list-sessions"])?;
    let path = invocation.resolve(options.text(&["-f", "--noxfile"]).unwrap_or("noxfile.py"))?;
    boxed(Nox { file: repo.read(&path)?, options })
}

impl Tox {
    fn sessions<'a>(&'a self, invocation: &'a Invocation) -> Vec<&'a str> {
        let variable = invocation.environment.get("TOXENV").filter(|it| !it.is_empty());
        or_default(self.options.texts(&["-e"]).chain(variable).flat_map(|it| it.split(',')))
    }

    /// The words of a setting, from `tox.ini`, or else from `tox.toml` or `pyproject.toml`.
    fn setting(&self, session: &str, key: &str, repo: &Reader<'_>) -> Option<String> {
        if let Some(ini) = repo.read(&self.folder.join("tox.ini")) {
            let sections = [&format!("[testenv:{session}]"), "[testenv]", "[tox]"];
            return sections.iter().find_map(|it| ini_value(&ini, it, key));
        }
        let (own, project) =
            (repo.config_file(&self.folder, ["tox.toml"]), Pyproject::at(repo, &self.folder));
        let top = own.as_deref().or(project.as_ref().map(|it| it.tool("tox")))?;
        let tables = [top.at(&["env", session]), top.get("env_run_base"), top];
        tables.iter().find_map(|it| it.get(key).present()).map(flattened)
    }

    /// tox refuses a program from outside the environment unless a list allows it.
    fn leaves_environment(&self, session: &str, repo: &Reader<'_>) -> bool {
        let setting = |key| self.setting(session, key, repo).unwrap_or_default();
        let commands = ["commands_pre", "commands", "commands_post"].map(setting).join(" ");
        let externals = setting("allowlist_externals");
        let is_run = |it: &str| {
            it.contains('*') || has_words(&commands, it.rsplit('/').next().unwrap_or(it))
        };
        fetches(&commands) || externals.split([' ', ',']).any(|it| !it.is_empty() && is_run(it))
    }
}

impl CommandLine for Tox {
    fn behaviour(&self, invocation: &Invocation, repo: &Reader<'_>) -> Behaviour {
        let listed = ["envlist", "env_list"].iter().find_map(|it| self.setting(DEFAULT, it, repo));
        let mut sessions = self.sessions(invocation);
        if let (Some(listed), [DEFAULT]) = (&listed, &sessions[..]) {
            sessions = or_default(listed.split([',', ' ']).filter(|it| !it.is_empty()));
        }
        unread(&self.options, sessions.into_iter().find(|it| self.leaves_environment(it, repo)))
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let fetches = |session: &str| {
            let setting = |key: &str| self.setting(session, key, cx.repo);
            let is_set = |key| setting(key).is_some_and(|it| is_on(it.trim()));
            let builds = !["skip_install", "skipsdist", "no_package"].into_iter().any(is_set);
            let has_dependencies = setting("deps").or(setting("dependency_groups")).is_some();
            // The package is built anew each time, in an environment that is kept too.
            let is_kept =
                !self.options.has(&["-r", "--recreate"]) && is_made(cx, &self.folder, session);
            (builds || has_dependencies) && !is_kept
        };
        installs(cx, &self.folder, &self.sessions(cx.invocation), fetches)
    }
}

impl Nox {
    fn sessions(&self) -> Vec<&str> {
        or_default(self.options.around_dashes().0.iter().map(|it| it.text.as_str()))
    }

    /// The function of a session such as `tests-3.12(django)`, or else the whole file.
    fn code_of(&self, session: &str) -> &str {
        let (noxfile, name) =
            (self.file.text(), session.split(['-', '(']).next().unwrap_or(session));
        let Some((_, rest)) = noxfile.split_once(&format!("\ndef {name}(")) else { return noxfile };
        let end = ["\n@", "\ndef "].iter().filter_map(|next| rest.find(next)).min();
        let function = &rest[..end.unwrap_or(rest.len())];
        // It may hand the session to a helper.
        if function.contains("(session") { noxfile } else { function }
    }

    /// nox only warns of a program from outside the environment, unless the call says `external=True`.
    fn leaves_environment(&self, session: &str) -> bool {
        let mut calls =
            self.code_of(session).split(".run(").skip(1).filter_map(|it| it.split(")\n").next());
        calls.any(|call| {
            let words = call.replace(['"', '\'', ',', ')'], " ");
            let program = words.split_whitespace().next().unwrap_or_default();
            call.contains("external=True") || OUTSIDE.contains(&program) || fetches(&words)
        })
    }
}

impl CommandLine for Nox {
    fn behaviour(&self, _: &Invocation, _: &Reader<'_>) -> Behaviour {
        let listed =
            self.file.text().split_once("options.sessions").and_then(|it| it.1.split_once(']'));
        let mut sessions = self.sessions();
        if let (Some((listed, _)), [DEFAULT]) = (listed, &sessions[..]) {
            sessions = or_default(listed.split(['"', '\'']).skip(1).step_by(2));
        }
        unread(&self.options, sessions.into_iter().find(|it| self.leaves_environment(it)))
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let (options, folder) =
            (&self.options, self.file.path().parent().unwrap_or(self.file.path()));
        let reuses = options.has(&["-R", "-r", "--reuse-existing-virtualenvs", "--reuse-venv"])
            || self.file.text().contains("reuse_");
        let fetches = |session: &str| {
            let code = self.code_of(session);
            // `session.install` runs pip each time, which has nothing to do for what is installed.
            let is_served = reuses
                && is_made(cx, folder, session)
                && (options.has(&["-R", "--no-install"])
                    || !code.contains("\".") && !code.contains("'."));
            code.contains("install(") && !is_served
        };
        installs(cx, folder, &self.sessions(), fetches)
    }
}

fn or_default<'a>(sessions: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let sessions: Vec<&str> = sessions.collect();
    if sessions.is_empty() { vec![DEFAULT] } else { sessions }
}

/// A value of TOML, as `tox.ini` would write it.
fn flattened(value: &Data) -> String {
    match value {
        Data::Flag(is_on) => is_on.to_string(),
        Data::List(items) => items.iter().map(flattened).collect::<Vec<_>>().join(" "),
        _ => value.as_str().unwrap_or_default().to_owned(),
    }
}

fn has_words(commands: &str, words: &str) -> bool {
    let all: Vec<&str> = commands.split_whitespace().collect();
    format!(" {} ", all.join(" ")).contains(&format!(" {words} "))
}

fn fetches(commands: &str) -> bool {
    FETCHING.iter().any(|words| has_words(commands, words))
}

/// Says that the commands of `session` may hide a need.
fn unread(options: &Options, session: Option<&str>) -> Behaviour {
    let reason = session.filter(|_| !options.has(RUNS_NO_COMMAND)).map(|name| {
        let subject = if name == DEFAULT { "a session".to_owned() } else { format!("the session `{name}`") };
        format!("{subject} runs a program that fetches or is not its own, and its commands are not followed")
    });
    Behaviour { unread: Vec::from_iter(reason), ..Behaviour::default() }
}

fn environment(cx: &Context<'_>, folder: &Path, session: &str) -> Resource {
    Resource::Package(PYTHON.at(folder), format!("{} {session}", cx.program()))
}

/// Which sessions run by default is not followed, so such a run is taken to make them all.
fn is_made(cx: &Context<'_>, folder: &Path, session: &str) -> bool {
    [session, DEFAULT].iter().any(|it| cx.available.has(&environment(cx, folder, it)))
}

fn installs(
    cx: &Context<'_>,
    folder: &Path,
    sessions: &[&str],
    fetches: impl Fn(&str) -> bool,
) -> Vec<ToolNeed> {
    if cx.is_query() {
        return Vec::new();
    }
    let made = sessions.iter().filter(|_| cx.is_provision).map(|it| environment(cx, folder, it));
    let fetch =
        pip::index(cx, None).filling(Resource::Tool(cx.program().to_owned() + " environments"));
    needs![sessions.iter().any(|it| fetches(it)).then_some(fetch), Install::providing(made)]
}
