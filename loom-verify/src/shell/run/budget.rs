//! The limits that keep one trace short, whatever the scripts do.

use std::cell::Cell;
use std::rc::Rc;

use super::{Flow, State, Walker};
use crate::source::Place;

/// How deep commands may nest, counted through functions, wrappers and scripts.
const DEPTH_LIMIT: usize = 100;
/// About how many commands one trace walks before it stops following calls. It reads as many
/// again of the scripts that it is already in.
const COMMAND_LIMIT: usize = 20_000;
/// The cost of one command. Handling one byte of a value costs 1.
const COMMAND_COST: usize = 200;

#[derive(Default)]
pub(super) struct Budget {
    depth: usize,
    /// Shared with every state.
    pub(super) spent: Rc<Cell<usize>>,
}

impl Budget {
    pub(super) fn spend(&mut self, cost: usize) {
        self.spent.update(|spent| spent.saturating_add(cost));
    }

    pub(super) fn steps(&self) -> usize {
        self.spent.get() / COMMAND_COST
    }

    /// Whether the walk is inside no command.
    pub(super) fn is_at_top(&self) -> bool {
        self.depth == 0
    }

    fn is_over(&self, commands: usize) -> bool {
        self.spent.get() > commands * COMMAND_COST
    }
}

impl Walker<'_> {
    /// Whether the walk may still take on work that the text's length does not bound.
    pub(super) fn can_afford(&mut self, place: &Place) -> bool {
        let is_over = self.budget.is_over(COMMAND_LIMIT);
        if is_over {
            self.give_up(place, format!("it takes more than {COMMAND_LIMIT} steps to follow"));
        }
        !is_over
    }

    /// Walks one command with `walk`. Past a limit it may do anything.
    pub(super) fn step(
        &mut self,
        place: &Place,
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        self.budget.spend(COMMAND_COST + state.size());
        if self.budget.depth >= DEPTH_LIMIT {
            self.give_up(place, format!("its calls nest more than {DEPTH_LIMIT} levels deep"));
            return Flow::either(state);
        }
        if self.budget.is_over(2 * COMMAND_LIMIT) && !self.can_afford(place) {
            return Flow::either(state);
        }
        self.budget.depth += 1;
        let flow = walk(self, state);
        self.budget.depth -= 1;
        flow
    }
}
