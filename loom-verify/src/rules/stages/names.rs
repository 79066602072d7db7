//! Names that loom changes or takes for itself during a run.

use crate::analysis::Analysis;
use crate::edit;
use crate::plan::{Plan, Stage, Str};
use crate::rules::{Example, Findings, Rule};
use crate::source::Span;

const SESSION_PREFIXES: [&str; 4] = ["contract-", "merge-", "knowledge-", "adjudication-"];

pub(super) const STAGE_ID_COLLISION: Rule = Rule {
    id: "stage-id-collision",
    summary: "A stage's id is the name of one of another stage's sessions",
    explanation: "loom names a stage's further sessions by putting `contract-`, `merge-`, \
        `knowledge-` or `adjudication-` in front of its id, and can then mistake one for the other.",
    bad: Example::plan(
        "stages:
  - {id: cart, name: Cart, working_dir: .}
  - {id: merge-cart, name: Merge carts, working_dir: .}",
    ),
    good: Example::plan(
        "stages:
  - {id: cart, name: Cart, working_dir: .}
  - {id: cart-merge, name: Merge carts, working_dir: .}",
    ),
    check: stage_id_collision,
    ..Rule::WARNING
};

fn stage_id_collision(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for stage in &plan.stages {
        let rest = SESSION_PREFIXES.iter().find_map(|prefix| stage.label.strip_prefix(prefix));
        if let Some(other) = rest.and_then(|id| plan.stage(id)) {
            findings
                .add(
                    stage.span(),
                    format!("loom gives this name to a session of `{}`", other.label),
                )
                .stages([stage, other])
                .help("rename one of the two stages")
                .related(plan.file.place(other.span()), "the other stage");
        }
    }
}

pub(super) const DESCRIPTION_NAMES_PLAN: Rule = Rule {
    id: "description-names-plan",
    fixable: true,
    summary: "A description sends the agent to the plan's own file, which loom renames",
    explanation: "`loom run` puts `IN_PROGRESS-` in front of the file's name, so the path leads \
        nowhere. A description that mentions the prefix is left alone.",
    bad: Example::stage("description: Copy the table from doc/plans/PLAN-example.md."),
    good: Example::stage("description: Copy the table from doc/plans/*PLAN-example.md."),
    check: description_names_plan,
    ..Rule::WARNING
};

fn description_names_plan(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    let name = plan.file.path().file_name().unwrap_or_default().to_string_lossy();
    if plan.has_started() || !name.starts_with("PLAN-") {
        return;
    }
    let mentions = mentions(plan, &name);
    let Some(&(_, _, first)) = mentions.first() else { return };
    let glob = format!("*{name}");
    let edits =
        mentions.iter().filter_map(|(_, text, span)| edit::replace_within(text, *span, &glob));
    findings
        .add(first, "loom renames this file when the run starts, so the agent will not find it")
        .stages(mentions.iter().map(|(stage, ..)| *stage))
        .help(format!("write `{glob}`, or put what the agent needs in the description"))
        .safe_fix(format!("Change to `{glob}`"), edits);
}

/// Each place where a description has a path that ends in `name`.
fn mentions<'a>(plan: &'a Plan, name: &str) -> Vec<(&'a Stage, &'a Str, Span)> {
    let mut found = Vec::new();
    for stage in &plan.stages {
        for text in stage.description.iter().filter(|text| !text.contains("IN_PROGRESS-")) {
            let starts = text.match_indices(name).filter(|(at, _)| text[..*at].ends_with('/'));
            let spans = starts.map(|(at, _)| text.span_of(Span::new(at, at + name.len())));
            found.extend(spans.map(|span| (stage, text, span)));
        }
    }
    found
}
