//! Walks a script as a shell would, without running anything.
//!
//! Each step takes a [`State`] and gives a [`Flow`]: the state if it succeeds, and the state if it
//! fails. A side that cannot happen is absent, and code that only it would reach is not walked.

mod branches;
mod budget;
mod builtins;
mod calls;
mod expand;
mod flow;
mod lists;
mod loops;
mod pattern;
mod programs;
mod redirects;
mod simple;
mod state;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::PathBuf;

use super::program::Programs;
use super::{Arg, BashForm, Bashism, Call, Caller, Failure, Loss, LossKind, Trace, Untraced};
use crate::repo::Reader;
use crate::source::Place;
use budget::Budget;
use calls::Activation;
use flow::Flow;
use state::{State, Stream};

pub(crate) use programs::{is_shell, is_shell_script};

/// All that `call` may run, through its wrappers and into the repository.
pub(crate) fn trace(call: &Call, repo: &Reader<'_>, programs: &mut dyn Programs) -> Trace {
    let mut walker = Walker {
        repo,
        programs,
        trace: Trace::default(),
        budget: Budget::default(),
        scope: Scope::default(),
        jumps: Jumps::default(),
        active: Vec::new(),
        written: HashSet::new(),
        loss: None,
    };
    let flow = walker.call(call, None);
    walker.trace.review.drops_an_answer = walker.loss.is_some();
    walker.trace.review.cannot_fail = walker.why_it_cannot_fail(&flow, call);
    Trace { steps: walker.budget.steps(), ..walker.trace }
}

struct Walker<'a> {
    repo: &'a Reader<'a>,
    programs: &'a mut dyn Programs,
    trace: Trace,
    budget: Budget,
    scope: Scope,
    jumps: Jumps,
    /// The scripts and functions that are being walked, outermost first.
    active: Vec<Activation>,
    /// The files that earlier commands wrote, as they were named.
    written: HashSet<String>,
    /// The last place where the first script dropped a command's answer.
    loss: Option<Loss>,
}

/// What a command takes over from the commands around it.
#[derive(Clone, Default)]
struct Scope {
    trail: Vec<Caller>,
    /// `$0`.
    name: Option<PathBuf>,
    /// `$BASH_SOURCE`.
    file: Option<PathBuf>,
    /// Whether the shell is more than a POSIX `sh`.
    bash: bool,
    /// Whether the code is a file whose `#!` asks for bash, and a plain `sh` has been given it.
    wants_bash: bool,
    failure: Failure,
    negated: bool,
    /// Whether the status is tested, which turns `set -e` off.
    tested: bool,
    input: Stream,
    /// Whether a pipe or a substitution reads the output.
    captured: bool,
}

impl Scope {
    /// Whether the code is a command's own, and no file's.
    fn is_reviewed(&self) -> bool {
        self.trail.is_empty() && self.file.is_none()
    }
}

/// What waits for the end of the current process, function or loop.
#[derive(Default)]
struct Jumps {
    /// Those from before the first `trap`, whose variables nothing can read any more.
    early_exits: Flow,
    exits: Flow,
    traps: Vec<Arg>,
    returns: Flow,
    locals: Vec<String>,
    loops: Vec<loops::LoopJumps>,
}

impl Jumps {
    fn exit(&mut self, flow: Flow) {
        if self.traps.is_empty() {
            self.early_exits.add(flow.map(|state| state.ended()));
        } else {
            self.exits.add(flow);
        }
    }
}

impl Walker<'_> {
    /// Runs `walk` in a scope that `change` has adjusted.
    fn within<T>(
        &mut self,
        change: impl FnOnce(&mut Scope),
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = Box::new(self.scope.clone());
        change(&mut self.scope);
        let result = walk(self);
        self.scope = *outer;
        result
    }

    fn give_up(&mut self, place: &Place, reason: String) {
        let origin = self.scope.trail.first().map_or(place, |caller| &caller.place).clone();
        if self.trace.untraced.iter().all(|known| known.reason != reason) {
            self.trace.untraced.push(Untraced { origin, reason });
        }
    }

    /// Notes a form that a plain `sh` gets. A script that is written for `sh` is left alone.
    fn note_bashism(&mut self, bashism: Option<Bashism>) {
        let review = &mut self.trace.review;
        if self.scope.is_reviewed() {
            review.bashisms.extend(bashism);
        } else if self.scope.wants_bash
            && let Some(bashism) = bashism.filter(|it| it.form != BashForm::EchoEscapes)
            && review.bash_script.is_none()
        {
            review.bash_script = Some((self.scope.trail.clone(), bashism));
        }
    }

    fn lose(&mut self, kind: LossKind, place: &Place) {
        if self.scope.is_reviewed() {
            self.loss = Some(Loss { kind, place: place.clone() });
        }
    }

    /// Notes that `place` drops the failure of `flow`, if it has one.
    fn drop_failure(&mut self, flow: &Flow, kind: LossKind, place: &Place) {
        if flow.can_fail() {
            self.lose(kind, place);
        }
    }

    /// A lone `cd src` checks something. Beside a dropped answer, its failure is beside the point.
    fn why_it_cannot_fail(&mut self, flow: &Flow, call: &Call) -> Option<Loss> {
        if flow.can_fail() || flow.succeeded.is_none() || !self.trace.untraced.is_empty() {
            return None;
        }
        let nothing_checked =
            || Loss { kind: LossKind::NothingChecked, place: call.script.place() };
        self.loss.take().or_else(|| flow.failed.is_none().then(nothing_checked))
    }
}
