//! Why a command's exit status says nothing.

use crate::source::Place;

/// Where an answer gets lost on its way to the exit status.
#[derive(Clone, Debug)]
pub(crate) struct Loss {
    pub(crate) kind: LossKind,
    pub(crate) place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LossKind {
    /// At the last command of a pipeline: `make | tail`.
    Pipe,
    /// At what follows `||`: `make || echo skipped`.
    Fallback,
    /// At the next statement: `make; echo done`.
    Sequence,
    /// At the `&` of `make &`.
    Background,
    /// At an `if` or a loop, none of whose branches fails.
    Condition,
    /// At the substitution in `echo "$(make)"`.
    Substitution,
    /// At a program that only prints its answer: `gofmt -l .`.
    Printed {
        /// How to make it fail, as a finding's help.
        advice: &'static str,
    },
    /// At the whole command: `echo done`.
    NothingChecked,
}
