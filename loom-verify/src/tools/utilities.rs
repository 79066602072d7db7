//! The programs that every machine has, and what they do with the files that they name.

use std::path::Path;

use super::git::GitCommand;
use super::{CommandLine, Grammar, Rejection, Validator, boxed, js, php, python};
use crate::repo::Reader;
use crate::shell::{Arg, Invocation, is_shell};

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

/// Builtins, wrappers, readers and checkers. What a wrapper or a shell runs is traced apart.
const LEAVE_NOTHING: &[&str] = &[
    ":", ".", "[", "[[", "awk", "basename", "bash", "break", "cat", "cd", "cmp", "command",
    "continue", "cut", "date", "diff", "dirname", "echo", "egrep", "env", "eslint", "eval", "exec",
    "exit", "export", "false", "fgrep", "find", "gofmt", "grep", "head", "jq", "local", "loom",
    "ls", "mktemp", "mypy", "nice", "popd", "prettier", "printf", "pushd", "pwd", "read",
    "readlink", "realpath", "return", "rg", "rm", "ruff", "sed", "seq", "set", "sh", "shellcheck",
    "shift", "sleep", "sort", "source", "stat", "tail", "test", "time", "timeout", "tr", "trap",
    "true", "type", "uniq", "unset", "wait", "wc", "which", "xargs",
];
const WRITE_OPERANDS: &[&str] = &["cp", "install", "ln", "mkdir", "mv", "rsync", "tee", "touch"];

/// What a command may leave in the worktree, beside its redirects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    Nothing,
    /// Only what [`written_operands`] gives.
    Operands,
    /// A build, a generator, or a program that is not known.
    Anything,
}

pub(crate) fn effect_of(invocation: &Invocation) -> Effect {
    match invocation.program().unwrap_or_default() {
        program if LEAVE_NOTHING.contains(&program) || program.ends_with(".sh") => Effect::Nothing,
        program if WRITE_OPERANDS.contains(&program) => Effect::Operands,
        _ => Effect::Anything,
    }
}

/// The files and folders that `mkdir`, `cp` and their like write.
pub(crate) fn written_operands(invocation: &Invocation) -> Vec<Arg> {
    let program = invocation.program().unwrap_or_default();
    let read = |valued| Grammar::new(valued).read(invocation.args());
    match program {
        "mkdir" => read(&["-m", "--mode"]).operands,
        "touch" => read(&["-d", "-r", "-t", "--date", "--reference"]).operands,
        "tee" => read(&[]).operands,
        _ if WRITE_OPERANDS.contains(&program) => {
            let options =
                read(&["-t", "--target-directory", "-m", "--mode", "-S", "--suffix", "--exclude"]);
            let last = options.operands.last().filter(|_| options.operands.len() > 1);
            options.value(&["-t", "--target-directory"]).or(last).cloned().into_iter().collect()
        }
        _ => Vec::new(),
    }
}

/// The file that is run: an interpreter's operand, or else a command word with a folder.
pub(crate) fn script_of(invocation: &Invocation) -> Option<Arg> {
    let program = invocation.program()?;
    let Some((grammar, scriptless)) = interpreter(program) else {
        return invocation.argv.first().filter(|word| word.text.contains('/')).cloned();
    };
    let options = grammar.stopping_at_operand().read(invocation.args());
    let script = options.operands.first().filter(|_| options.first(scriptless).is_none())?;
    // A bare word may be an unknown option's value, or a name that is looked up on `PATH`.
    let is_path = script.text.contains(['/', '.']);
    // node and its kin try their extensions, and a folder's `index`.
    let is_completed = matches!(program, "node" | "tsx" | "ts-node")
        && Path::new(script.text.as_str()).extension().is_none();
    (is_path && !is_completed).then(|| script.clone())
}

fn find(invocation: &Invocation) -> Option<Rejection> {
    let mut last_clause = invocation.args().iter().rev().take_while(|arg| !arg.is_any(&[";", "+"]));
    let action = last_clause.find(|arg| arg.is_any(&["-exec", "-execdir"]))?;
    let rejection = Rejection::at(&action.place, format!("this `{}` has no end", action.text));
    Some(rejection.advising(r"end it with `{} +` or `\;`"))
}

fn lone_operand(invocation: &Invocation) -> Option<Rejection> {
    let options = Grammar::new(&[]).read(invocation.args());
    let names_other = options.has(&["-t", "--target-directory", "--from-file", "--to-file", "-v"]);
    let is_short = options.operands.len() < 2 && options.operands.iter().all(|it| !it.glob);
    let reason = || format!("`{}` needs two paths", invocation.argv[0].text);
    (is_short && !names_other).then(|| Rejection::at(&invocation.place, reason()))
}

/// An interpreter's options, and those with which it takes no script.
fn interpreter(program: &str) -> Option<(Grammar, &'static [&'static str])> {
    Some(match program {
        _ if is_shell(program) => (Grammar::new(&["-o", "-O", "--rcfile"]), &["-c", "-s"]),
        _ if python::is_interpreter(program) => (python::INTERPRETER, &["-c", "-m"]),
        "." | "source" => (Grammar::new(&[]), &[]),
        "node" | "tsx" | "ts-node" => (js::NODE, js::NODE_RUNS_NO_FILE),
        "ruby" | "perl" => {
            (Grammar::new(&["-I", "-r", "-M", "-e", "-E"]), &["-e", "-E", "-S", "-C"])
        }
        "php" => (php::INTERPRETER, &["-r", "-S"]),
        _ => return None,
    })
}

/// Whether it is a builtin, or on every machine that runs loom.
pub(crate) fn is_everywhere(program: &str) -> bool {
    GIVEN.contains(&program)
}

/// How to mend a command that fails once it has done its work.
pub(crate) fn advice_on_repeat(
    line: &dyn CommandLine,
    invocation: &Invocation,
) -> Option<&'static str> {
    let options = Grammar::new(&[]).read(invocation.args());
    match invocation.program()? {
        "mkdir" if !options.has(&["-p", "--parents"]) => Some("add `-p`"),
        "ln" if !options.has(&["-f", "--force"]) => Some("add `-fn`"),
        _ => (line.of::<GitCommand>()?.name() == "clone")
            .then_some("clone only if the folder is absent"),
    }
}

pub(super) fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    match invocation.program()? {
        "find" => boxed(Validator(find)),
        "cp" | "mv" | "diff" => boxed(Validator(lone_operand)),
        _ => None,
    }
}
