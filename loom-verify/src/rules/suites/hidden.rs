//! Commands that may run a suite with a runner that is not known.

use std::collections::HashSet;

use super::suites;
use crate::Span;
use crate::analysis::Run;
use crate::repo::Reader;
use crate::shell::Invocation;
use crate::shell::tools::js::{Action, JsCommand};
use crate::shell::tools::{Effect, effect_of, script_of};

/// Words in the name of a task, a script or a program that suggest a whole suite.
const SUITE_WORDS: &[&str] =
    &["test", "tests", "spec", "specs", "ci", "verify", "all", "e2e", "tox", "nox", "bats"];
const TASK_RUNNERS: &[&str] = &["make", "gmake", "just", "task", "rake", "mage"];

/// Whether `run` starts something that may be a suite, and in which no known runner was found.
pub(super) fn may_hide_a_suite(run: &Run<'_>, repo: &Reader<'_>) -> bool {
    let invocations = || run.steps.iter().map(|step| &step.invocation);
    let followed: HashSet<Span> =
        invocations().filter_map(|it| it.trail.first()).map(|it| it.place.span).collect();
    // A wrapper ends where the command that it wraps does.
    let explained: HashSet<usize> = suites(run).map(|it| it.invocation.origin().span.end).collect();
    let mut unexplained =
        invocations().filter(|it| it.trail.is_empty() && !explained.contains(&it.place.span.end));
    !run.untraced.is_empty()
        || unexplained.any(|it| may_be_a_suite(it, followed.contains(&it.place.span), repo))
}

fn may_be_a_suite(invocation: &Invocation, is_followed: bool, repo: &Reader<'_>) -> bool {
    let Some(program) = invocation.program() else { return true };
    let is_named = |text: &str| {
        text.split(|it: char| !it.is_alphanumeric()).any(|it| SUITE_WORDS.contains(&it))
    };
    let operands = || invocation.args().iter().filter(|it| !it.text.starts_with('-'));
    if let Some(Action::Run { script, .. }) = JsCommand::read(invocation, repo).map(|it| it.action)
    {
        return is_named(&script.text);
    }
    match script_of(invocation) {
        Some(script) if !script.text.contains("/.bin/") => is_named(&script.text) || !is_followed,
        _ if TASK_RUNNERS.contains(&program) => {
            operands().any(|it| is_named(&it.text) || it.text.as_str() == "check")
                || (!is_followed && operands().count() == 0)
        }
        _ => {
            effect_of(invocation) == Effect::Anything
                && (is_named(program) || operands().take(2).any(|it| it.text.as_str() == "test"))
        }
    }
}
