use std::collections::HashSet;

use crate::analysis::Analysis;
use crate::plan::Ignores;
use crate::rules::draft::Draft;
use crate::rules::{Example, Findings, Rule, engine};
use crate::wording::counted;
use crate::{Related, Severity, Span, Target};

const FETCHING_CHECK: Example = Example::stage("acceptance: [go mod download]")
    .in_plan("sandbox:\n  network:\n    allowed_domains: [proxy.golang.org]");

pub(super) const TARGET_UNSET: Rule = Rule {
    id: "target-unset",
    summary: "No target was chosen, and the plan would fail under loom 1.3 or later",
    explanation: "loom 1.1 and 1.2 run checks in the stage's sandbox, and later releases confine them. With no \
        target chosen and no sign of a later loom, the plan is judged for `sandbox`. This warning \
        points at each place where `confined` would add an error. A plan that suits both gets none.",
    bad: FETCHING_CHECK,
    good: Example { target: Some(Target::Sandbox), ..FETCHING_CHECK },
    check: target_unset,
    ..Rule::WARNING
};

fn target_unset(analysis: &Analysis<'_>, findings: &mut Findings) {
    if analysis.config.target.is_some() || analysis.target == Target::Confined {
        return;
    }
    let mut added = added_errors(analysis);
    added.sort_by_key(|error| error.span);
    let Some(first) = added.first() else { return };
    let message = format!(
        "no target is chosen, and under loom 1.3 or later the plan has {}",
        counted(added.len(), "more error")
    );
    let draft = findings.add(first.span, message).help(
"choose `confined` to see how to mend the plan, or `sandbox` for loom 1.1 and 1.2, with `--target`, `target` in `loom-plan.toml` or `LOOM_PLAN_TARGET`");
    for error in added {
        draft.stages.extend(error.stages);
        draft
            .related
            .push(Related { message: error.message, place: analysis.plan.file.place(error.span) });
    }
}

fn added_errors(analysis: &Analysis<'_>) -> Vec<Draft> {
    let (confined, mut ignores) = (analysis.under(Target::Confined), Ignores::of(analysis.plan));

    let may_add =
        |rule: &&Rule| rule.depends_on_target && !analysis.config.ignored.contains(rule.id);
    let mut added = Vec::new();
    for rule in Rule::all().filter(may_add) {
        let mut errors = |analysis| {
            let mut drafts = engine::drafts(rule, analysis, &mut ignores);
            drafts.retain(|it| it.severity == Some(Severity::Error));
            drafts
        };
        let found = errors(&confined);
        if !found.is_empty() {
            let known: HashSet<Span> = errors(analysis).iter().map(|it| it.span).collect();
            added.extend(found.into_iter().filter(|it| !known.contains(&it.span)));
        }
    }
    added
}
