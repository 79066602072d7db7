//! Walks a script as a shell would, without running anything.
//!
//! Each step takes a [`State`] and gives a [`Flow`]: the state if it succeeds, and the state if it
//! fails. A side that cannot happen is absent, and code that only it would reach is not walked.

mod builtins;
mod commands;
mod conditions;
mod control;
mod expand;
mod fields;
mod options;
mod pattern;
mod programs;
mod scripts;
mod state;
#[cfg(test)]
mod tests;
mod variables;

use std::cell::Cell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::program::Programs;
use super::{
    Arg, Assignment, BashForm, Bashism, Call, Caller, Discarded, DiscardedBy, Failure, Invocation,
    Redirect, Review,
};
use crate::repo::Reader;
use crate::source::{Place, SourceFile};
use scripts::Activation;
use state::{Flow, State, Stream};

pub(crate) use builtins::joined;
pub(crate) use scripts::{is_shell, is_shell_script};

/// How deep commands may nest, counted through functions, wrappers and scripts.
const DEPTH_LIMIT: usize = 100;
/// About how many commands one trace walks before it stops following calls. It reads as many
/// again of the scripts that it is already in.
const COMMAND_LIMIT: usize = 20_000;
/// The cost of one command. Handling one byte of a value costs 1.
const COMMAND_COST: usize = 200;

/// All that a [`Call`] may run, in the order it would.
#[derive(Debug, Default)]
pub(crate) struct Trace {
    pub(crate) invocations: Vec<Invocation>,
    pub(crate) untraced: Vec<Untraced>,
    /// The scripts and task files that it was read from. One may come several times.
    pub(crate) files: Vec<Arc<SourceFile>>,
    /// The first script's assignments that stand before no command.
    pub(crate) assignments: Vec<Assignment>,
    /// The first script's redirects that belong to no simple command.
    pub(crate) redirects: Vec<Redirect>,
    pub(crate) review: Review,
    /// The work that it took, counted in commands.
    pub(crate) steps: usize,
}

/// Something that a command runs, and that was not looked into.
#[derive(Clone, Debug)]
pub(crate) struct Untraced {
    /// The place in the first script that leads to it.
    pub(crate) origin: Place,
    /// A clause that says why: "it nests more than 64 levels deep".
    pub(crate) reason: String,
}

/// All that `call` may run, through its wrappers and into the repository.
pub(crate) fn trace(call: &Call, repo: &Reader<'_>, programs: &mut dyn Programs) -> Trace {
    let (mut walker, flow) = Walker::walk(call, Frame::default(), repo, programs);
    walker.trace.review.cannot_succeed = flow.succeeded.is_none();
    walker.trace.review.drops_an_answer = walker.discarded.is_some();
    walker.trace.review.cannot_fail = walker.why_it_cannot_fail(&flow, call);
    Trace { steps: walker.spent.get() / COMMAND_COST, ..walker.trace }
}

/// What `call` prints, without its last line breaks, and the work that it took to tell.
pub(crate) fn output(
    call: &Call,
    repo: &Reader<'_>,
    programs: &mut dyn Programs,
) -> (String, usize) {
    let frame = Frame { captured: true, ..Frame::default() };
    let (walker, flow) = Walker::walk(call, frame, repo, programs);
    let depends_on_status =
        flow.can_fail() && flow.clone().merged().is_some_and(|it| it.output == Stream::Unknown);
    let text = match flow.succeeded.as_ref().filter(|_| depends_on_status) {
        None => flow.printed(),
        // The program that `command -v` has found is in some folder, if it is anywhere.
        Some(found) if !found.probes.is_empty() => format!("{}/{}", Arg::UNKNOWN, flow.printed()),
        Some(_) => Arg::UNKNOWN.into(),
    };
    (text, walker.spent.get())
}

struct Walker<'a> {
    repo: &'a Reader<'a>,
    programs: &'a mut dyn Programs,
    answers: &'a [(Invocation, bool)],
    trace: Trace,
    /// How deep the commands that are being walked nest.
    depth: usize,
    /// The work so far, which every state shares.
    spent: Rc<Cell<usize>>,
    frame: Frame,
    jumps: Jumps,
    /// The scripts and functions that are being walked, outermost first.
    active: Vec<Activation>,
    /// The files that earlier commands wrote, as they were named.
    written: HashSet<String>,
    /// The last place where the first script dropped a command's answer.
    discarded: Option<Discarded>,
}

