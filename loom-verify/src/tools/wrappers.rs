//! The wrappers whose command lines follow one pattern.

use super::modes::{ToolMode, supervises, watches};
use super::{CommandLine, Grammar, Options, Rejection, boxed};
use crate::repo::Reader;
use crate::shell::{Arg, Behaviour, Environment, Invocation, Wrapped};
use crate::source::Span;

pub(super) struct Wrapper {
    /// The program, and its subcommand if it has one.
    pub(super) name: &'static str,
    /// The options that take a value.
    pub(super) valued: &'static [&'static str],
    pub(super) operands: Operands,
    /// The options with which it runs nothing.
    pub(super) inert: &'static [&'static str],
    /// The options that name the folder to run in.
    pub(super) folder: &'static [&'static str],
    /// The options whose value is shell text, to run instead of the operands.
    pub(super) code: &'static [&'static str],
    /// The options that name a file which it fails without.
    pub(super) inputs: &'static [&'static str],
    /// Whether `NAME=value` may come before the command.
    pub(super) assigns: bool,
    /// Whether it fails only if the command does.
    pub(super) transparent: bool,
    /// See [`CommandLine::launches`].
    pub(super) launches: bool,
}

/// Where the wrapped command is.
#[derive(Clone, Copy)]
pub(super) enum Operands {
    /// After so many operands of the wrapper's own.
    After(usize),
    AfterDashes,
    /// The operands are joined and given to a shell.
    Code,
}

