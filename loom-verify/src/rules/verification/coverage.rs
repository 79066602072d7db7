//! Kinds of check that a stage lacks.

use super::artifacts::is_markdown;
use crate::analysis::Analysis;
use crate::edit::{self, Edit, NewValue};
use crate::plan::{Plan, Stage, StageType};
use crate::rules::{Example, Findings, Rule};

const WIRED: Example = Example::stage(
    r"artifacts: [pay.go]
wiring:
  - {source: main.go, pattern: 'pay\.Charge\(', description: Checkout charges the card}",
);
const PAIRED: Example = Example::stage(
    "before_stage:
  - {command: test -e pay.go, exit_code: 1}
after_stage:
  - {command: test -e pay.go}",
);
const HOW_TO_WIRE: &str = "add `wiring`, `wiring_tests` or `reachable`, or say in \
    `consumer_deferred` why nothing uses them yet";

pub(super) const NO_VERIFICATION: Rule = Rule {
    id: "no-verification",
    summary: "Nothing checks a stage's work",
    explanation: "A standard or integration-verify stage needs one of `acceptance`, `artifacts`, \
        `wiring`, `wiring_tests`, `dead_code_check`, `regression_test` and `reachable`. Contracts, \
        `before_stage` and `after_stage` do not count.",
    bad: Example::stage("files: [pay.go]"),
    good: Example::stage("files: [pay.go]\nacceptance: [go vet ./...]"),
    check: no_verification,
    ..Rule::ERROR
};

fn no_verification(analysis: &Analysis<'_>, findings: &mut Findings) {
    for stage in analysis.plan.intact_stages() {
        let needs_checks = matches!(stage.kind, StageType::Standard | StageType::IntegrationVerify);
        let has_checks = !stage.acceptance.is_empty()
            || !stage.artifacts.is_empty()
            || !stage.reachable.is_empty()
            || stage.has_wiring()
            || stage.dead_code_check.is_some()
            || stage.regression_test.is_some();
        if needs_checks && !has_checks {
            findings
                .refuse(stage.span(), format!("nothing checks the work of `{}`", stage.label))
                .help("add to `acceptance` a command that passes only once the work is done");
        }
    }
}

pub(super) const UNWIRED_LEAF: Rule = Rule {
    id: "unwired-leaf",
    summary: "A last stage makes files, and nothing checks that they are used",
    explanation: "loom refuses a standard stage that has `artifacts`, no dependent and no wiring \
        check, unless an integration-verify stage has one.",
    bad: Example::stage("artifacts: [pay.go]"),
    good: WIRED,
    check: unwired_leaf,
    ..Rule::ERROR
};

fn unwired_leaf(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for stage in unwired_stages(plan).filter(|stage| plan.graph.dependents(stage.index).is_empty())
    {
        let fault = "no stage follows this one and nothing checks that its artifacts are used";
        findings.refuse(stage.artifacts.key().unwrap_or(stage.span()), fault).help(HOW_TO_WIRE);
    }
}

pub(super) const ARTIFACTS_UNWIRED: Rule = Rule {
    id: "artifacts-unwired",
    summary: "Nothing checks that a stage's files are used",
    explanation: "New code can exist, pass its tests and never be called. A wiring check counts \
        in the stage itself, in a direct dependent or in any integration-verify stage. Markdown \
        needs none.",
    bad: Example::plan(
        "stages:
  - {id: pay, name: Pay, working_dir: ., artifacts: [pay.go]}
  - {id: docs, name: Docs, working_dir: ., dependencies: [pay]}",
    ),
    good: WIRED,
    check: artifacts_unwired,
    ..Rule::WARNING
};

fn artifacts_unwired(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for stage in unwired_stages(plan) {
        let dependents = plan.graph.dependents(stage.index);
        if !dependents.is_empty()
            && !dependents.iter().any(|&index| may_have_wiring(plan, &plan.stages[index]))
            && !stage.artifacts.iter().all(|path| is_markdown(path))
        {
            let message = "the stage can pass although nothing uses these artifacts";
            findings.add(stage.artifacts.key().unwrap_or(stage.span()), message).help(HOW_TO_WIRE);
        }
    }
}

/// The stages with artifacts that neither they nor an integration-verify stage wire up.
fn unwired_stages(plan: &Plan) -> impl Iterator<Item = &Stage> {
    let mut verifiers = plan.stages_of(StageType::IntegrationVerify);
    let is_wired_at_the_end = verifiers.any(|stage| may_have_wiring(plan, stage));
    plan.stages_of(StageType::Standard).filter(move |stage| {
        !is_wired_at_the_end
            && !stage.artifacts.is_empty()
            && !may_have_wiring(plan, stage)
            && stage.reachable.is_empty()
            && stage.consumer_deferred.is_none()
    })
}

