//! What a command really runs.
//!
//! `syntax` lowers tree-sitter's tree into our own model. `run` walks that model as a shell would
//! and yields [`Invocation`]s. [`Programs`] says what each program goes on to run.
//! `review` says what is wrong with a command as shell.

mod invocation;
mod program;
mod review;
mod run;
pub(crate) mod syntax;
#[cfg(test)]
pub(crate) mod testing;

pub(crate) use invocation::{
    Arg, Assignment, Call, Caller, Environment, Failure, InheritedVariable, Invocation, Probe,
    ProbeKind, Redirect,
};
pub(crate) use program::{Behaviour, Callee, ExitStatus, Programs, Wrapped};
pub(crate) use review::{Discarded, DiscardedBy, Review};
pub(crate) use run::{Trace, Untraced, is_shell, is_shell_script, joined, output, trace};
pub(crate) use syntax::{BashForm, Bashism, RedirectOperator};
