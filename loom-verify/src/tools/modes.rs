//! The ways of calling a tool that make it no check: it never ends, or it mends instead of judging.

use super::{ECOSYSTEMS, coreutils, python, wrappers};
use crate::shell::{Arg, Invocation};

/// One way of calling a tool.
pub(crate) struct ToolMode {
    pub(crate) kind: ModeKind,
    /// The program, and its first operands.
    command: &'static [&'static str],
    /// The options, any of which turns it on. It needs none if there are none.
    with: &'static [&'static str],
    /// The words, any of which turns it off.
    without: &'static [&'static str],
    /// Whether what follows the first operand is no option of the tool's.
    stops_at_operand: bool,
    is_off_in_ci: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ModeKind {
    /// It waits for changes for ever.
    Watch,
    /// It answers requests for ever.
    Serve,
    /// It formats, and exits 0 whether or not that changed anything. This command would judge.
    Format { check: &'static str },
    /// It ends or detaches the commands that it starts.
    Supervise,
}

pub(super) const fn watches(command: &'static [&'static str]) -> ToolMode {
    ToolMode::new(ModeKind::Watch, command)
}

pub(super) const fn serves(command: &'static [&'static str]) -> ToolMode {
    ToolMode::new(ModeKind::Serve, command)
}

pub(super) const fn formats(command: &'static [&'static str], check: &'static str) -> ToolMode {
    ToolMode::new(ModeKind::Format { check }, command)
}

pub(super) const fn supervises(command: &'static [&'static str]) -> ToolMode {
    ToolMode::new(ModeKind::Supervise, command)
}

impl ToolMode {
    pub(crate) fn of(invocation: &Invocation) -> Option<&'static Self> {
        let program = invocation.program()?;
        let program = if python::is_interpreter(program) { "python" } else { program };
        let tables =
            ECOSYSTEMS.iter().map(|it| it.modes).chain([coreutils::MODES, wrappers::MODES]);
        tables.flatten().find(|mode| mode.command[0] == program && mode.matches(invocation))
    }

    const fn new(kind: ModeKind, command: &'static [&'static str]) -> Self {
        Self {
            kind,
            command,
            with: &[],
            without: &[],
            stops_at_operand: false,
            is_off_in_ci: false,
        }
    }

    pub(super) const fn with(self, with: &'static [&'static str]) -> Self {
        Self { with, ..self }
    }

    pub(super) const fn without(self, without: &'static [&'static str]) -> Self {
        Self { without, ..self }
    }

    pub(super) const fn stopping_at_operand(self) -> Self {
        Self { stops_at_operand: true, ..self }
    }

    pub(super) const fn unless_in_ci(self) -> Self {
        Self { is_off_in_ci: true, ..self }
    }

    fn matches(&self, invocation: &Invocation) -> bool {
        let is_option = |arg: &&Arg| arg.text.starts_with(['-', '+']);
        let args = invocation.args();
        let mut operands = args.iter().filter(|arg| !is_option(arg));
        let own = if self.stops_at_operand {
            args.iter().take_while(is_option).count()
        } else {
            args.len()
        };
        let is_named = |arg: &Arg, name: &&str| arg.text.trim_start_matches("./") == *name;
        let is_off = |arg: &Arg| arg.is_any(self.without) || self.without.contains(&name_of(arg));
        // A variable may hold the option that turns it off.
        let is_open = invocation.is_opaque()
            || args.iter().any(|arg| arg.is_any(&["-h", "-V"]) && args.len() == 1);
        self.command[1..].iter().all(|name| operands.next().is_some_and(|it| is_named(it, name)))
            && (self.with.is_empty() || is_on(&args[..own], self.with))
            && !args.iter().any(is_off)
            && !(self.is_off_in_ci && invocation.environment.get("CI").is_some())
            && (!is_open || self.kind == ModeKind::Supervise)
    }
}

fn name_of(option: &Arg) -> &str {
    option.text.split('=').next().unwrap_or_default()
}

/// Whether the last use of one of `names` turns it on, unlike `--x=false`, `--x false` or `--no-x`.
fn is_on(args: &[Arg], names: &'static [&'static str]) -> bool {
    let setting = |(at, arg): (usize, &Arg)| {
        let is_negated =
            |rest: &str| names.iter().any(|name| name.strip_prefix("--") == Some(rest));
        if arg.text.strip_prefix("--no-").is_some_and(is_negated) {
            return Some(false);
        }
        let is_false = arg.text.ends_with("=false")
            || args.get(at + 1).is_some_and(|it| it.is_any(&["false"]));
        names.contains(&name_of(arg)).then_some(!is_false)
    };
    args.iter().enumerate().rev().find_map(setting).unwrap_or(false)
}
