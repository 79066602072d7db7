//! What common programs do with the files that they name.

use crate::shell::{Arg, Grammar, Invocation};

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
const CHECKING_SUBCOMMANDS: &[&str] =
    &["check", "clippy", "diff", "fmt", "grep", "log", "ls-files", "rev-parse", "status", "vet"];

/// An interpreter's names, its options with a value, and those with which it takes no script.
const INTERPRETERS: &[(&[&str], &[&str], &[&str])] = &[
    (&["sh", "bash", "dash", "zsh", "ksh"], &["-o", "-O", "--rcfile"], &["-c", "-s"]),
    (&[".", "source"], &[], &[]),
    (&["python", "python3"], &["-W", "-X", "-c", "-m"], &["-c", "-m"]),
    (
        &["node"],
        &[
            "-r", "--require", "--import", "--loader", "-C", "--conditions", "--env-file", "-e",
            "--eval", "-p", "--print",
        ],
        &["-e", "--eval", "-p", "--print", "--test", "--run"],
    ),
    (
        &["tsx", "ts-node"],
        &["--tsconfig", "-P", "--project", "-r", "--require", "-e", "--eval"],
        &["-e", "--eval", "--test"],
    ),
    (&["ruby", "perl"], &["-I", "-r", "-M", "-e", "-E"], &["-e", "-E", "-S", "-C"]),
    (&["php"], &["-d", "-c", "-r"], &["-r", "-S"]),
];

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
    let subcommand = invocation.args().first().map_or("", |arg| arg.text.as_str());
    match invocation.program().unwrap_or_default() {
        "cargo" | "git" | "go" if CHECKING_SUBCOMMANDS.contains(&subcommand) => Effect::Nothing,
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
    let Some((_, valued, scriptless)) = INTERPRETERS.iter().find(|it| it.0.contains(&program))
    else {
        return invocation.argv.first().filter(|word| word.text.contains('/')).cloned();
    };
    let options = Grammar::new(valued).stopping_at_operand().read(invocation.args());
    let script = options.operands.first().filter(|_| options.first(scriptless).is_none())?;
    // A bare word may be an unknown option's value, or a name that is looked up on `PATH`.
    script.text.contains(['/', '.']).then(|| script.clone())
}
