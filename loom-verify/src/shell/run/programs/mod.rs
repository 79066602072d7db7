//! Commands that run as a process of their own.

mod output;
mod scripts;
mod shells;
mod statuses;
mod wrappers;

pub(super) use scripts::ScriptFile;
pub(super) use shells::Interpreter;

use super::simple::Run;
use super::{Flow, State, Walker};
use crate::shell::follow::callees;
use crate::shell::{Caller, Failure, Invocation};

impl Walker<'_> {
    /// Runs a program, whatever function or builtin has its name.
    pub(super) fn spawn(&mut self, run: &Run, state: State) -> Flow {
        let index = self.record(run);
        self.program(run, index, state)
    }

    /// Walks what `run`, which is at `index` in the trace, goes on to run.
    pub(super) fn program(&mut self, run: &Run, index: usize, state: State) -> Flow {
        let invocation = &run.invocation;
        if self.run_directly(invocation, &state) | self.run_tasks(invocation, &state) {
            self.wrapper(run, index, &state);
            return self.unforeseeable(state);
        }
        self.shell(invocation, &state)
            .or_else(|| self.wrapper(run, index, &state))
            .unwrap_or_else(|| self.leaf(invocation, state))
    }

    /// Whether `invocation` runs package scripts, make targets or their like.
    fn run_tasks(&mut self, invocation: &Invocation, state: &State) -> bool {
        let callees = callees(invocation, self.repo);
        for callee in &callees {
            if callee.is_remainder {
                self.give_up(&invocation.place, callee.description.clone());
            }
            let enter = |scope: &mut super::Scope| {
                let place = invocation.place.clone();
                scope.trail.push(Caller { place, callee: callee.description.clone() });
                if callee.masked {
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

    /// A program that runs nothing else that we can see.
    fn leaf(&mut self, invocation: &Invocation, mut state: State) -> Flow {
        if self.scope.captured {
            state.print(output::printed(invocation, &self.scope.input, self.repo));
        }
        self.status(invocation, state)
    }
}
