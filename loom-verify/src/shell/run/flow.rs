//! The two ways in which a command can end.

use super::State;

/// Both sides are absent after `exit`, `return` or `break`.
#[derive(Clone, Default)]
pub(super) struct Flow {
    pub(super) succeeded: Option<State>,
    pub(super) failed: Option<State>,
}

impl Flow {
    pub(super) fn success(state: State) -> Self {
        Self { succeeded: Some(state.with_status(true)), failed: None }
    }

    pub(super) fn failure(state: State) -> Self {
        Self { succeeded: None, failed: Some(state.with_status(false)) }
    }

    pub(super) fn either(state: State) -> Self {
        Self::success(state.clone()).or(Self::failure(state))
    }

    /// Fails only by accident, as `cd` and `tee` do.
    pub(super) fn likely(state: State) -> Self {
        Self::accident(state.clone()).or(Self::success(state))
    }

    pub(super) fn accident(mut state: State) -> Self {
        state.edit().accidental = true;
        Self::failure(state)
    }

    pub(super) fn of(state: State, succeeds: Option<bool>) -> Self {
        match succeeds {
            Some(true) => Self::success(state),
            Some(false) => Self::failure(state),
            None => Self::either(state),
        }
    }

    /// Either of two flows.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            succeeded: State::join(self.succeeded, other.succeeded),
            failed: State::join(self.failed, other.failed),
        }
    }

    pub(super) fn add(&mut self, other: Self) {
        *self = std::mem::take(self).or(other);
    }

    pub(super) fn negated(self) -> Self {
        Self::on(self.failed, Self::success).or(Self::on(self.succeeded, Self::failure))
    }

    /// Goes on from `state`, if it can be reached.
    pub(super) fn on(state: Option<State>, next: impl FnOnce(State) -> Self) -> Self {
        state.map(next).unwrap_or_default()
    }

    /// The state afterwards, whatever the status.
    pub(super) fn merged(self) -> Option<State> {
        State::join(self.succeeded, self.failed)
    }

    pub(super) fn map(self, change: impl Fn(State) -> State) -> Self {
        Self { succeeded: self.succeeded.map(&change), failed: self.failed.map(&change) }
    }

    /// Whether it can fail other than by accident.
    pub(super) fn can_fail(&self) -> bool {
        self.failed.as_ref().is_some_and(|state| !state.accidental)
    }
}
