//! tox and nox, which make an environment in the worktree for each of their sessions.

use std::path::Path;

use super::layout::ini_value;
use super::{PYTHON, pip};
use crate::tools::needs::is_on;
use crate::tools::{Context, Grammar, Install, Options, Resource, ToolNeed};

const TOX: Grammar =
    Grammar::new(&["-e", "-c", "--conf", "-m", "-f", "--workdir", "-x", "--override"]);
const NOX: Grammar = Grammar::new(&[
    "-f", "--noxfile", "-p", "--python", "-k", "--keywords", "-t", "--tags", "-db",
    "--default-venv-backend", "-fb", "--force-venv-backend", "--reuse-venv", "--envdir",
]);
/// What stands for the sessions that run when none is named.
const DEFAULT: &str = "*";

pub(super) fn tox(cx: &Context<'_>) -> Vec<ToolNeed> {
    let options = cx.options(TOX);
    if options.has(&["-l", "-a", "--listenvs", "--showconfig"])
        || matches!(options.operand(0), Some("list" | "l" | "config" | "c"))
    {
        return Vec::new();
    }
    let folder = cx
        .folder()
        .map(|it| cx.repo.nearest_with(it, "tox.ini").unwrap_or(it))
        .unwrap_or(Path::new(""));
    let ini = cx.repo.read(&folder.join("tox.ini"));
    let setting = |session: &str, key: &str| {
        let sections = [format!("[testenv:{session}]"), "[testenv]".into(), "[tox]".into()];
        sections.iter().find_map(|it| ini_value(ini.as_ref()?, it, key))
    };
    let named = options.texts(&["-e"]).chain(cx.variable("TOXENV"));
    let sessions = or_default(named.flat_map(|it| it.split(',')).collect());
    let is_made =
        |session: &str| !options.has(&["-r", "--recreate"]) && is_made(cx, folder, session);
    let fetches = |session: &&str| {
        let is_set = |key: &str| setting(session, key).is_some_and(|it| is_on(it.trim()));
        let builds = !is_set("skip_install") && !is_set("skipsdist") && !is_set("no_package");
        let has_dependencies =
            ["deps", "dependency_groups"].iter().any(|key| setting(session, key).is_some());
        // The package is built anew each time, in an environment that is kept too.
        (builds || has_dependencies) && !is_made(session)
    };
    installs(cx, folder, &sessions, sessions.iter().any(fetches))
}

pub(super) fn nox(cx: &Context<'_>) -> Vec<ToolNeed> {
    let options = cx.options(NOX);
    let file = options.text(&["-f", "--noxfile"]).unwrap_or("noxfile.py");
    let file = cx.invocation.resolve(file).and_then(|path| cx.repo.read(&path));
    let Some(file) = file.filter(|_| !options.has(&["-l", "--list", "--list-sessions"])) else {
        return Vec::new();
    };
    let folder = file.path().parent().unwrap_or(file.path());
    let (named, _) = options.around_dashes();
    let sessions = or_default(named.iter().map(|it| it.text.as_str()).collect());
    let fetches = |session: &&str| {
        let code = code_of(file.text(), session);
        // `session.install` runs pip each time, which has nothing to do for what is installed.
        let is_served = reuses(&options, file.text())
            && is_made(cx, folder, session)
            && (options.has(&["-R", "--no-install"])
                || !code.contains("\".") && !code.contains("'."));
        code.contains("install(") && !is_served
    };
    installs(cx, folder, &sessions, sessions.iter().any(fetches))
}

fn reuses(options: &Options, noxfile: &str) -> bool {
    options.has(&["-R", "-r", "--reuse-existing-virtualenvs", "--reuse-venv"])
        || noxfile.contains("reuse_")
}

/// The function of a session such as `tests-3.12(django)`, or else the whole file.
fn code_of<'t>(noxfile: &'t str, session: &str) -> &'t str {
    let name = session.split(['-', '(']).next().unwrap_or(session);
    let Some((_, rest)) = noxfile.split_once(&format!("\ndef {name}(")) else { return noxfile };
    let end = ["\n@", "\ndef "].iter().filter_map(|next| rest.find(next)).min();
    let function = &rest[..end.unwrap_or(rest.len())];
    // It may hand the session to a helper.
    if function.contains("(session") { noxfile } else { function }
}

fn or_default(sessions: Vec<&str>) -> Vec<&str> {
    if sessions.is_empty() { vec![DEFAULT] } else { sessions }
}

fn environment(cx: &Context<'_>, folder: &Path, session: &str) -> Resource {
    Resource::Package(PYTHON.at(folder), format!("{} {session}", cx.program()))
}

/// Which sessions run by default is not followed, so such a run is taken to make them all.
fn is_made(cx: &Context<'_>, folder: &Path, session: &str) -> bool {
    [session, DEFAULT].iter().any(|it| cx.available.has(&environment(cx, folder, it)))
}

fn installs(cx: &Context<'_>, folder: &Path, sessions: &[&str], fetches: bool) -> Vec<ToolNeed> {
    let provides =
        sessions.iter().filter(|_| cx.is_provision).map(|it| environment(cx, folder, it));

    let fetch =
        pip::index(cx, None).filling(Resource::Tool(cx.program().to_owned() + " environments"));
    needs![fetches.then_some(fetch), Install::providing(provides)]
}
