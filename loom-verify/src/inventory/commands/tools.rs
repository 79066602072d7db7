//! The programs that the host must have.

use super::{has_option, is_any_of};
use crate::analysis::{Run, Step};
use crate::inventory::need::{Kind, Need, Status};
use crate::inventory::visit::Visit;
use crate::needs::Asset;
use crate::shell::Invocation;
use crate::wording::excerpt;

/// Builtins, and what every machine that runs loom has.
const GIVEN: &[&str] = &[
    ":", ".", "[", "[[", "alias", "awk", "basename", "break", "builtin", "cat", "cd", "chmod",
    "cmp", "comm", "command", "continue", "cp", "cut", "date", "declare", "diff", "dirname", "du",
    "echo", "egrep", "env", "eval", "exec", "exit", "expr", "export", "false", "fgrep", "find",
    "getopts", "git", "grep", "hash", "head", "id", "kill", "let", "ln", "local", "loom", "ls",
    "mapfile", "mkdir", "mktemp", "mv", "nice", "nohup", "od", "paste", "popd", "printf", "pushd",
    "pwd", "read", "readarray", "readlink", "readonly", "realpath", "return", "rm", "rmdir", "sed",
    "seq", "set", "sh", "shift", "shopt", "sleep", "sort", "source", "stat", "tail", "tee", "test",
    "time", "touch", "tr", "trap", "true", "type", "typeset", "ulimit", "umask", "uname", "uniq",
    "unset", "wait", "wc", "which", "xargs",
];
/// They find the program that they are given among a project's packages, or fetch it.
const LAUNCHERS: &[&str] = &[
    "bun", "bundle", "bunx", "conda", "corepack", "mise", "npm", "npx", "pdm", "pipenv", "pipx",
    "pnpm", "pnpx", "poetry", "uv", "uvx", "yarn",
];
/// Subcommands that are programs of their own, called `cargo-NAME`.
const CARGO_PLUGINS: &[&str] = &[
    "audit", "deny", "expand", "hack", "insta", "llvm-cov", "machete", "mutants", "nextest",
    "semver-checks", "tarpaulin", "udeps",
];
/// They talk to a daemon of the host's, which no sandbox setting grants.
const UNGRANTABLE: &str = "docker, tmux";

pub(super) fn needs(visit: &Visit<'_>, run: &Run<'_>, step: &Step) -> Vec<Need> {
    let invocation = &step.invocation;
    let Some(program) = invocation.program() else {
        let word = excerpt(invocation.argv[0].place.text());
        return vec![visit.need(
            Kind::HostTool,
            &word,
            Status::Unknown,
            "is named only at run time",
        )];
    };
    if GIVEN.contains(&program) || comes_with_the_project(run, step) {
        return Vec::new();
    }
    let programs = [program.to_owned()].into_iter().chain(cargo_plugin(invocation));
    programs.map(|program| tool(visit, invocation, &program)).collect()
}

fn comes_with_the_project(run: &Run<'_>, step: &Step) -> bool {
    let wrapper = step.invocation.wrapper.and_then(|index| run.steps.get(index));
    let is_launcher =
        |step: &Step| step.invocation.program().is_some_and(|it| LAUNCHERS.contains(&it));
    // What `python -m` runs is a module, and on no PATH.
    let is_python =
        |step: &Step| step.invocation.program().is_some_and(|it| it.starts_with("python"));
    step.invocation.argv[0].text.contains('/')
        || wrapper.is_some_and(|it| is_launcher(it) || is_python(it))
        || (step.uses().next().is_some() && !is_launcher(step))
}

fn cargo_plugin(invocation: &Invocation) -> Option<String> {
    let subcommand = invocation.args().iter().find(|arg| !arg.text.starts_with(['+', '-']))?;
    (invocation.program() == Some("cargo") && subcommand.is_any(CARGO_PLUGINS))
        .then(|| format!("cargo-{}", subcommand.text.as_str()))
}

fn tool(visit: &Visit<'_>, invocation: &Invocation, program: &str) -> Need {
    let need = |status, reason| visit.need_because(Kind::HostTool, program, status, reason);
    let needs_daemon =
        is_any_of(invocation, UNGRANTABLE) && !has_option(invocation, &["--version", "-V"]);
    if needs_daemon && visit.phase.is_sandboxed() {
        need(Status::NeedsPerson, "it needs a daemon that no sandbox can reach")
            .asking(format!("No stage can use `{program}`. Will a person run that step?"))
    } else if visit.analysis.provisioned.has(&Asset::Tool(program.to_owned())) {
        need(Status::Provisioned, "a provision entry installs it")
    } else if visit.analysis.repo.is_on_path(program) {
        need(Status::Allowed, "on PATH")
    } else if invocation.probes.iter().any(|probe| probe.found && probe.name == program) {
        need(Status::Unknown, "not on PATH, and run only if it is found")
    } else {
        need(Status::NeedsPerson, "not on PATH")
            .asking(format!("`{program}` is not on PATH here. Who installs it where loom runs?"))
    }
}
