use crate::Severity;
use crate::analysis::Analysis;
use crate::rules::advice::allow_hosts;
use crate::rules::{Example, Findings, Rule};
use crate::wording::all_of;

const PLAN_DOMAINS: &str = "sandbox:\n  network:\n    allowed_domains: [proxy.golang.org]";

pub(super) const STAGE_NETWORK_DROPS_DOMAINS: Rule = Rule {
    id: "stage-network-drops-domains",
    fixable: true,
    summary: "A stage's `network` table loses the plan's domains",
    explanation: "A stage's table replaces the plan's whole, even if it holds only \
        `additional_domains` or `allow_local_binding`. A stage that writes `allowed_domains` may \
        mean to narrow the list, so it gets a hint, and an empty list gets nothing.",
    bad: Example::stage("sandbox:\n  network:\n    additional_domains: [example.com]")
        .in_plan(PLAN_DOMAINS),
    good: Example::stage(
        "sandbox:\n  network:\n    allowed_domains: [proxy.golang.org, example.com]",
    )
    .in_plan(PLAN_DOMAINS),
    check: drops_domains,
    ..Rule::WARNING
};

fn drops_domains(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    let Some(inherited) = &plan.sandbox.network else { return };
    for stage in plan.stages.iter().filter(|stage| plan.policy(stage).is_enabled()) {
        let Some(own) = &stage.sandbox.network else { continue };
        let is_narrowing = own.allowed_domains.entry.is_some();
        let dropped: Vec<String> =
            inherited.domains().filter(|it| !own.allows(it)).map(ToString::to_string).collect();
        if dropped.is_empty()
            || (is_narrowing && own.domains().next().is_none())
            || plan.is_damaged(own.entry.span())
        {
            continue;
        }
        let message =
            format!("this table replaces the plan's, so the stage loses {}", all_of(&dropped));
        let draft = findings.add(own.entry.key.span, message).stages([stage]).hosts(&dropped);
        draft
            .help("repeat the plan's domains here")
            .related(plan.file.place(inherited.span()), "not inherited");
        if is_narrowing {
            draft.severity(Severity::Hint);
        } else {
            draft.fix(allow_hosts(plan, &[stage], &dropped));
        }
    }
}
