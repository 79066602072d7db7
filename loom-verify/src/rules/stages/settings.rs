//! Settings that do not suit a stage's type, or that it lacks.

use crate::analysis::Analysis;
use crate::edit::Edit;
use crate::plan::StageType;
use crate::rules::{Example, Findings, Rule};

pub(super) const ULTRACODE_MISPLACED: Rule = Rule {
    id: "ultracode-misplaced",
    fixable: true,
    summary: "`ultracode` on a stage that only writes knowledge",
    explanation: "It permits a large and costly fan-out of agents, which a knowledge or \
        knowledge-distill stage has no use for.",
    bad: Example::stage("stage_type: knowledge-distill\nultracode: true"),
    good: Example::stage("stage_type: standard\nultracode: true"),
    check: ultracode_misplaced,
    ..Rule::WARNING
};

fn ultracode_misplaced(analysis: &Analysis<'_>, findings: &mut Findings) {
    for stage in &analysis.plan.stages {
        let only_writes = matches!(stage.kind, StageType::Knowledge | StageType::KnowledgeDistill);
        if let Some(flag) = stage.ultracode.filter(|flag| flag.value && only_writes) {
            let message = format!("a {} stage has no use for a fan-out", stage.kind.as_str());
            findings
                .add(flag.span, message)
                .help("turn it off")
                .unsafe_edit("Change to `false`", Some(Edit::replace(flag.span, "false")));
        }
    }
}

pub(super) const CODEX_MISPLACED: Rule = Rule {
    id: "codex-misplaced",
    summary: "`codex` among the implementers of a stage that implements nothing",
    explanation: "loom delegates routine implementation to codex, which only a standard stage has. \
        Listing it also opens codex's hosts to the stage.",
    bad: Example::stage("stage_type: integration-verify\nimplementers: [claude, codex]"),
    good: Example::stage("stage_type: standard\nimplementers: [claude, codex]"),
    check: codex_misplaced,
    ..Rule::WARNING
};

fn codex_misplaced(analysis: &Analysis<'_>, findings: &mut Findings) {
    for stage in analysis.plan.stages.iter().filter(|stage| stage.kind != StageType::Standard) {
        if let Some(codex) = stage.implementers.iter().find(|name| name.as_str() == "codex") {
            let message =
                format!("codex is meant for standard stages, not {}", stage.kind.as_str());
            findings.add(codex.span, message).help("leave `implementers` out");
        }
    }
}

pub(super) const MISSING_SUMMARY: Rule = Rule {
    id: "missing-summary",
    summary: "A stage has no `summary`",
    explanation: "The summary is for the people who review and watch the plan; the description is \
        for the agent.",
    bad: Example::stage("id: api"),
    good: Example::stage("id: api\nsummary: Adds the checkout endpoint."),
    check: missing_summary,
    ..Rule::HINT
};

fn missing_summary(analysis: &Analysis<'_>, findings: &mut Findings) {
    for stage in analysis.plan.intact_stages() {
        if stage.summary.iter().all(|summary| summary.is_blank()) {
            findings
                .add(stage.span(), format!("`{}` has no summary", stage.label))
                .help("say in a sentence or two what the stage delivers");
        }
    }
}
