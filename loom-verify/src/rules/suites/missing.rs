//! An integration-verify stage that never runs the whole suite.

use std::collections::HashSet;
use std::path::Path;

use super::{FoundRun, criteria, suites};
use crate::analysis::{Analysis, Run, Step};
use crate::edit::add_to_stage;
use crate::plan::{Stage, StageType};
use crate::repo::Reader;
use crate::rules::{Example, Findings, Rule};
use crate::shell::Invocation;
use crate::tools::cargo::crates_below;
use crate::tools::go::leaves_out_packages;
use crate::tools::js::{Action, JsCommand, Selection, names_all_tests};
use crate::tools::{Coverage, Effect, Packages, TASK_RUNNERS, script_of};
use crate::{Fix, Span};

pub(super) const IV_WITHOUT_FULL_SUITE: Rule = Rule {
    id: "iv-without-full-suite",
    rests_on_working_dir: true,
    fixable: true,
    summary: "An integration-verify stage never runs the whole test suite",
    explanation: "This stage is the only one that sees all the work together, and loom demands an \
        unfiltered test run in it. Runs are followed through wrappers, make targets and scripts, and \
        a script or task that is named like a suite and cannot be seen into is trusted. A run that \
        loom accepts but that executes nothing (`--no-run`, `-DskipTests`), or only some of several \
        packages, is a warning. Version 1 plans are left alone.",
    bad: Example::stage("id: integration-verify\nacceptance: [cargo test cart]")
        .with_files(&[("Cargo.toml", "[package]")]),
    good: Example::stage("id: integration-verify\nacceptance: [cargo test]")
        .with_files(&[("Cargo.toml", "[package]")]),
    check: iv_without_full_suite,
    ..Rule::ERROR
};

fn iv_without_full_suite(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (plan, repo) = (analysis.plan, analysis.repo);
    for (stage, runs) in criteria(analysis).filter(|_| !plan.is_version_1()) {
        if stage.kind != StageType::IntegrationVerify || plan.is_damaged(stage.node.span) {
            continue;
        }
        let found: Vec<FoundRun<'_>> = runs.iter().flat_map(|run| suites(run)).collect();
        if !takes_in_all(&found, repo) && !runs.iter().any(|run| may_hide_a_suite(run)) {
            report(stage, &found, analysis, findings);
        }
    }
}

fn report(stage: &Stage, found: &[FoundRun<'_>], analysis: &Analysis<'_>, findings: &mut Findings) {
    let draft = match found.iter().min_by_key(|it| (!loom_accepts(it), it.tests.coverage())) {
        Some(widest) => findings
            .add(widest.invocation.origin().span, shortcoming(widest))
            .warning_unless(!loom_accepts(widest)),
        None => findings.add(
            stage.acceptance.key().unwrap_or_else(|| stage.span()),
            "loom refuses the plan: no criterion of this integration-verify stage is a test run that it knows",
        ),
    };
    draft
        .help("add a criterion that runs every test, with no filter")
        .stages([stage])
        .fix(add_suite(stage, analysis));
}

fn shortcoming(suite: &FoundRun<'_>) -> &'static str {
    match suite.tests.coverage() {
        Coverage::Nothing => "this runs no test, and no other criterion runs the whole suite",
        Coverage::Filtered => "this run is filtered, and no other criterion runs the whole suite",
        _ => "this tests only some of the packages, and no other criterion runs the whole suite",
    }
}

/// loom looks for filters alone.
fn loom_accepts(suite: &FoundRun<'_>) -> bool {
    let tests = &suite.tests;
    tests.options.flags.iter().all(|flag| tests.left_by(flag) != Coverage::Filtered)
        && (tests.coverage() < Coverage::Filtered
            || tests.options.operands.iter().all(|it| it.text.starts_with("./...")))
}

pub(in crate::rules) fn add_suite(stage: &Stage, analysis: &Analysis<'_>) -> Option<Fix> {
    let (packages, folder) = (Packages::of(analysis.repo), analysis.folder_of(stage));
    let command = packages.suite_in(&folder)?.command;
    let edits = add_to_stage(analysis.plan, stage, "acceptance", &[&command])?;
    Some(Fix::unsafe_edits(format!("Add `{command}`"), edits))
}

fn takes_in_all(found: &[FoundRun<'_>], repo: &Reader<'_>) -> bool {
    let named: HashSet<&str> = found
        .iter()
        .filter(|it| it.tests.coverage() == Coverage::Packages)
        .flat_map(|it| it.tests.packages())
        .map(|it| it.text.as_str())
        .collect();
    found.iter().any(|suite| match (suite.tests.coverage(), suite.invocation.folder.as_deref()) {
        (Coverage::Filtered, Some(folder)) if suite.starter().is_some() => {
            names_all_tests(suite.tests, folder, repo) && !is_one_js_package(suite, found, repo)
        }
        (Coverage::Filtered | Coverage::Nothing, _) => false,
        (_, None) => true,
        (Coverage::Packages, Some(folder)) => named.len() >= crates_below(folder, repo),
        (_, Some(folder)) => {
            !leaves_out_packages(suite.tests, folder, repo)
                && !is_one_js_package(suite, found, repo)
        }
    })
}

/// Whether a workspace filter chose the package, and other packages have tests that nothing runs.
fn is_one_js_package(suite: &FoundRun<'_>, found: &[FoundRun<'_>], repo: &Reader<'_>) -> bool {
    let is_filtered =
        |js: &JsCommand| !matches!(js.selection, Selection::Nearest | Selection::All { .. });
    if !suite.starter().is_some_and(is_filtered) {
        return false;
    }
    let tested: HashSet<&Path> =
        found.iter().filter_map(|it| it.invocation.folder.as_deref()).collect();
    let is_left_out = |folder: &Path| folder != repo.top() && !tested.contains(folder);
    Packages::of(repo).suites().any(|(project, other)| {
        other.runner == suite.tests.runner() && is_left_out(&project.folder)
    })
}

/// Words in the name of a task, a script or a program that suggest a whole suite.
const SUITE_WORDS: &[&str] =
    &["test", "tests", "spec", "specs", "ci", "verify", "all", "e2e", "tox", "nox", "bats"];

/// Whether `run` starts something that may be a suite, and in which no known runner was found.
fn may_hide_a_suite(run: &Run<'_>) -> bool {
    let followed: HashSet<Span> =
        run.invocations().filter_map(|it| it.trail.first()).map(|it| it.place.span).collect();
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
    let operands = || invocation.operands();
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
