//! Keeps a cyclic or explosive build file from taking unbounded time, memory or stack.

use super::Callee;
use super::script_text::UNKNOWN_WORD;
use crate::shell::Invocation;
use crate::source::Text;

/// Counted in bytes produced. Each step also costs [`STEP`].
const WORK_LIMIT: usize = 16 << 20;
const STEP: usize = 64;
const DEPTH_LIMIT: usize = 64;

#[derive(Default)]
pub(super) struct Budget {
    spent: usize,
    depth: usize,
    exceeded: bool,
}

impl Budget {
    /// Whether a step that handles this many bytes is affordable.
    pub(super) fn spend(&mut self, bytes: usize) -> bool {
        self.spent = self.spent.saturating_add(bytes).saturating_add(STEP);
        self.exceeded |= self.spent > WORK_LIMIT;
        self.spent <= WORK_LIMIT
    }

    /// Whether one more level is affordable. If it is, [`Self::leave`] must follow.
    pub(super) fn enter(&mut self) -> bool {
        self.exceeded |= self.depth == DEPTH_LIMIT;
        let affordable = self.depth < DEPTH_LIMIT && self.spend(0);
        self.depth += usize::from(affordable);
        affordable
    }

    pub(super) fn leave(&mut self) {
        self.depth -= 1;
    }

    /// An unknown command that stands for whatever was cut off.
    pub(super) fn remainder(&self, runner: &Invocation) -> Option<Callee> {
        self.exceeded.then(|| {
        let reason = format!("its build file nests more than {DEPTH_LIMIT} levels deep, or expands to more than {} MiB", WORK_LIMIT >> 20);
        let script = Text::decoded(UNKNOWN_WORD, runner.place.clone());
        Callee { is_remainder: true, ..Callee::new(reason, script, runner) }
        })
    }
}
