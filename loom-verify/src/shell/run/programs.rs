//! Commands that run as a process of their own: what they start, what they print and how they end.

use std::path::PathBuf;

use super::Walker;
use super::builtins::joined;
use super::commands::wrapped_by;
use super::state::{Flow, ShellOptions, State, Stream};
use crate::shell::program::{Behaviour, Callee, ExitStatus, Wrapped};
use crate::shell::{Caller, DiscardedBy, Failure, Invocation};
use crate::source::Text;

/// A task runner's reader handles this many bytes in the time that the shell takes for one.
const BYTES_PER_COST: usize = 64;

impl Walker<'_> {
    /// Runs a program, whatever function or builtin has its name.
    pub(super) fn spawn(&mut self, invocation: &Invocation, state: State) -> Flow {
        let index = self.record(invocation);
        self.program(invocation, index, state)
    }

    /// Walks what `invocation`, which is at `index` in the trace, goes on to run.
    pub(super) fn program(&mut self, invocation: &Invocation, index: usize, state: State) -> Flow {
        let input =
            if let Stream::Text(text) = &self.frame.input { Some(text.as_str()) } else { None };
        let Behaviour { callees, files, unread, work, wrapped, status, output } =
            self.programs.behaviour(index, invocation, input);
        self.spend(work / BYTES_PER_COST);
        self.trace.files.extend(files);
        unread.into_iter().for_each(|reason| self.give_up(&invocation.place, reason));
        let calls =
            self.run_directly(invocation, &state) | self.run_tasks(invocation, &callees, &state);
        let inner =
            wrapped.into_iter().filter_map(|it| self.wrapped(it, invocation, index, &state));
        let inner = inner.reduce(Flow::or).filter(|_| status.is_none());
        if calls {
            return self.unforeseeable(state);
        }
        inner.or_else(|| self.shell(invocation, &state)).unwrap_or_else(|| {
            let mut state = state;
            if self.frame.captured {
                state.print(self.printed(invocation, output));
            }
            self.status(invocation, status, state)
        })
    }

    /// Whether `invocation` runs package scripts, make targets or their like.
    fn run_tasks(&mut self, invocation: &Invocation, callees: &[Callee], state: &State) -> bool {
        for callee in callees {
            let enter = |frame: &mut super::Frame| {
                let place = invocation.place.clone();
                frame.trail.push(Caller { place, callee: callee.description.clone() });
                if callee.ignores_failure {
                    frame.failure = Failure::Excused;
                }
            };
            let mut state = state.clone();
            if let Some(probe) = &callee.unless {
                state.edit().probes.push(probe.clone());
            }
            self.within(enter, |this| this.call(&callee.call, &state));
        }
        !callees.is_empty()
    }

    fn printed(&self, invocation: &Invocation, path: Option<PathBuf>) -> Stream {
        let line = |path: PathBuf| {
            Text::decoded(&format!("{}\n", path.display()), invocation.place.clone())
        };
        let known = match (invocation.program(), invocation.args()) {
            (Some("true" | "false" | ":"), _) => Some(Stream::Empty),
            (Some("cat"), []) | (Some("tee"), _) => Some(self.frame.input.clone()),
            (Some("cat"), [path]) => invocation.file(path).map(Stream::File),
            _ => path.map(line).or_else(|| self.programs.printed(invocation)).map(Stream::text),
        };
        known.unwrap_or(Stream::Unknown)
    }

    fn status(&mut self, invocation: &Invocation, told: Option<ExitStatus>, state: State) -> Flow {
        match told.or_else(|| self.known_status(invocation)) {
            Some(ExitStatus::Success) => Flow::success(state),
            Some(ExitStatus::Failure) => Flow::failure(state),
            Some(ExitStatus::Likely) => Flow::likely(state),
            Some(ExitStatus::Printed(advice)) => {
                self.note_discarded(DiscardedBy::Printed { advice }, &invocation.place);
                Flow::likely(state)
            }
            Some(ExitStatus::Reads(files)) if files.iter().all(|it| self.written.contains(it)) => {
                Flow::likely(state)
            }
            Some(ExitStatus::Reads(_)) | None => Flow::either(state),
        }
    }

    fn known_status(&mut self, invocation: &Invocation) -> Option<ExitStatus> {
        let args = invocation.args();
        match invocation.program()? {
            "true" | ":" | "echo" | "pwd" => Some(ExitStatus::Success),
            "false" => Some(ExitStatus::Failure),
            "wait" if args.is_empty() => Some(ExitStatus::Success),
            "printf" if !args.first()?.text.replace("%s", "").contains('%') => {
                Some(ExitStatus::Success)
            }
            "printf" | "umask" => Some(ExitStatus::Likely),
            "tee" => {
                self.written.extend(args.iter().map(|arg| arg.text.to_string()));
                Some(ExitStatus::Likely)
            }
            _ => None,
        }
    }

    /// Walks a command that `outer`, which is at `index` in the trace, takes as its operands.
    fn wrapped(
        &mut self,
        wrapped: Wrapped,
        outer: &Invocation,
        index: usize,
        state: &State,
    ) -> Option<Flow> {
        let mut inner = wrapped_by(outer, index, wrapped.argv)?;
        (inner.folder, inner.environment) = (wrapped.folder, wrapped.environment);
        if wrapped.is_module {
            inner.place = outer.place.clone();
        }
        let first = self.trace.invocations.len();
        let mut flow = if wrapped.is_code {
            let child = state.child(&inner, ShellOptions::default(), &[]);
            self.run_code(&joined(&inner.argv, &inner), None, child, state)
        } else {
            self.step(&inner.place, state.clone(), |this, state| this.spawn(&inner, state))
        };
        if wrapped.is_repeated {
            // What it is given for each input has no `$` of its own.
            self.note_listed_scripts(first, |word| !word.contains('$'));
            flow.add(Flow::on(self.unforeseeable(state.clone()).succeeded, Flow::success));
        }
        Some(if wrapped.is_transparent { flow } else { flow.or(Flow::either(state.clone())) })
    }
}
