//! Enters functions, shell text and the scripts of the repository.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::programs::{Interpreter, ScriptFile};
use super::simple::Run;
use super::state::{Field, Value};
use super::{Flow, State, Stream, Walker};
use crate::shell::syntax::{Command, Parsed, parse};
use crate::shell::{Call, Caller, Invocation};
use crate::source::{Place, Text};

/// What parsing one byte costs.
const PARSE_COST: usize = 2;
/// Linux passes no longer text to `sh -c`.
const COMMAND_KIB_LIMIT: usize = 128;

/// A call that would only repeat itself if it came up again inside itself.
#[derive(PartialEq)]
pub(super) struct Activation {
    code: Place,
    args: Rc<[Field]>,
    folder: Option<Rc<Path>>,
}

impl Walker<'_> {
    /// Walks `call` in a shell of its own, unless it is a script in another language.
    pub(super) fn call(&mut self, call: &Call, parent: Option<&State>) -> Flow {
        let mut state = State::start(call.folder.as_deref(), &call.environment, &call.args);
        state.edit().work = Rc::clone(&self.budget.spent);
        if let Some(parent) = parent {
            state = state.continuing(parent);
        }
        let first_line = if call.name.is_some() { call.script.as_str() } else { "" };
        let Some(interpreter) = Interpreter::of_script(first_line) else {
            return Flow::either(state);
        };
        self.process(&interpreter, call.name.clone(), state, |this, state| {
            this.once(call.script.place(), state, |this, state| this.inline(&call.script, state))
        })
    }

    /// Walks a new shell process, whose `$0` is `name`.
    pub(super) fn process(
        &mut self,
        interpreter: &Interpreter,
        name: Option<PathBuf>,
        mut state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        state.edit().options = interpreter.options;
        let start = |scope: &mut super::Scope| {
            (scope.file, scope.name) = (name.clone(), name);
            (scope.bash, scope.wants_bash, scope.tested) = (interpreter.bash, false, false);
        };
        self.within(start, |this| {
            this.subshell(&state, |this| walk(this, state.clone().with_status(true)))
        })
    }

    /// Walks `text` in the current shell, as `eval` does.
    pub(super) fn inline(&mut self, text: &Text, state: State) -> Flow {
        let place = text.place();
        let is_too_long = self.scope.is_reviewed() && text.len() > COMMAND_KIB_LIMIT << 10;
        if is_too_long {
            self.give_up(&place, format!("it is longer than {COMMAND_KIB_LIMIT} KiB"));
        }
        if is_too_long || !self.can_afford(&place) {
            return Flow::either(state);
        }
        self.budget.spend(PARSE_COST * text.len());
        let parsed = parse(text);
        if self.scope.is_reviewed() {
            self.trace.review.read(text, &parsed, self.scope.bash);
        }
        // What is never closed has no ending to judge.
        if self.budget.is_at_top() && !parsed.unclosed {
            self.trace.review.read_outermost(&parsed.script);
        }
        self.parsed(&parsed, &place, state)
    }

    /// Walks a script of the repository in the current shell, as `.` does.
    pub(super) fn file(&mut self, script: &ScriptFile, caller: &Invocation, state: State) -> Flow {
        let path = script.place.file.path();
        let callee = format!("`{}`", self.repo.display(path));
        // A task runner may have been told to use another shell, unless the command names one.
        let is_shell_known = self.scope.trail.is_empty() || self.scope.name.is_some();
        let enter = |scope: &mut super::Scope| {
            scope.wants_bash = !scope.bash && is_shell_known && script.needs_bash();
            scope.trail.push(Caller { place: caller.place.clone(), callee });
            scope.file = Some(path.to_path_buf());
        };
        self.within(enter, |this| {
            this.note_bashism(script.parsed.bashisms.first().cloned());
            this.once(script.place.clone(), state, |this, state| {
                this.returning(|this| this.parsed(&script.parsed, &script.place, state))
            })
        })
    }

    pub(super) fn function(&mut self, body: &Command, run: &Run, outer: State) -> Flow {
        let Invocation { argv, place, assignments, .. } = &run.invocation;
        let mut state = outer.clone();
        state.edit().positional = Field::all(run.invocation.args());
        for assignment in assignments {
            let value = Value::string(&assignment.value.text, run.guessed);
            state.edit().variables.set(&assignment.name, value, true);
        }
        let prefixed = assignments.iter().map(|assignment| assignment.name.clone()).collect();
        let outer_locals = std::mem::replace(&mut self.jumps.locals, prefixed);
        let enter = |scope: &mut super::Scope| {
            if !Arc::ptr_eq(&body.place.file, &place.file) {
                let callee = format!("the function `{}`", argv[0].text);
                scope.trail.push(Caller { place: place.clone(), callee });
                scope.file = Some(body.place.file.path().to_path_buf());
            }
        };
        let flow = self.within(enter, |this| {
            this.once(body.place.clone(), state, |this, state| {
                this.returning(|this| this.command(body, state))
            })
        });
        let locals = std::mem::replace(&mut self.jumps.locals, outer_locals);
        flow.map(|mut state| {
            let shell = state.edit();
            shell.positional = outer.positional.clone();
            locals.iter().for_each(|name| shell.variables.restore(name, &outer.variables));
            state
        })
    }

    /// How a call into the repository ends: a stage may rewrite the code, so any way at all.
    pub(super) fn unforeseeable(&self, mut state: State) -> Flow {
        if self.scope.captured {
            state.print(Stream::Unknown);
        }
        Flow::either(state)
    }

    fn parsed(&mut self, parsed: &Parsed, place: &Place, state: State) -> Flow {
        if let Some(limit) = parsed.limit {
            self.give_up(place, limit.to_string());
        }
        self.script(&parsed.script, state)
    }

    fn returning(&mut self, walk: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = std::mem::take(&mut self.jumps.returns);
        let flow = walk(self);
        flow.or(std::mem::replace(&mut self.jumps.returns, outer))
    }

    /// Walks `code`, unless that would go round in a circle or cost too much.
    fn once(
        &mut self,
        code: Place,
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let activation =
            Activation { code, args: state.positional.clone(), folder: state.folder.clone() };
        if self.active.contains(&activation) || !self.can_afford(&activation.code) {
            return self.unforeseeable(state);
        }
        self.active.push(activation);
        let flow = walk(self, state);
        self.active.pop();
        flow
    }
}

impl ScriptFile {
    /// Whether its `#!` asks for more than `sh`, and it never looks at which shell it got.
    fn needs_bash(&self) -> bool {
        let text = self.place.text();
        Interpreter::of_script(text).is_some_and(|it| it.bash)
            && !["BASH_VERSION", "\"$BASH\"", "exec bash"].iter().any(|sign| text.contains(sign))
    }
}