fn may_have_wiring(plan: &Plan, stage: &Stage) -> bool {
    stage.has_wiring() || plan.is_damaged(stage.node.span)
}

pub(super) const UNPAIRED_STAGE_CHECKS: Rule = Rule {
    id: "unpaired-stage-checks",
    summary: "A stage has only one of `before_stage` and `after_stage`",
    explanation: "Together they show that the stage made the difference: what was false before is \
        true after.",
    bad: Example::stage("after_stage:\n  - {command: test -e pay.go}"),
    good: PAIRED,
    check: unpaired_stage_checks,
    ..Rule::HINT
};

fn unpaired_stage_checks(analysis: &Analysis<'_>, findings: &mut Findings) {
    for stage in analysis.plan.intact_stages() {
        let (written, absent) = match (stage.before_stage.is_empty(), stage.after_stage.is_empty())
        {
            (false, true) => (&stage.before_stage, "after_stage"),
            (true, false) => (&stage.after_stage, "before_stage"),
            _ => continue,
        };
        let message =
            format!("without `{absent}`, these checks do not show what the stage changed");
        findings
            .add(written.key().unwrap_or(stage.span()), message)
            .help(format!("add the opposite check to `{absent}`"));
    }
}

pub(super) const NO_BEFORE_AFTER: Rule = Rule {
    id: "no-before-after",
    summary: "A feature stage has neither `before_stage` nor `after_stage`",
    explanation: "Its criteria may have passed before any work was done. A pair of checks that \
        flips during the stage rules that out.",
    bad: Example::stage("artifacts: [pay.go]\nacceptance: [go vet ./...]"),
    good: PAIRED,
    check: no_before_after,
    ..Rule::HINT
};

fn no_before_after(analysis: &Analysis<'_>, findings: &mut Findings) {
    for stage in analysis.plan.intact_stages().filter(|stage| stage.kind == StageType::Standard) {
        let is_feature = !stage.artifacts.is_empty() && !stage.acceptance.is_empty();
        if is_feature && stage.before_stage.is_empty() && stage.after_stage.is_empty() {
            findings
                .add(stage.span(), format!("no check shows what `{}` changes", stage.label))
                .help("add a `before_stage` check, and its opposite to `after_stage`");
        }
    }
}

const PINNED: Example = Example::stage(
    "bug_fix: true\nregression_test: {file: tax_test.go, must_contain: [TestRoundsHalfUp]}",
);

pub(super) const BUG_FIX_MISMATCH: Rule = Rule {
    id: "bug-fix-mismatch",
    fixable: true,
    summary: "Only one of `bug_fix` and `regression_test` is set",
    explanation: "loom refuses each without the other.",
    bad: Example::stage("regression_test: {file: tax_test.go, must_contain: [TestRoundsHalfUp]}"),
    good: PINNED,
    check: bug_fix_mismatch,
    ..Rule::ERROR
};

fn bug_fix_mismatch(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for stage in plan.intact_stages() {
        match (stage.bug_fix.filter(|flag| flag.value), &stage.regression_test) {
            (Some(flag), None) => {
                findings
                    .refuse(flag.span, "this bug fix has no `regression_test`")
                    .help("add one, with `file` and `must_contain`");
            }
            (None, Some(test)) => {
                let on = NewValue::Token("true".into());
                let edit = match stage.bug_fix {
                    Some(flag) => Some(Edit::replace(flag.span, "true")),
                    None => edit::add_entry(plan, &stage.node, "bug_fix", &on),
                };
                findings
                    .refuse(test.key, "the stage has a regression test but is no bug fix")
                    .help("write `bug_fix: true`")
                    .safe_fix("Set `bug_fix: true`", edit)
                    .safe_only_if(stage.bug_fix.is_none());
            }
            _ => {}
        }
    }
}

pub(super) const INCOMPLETE_REGRESSION_TEST: Rule = Rule {
    id: "incomplete-regression-test",
    summary: "A regression test names no file, or no text to find in it",
    explanation: "loom refuses a blank `file`, and a `must_contain` that is absent or empty.",
    bad: Example::stage("bug_fix: true\nregression_test: {file: tax_test.go}"),
    good: PINNED,
    check: incomplete_regression_test,
    ..Rule::ERROR
};

fn incomplete_regression_test(analysis: &Analysis<'_>, findings: &mut Findings) {
    for test in analysis.plan.intact_stages().flat_map(|stage| &stage.regression_test) {
        findings.refuse_blank([("file", &test.file)]);
        if test.must_contain.is_empty() {
            findings
                .refuse(test.must_contain.key().unwrap_or(test.key), "`must_contain` lists nothing")
                .help("list a text that the file must have, such as the test's name");
        }
    }
}
