//! The limits on a stage's checks.

use crate::analysis::Analysis;
use crate::edit::Edit;
use crate::plan::{List, Stage, Str};
use crate::rules::{Example, Findings, Rule};

const LONGEST_CRITERION: usize = 4096;
const LONGEST_STAGE_CHECK: usize = 500;
const MOST_STAGE_CHECKS: usize = 20;
const MOST_ARTIFACTS: usize = 100;
const LONGEST_TIMEOUT: i64 = 3600;

pub(super) const INVALID_CRITERION: Rule = Rule {
    id: "invalid-criterion",
    summary: "An acceptance command that is blank, too long or holds a control character",
    explanation: "A criterion has at most 4096 bytes, and no control character but tabs and line \
        breaks. Inside double quotes, YAML turns `\\b` and `\\e` into control characters.",
    bad: Example::stage(r#"acceptance: ["grep -q '\bcart' README.md"]"#),
    good: Example::stage(r"acceptance: [grep -q '\bcart' README.md]"),
    check: invalid_criterion,
    ..Rule::ERROR
};

fn invalid_criterion(analysis: &Analysis<'_>, findings: &mut Findings) {
    let is_refused = |c: &char| c.is_control() && !matches!(c, '\t' | '\n' | '\r');
    for check in analysis.plan.stages.iter().flat_map(|stage| &stage.acceptance) {
        let command = &check.command;
        refuse_bad_length(command, LONGEST_CRITERION, findings);
        if let Some(control) = command.chars().find(is_refused) {
            let fault =
                format!("this command holds the control character U+{:04X}", control as u32);
            findings
                .refuse(command.span, fault)
                .help("inside double quotes, write a backslash as `\\\\`");
        }
    }
}

pub(super) const INVALID_STAGE_CHECK: Rule = Rule {
    id: "invalid-stage-check",
    summary: "`before_stage` or `after_stage` passes loom's limits",
    explanation: "Each list holds at most 20 checks, and each command has 1 to 500 bytes.",
    bad: Example::stage("after_stage:\n  - command: \"\""),
    good: Example::stage("after_stage:\n  - command: test -s report.txt"),
    check: invalid_stage_check,
    ..Rule::ERROR
};

fn invalid_stage_check(analysis: &Analysis<'_>, findings: &mut Findings) {
    for list in analysis.plan.stages.iter().flat_map(|it| [&it.before_stage, &it.after_stage]) {
        refuse_long_list(list, MOST_STAGE_CHECKS, "join some with `&&`", findings);
        for check in list {
            refuse_bad_length(&check.command, LONGEST_STAGE_CHECK, findings);
        }
    }
}

pub(super) const TIMEOUT_OUT_OF_RANGE: Rule = Rule {
    id: "timeout-out-of-range",
    fixable: true,
    summary: "A `timeout_secs` outside 1 to 3600",
    explanation: "loom refuses the plan. No value means \"no limit\".",
    bad: Example::stage("acceptance:\n  - command: make check\n    timeout_secs: 7200"),
    good: Example::stage("acceptance:\n  - command: make check\n    timeout_secs: 3600"),
    check: timeout_out_of_range,
    ..Rule::ERROR
};

fn timeout_out_of_range(analysis: &Analysis<'_>, findings: &mut Findings) {
    let checks = analysis.plan.stages.iter().flat_map(Stage::checks);
    let timeouts = checks.filter_map(|check| check.timeout_secs);
    // A negative number is an `invalid-value`.
    for timeout in timeouts.filter(|it| it.value == 0 || it.value > LONGEST_TIMEOUT) {
        let edit = Edit::replace(timeout.span, LONGEST_TIMEOUT.to_string());
        findings
            .refuse(timeout.span, format!("this limit is not from 1 to {LONGEST_TIMEOUT} seconds"))
            .help("split a check that needs more than an hour")
            .unsafe_fix(format!("Change to {LONGEST_TIMEOUT}"), Some(edit));
    }
}

pub(super) const TOO_MANY_ARTIFACTS: Rule = Rule {
    id: "too-many-artifacts",
    summary: "A stage lists more than 100 artifacts",
    explanation: "loom refuses the plan. One glob can stand for many files.",
    bad: Example::described("a stage with 101 entries in `artifacts`.", || {
        let artifacts = ["page.html"; MOST_ARTIFACTS + 1].join(", ");
        let stage = format!("{{id: a, name: A, working_dir: ., artifacts: [{artifacts}]}}");
        let yaml = format!("```yaml\nloom: {{version: 2, stages: [{stage}]}}\n```");
        format!("<!-- loom METADATA -->\n{yaml}\n<!-- END loom METADATA -->\n").into_bytes()
    }),
    good: Example::stage("artifacts: [pages/*.html]"),
    check: too_many_artifacts,
    ..Rule::ERROR
};

fn too_many_artifacts(analysis: &Analysis<'_>, findings: &mut Findings) {
    for stage in &analysis.plan.stages {
        refuse_long_list(&stage.artifacts, MOST_ARTIFACTS, "use globs", findings);
    }
}

pub(super) const INVALID_REACHABLE: Rule = Rule {
    id: "invalid-reachable",
    summary: "A `reachable` check with a blank field or an impossible confidence",
    explanation: "`symbol`, `from` and `description` need text, and `min_confidence` is a \
        fraction from 0 to 1.",
    bad: Example::stage(
        "reachable:\n  - {symbol: charge, from: main, description: Charges, min_confidence: 80}",
    ),
    good: Example::stage(
        "reachable:\n  - {symbol: charge, from: main, description: Charges, min_confidence: 0.8}",
    ),
    check: invalid_reachable,
    ..Rule::ERROR
};

fn invalid_reachable(analysis: &Analysis<'_>, findings: &mut Findings) {
    for check in analysis.plan.stages.iter().flat_map(|stage| &stage.reachable) {
        findings.refuse_blank([
            ("symbol", &check.symbol),
            ("from", &check.from),
            ("description", &check.description),
        ]);
        if let Some(least) = check.min_confidence.filter(|it| !(0.0..=1.0).contains(&it.value)) {
            findings
                .refuse(least.span, "`min_confidence` is not from 0 to 1")
                .help("write a fraction, such as 0.8 for 80%");
        }
    }
}

fn refuse_bad_length(command: &Str, limit: usize, findings: &mut Findings) {
    if command.is_blank() {
        findings.refuse(command.span, "this command is blank").help("write one, or remove it");
    } else if command.len() > limit {
        findings
            .refuse(command.span, format!("this command has more than {limit} bytes"))
            .help("move it to a committed script");
    }
}

fn refuse_long_list<T>(list: &List<T>, limit: usize, help: &str, findings: &mut Findings) {
    if let Some(key) = list.key().filter(|_| list.len() > limit) {
        let fault = format!("this list has {} entries where {limit} are allowed", list.len());
        findings.refuse(key, fault).help(help);
    }
}
