//! What is wrong with a command as shell, whatever programs it runs.

mod verdict;

pub(crate) use verdict::ShellSyntaxError;
pub(super) use verdict::syntax_error;

use super::Caller;
use super::syntax::{Bashism, CommandKind, Connector, Pipeline, Statement};
use crate::source::{Place, Span, Text};

/// Covers the first script of a trace and the text that it gives to `sh -c` or `eval`, but no
/// script of the repository.
#[derive(Debug, Default)]
pub(crate) struct Review {
    pub(crate) syntax_error: Option<ShellSyntaxError>,
    /// The forms that only bash has, where a plain `sh` gets them.
    pub(crate) bashisms: Vec<Bashism>,
    /// The calls that lead to a bash script which `sh` is given, and its first such form.
    pub(crate) bash_script: Option<(Vec<Caller>, Bashism)>,
    /// The unquoted stretches of its words that are more than ASCII.
    pub(crate) unquoted_unicode: Vec<Text>,
    /// Whether it is only simple commands joined by `&&`, in parentheses or not, so that it
    /// passes if each of them does.
    pub(crate) is_chain: bool,
    /// The pipelines that have only the status of their last command.
    pub(crate) pipes: Vec<Span>,
    /// Whether some command's failure is dropped on the way, even if another can fail it.
    pub(crate) drops_an_answer: bool,
    pub(crate) cannot_succeed: bool,
    /// Why it succeeds whatever its commands find, if it does.
    pub(crate) cannot_fail: Option<Discarded>,
}

pub(super) fn is_chain(script: &[Statement]) -> bool {
    let is_link = |pipeline: &Pipeline| match pipeline.sole() {
        Some(CommandKind::Subshell(inner)) => is_chain(inner),
        kind => matches!(kind, Some(CommandKind::Simple(_))),
    };
    matches!(script, [only] if only.background.is_none()
        && only.rest.iter().all(|(connector, _)| *connector == Connector::And)
        && only.pipelines().all(is_link))
}

/// Where a failure is discarded on its way to the exit status.
#[derive(Clone, Debug)]
pub(crate) struct Discarded {
    pub(crate) kind: DiscardedBy,
    pub(crate) place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DiscardedBy {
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