/// What a command takes over from the commands around it.
#[derive(Clone, Default)]
struct Frame {
    trail: Vec<Caller>,
    /// `$0`.
    name: Option<PathBuf>,
    /// `$BASH_SOURCE`.
    file: Option<PathBuf>,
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

impl Frame {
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
    loops: Vec<control::LoopJumps>,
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

impl<'a> Walker<'a> {
    fn walk(
        call: &'a Call,
        frame: Frame,
        repo: &'a Reader<'a>,
        programs: &'a mut dyn Programs,
    ) -> (Self, Flow) {
        let loom = State::default();
        let mut walker = Self {
            repo,
            programs,
            answers: &call.answers,
            trace: Trace::default(),
            depth: 0,
            spent: Rc::clone(&loom.work),
            frame,
            jumps: Jumps::default(),
            active: Vec::new(),
            written: HashSet::new(),
            discarded: None,
        };
        let flow = walker.call(call, &loom);
        (walker, flow)
    }

    /// Runs `walk` in a frame that `change` has adjusted.
    fn within<T>(
        &mut self,
        change: impl FnOnce(&mut Frame),
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = Box::new(self.frame.clone());
        change(&mut self.frame);
        let result = walk(self);
        self.frame = *outer;
        result
    }

    fn give_up(&mut self, place: &Place, reason: String) {
        let origin = self.frame.trail.first().map_or(place, |caller| &caller.place).clone();
        if self.trace.untraced.iter().all(|known| known.reason != reason) {
            self.trace.untraced.push(Untraced { origin, reason });
        }
    }

    /// Notes a form that a plain `sh` gets. A script that is written for `sh` is left alone.
    fn note_bashism(&mut self, bashism: Option<Bashism>) {
        let review = &mut self.trace.review;
        if self.frame.is_reviewed() {
            review.bashisms.extend(bashism);
        } else if self.frame.wants_bash
            && let Some(bashism) = bashism.filter(|it| it.form != BashForm::EchoEscapes)
            && review.bash_script.is_none()
        {
            review.bash_script = Some((self.frame.trail.clone(), bashism));
        }
    }

    fn note_discarded(&mut self, kind: DiscardedBy, place: &Place) {
        if self.frame.is_reviewed() {
            self.discarded = Some(Discarded { kind, place: place.clone() });
        }
    }

    /// Notes that `place` drops the failure of `flow`, if it has one.
    fn discard_failure(&mut self, flow: &Flow, kind: DiscardedBy, place: &Place) {
        if flow.can_fail() {
            self.note_discarded(kind, place);
        }
    }

    /// A lone `cd src` checks something. Beside a dropped answer, its failure is beside the point.
    fn why_it_cannot_fail(&mut self, flow: &Flow, call: &Call) -> Option<Discarded> {
        if flow.can_fail() || flow.succeeded.is_none() || !self.trace.untraced.is_empty() {
            return None;
        }
        let nothing_checked =
            || Discarded { kind: DiscardedBy::NothingChecked, place: call.script.place() };
        self.discarded.take().or_else(|| flow.failed.is_none().then(nothing_checked))
    }

    fn spend(&self, cost: usize) {
        self.spent.update(|spent| spent.saturating_add(cost));
    }

    /// Whether the walk may still take on work that the text's length does not bound.
    fn can_afford(&mut self, place: &Place) -> bool {
        let is_over = self.spent.get() > COMMAND_LIMIT * COMMAND_COST;
        if is_over {
            self.give_up(place, format!("it takes more than {COMMAND_LIMIT} steps to follow"));
        }
        !is_over
    }

    /// Walks one command with `walk`. Past a limit it may do anything.
    fn step(
        &mut self,
        place: &Place,
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        self.spend(COMMAND_COST + state.probes.len() + state.pushed_folders.len());
        if self.depth >= DEPTH_LIMIT {
            self.give_up(place, format!("its calls nest more than {DEPTH_LIMIT} levels deep"));
            return Flow::either(state);
        }
        if self.spent.get() > 2 * COMMAND_LIMIT * COMMAND_COST && !self.can_afford(place) {
            return Flow::either(state);
        }
        self.depth += 1;
        let flow = walk(self, state);
        self.depth -= 1;
        flow
    }
}
