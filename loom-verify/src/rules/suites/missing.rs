use super::extent::takes_in_all;
use super::hidden::may_hide_a_suite;
use super::{FoundRun, criteria, suites};
use crate::analysis::Analysis;
use crate::edit::{NewValue, extend_list};
use crate::plan::{Stage, StageType};
use crate::rules::{Example, Findings, Rule};
use crate::tools::{Coverage, Packages};
use crate::{Fix, Severity};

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
            .severity(if loom_accepts(widest) { Severity::Warning } else { Severity::Error }),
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

fn add_suite(stage: &Stage, analysis: &Analysis<'_>) -> Option<Fix> {
    let (packages, folder) = (Packages::of(analysis.repo), analysis.folder_of(stage));
    let command = packages.suite_in(&folder)?.command;
    let edits =
        extend_list(analysis.plan, &stage.node, &["acceptance"], vec![NewValue::text(&command)])?;
    Some(Fix::unsafe_edits(format!("Add `{command}`"), edits))
}
