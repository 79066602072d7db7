//! Commands that may run a suite with a runner that is not known.

use std::collections::HashSet;

use super::suites;
use crate::Span;
use crate::analysis::{Run, Step};
use crate::shell::Invocation;
use crate::tools::js::{Action, JsCommand};
use crate::tools::{Effect, TASK_RUNNERS, script_of};

/// Words in the name of a task, a script or a program that suggest a whole suite.
const SUITE_WORDS: &[&str] =
    &["test", "tests", "spec", "specs", "ci", "verify", "all", "e2e", "tox", "nox", "bats"];

/// Whether `run` starts something that may be a suite, and in which no known runner was found.
pub(super) fn may_hide_a_suite(run: &Run<'_>) -> bool {
    let invocations = || run.steps.iter().map(|step| &step.invocation);
    let followed: HashSet<Span> =
        invocations().filter_map(|it| it.trail.first()).map(|it| it.place.span).collect();
    // A wrapper ends where the command that it wraps does.
    let explained: HashSet<usize> = suites(run).map(|it| it.invocation.origin().span.end).collect();
    let is_unexplained =
        |it: &Invocation| it.trail.is_empty() && !explained.contains(&it.place.span.end);
    let mut unexplained = run.steps.iter().filter(|it| is_unexplained(&it.invocation));
    !run.untraced.is_empty()
        || unexplained.any(|it| may_be_a_suite(it, followed.contains(&it.invocation.place.span)))
}

fn may_be_a_suite(step: &Step, is_followed: bool) -> bool {
    let invocation = &step.invocation;
    let Some(program) = invocation.program() else { return true };
    let is_named = |text: &str| {
        text.split(|it: char| !it.is_alphanumeric()).any(|it| SUITE_WORDS.contains(&it))
    };
    let operands = || invocation.args().iter().filter(|it| !it.text.starts_with('-'));
    if let Some(Action::Run { script, .. }) = step.line.of::<JsCommand>().map(|it| &it.action) {
        return is_named(&script.text);
    }
    match script_of(invocation) {
        Some(script) if !script.text.contains("/.bin/") => is_named(&script.text) || !is_followed,
        _ if TASK_RUNNERS.contains(&program) => {
            operands().any(|it| is_named(&it.text) || it.text.as_str() == "check")
                || (!is_followed && operands().count() == 0)
        }
        _ => {
            step.effect() == Effect::Anything
                && (is_named(program) || operands().take(2).any(|it| it.text.as_str() == "test"))
        }
    }
}
