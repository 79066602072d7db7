//! A bug fix, and the test that pins it.

use crate::analysis::Analysis;
use crate::edit::{self, Edit, NewValue};
use crate::rules::{Example, Findings, Rule};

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
                let edit = match stage.bug_fix {
                    Some(flag) => Some(Edit::replace(flag.span, "true")),
                    None => edit::add_entry(
                        plan,
                        &stage.node,
                        "bug_fix",
                        &NewValue::Token("true".into()),
                    ),
                };
                findings
                    .refuse(test.key, "the stage has a regression test but is no bug fix")
                    .help("write `bug_fix: true`")
                    .safe_edit("Set `bug_fix: true`", edit)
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
