//! The commands that change the shell itself.

mod bash_only;
mod conditions;
mod folders;
mod jumps;
mod options;
mod variables;

use super::simple::Run;
use super::state::{Field, UNKNOWN};
use super::{Flow, State, Walker};
use crate::shell::{Arg, Grammar, Invocation};
use crate::source::Text;

pub(super) use options::ShellArgs;

impl Walker<'_> {
    /// Nothing if `run`, which is at `index` in the trace, is not such a command.
    pub(super) fn builtin(&mut self, run: &Run, index: usize, state: State) -> Option<Flow> {
        let invocation = &run.invocation;
        let (name, args) = (invocation.argv[0].text.as_str(), invocation.args());
        if !self.scope.bash && !state.passed_bash_test {
            self.note_bashism(bash_only::bashism(invocation));
        }
        Some(match name {
            "exit" | "return" | "break" | "continue" => self.jump(name, run, state),
            "cd" | "pushd" | "popd" => folders::change(name, invocation, state),
            "export" | "readonly" | "local" | "declare" | "typeset" => {
                self.declare(name, run, state)
            }
            "unset" => variables::unset(args, state),
            "getopts" => options::getopts(args, state),
            "read" | "mapfile" | "readarray" | "let" => variables::overwrite(args, state),
            "printf" if args.first()?.text.as_str() == "-v" => {
                variables::overwrite(args.get(1..2)?, state)
            }
            "shift" => variables::shift(args, state),
            "set" => options::set(args, state),
            "test" | "[" | "[[" => conditions::test(name, run, state),
            "which" | "type" | "hash" => self.probe(invocation, state),
            "command" | "builtin" | "time" | "exec" => return self.prefix(name, run, index, state),
            "eval" => self.eval(invocation, state),
            "." | "source" => self.source(invocation, state),
            "trap" => {
                self.jumps.traps.extend(
                    args.iter()
                        .find(|arg| !arg.text.starts_with('-'))
                        .filter(|_| args.len() > 1)
                        .cloned(),
                );
                Flow::success(state)
            }
            // It may be this very shell that gets the signal.
            "kill" => {
                self.jumps.exit(Flow::accident(state.clone()));
                Flow::either(state)
            }
            _ => return None,
        })
    }

    /// The builtins that run their operand.
    fn prefix(&mut self, name: &str, run: &Run, index: usize, state: State) -> Option<Flow> {
        let grammar =
            Grammar::new(&["-a", "-f", "-o", "--format", "--output"]).stopping_at_operand();
        let options = grammar.read(run.invocation.args());
        if name == "command" && options.has(&["-v", "-V"]) {
            return Some(self.probe(&run.invocation, state));
        }
        let Some(inner) = run.wrapping(index, options.operands) else {
            return Some(Flow::success(state));
        };
        Some(self.step(&run.invocation.place, state, |this, state| match name {
            "time" => this.function_or_command(inner, state),
            "exec" => {
                let flow = this.spawn(&inner, state);
                this.jumps.exit(flow);
                Flow::default()
            }
            _ => this.builtin_or_program(inner, state),
        }))
    }

    fn eval(&mut self, invocation: &Invocation, state: State) -> Flow {
        let code = joined(invocation.args(), invocation);
        if code.contains(UNKNOWN) {
            self.jumps.exit(Flow::failure(state.clone()));
        }
        self.inline(&code, state)
    }

    fn source(&mut self, invocation: &Invocation, mut state: State) -> Flow {
        self.jumps.exit(Flow::accident(state.clone()));
        let Some((path, args)) = invocation.args().split_first() else {
            return Flow::either(state);
        };
        let Some(script) = self.script_at(path, invocation) else { return Flow::either(state) };
        if args.is_empty() {
            return self.file(&script, invocation, state);
        }
        let outer = std::mem::replace(&mut state.edit().positional, Field::all(args));
        self.file(&script, invocation, state).map(|mut state| {
            state.edit().positional = outer.clone();
            state
        })
    }
}

/// `args` with a space between each two.
pub(super) fn joined(args: &[Arg], invocation: &Invocation) -> Text {
    let mut text = Text::empty(invocation.place.clone());
    for (index, arg) in args.iter().enumerate() {
        if index > 0 {
            text.push_decoded(" ", crate::source::Span::empty(arg.place.span.start));
        }
        text.push_text(&arg.text);
    }
    text
}
