//! The patterns of a stage's `wiring` checks.

mod pattern;
mod uses;

use super::{Example, Findings, Rule};
use crate::analysis::Analysis;
use crate::edit;
use crate::plan::{Plan, Str, Wiring};

use pattern::PatternFault;
pub(super) use pattern::matches_any;

pub(super) const RULES: &[Rule] = &[
    INVALID_WIRING,
    WIRING_REGEX_TOO_BIG,
    uses::WIRING_MATCHES_DEFINITION,
    uses::WEAK_WIRING_PATTERN,
];

pub(super) fn patterns(plan: &Plan) -> impl Iterator<Item = (&Wiring, &Str)> {
    let checks = plan.stages.iter().flat_map(|stage| &stage.wiring);
    checks.filter_map(|wiring| Some((wiring, wiring.pattern.as_ref()?)))
}

#[cfg(test)]
mod tests;

const LONGEST_PATTERN: usize = 500;

const INVALID_WIRING: Rule = Rule {
    id: "invalid-wiring",
    fixable: true,
    summary: "A wiring check with a broken or overlong pattern, or no description",
    explanation: "A pattern is a regular expression of Rust's `regex` crate, which has no \
        look-around and no back-references, and has at most 500 bytes. Version 2 takes plain text \
        with `literal: true`.",
    bad: Example::stage("wiring:\n  - {source: app.js, pattern: 'mount(', description: Mounts}"),
    good: Example::stage("wiring:\n  - {source: app.js, pattern: 'mount\\(', description: Mounts}"),
    check: invalid_wiring,
    ..Rule::ERROR
};

fn invalid_wiring(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (wiring, text) in patterns(analysis.plan) {
        findings.refuse_blank([("description", &wiring.description)]);
        if text.len() > LONGEST_PATTERN {
            findings
                .refuse(text.span, format!("this pattern has more than {LONGEST_PATTERN} bytes"))
                .help("split it into several checks");
        } else if !wiring.is_literal
            && let Some(PatternFault::Rejected(reason)) = pattern::fault(text)
        {
            let escaped = reads_as_text(text).then(|| regex::escape(text));
            findings
                .refuse(text.span, format!("this is no regular expression ({reason})"))
                .help("put a backslash in front of each character that stands for itself")
                .unsafe_fix(
                    "Match it as plain text",
                    escaped.and_then(|it| edit::rewrite(text, &it)),
                );
        }
    }
}

/// Whether nothing shows that the author had a regular expression in mind.
fn reads_as_text(pattern: &str) -> bool {
    !["\\", ".*", ".+", "(?", "|", "^"].iter().any(|sign| pattern.contains(sign))
}

const WIRING_REGEX_TOO_BIG: Rule = Rule {
    id: "wiring-regex-too-big",
    lenient_in_version_1: true,
    summary: "A wiring pattern compiles to more than loom allows at run time",
    explanation: "The limit is 1 MiB. Classes such as `\\w` cover all of Unicode, so a counted \
        repetition of one reaches it quickly.",
    bad: Example::stage(
        "wiring:\n  - {source: app.js, pattern: 'token=\\w{100}', description: Has a token}",
    ),
    good: Example::stage(
        "wiring:\n  - {source: app.js, pattern: 'token=[a-z0-9]{100}', description: Has a token}",
    ),
    check: wiring_regex_too_big,
    ..Rule::ERROR
};

fn wiring_regex_too_big(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (wiring, text) in patterns(analysis.plan) {
        let is_regex = !wiring.is_literal && text.len() <= LONGEST_PATTERN;
        if is_regex && pattern::fault(text) == Some(PatternFault::TooBigToRun) {
            findings
                .add(text.span, "this pattern compiles to more than 1 MiB, so the check will fail")
                .help("repeat an ASCII class such as `[a-z0-9_]`, or use `+` instead of a count");
        }
    }
}