pub(super) const fn wrapper(name: &'static str, valued: &'static [&'static str]) -> Wrapper {
    let operands = Operands::After(0);
    Wrapper {
        name,
        valued,
        operands,
        inert: &[],
        folder: &[],
        code: &[],
        inputs: &[],
        assigns: false,
        transparent: false,
        launches: false,
    }
}

const fn transparent(name: &'static str, valued: &'static [&'static str]) -> Wrapper {
    Wrapper { transparent: true, ..wrapper(name, valued) }
}

pub(super) const fn after_operand(name: &'static str, valued: &'static [&'static str]) -> Wrapper {
    Wrapper { operands: Operands::After(1), ..wrapper(name, valued) }
}

pub(super) const fn after_dashes(name: &'static str, valued: &'static [&'static str]) -> Wrapper {
    Wrapper { operands: Operands::AfterDashes, ..wrapper(name, valued) }
}

const TIMEOUT: &[&str] = &["-s", "-k", "--signal", "--kill-after"];
const MISE: Wrapper = Wrapper {
    launches: true,
    folder: &["-C", "--cd"],
    code: &["-c", "--command"],
    ..after_dashes("mise exec", &["-C", "--cd", "-c", "--command", "-E", "--env", "-j", "--jobs"])
};

const WRAPPERS: &[Wrapper] = &[
    Wrapper {
        folder: &["-C", "--chdir"],
        assigns: true,
        ..transparent(
            "env",
            &["-u", "--unset", "-C", "--chdir", "-S", "--split-string", "-a", "--argv0"],
        )
    },
    transparent("nice", &["-n", "--adjustment"]),
    transparent("nohup", &[]),
    transparent("stdbuf", &["-i", "-o", "-e", "--input", "--output", "--error"]),
    transparent("time", &["-f", "-o", "--format", "--output"]),
    after_operand("timeout", TIMEOUT),
    after_operand("gtimeout", TIMEOUT),
    wrapper("setsid", &[]),
    wrapper("busybox", &[]),
    wrapper("chronic", &[]),
    wrapper("unbuffer", &[]),
    wrapper("caffeinate", &["-t", "-w"]),
    wrapper("dbus-run-session", &["--config-file", "--dbus-daemon"]),
    wrapper("strace", &["-e", "-o", "-p", "-s", "-u", "-E", "-P"]),
    wrapper("valgrind", &[]),
    wrapper(
        "xvfb-run",
        &[
            "-e", "-f", "-n", "-p", "-s", "-w", "--error-file", "--auth-file", "--server-num",
            "--server-args", "--wait",
        ],
    ),
    Wrapper {
        inert: &["-p", "-P", "-u", "--pid"],
        ..wrapper("ionice", &["-c", "-n", "--class", "--classdata"])
    },
    Wrapper { inert: &["-p", "--pid"], ..after_operand("taskset", &[]) },
    Wrapper { inert: &["-p", "--pid"], ..after_operand("chrt", &[]) },
    Wrapper {
        code: &["-c", "--command"],
        ..after_operand(
            "flock",
            &["-w", "-E", "-c", "--wait", "--timeout", "--conflict-exit-code", "--command"],
        )
    },
    Wrapper { operands: Operands::Code, ..wrapper("watch", &["-n", "--interval"]) },
    Wrapper {
        inert: &["-l", "-v", "-e", "-V", "--list", "--validate", "--edit"],
        folder: &["-D", "--chdir"],
        assigns: true,
        ..wrapper(
            "sudo",
            &[
                "-u", "-g", "-h", "-p", "-C", "-D", "-R", "-T", "-U", "-r", "-t", "--user",
                "--group", "--prompt", "--chdir",
            ],
        )
    },
    wrapper("doas", &["-u", "-C"]),
    // Version managers
    wrapper("rbenv exec", &[]),
    wrapper("asdf exec", &[]),
    after_operand("direnv exec", &[]),
    MISE,
    Wrapper { name: "mise x", ..MISE },
];

/// Whether it hands its operand to the system as it is. Others may pick an interpreter for it.
pub(crate) fn is_plain_wrapper(invocation: &Invocation) -> bool {
    invocation.is_any(&["command", "env", "exec", "nice", "nohup", "time", "timeout", "xargs"])
}

pub(super) const MODES: &[ToolMode] = &[
    watches(&["watch"]).without(&["-g", "--chgexit", "-e", "--errexit", "-q", "--equexit", "-v"]),
    supervises(&["timeout"]),
    supervises(&["gtimeout"]),
    supervises(&["setsid"]).with(&["-f", "--fork"]),
];

pub(super) fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    Wrapper::among(WRAPPERS, invocation)
}

impl Wrapper {
    /// The first of `wrappers` that `invocation` is of.
    pub(super) fn among(
        wrappers: &'static [Self],
        invocation: &Invocation,
    ) -> Option<Box<dyn CommandLine>> {
        let program = invocation.program()?;
        let is_it = |wrapper: &&Self| match wrapper.name.strip_prefix(program) {
            Some("") => true,
            Some(rest) => rest.strip_prefix(' ').is_some_and(|subcommand| {
                wrapper.grammar().read(invocation.args()).operand(0) == Some(subcommand)
            }),
            None => false,
        };
        boxed(wrappers.iter().find(is_it)?)
    }

    fn grammar(&self) -> Grammar {
        Grammar::new(self.valued).stopping_at_operand()
    }

    fn unwrap(&self, invocation: &Invocation) -> Option<Wrapped> {
        let args = invocation.args();
        // Options may stand on both sides of the subcommand and of the wrapper's own operands.
        let mut options = self.grammar().read(args);
        let own = if let Operands::After(count) = self.operands { count } else { 0 };
        for _ in 0..usize::from(self.name.contains(' ')) + own {
            options.take_subcommand(self.grammar());
        }
        if options.has(self.inert) || options.has(&["--help", "--version"]) {
            return None;
        }
        let mut environment = invocation.environment.clone();
        let mut argv = match (options.value(self.code), self.operands) {
            (Some(code), _) => vec![code.clone()],
            (None, Operands::AfterDashes) => {
                args.iter().skip_while(|arg| !arg.is_any(&["--"])).skip(1).cloned().collect()
            }
            (None, _) if self.name == "env" => env(&options, &mut environment),
            (None, _) => options.operands.clone(),
        };
        if self.assigns {
            take_assignments(&mut argv, &mut environment);
        }
        Some(Wrapped {
            environment,
            is_code: matches!(self.operands, Operands::Code) || options.has(self.code),
            is_transparent: self.transparent,
            ..Wrapped::new(argv, invocation).in_folder(options.value(self.folder), invocation)
        })
    }
}

impl CommandLine for &'static Wrapper {
    fn behaviour(&self, invocation: &Invocation, _: &Reader<'_>) -> Behaviour {
        self.unwrap(invocation).into()
    }

    fn rejection(&self, invocation: &Invocation, _: &Reader<'_>) -> Option<Rejection> {
        (self.name == "timeout").then(|| timeout(&self.grammar().read(invocation.args())))?
    }

    fn inputs(&self, invocation: &Invocation, _: &Reader<'_>) -> Vec<Arg> {
        let options = self.grammar().read(invocation.args());
        let is_optional = options.has(&["--silent", "--fallback"]);
        options.values(self.inputs).filter(|_| !is_optional).cloned().collect()
    }

    fn launches(&self) -> bool {
        self.launches
    }
}

/// `argv` without the version in `pnpm@9` or `prek==1`, if it starts one of `programs`.
pub(super) fn unversioned(argv: &[Arg], programs: &[&str]) -> Option<Vec<Arg>> {
    let (package, args) = argv.split_first()?;
    let name = package.text.split(['@', '=']).next().filter(|it| programs.contains(it))?;
    Some([&[package.part(Span::new(0, name.len()))], args].concat())
}

fn timeout(options: &Options) -> Option<Rejection> {
    let first = options.operands.first()?;
    let is_word = first.text.starts_with(char::is_alphabetic) && !first.text.starts_with("inf");
    is_word.then(|| Rejection::at(&first.place, "`timeout` needs a duration before the command"))
}

/// Moves the leading `NAME=value` words of `argv` into `environment`.
fn take_assignments(argv: &mut Vec<Arg>, environment: &mut Environment) {
    let assignments = argv
        .iter()
        .map_while(|arg| arg.text.split_once('=').filter(|(name, _)| !name.contains(' ')));
    let count = assignments.map(|(name, value)| environment.set(name, value)).count();
    argv.drain(..count);
}

/// The operands of `env`, once its options have changed `environment`.
fn env(options: &Options, environment: &mut Environment) -> Vec<Arg> {
    let dash = options.operand(0) == Some("-");
    if dash || options.has(&["-i", "--ignore-environment"]) {
        *environment = Environment::default();
    }
    options.values(&["-u", "--unset"]).for_each(|name| environment.remove(&name.text));
    let split = options.values(&["-S", "--split-string"]).flat_map(words);
    split.chain(options.operands.iter().skip(dash.into()).cloned()).collect()
}

fn words(line: &Arg) -> Vec<Arg> {
    let spans = line.text.split(' ').scan(0, |next, word| {
        let start = std::mem::replace(next, *next + word.len() + 1);
        Some(Span::new(start, start + word.len()))
    });
    spans.filter(|span| span.len() > 0).map(|span| line.part(span)).collect()
}
