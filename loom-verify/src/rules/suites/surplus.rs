//! Test runs that cost time and show nothing new.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::{FoundRun, criteria, suites};
use crate::Edit;
use crate::analysis::Analysis;
use crate::edit::remove_item;
use crate::plan::{Check, Runner, Stage, StageType};
use crate::rules::{Example, Findings, Rule};
use crate::shell::Environment;
use crate::tools::Coverage;
use crate::tools::js::{Action, JsCommand};

pub(super) const FULL_SUITE_OUTSIDE_IV: Rule = Rule {
    id: "full-suite-outside-iv",
    summary: "A stage other than integration-verify runs the whole test suite",
    explanation: "The stage pays for the whole suite at every attempt to complete, and fails on any \
        test that is not its own to mend. The integration-verify stage runs it anyway. `npm test` is \
        read from the package in the command's own folder.",
    bad: Example::stage("acceptance: [pytest -q]"),
    good: Example::stage("acceptance: [pytest -q tests/test_cart.py]"),
    check: full_suite_outside_iv,
    ..Rule::WARNING
};

fn full_suite_outside_iv(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (stage, runs) in
        criteria(analysis).filter(|(it, _)| it.kind != StageType::IntegrationVerify)
    {
        for suite in runs.into_iter().filter_map(|run| suites(run).next()) {
            let is_one_go_package = suite.tests.runner() == Runner::GoTest
                && suite.invocation.folder != suite.run.call.folder
                && suite.tests.options.operands.is_empty();
            if suite.tests.coverage_without(&["--skip"]) == Coverage::Full
                && !is_one_go_package
                && is_asked_for(&suite)
            {
                findings
                    .add(suite.invocation.origin().span, "this runs the whole test suite, which is the integration-verify stage's job")
                    .help("run only the tests of what this stage changes")
                    .stages([stage]);
            }
        }
    }
}

/// Whether the plan starts it directly or as `npm test`. Other scripts are the repository's choice.
fn is_asked_for(suite: &FoundRun<'_>) -> bool {
    let is_test_script = |js: &JsCommand| matches!(&js.action, Action::Run { script, .. } if script.text.as_str() == "test");
    suite.invocation.trail.is_empty() || suite.starter().is_some_and(is_test_script)
}

pub(super) const REDUNDANT_FILTERED_RUN: Rule = Rule {
    id: "redundant-filtered-run",
    fixable: true,
    summary: "A filtered test run repeats part of the stage's full run",
    explanation: "The full run has run those tests already. The rule is quiet if the two differ in \
        folder, variables, features or other options, if the filtered run takes in more (`--ignored`, \
        `--doc`), and if its output is judged.",
    bad: Example::stage("id: integration-verify\nacceptance: [cargo test, cargo test cart]"),
    good: Example::stage("id: integration-verify\nacceptance: [cargo test, cargo test --doc]"),
    check: redundant_filtered_run,
    ..Rule::HINT
};

fn redundant_filtered_run(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (stage, runs) in
        criteria(analysis).filter(|(it, _)| it.kind == StageType::IntegrationVerify)
    {
        let found: Vec<FoundRun<'_>> = runs.into_iter().flat_map(suites).collect();
        let with =
            |coverage: Coverage| found.iter().filter(move |it| it.tests.coverage() == coverage);
        let full: HashMap<Build<'_>, &FoundRun<'_>> =
            with(Coverage::Full).rev().map(|it| (Build::of(it), it)).collect();
        for suite in with(Coverage::Filtered).filter(|it| stands_alone(it)) {
            if let Some(full) = full.get(&Build::of(suite)).filter(|full| includes(full, suite)) {
                findings
                    .add(
                        suite.invocation.origin().span,
                        "the stage's full run includes these tests",
                    )
                    .help("remove this criterion")
                    .stages([stage])
                    .related(full.invocation.origin().clone(), "the full run")
                    .unsafe_fix("Remove the criterion", removal(suite, stage, analysis));
            }
        }
    }
}

/// What two runs must share to test the same build.
#[derive(PartialEq, Eq, Hash)]
struct Build<'a> {
    runner: Runner,
    folder: Option<&'a Path>,
    environment: &'a Environment,
    build: BTreeSet<(&'a str, Option<&'a str>)>,
}

impl<'a> Build<'a> {
    fn of(suite: &'a FoundRun<'_>) -> Self {
        let mut build = other_options(suite);
        build.retain(|(name, _)| suite.tests.builds_by(name));
        Self {
            runner: suite.tests.runner(),
            folder: suite.invocation.folder.as_deref(),
            environment: &suite.invocation.environment,
            build,
        }
    }
}

/// The options that are no filters, with their values.
fn other_options<'a>(suite: &'a FoundRun<'_>) -> BTreeSet<(&'a str, Option<&'a str>)> {
    let flags = suite.tests.options.flags.iter();
    let others = flags
        .filter(|it| suite.tests.left_by(it) != Coverage::Filtered && !it.is_any(&["--exact"]));
    others
        .map(|it| (it.name.as_str(), it.value.as_ref().map(|value| value.text.as_str())))
        .collect()
}

fn includes(full: &FoundRun<'_>, filtered: &FoundRun<'_>) -> bool {
    !filtered.tests.is_wider_than(full.tests)
        && other_options(filtered).is_subset(&other_options(full))
}

/// Whether the criterion asks nothing of the run but that it passes.
fn stands_alone(suite: &FoundRun<'_>) -> bool {
    suite.run.review.is_chain
        && !suite.run.check.is_some_and(Check::judges_output)
        && is_asked_for(suite)
}

/// Only of a criterion that is this run and nothing else.
fn removal(suite: &FoundRun<'_>, stage: &Stage, analysis: &Analysis<'_>) -> Option<Edit> {
    let is_alone = suite.run.written().filter(|it| it.wrapper.is_none()).count() == 1;
    remove_item(analysis.plan, &stage.acceptance, suite.run.command.filter(|_| is_alone)?)
}
