//! Which stage runs how much of the test suite.

mod missing;
mod surplus;
#[cfg(test)]
mod tests;

use super::Rule;
use crate::analysis::{Analysis, Run};
use crate::plan::Stage;
use crate::shell::Invocation;
use crate::tools::TestRun;
use crate::tools::js::JsCommand;

pub(super) use missing::add_suite;

pub(super) const RULES: &[Rule] = &[
    missing::IV_WITHOUT_FULL_SUITE,
    surplus::FULL_SUITE_OUTSIDE_IV,
    surplus::REDUNDANT_FILTERED_RUN,
];

/// A test run that a criterion leads to, directly or through scripts.
struct FoundRun<'a> {
    run: &'a Run<'a>,
    invocation: &'a Invocation,
    tests: &'a TestRun,
}

/// Each stage, with the runs of its criteria.
pub(super) fn criteria<'a>(
    analysis: &'a Analysis<'_>,
) -> impl Iterator<Item = (&'a Stage, Vec<&'a Run<'a>>)> {
    let mut runs = analysis.runs().iter().filter(|run| run.is_criterion()).peekable();
    analysis.plan.stages.iter().map(move |stage| {
        let is_own = |run: &&Run<'_>| run.stage.is_some_and(|it| it.index == stage.index);
        (stage, std::iter::from_fn(|| runs.next_if(is_own)).collect())
    })
}

fn suites<'a>(run: &'a Run<'a>) -> impl Iterator<Item = FoundRun<'a>> {
    run.steps.iter().filter(|step| !step.is_repeat).filter_map(move |step| {
        Some(FoundRun { run, invocation: &step.invocation, tests: step.tests.as_deref()? })
    })
}

impl<'a> FoundRun<'a> {
    /// The package manager that the plan starts it with, if one does.
    fn starter(&self) -> Option<&'a JsCommand> {
        let caller = self.invocation.trail.first()?;
        self.run.steps.iter().find(|it| it.invocation.place == caller.place)?.line.of()
    }
}
