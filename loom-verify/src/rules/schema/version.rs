//! The format's version, and the keys that came or went with one.

use crate::analysis::Analysis;
use crate::document::Entry;
use crate::edit::{self, Edit};
use crate::plan::Plan;
use crate::plan::schema::{self, Table, Violation};
use crate::rules::{Example, Findings, Rule, grouped};

pub(super) const UNSUPPORTED_VERSION: Rule = Rule {
    id: "unsupported-version",
    fixable: true,
    summary: "A `version` other than 1 or 2",
    explanation: "`version` names the format, not a revision of the plan. loom refuses any other \
        number. The remaining rules judge such a plan as version 2.",
    bad: Example::plan("version: 7"),
    good: Example::plan("version: 2"),
    check: unsupported_version,
    ..Rule::ERROR
};

fn unsupported_version(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    // A negative number is an `invalid-value`.
    if let Some(version) = plan.version.filter(|version| matches!(version.value, 0 | 3..)) {
        findings
            .refuse(version.span, format!("the format has no version {}", version.value))
            .help("write 2, or 1 for a plan without contracts")
            .unsafe_fix("Change to `version: 2`", to_version_2(plan));
    }
}

pub(super) const NEEDS_VERSION_2: Rule = Rule {
    id: "needs-version-2",
    fixable: true,
    summary: "A key of version 2 in a version 1 plan",
    explanation: "loom refuses `provision`, `ratchet_files`, `contracts`, `harness`, `reachable` \
        and a wiring check's `literal` under `version: 1`, once they are non-empty or true.",
    bad: Example::plan("version: 1\nratchet_files: [coverage.json]"),
    good: Example::plan("version: 2\nratchet_files: [coverage.json]"),
    check: needs_version_2,
    ..Rule::ERROR
};

fn needs_version_2(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    let is_set = |it: &Entry| !it.value.items().is_empty() || it.value.as_bool() == Some(true);
    let in_use = (plan.validation.restricted.iter())
        .filter(|(key, entry)| plan.is_version_1() && key.needs_version_2 && is_set(entry));
    for uses in grouped(in_use, |(key, _)| key.name) {
        let (key, first) = uses[0];
        findings
            .refuse(first.key.span, format!("version 1 has no `{}`", key.name))
            .stages(uses.iter().filter_map(|(_, entry)| plan.stage_at(entry.key.span.start)))
            .help("write `version: 2`, which also needs contracts and the two closing stages")
            .unsafe_fix("Change to `version: 2`", to_version_2(plan));
    }
}

fn to_version_2(plan: &Plan) -> Option<Edit> {
    Some(Edit::replace(plan.version?.span, "2"))
}

pub(super) const RETIRED_CONTEXT_BUDGET: Rule = Rule {
    id: "retired-context-budget",
    fixable: true,
    summary: "A stage sets `context_budget`",
    explanation: "The key held a percentage, and loom now refuses it. `context_ceiling_tokens` \
        took its place; a stage without one gets the plan's ceiling.",
    bad: Example::stage("context_budget: 40"),
    good: Example::stage("context_ceiling_tokens: 400000"),
    check: retired_context_budget,
    ..Rule::ERROR
};

fn retired_context_budget(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for violation in &plan.validation.violations {
        let Violation::UnknownKey { table, entry, .. } = violation else { continue };
        if is_context_budget(table, entry) && !entry.value.is_null() {
            let stage = plan.stage_at(entry.key.span.start);
            let removal =
                stage.and_then(|stage| edit::remove_entry(plan, &stage.node, entry.name()));
            findings
                .refuse(entry.key.span, "`context_budget` is retired")
                .help(table.advice_on_retired(entry.name()).unwrap_or_default())
                .unsafe_fix("Remove `context_budget`", removal);
        }
    }
}

/// loom still reads this retired key, so it is not an unknown one.
pub(super) fn is_context_budget(table: &Table, entry: &Entry) -> bool {
    table.name == schema::STAGE.name && entry.name() == "context_budget"
}
