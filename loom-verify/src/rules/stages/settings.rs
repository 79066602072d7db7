//! A stage's settings, and what its type asks of it.

use crate::analysis::Analysis;
use crate::edit::{self, Edit, NewValue};
use crate::plan::{KNOWLEDGE_FOLDER, Stage, StageType, Str};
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
                .unless(STAGE_TYPE_GUESSED.id, stage.node.span)
                .unsafe_fix("Change to `false`", Some(Edit::replace(flag.span, "false")));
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
            findings
                .add(codex.span, message)
                .help("leave `implementers` out")
                .unless(STAGE_TYPE_GUESSED.id, stage.node.span);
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

/// What the id of a stage that is meant as a knowledge stage is made of.
const KNOWLEDGE_WORDS: &[&str] = &[
    "knowledge", "base", "bootstrap", "audit", "init", "initial", "setup", "seed", "gather",
    "capture", "collect", "update", "refresh", "sync", "survey", "map", "project", "repo",
    "codebase", "the",
];

pub(super) const STAGE_TYPE_GUESSED: Rule = Rule {
    id: "stage-type-guessed",
    fixable: true,
    summary: "A word in its id or name turns a feature stage into a knowledge stage",
    explanation: "Without `stage_type`, loom takes any stage with `knowledge` in its id or name \
        for a knowledge stage, even \"Acknowledge events\". Such a stage works in the main \
        checkout, needs no contracts, and has only its `acceptance` checked. A stage that \
        mentions the knowledge base, or is named like one that builds it, is left alone.",
    bad: Example::stage("id: knowledge-base-api"),
    good: Example::stage("id: knowledge-base-api\nstage_type: standard"),
    check: stage_type_guessed,
    ..Rule::WARNING
};

fn stage_type_guessed(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    let is_guessed = |it: &&Stage| it.kind == StageType::Knowledge && it.stage_type.is_none();
    for stage in plan.intact_stages().filter(is_guessed).filter(|it| !gathers_knowledge(it)) {
        let mut names = stage.id.iter().chain(&stage.name);
        let Some(cause) = names.find(|it| it.to_lowercase().contains("knowledge")) else {
            continue;
        };
        let edit = edit::add_entry(plan, &stage.node, "stage_type", &NewValue::text("standard"));
        findings
            .add(cause.span, "loom reads `knowledge` here, and runs the stage in the main checkout")
            .help("write `stage_type: standard`, or `knowledge` if that is meant")
            .unless("contract-not-allowed", stage.node.span)
            .unsafe_fix("Add `stage_type: standard`", edit);
    }
}

fn gathers_knowledge(stage: &Stage) -> bool {
    let is_conventional = |name: &Str| {
        let mut words = name.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty());
        words.all(|word| KNOWLEDGE_WORDS.iter().copied().any(|it| it.eq_ignore_ascii_case(word)))
    };
    let commands = stage.acceptance.iter().map(|check| &check.command);
    let mut texts = stage.files.iter().chain(&stage.artifacts).chain(commands);
    stage.id.iter().chain(&stage.name).any(is_conventional)
        || texts.any(|text| text.contains(KNOWLEDGE_FOLDER) || text.contains("loom knowledge"))
}

pub(super) const NO_KNOWLEDGE_STAGE: Rule = Rule {
    id: "no-knowledge-stage",
    summary: "The repository has no knowledge base, and no stage starts one",
    explanation: "loom's agents read `doc/loom/knowledge` before they work. Without it, each \
        explores the repository anew.",
    bad: Example::stage("id: api"),
    good: Example::stage("id: knowledge-bootstrap\nstage_type: knowledge"),
    check: no_knowledge_stage,
    ..Rule::HINT
};

fn no_knowledge_stage(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (plan, repo) = (analysis.plan, analysis.repo);
    let has_knowledge = repo.files_under(&repo.top().join(KNOWLEDGE_FOLDER)).next().is_some()
        || plan.stages_of(StageType::Knowledge).next().is_some();
    if !has_knowledge && repo.listing().is_ok() && super::closing::is_whole(plan) {
        let message = format!("`{KNOWLEDGE_FOLDER}` is empty, and no stage fills it beforehand");
        findings
            .add(plan.stages.key().unwrap_or(plan.span()), message)
            .help("start with a stage of `stage_type: knowledge`");
    }
}
