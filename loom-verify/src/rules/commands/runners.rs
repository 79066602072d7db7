//! Test runners in places where they mislead.

use crate::analysis::{Analysis, Phase};
use crate::plan::{Check, CheckKind, Runner};
use crate::rules::{Example, Findings, Rule};
use crate::tools::Coverage;

pub(super) const VITEST_NAME_FILTER: Rule = Rule {
    id: "vitest-name-filter",
    summary: "`vitest -t` passes when no test has that name",
    explanation: "vitest skips every test that the name does not match, and succeeds if that is all \
        of them. A check that also judges the output is left alone.",
    bad: Example::stage("acceptance: [npx vitest run -t cart]"),
    good: Example::stage("acceptance: [npx vitest run src/cart.test.ts]"),
    check: vitest_name_filter,
    ..Rule::WARNING
};

fn vitest_name_filter(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (run, step) in
        analysis.steps().filter(|(run, _)| !run.check.is_some_and(Check::judges_output))
    {
        let Some(tests) = step.tests.as_ref().filter(|it| it.runner() == Runner::Vitest) else {
            continue;
        };
        let Some(flag) = tests.options.flag(&["-t", "--testNamePattern"]) else { continue };
        // A filter in a script of the repository is not the plan's choice.
        let is_passed_on = || {
            let written =
                run.steps.iter().filter(|it| it.invocation.place == *step.invocation.origin());
            written.flat_map(|it| it.invocation.args()).any(|arg| arg.text.starts_with(&flag.name))
        };
        if run.hook.is_none() && is_passed_on() {
            findings
                .add(step.invocation.origin().span, "vitest succeeds even if no test has this name")
                .help("name the test's file instead, or require `passed` with `stdout_contains`")
                .stages(run.stage);
        }
    }
}

pub(super) const RUNNER_IN_WIRING_TEST: Rule = Rule {
    id: "runner-in-wiring-test",
    summary: "A wiring test starts a test runner",
    explanation: "A wiring test is killed after 30 seconds, and has no `timeout_secs`. It should \
        show that the product's real entry point reaches the new code, which a unit test does not.",
    bad: Example::stage("wiring_tests:\n  - name: cart\n    command: go test ./cart"),
    good: Example::stage("wiring_tests:\n  - name: cart\n    command: go run . cart --help"),
    check: runner_in_wiring_test,
    ..Rule::WARNING
};

fn runner_in_wiring_test(analysis: &Analysis<'_>, findings: &mut Findings) {
    for command in
        analysis.commands().filter(|it| it.run.phase == Phase::Check(CheckKind::WiringTest))
    {
        if command.tests.is_some_and(|it| it.coverage() != Coverage::Nothing) {
            findings
                .add(
                    command.span(),
                    "a wiring test has 30 seconds, which a test runner may need just to build",
                )
                .help("move it to `acceptance`, and call the product itself here");
        }
    }
}
