//! The limits that keep a whole plan's analysis small. Each command has its own in `shell`.

use std::cell::Cell;

use crate::shell::{Call, Trace};

/// About 160 MB, or a plan of 1 MiB that is all everyday commands.
const WORD_LIMIT: usize = 700_000;
/// An invocation takes as much memory as this many words, and so does a run.
const OVERHEAD_IN_WORDS: usize = 8;
/// A script takes as much as a word for this many bytes, with its map to the source.
const BYTES_PER_WORD: usize = 16;
const STEP_LIMIT: usize = 150_000;

/// Why a run past the limits was not traced.
pub(super) const PLAN_TOO_COSTLY: &str =
    "the plan's earlier commands are too many to follow, so this and later ones were left out";

#[derive(Default)]
pub(super) struct Allowance {
    words: Cell<usize>,
    steps: Cell<usize>,
}

impl Allowance {
    pub(super) fn is_used_up(&self) -> bool {
        self.words.get() > WORD_LIMIT || self.steps.get() > STEP_LIMIT
    }

    pub(super) fn charge(&self, call: &Call, trace: &Trace) {
        let kept =
            trace.invocations.iter().map(|it| OVERHEAD_IN_WORDS + it.argv.len() + it.trail.len());
        let script = call.script.len() / BYTES_PER_WORD;
        self.words.update(|words| words + OVERHEAD_IN_WORDS + script + kept.sum::<usize>());
        self.steps.update(|steps| steps + trace.steps);
    }
}
