//! Whether a stage's goals are checked at all, and by checks that can give an answer.

mod artifacts;
mod coverage;
mod impossible;

use super::{Example, Findings, Rule};
use crate::analysis::Analysis;
use crate::plan::{Check, Stage, Str};
use crate::wording::excerpt;

pub(super) const RULES: &[Rule] = &[
    coverage::NO_VERIFICATION,
    coverage::UNWIRED_LEAF,
    coverage::ARTIFACTS_UNWIRED,
    coverage::UNPAIRED_STAGE_CHECKS,
    coverage::NO_BEFORE_AFTER,
    coverage::BUG_FIX_MISMATCH,
    coverage::INCOMPLETE_REGRESSION_TEST,
    CONTRADICTORY_CHECK,
    impossible::CHECK_CANNOT_PASS,
    NO_FAIL_PATTERNS,
    artifacts::INVALID_ARTIFACT_GLOB,
    artifacts::ARTIFACT_IS_STUB,
];

const CONTRADICTORY_CHECK: Rule = Rule {
    id: "contradictory-check",
    summary: "A check expects what no command can give",
    explanation: "Expected texts are plain substrings, so a check cannot pass if a required text \
        holds a forbidden one. Nor can it if it forbids the empty text, wants error output that \
        must also be empty, or expects a status above 255.",
    bad: Example::stage(
        "acceptance:
  - {command: make check, stdout_contains: [0 failed], stdout_not_contains: [failed]}",
    ),
    good: Example::stage(
        "acceptance:
  - {command: make check, stdout_contains: [0 failed], stdout_not_contains: [FAIL]}",
    ),
    check: contradictory_check,
    ..Rule::ERROR
};

fn contradictory_check(analysis: &Analysis<'_>, findings: &mut Findings) {
    let never = |reason: &str| format!("the check can never pass: {reason}");
    for check in analysis.plan.stages.iter().flat_map(Stage::checks) {
        for forbidden in &check.stdout_not_contains {
            if let Some(reason) = why_always_present(forbidden, check) {
                findings.add(forbidden.span, never(&reason)).help("forbid a longer text");
            }
        }
        let on_stderr = check.stderr_contains.iter().find(|text| !text.is_empty());
        if let Some(required) = on_stderr.filter(|_| check.stderr_empty) {
            findings
                .add(required.span, never("the error output must hold this and be empty"))
                .help("remove `stderr_empty` or `stderr_contains`");
        }
        if let Some(code) = check.exit_code.filter(|code| code.value > u8::MAX.into()) {
            findings
                .add(code.span, never("an exit status is at most 255"))
                .help("match the number in the output with `stdout_contains`");
        }
    }
}

fn why_always_present(forbidden: &Str, check: &Check) -> Option<String> {
    if forbidden.is_empty() {
        return Some("every output holds the empty text".into());
    }
    let required = check.stdout_contains.iter().find(|text| text.contains(forbidden.as_str()))?;
    Some(format!("it requires `{}`, which holds this forbidden text", excerpt(required)))
}

const NO_FAIL_PATTERNS: Rule = Rule {
    id: "no-fail-patterns",
    summary: "No line of a dead-code check's output can fail it",
    explanation: "A line counts as dead code if it holds one of `fail_patterns` and none of \
        `ignore_patterns`. Without a pattern that can count, only the exit status is left. Most \
        tools exit 0 on a warning, and an older loom disregards the status.",
    bad: Example::stage("dead_code_check: {command: make lint}"),
    good: Example::stage("dead_code_check: {command: make lint, fail_patterns: [never used]}"),
    check: no_fail_patterns,
    ..Rule::WARNING
};

fn no_fail_patterns(analysis: &Analysis<'_>, findings: &mut Findings) {
    for check in analysis.plan.intact_stages().flat_map(|stage| &stage.dead_code_check) {
        let is_excused = |it: &Str| check.ignore_patterns.iter().any(|by| it.contains(by.as_str()));
        let (span, cause) = match check.fail_patterns.first() {
            None => (check.command.span, "there are no `fail_patterns`"),
            Some(first) if check.fail_patterns.iter().all(is_excused) => {
                (first.span, "`ignore_patterns` excuse every fail pattern")
            }
            Some(_) => continue,
        };
        findings
            .add(span, format!("{cause}, so no report of dead code fails this check"))
            .help("list in `fail_patterns` a text that the tool prints for dead code");
    }
}
