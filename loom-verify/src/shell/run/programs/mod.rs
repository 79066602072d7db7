//! Commands that run as a process of their own.

mod output;
mod scripts;
mod shells;
mod statuses;
mod wrappers;

use super::simple::Run;
use super::{Flow, State, Walker};
use crate::shell::program::{Behaviour, Callee};
use crate::shell::{Caller, Failure, Invocation};

pub(super) use scripts::ScriptFile;
pub(super) use shells::Interpreter;
pub(crate) use shells::{is_shell, is_shell_script};

impl Walker<'_> {
    /// Runs a program, whatever function or builtin has its name.
    pub(super) fn spawn(&mut self, run: &Run, state: State) -> Flow {
        let index = self.record(run);
        self.program(run, index, state)
    }

    /// Walks what `run`, which is at `index` in the trace, goes on to run.
    pub(super) fn program(&mut self, run: &Run, index: usize, mut state: State) -> Flow {
        let invocation = &run.invocation;
        let Behaviour { callees, wrapped, status, output } =
            self.programs.behaviour(index, invocation);
        if self.run_directly(invocation, &state) | self.run_tasks(invocation, &callees, &state) {
            self.wrapper(wrapped, run, index, &state);
            return self.unforeseeable(state);
        }
        let inner =
            self.shell(invocation, &state).or_else(|| self.wrapper(wrapped, run, index, &state));
        inner.unwrap_or_else(|| {
            if self.scope.captured {
                state.print(output::printed(invocation, output, &self.scope.input, self.repo));
            }
            self.status(invocation, status, state)
        })
    }

    /// Whether `invocation` runs package scripts, make targets or their like.
    fn run_tasks(&mut self, invocation: &Invocation, callees: &[Callee], state: &State) -> bool {
        for callee in callees {
            if callee.is_remainder {
                self.give_up(&invocation.place, callee.description.clone());
            }
            let enter = |scope: &mut super::Scope| {
                let place = invocation.place.clone();
                scope.trail.push(Caller { place, callee: callee.description.clone() });
                if callee.ignores_failure {
                    scope.failure = Failure::Excused;
                }
            };
            let mut state = state.clone();
            if let Some(probe) = &callee.unless {
                state.edit().probes.push(probe.clone());
            }
            self.within(enter, |this| this.call(&callee.call, Some(&state)));
        }
        !callees.is_empty()
    }
}
