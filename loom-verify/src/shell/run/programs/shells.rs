//! `sh`, `bash` and their like, as commands and in `#!` lines.

use std::sync::Arc;

use crate::shell::run::builtins::ShellArgs;
use crate::shell::run::state::Options;
use crate::shell::run::{Flow, State, Stream, Walker};
use crate::shell::{Arg, Invocation};
use crate::source::{SourceFile, Span, Text};

/// A shell, and the options that it starts with.
#[derive(Default)]
pub(in crate::shell::run) struct Interpreter {
    pub(in crate::shell::run) bash: bool,
    pub(in crate::shell::run) options: Options,
}

impl Interpreter {
    /// The shell that runs a file which starts with `head`. Without `#!`, that is `sh`.
    pub(in crate::shell::run) fn of_script(head: &str) -> Option<Self> {
        let Some(rest) = head.trim_start_matches('\u{feff}').strip_prefix("#!") else {
            return Some(Self::default());
        };
        let names =
            rest.lines().next()?.split_whitespace().filter_map(|word| word.rsplit('/').next());
        let mut words = names.skip_while(|word| {
            matches!(*word, "env" | "busybox") || word.starts_with('-') || word.contains('=')
        });
        let bash = is_bash(words.next()?)?;
        let nowhere = SourceFile::new("", "").place(Span::empty(0));
        let args: Vec<_> = words.map(|word| Arg::decoded(word, &nowhere)).collect();
        Some(Self { bash, options: ShellArgs::read(&args, Options::default()).options })
    }
}

pub(crate) fn is_shell(program: &str) -> bool {
    is_bash(program).is_some()
}

/// Whether a first line hands its file to a shell. A file without `#!` goes to `sh`.
pub(crate) fn is_shell_script(first_line: &str) -> bool {
    Interpreter::of_script(first_line).is_some()
}

/// Nothing if `program` is no shell.
fn is_bash(program: &str) -> Option<bool> {
    match program {
        "sh" | "dash" | "ash" => Some(false),
        "bash" | "zsh" | "ksh" | "mksh" => Some(true),
        _ => None,
    }
}

impl Walker<'_> {
    /// Nothing if `invocation` is not of a shell.
    pub(super) fn shell(&mut self, invocation: &Invocation, state: &State) -> Option<Flow> {
        let bash = is_bash(invocation.program()?)?;
        let ShellArgs { options, letters, operands, .. } =
            ShellArgs::read(invocation.args(), Options::default());
        let interpreter = Interpreter { bash, options };
        match operands {
            _ if letters.contains('n') => {}
            [code, rest @ ..] if letters.contains('c') => {
                return Some(self.run_code(&code.text, &interpreter, invocation, rest, state));
            }
            [path, args @ ..] if !letters.contains('s') => {
                if let Some(script) = self.script_at(path, invocation) {
                    self.run_file(&script, &interpreter, invocation, args, state);
                }
            }
            args => return Some(self.run_input(&interpreter, invocation, args, state)),
        }
        Some(self.unforeseeable(state.clone()))
    }

    /// Runs `code` in a new shell. `args` start with its `$0`.
    pub(super) fn run_code(
        &mut self,
        code: &Text,
        interpreter: &Interpreter,
        invocation: &Invocation,
        args: &[Arg],
        parent: &State,
    ) -> Flow {
        let positional = args.get(1..).unwrap_or_default();
        let state = State::start(invocation.folder.as_deref(), &invocation.environment, positional);
        let name = args.first().and_then(Arg::known).map(Into::into);
        let flow = self.process(interpreter, name, state.continuing(parent), |this, state| {
            this.inline(code, state)
        });
        let flow = flow.map(|child| parent.continuing(&child));
        if code.contains(Arg::UNKNOWN) { flow.or(self.unforeseeable(parent.clone())) } else { flow }
    }

    fn run_input(
        &mut self,
        interpreter: &Interpreter,
        invocation: &Invocation,
        args: &[Arg],
        state: &State,
    ) -> Flow {
        let input = std::mem::replace(&mut self.scope.input, Stream::Unknown);
        if let Stream::Text(code) = &input {
            // A trail starts in the first script, so code from elsewhere is placed at this command.
            let is_local = Arc::ptr_eq(code.file(), &invocation.place.file);
            let code = if is_local {
                Text::clone(code)
            } else {
                Text::decoded(code, invocation.place.clone())
            };
            let args = [&invocation.argv[..1], args].concat();
            return self.run_code(&code, interpreter, invocation, &args, state);
        }
        if let Stream::File(path) = &input
            && let Some(script) = self.script_file(path)
        {
            self.run_file(&script, interpreter, invocation, args, state);
        }
        self.unforeseeable(state.clone())
    }
}
