use std::collections::HashSet;
use std::path::Path;

use super::{Suite, criteria, suites};
use crate::analysis::{Analysis, Run};
use crate::fix::{Fresh, extend_list};
use crate::plan::{Stage, StageType};
use crate::repo::Reader;
use crate::rules::{Example, Findings, Rule};
use crate::shell::Invocation;
use crate::shell::tools::js::{Action, JsCommand, Selection};
use crate::shell::tools::{Coverage, Effect, effect_of, is_listed, script_of};
use crate::{Fix, Severity};

/// Words in the name of a task, a script or a program that suggest a whole suite.
const SUITE_WORDS: &str = "test tests spec specs ci verify all e2e tox nox bats";
const TASK_RUNNERS: &str = "make gmake just task rake mage";

pub(super) const IV_WITHOUT_FULL_SUITE: Rule = Rule {
    id: "iv-without-full-suite",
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
    let plan = analysis.plan;
    let mut criteria = criteria(analysis).peekable();
    for stage in plan.stages.iter().filter(|_| !plan.is_version_1()) {
        let runs = criteria
            .next_if(|(it, _)| it.index == stage.index)
            .map(|(_, runs)| runs)
            .unwrap_or_default();
        if stage.kind != StageType::IntegrationVerify || plan.is_damaged(stage.node.span) {
            continue;
        }
        let found: Vec<Suite<'_>> = runs.iter().flat_map(|run| suites(run)).collect();
        if takes_in_all(&found, analysis.repo)
            || runs.iter().any(|it| may_hide_a_suite(it, analysis.repo))
        {
            continue;
        }
        let widest = found.iter().min_by_key(|it| (!loom_accepts(it), it.tests.coverage()));
        let draft = match widest {
            Some(suite) => findings
                .add(suite.invocation.origin().span, shortcoming(suite))
                .severity(if loom_accepts(suite) { Severity::Warning } else { Severity::Error }),
            None => findings.add(
                stage.acceptance.key().unwrap_or_else(|| stage.span()),
                "no criterion of this integration-verify stage runs the test suite",
            ),
        };
        draft
            .help("add a criterion that runs every test, with no filter")
            .stages([stage])
            .fix(add_suite(stage, analysis));
    }
}

