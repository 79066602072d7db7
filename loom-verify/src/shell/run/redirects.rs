//! What redirects do to a command's input, output and status.

use super::expand::Expander;
use super::{Flow, State, Stream, Walker};
use crate::repo::paths;
use crate::shell::syntax::Command;
use crate::shell::{Redirect, RedirectOperator};

impl Walker<'_> {
    pub(super) fn redirected_compound(&mut self, command: &Command, state: State) -> Flow {
        let mut expander = Expander::new(self, state);
        let redirects = expander.redirects(&command.redirects);
        let state = expander.state;
        self.note_loose(&redirects);
        let refused = self.exit_on_error(refusal(&redirects, &state));
        self.redirected(&redirects, state, |this, state| this.compound(command, state)).or(refused)
    }

    /// Keeps redirects that no invocation carries.
    pub(super) fn note_loose(&mut self, redirects: &[Redirect]) {
        if self.scope.trail.is_empty() {
            self.trace.redirects.extend_from_slice(redirects);
        }
    }

    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        if redirects.is_empty() {
            return walk(self, state);
        }
        let written = redirects.iter().filter(|redirect| redirect.operator.writes());
        self.written.extend(written.map(|redirect| redirect.target.text.to_string()));
        let input = redirects.iter().rev().find_map(|redirect| input(redirect, &state));
        let change = |scope: &mut super::Scope| {
            scope.captured &= !redirects.iter().any(diverts_output);
            scope.input = input.unwrap_or_else(|| scope.input.clone());
        };
        self.within(change, |this| walk(this, state))
    }
}

/// How a command ends when one of its files cannot be opened.
pub(super) fn refusal(redirects: &[Redirect], state: &State) -> Flow {
    let files = redirects.iter().filter(|redirect| !redirect.target.text.starts_with("/dev/"));
    files.fold(Flow::default(), |flow, redirect| match redirect.operator {
        RedirectOperator::Read => flow.or(Flow::failure(state.clone())),
        operator if operator.writes() => flow.or(Flow::accident(state.clone())),
        _ => flow,
    })
}

fn input(redirect: &Redirect, state: &State) -> Option<Stream> {
    let path = || Some(paths::join(state.folder.as_deref()?, redirect.target.known()?));
    match redirect.operator {
        _ if redirect.descriptor.unwrap_or(0) != 0 => None,
        RedirectOperator::Here => Some(Stream::text(redirect.target.text.clone())),
        RedirectOperator::Read => Some(path().map_or(Stream::Unknown, Stream::File)),
        RedirectOperator::CopyInput | RedirectOperator::ReadWrite => Some(Stream::Unknown),
        _ => None,
    }
}

fn diverts_output(redirect: &Redirect) -> bool {
    let is_output = redirect.operator.writes() || redirect.operator == RedirectOperator::CopyOutput;
    is_output && redirect.descriptor.unwrap_or(1) == 1
}
