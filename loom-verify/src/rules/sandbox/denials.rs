//! Entries of `deny_write` that change nothing.

use super::listed::each_entry;
use crate::analysis::Analysis;
use crate::plan::KNOWLEDGE_FOLDER;
use crate::rules::{Example, Findings, Rule};

const USEFUL_DENIAL: Example =
    Example::plan("sandbox:\n  filesystem:\n    deny_write: [migrations/**]");

pub(super) const IGNORED_KNOWLEDGE_DENY: Rule = Rule {
    id: "ignored-knowledge-deny",
    fixable: true,
    summary: "A denial of writes to the knowledge base",
    explanation: "Every stage may write under `doc/loom/knowledge`, whatever `deny_write` says.",
    bad: Example::plan("sandbox:\n  filesystem:\n    deny_write: [doc/loom/knowledge/**]"),
    good: USEFUL_DENIAL,
    check: ignored_knowledge_deny,
    ..Rule::WARNING
};

fn ignored_knowledge_deny(analysis: &Analysis<'_>, findings: &mut Findings) {
    let is_knowledge = |path: &str| path.starts_with(KNOWLEDGE_FOLDER);
    for denial in each_entry(analysis.plan, |it| &it.deny_write, is_knowledge) {
        denial
            .report(findings, "loom ignores this denial, so stages can still write there")
            .help("remove it")
            .unsafe_edit("Remove the denial", denial.removal());
    }
}

pub(super) const REDUNDANT_STATE_DENY: Rule = Rule {
    id: "redundant-state-deny",
    fixable: true,
    summary: "A denial of writes to loom's own state",
    explanation: "loom always denies writes to `.loom/`.",
    bad: Example::plan("sandbox:\n  filesystem:\n    deny_write: [.loom/work, migrations/**]"),
    good: USEFUL_DENIAL,
    check: redundant_state_deny,
    ..Rule::HINT
};

fn redundant_state_deny(analysis: &Analysis<'_>, findings: &mut Findings) {
    for denial in each_entry(analysis.plan, |it| &it.deny_write, |it| it.contains(".loom/work")) {
        denial
            .report(findings, "loom denies writes to its own state without being asked")
            .help("remove it")
            .safe_edit("Remove the denial", denial.removal())
            .safe_only_if(denial.path.starts_with(".loom/"));
    }
}