fn shortcoming(suite: &Suite<'_>) -> &'static str {
    match suite.tests.coverage() {
        Coverage::Nothing => "this runs no test, and no other criterion runs the whole suite",
        Coverage::Filtered => "this run is filtered, and no other criterion runs the whole suite",
        _ => "this tests only some of the packages, and no other criterion runs the whole suite",
    }
}

/// loom looks for filters alone.
fn loom_accepts(suite: &Suite<'_>) -> bool {
    let tests = &suite.tests;
    tests.options.flags.iter().all(|flag| tests.left_by(flag) != Coverage::Filtered)
        && (tests.coverage() < Coverage::Filtered
            || tests.options.operands.iter().all(|it| it.text.starts_with("./...")))
}

fn takes_in_all(found: &[Suite<'_>], repo: &Reader<'_>) -> bool {
    let named: HashSet<&str> = found
        .iter()
        .filter(|it| it.tests.coverage() == Coverage::Packages)
        .flat_map(|it| it.tests.options.values(&["-p", "--package"]))
        .map(|it| it.text.as_str())
        .collect();
    found.iter().any(|suite| match (suite.tests.coverage(), suite.invocation.folder.as_deref()) {
        (Coverage::Filtered | Coverage::Nothing, _) => false,
        (_, None) => true,
        (Coverage::Packages, Some(folder)) => named.len() >= crates_below(folder, repo),
        (_, Some(folder)) => {
            !leaves_out_go_packages(suite, folder, repo) && !is_one_js_package(suite, found, repo)
        }
    })
}

fn crates_below(folder: &Path, repo: &Reader<'_>) -> usize {
    let manifests = repo
        .committed_files(folder)
        .filter(|it| it.ends_with("Cargo.toml") && !it.contains("fixtures/"));
    let is_package = |path: &&str| {
        repo.read(&repo.top().join(path)).is_some_and(|it| it.text().contains("[package]"))
    };
    manifests.filter(is_package).count()
}

/// Without `./...`, go tests only the package in the current folder.
fn leaves_out_go_packages(suite: &Suite<'_>, folder: &Path, repo: &Reader<'_>) -> bool {
    let options = &suite.tests.options;
    let is_deeper = |path: &str| repo.top().join(path).parent() != Some(folder);
    suite.tests.runner() == "go-test"
        && !options.has(&["-C"])
        && !options.operands.iter().any(|it| it.text.ends_with("..."))
        && repo.committed_files(folder).any(|path| path.ends_with("_test.go") && is_deeper(path))
}

/// Whether a workspace filter chose the package, and other packages have tests that nothing runs.
fn is_one_js_package(suite: &Suite<'_>, found: &[Suite<'_>], repo: &Reader<'_>) -> bool {
    let is_filtered =
        |js: JsCommand| !matches!(js.selection, Selection::Nearest | Selection::All { .. });
    if !suite.starter().and_then(|it| JsCommand::read(it, repo)).is_some_and(is_filtered) {
        return false;
    }
    let tested: HashSet<&Path> =
        found.iter().filter_map(|it| it.invocation.folder.as_deref()).collect();
    let is_left_out = |folder: &Path| folder != repo.top() && !tested.contains(folder);
    repo.packages()
        .with_runners()
        .any(|(folder, runner)| runner.adapter == suite.tests.runner() && is_left_out(folder))
}

/// Whether `run` starts something that may be a suite, and in which no known runner was found.
fn may_hide_a_suite(run: &Run<'_>, repo: &Reader<'_>) -> bool {
    let invocations = || run.steps.iter().map(|step| &step.invocation);
    let followed: HashSet<_> = invocations().flat_map(|it| &it.trail).map(|it| &it.place).collect();
    let leading_to_tests: Vec<Suite<'_>> = suites(run).collect();
    let explained: HashSet<usize> =
        leading_to_tests.iter().map(|it| it.invocation.origin().span.end).collect();
    let mut unexplained =
        invocations().filter(|it| it.trail.is_empty() && !explained.contains(&it.place.span.end));
    !run.untraced.is_empty()
        || unexplained.any(|it| may_be_a_suite(it, followed.contains(&it.place), repo))
}

fn may_be_a_suite(invocation: &Invocation, is_followed: bool, repo: &Reader<'_>) -> bool {
    let Some(program) = invocation.program() else { return true };
    let is_named = |text: &str| {
        text.split(|it: char| !it.is_alphanumeric()).any(|it| is_listed(it, SUITE_WORDS))
    };
    let operands = || invocation.args().iter().filter(|it| !it.text.starts_with('-'));
    if let Some(Action::Run { script, .. }) = JsCommand::read(invocation, repo).map(|it| it.action)
    {
        return is_named(&script.text);
    }
    match script_of(invocation) {
        Some(script) if !script.text.contains("/.bin/") => is_named(&script.text) || !is_followed,
        _ if is_listed(program, TASK_RUNNERS) => {
            operands().any(|it| is_named(&it.text) || it.text.as_str() == "check")
                || (!is_followed && operands().count() == 0)
        }
        _ => {
            effect_of(invocation) == Effect::Anything
                && (is_named(program) || operands().take(2).any(|it| it.text.as_str() == "test"))
        }
    }
}

fn add_suite(stage: &Stage, analysis: &Analysis<'_>) -> Option<Fix> {
    let (packages, folder) = (analysis.repo.packages(), analysis.folder_of(stage));
    let command = packages.runner_in(&folder)?.full_suite;
    let edits =
        extend_list(analysis.plan, &stage.node, &["acceptance"], vec![Fresh::text(&command)])?;
    Some(Fix::changing_a_check(format!("Add `{command}`"), edits))
}
