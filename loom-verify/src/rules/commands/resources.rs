//! Commands that need something which no sandbox setting can promise.

use crate::analysis::{Access, Analysis, Run, Step};
use crate::plan::Stage;
use crate::rules::{Example, Findings, Rule};
use crate::shell::{Failure, Invocation};
use crate::tools::{Fetch, Unnamed, When};

const MOVE_IT: &str = "check this outside the plan, in CI for instance";

pub(super) const UNGRANTABLE_RESOURCE: Rule = Rule {
    id: "ungrantable-resource",
    depends_on_target: true,
    lenient_in_version_1: true,
    summary: "A check or a commit hook needs docker, tmux or loom's own state",
    explanation: "The sandbox shuts out the sockets of docker and tmux, and the state that \
        `loom map` and `loom knowledge context` write. No domain or path grants them. Version \
        queries are left alone. In a script that the check calls it is a warning, and quiet if the \
        script looks for the tool first or carries on without it.",
    bad: Example::stage("acceptance: [docker build .]"),
    good: Example::stage("acceptance: [hadolint Dockerfile]"),
    check: ungrantable_resource,
    ..Rule::ERROR
};

fn ungrantable_resource(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (run, step, resource) in uses(analysis) {
        let is_closed = |stage: &&Stage| !matches!(analysis.access(stage, run.phase), Access::Open);
        let stages: Vec<&Stage> = run.stages(analysis.plan).filter(is_closed).collect();
        if stages.is_empty() {
            continue;
        }
        let (subject, help) = match &run.hook {
            Some(it) => (
                format!("the `{}` hook", it.hook.name),
                "have the hook skip that step where the tool cannot be reached",
            ),
            None => ("this".to_owned(), MOVE_IT),
        };
        let message = format!("{subject} needs {resource}, which the sandbox cannot grant");
        findings
            .add_at_step(analysis.plan, run, step, message, "needed here")
            .help(help)
            .warning_unless(step.invocation.trail.is_empty() && run.is_switched_on())
            .stages(stages);
    }
}

pub(super) const UNGRANTABLE_CRITERION: Rule = Rule {
    id: "ungrantable-criterion",
    summary: "A criterion needs docker, tmux or loom's own state, and the sandbox is off",
    explanation: "loom refuses to run with the sandbox off, and once it is on the criterion cannot \
        pass. With the sandbox on, `ungrantable-resource` reports it instead.",
    bad: Example::stage("sandbox: {enabled: false}\nacceptance: [docker build .]"),
    good: Example::stage("sandbox: {enabled: false}\nacceptance: [hadolint Dockerfile]"),
    check: ungrantable_criterion,
    ..Rule::WARNING
};

fn ungrantable_criterion(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (run, step, resource) in uses(analysis).filter(|(run, ..)| run.is_criterion()) {
        if run.stage.is_some_and(|it| matches!(analysis.access(it, run.phase), Access::Open)) {
            let message = format!("this needs {resource}, so it will fail once the sandbox is on");
            findings.add(step.invocation.origin().span, message).help(MOVE_IT).stages(run.stage);
        }
    }
}

fn uses<'r, 'a>(
    analysis: &'r Analysis<'a>,
) -> impl Iterator<Item = (&'r Run<'a>, &'r Step, &'static str)> {
    let is_needed = |run: &Run<'_>, it: &Invocation| {
        (run.hook.is_none() && it.trail.is_empty())
            || (it.failure != Failure::Excused && it.probes.is_empty())
    };
    let steps = analysis.steps().filter(move |(run, step)| is_needed(run, &step.invocation));
    steps.filter_map(|(run, step)| Some((run, step, step.ungrantable()?)))
}

pub(super) const NETWORK_TOOL: Rule = Rule {
    id: "network-tool",
    summary: "A check fetches from an address that cannot be held against the stage's domains",
    explanation: "The address comes from a variable or a substitution, so nothing shows that its \
        host is allowed. A fetch from a known host needs no warning: `network-unreachable` and \
        `registry-unreachable` report it if the host is missing.",
    bad: Example::stage("acceptance: ['curl -fsS \"$STATUS_URL\"']")
        .in_plan("sandbox: {network: {allowed_domains: [example.com]}}"),
    good: Example::stage("acceptance: ['curl -fsS https://example.com/status']")
        .in_plan("sandbox: {network: {allowed_domains: [example.com]}}"),
    check: network_tool,
    ..Rule::WARNING
};

fn network_tool(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (run, step) in analysis.steps().filter(|(_, step)| step.invocation.trail.is_empty()) {
        let Some(stage) = run.stage else { continue };
        let Access::Domains(Some(network)) = analysis.access(stage, run.phase) else { continue };
        let is_unjudged = |fetch: &Fetch| {
            (fetch.unnamed, fetch.when) == (Some(Unnamed::Dynamic), When::Always)
                && analysis.denial(stage, run.phase, fetch).is_none()
        };
        if step.fetches().any(is_unjudged) && !network.domains().any(|it| it.as_str() == "*") {
            findings
                .add(
                    step.invocation.place.span,
                    "this fetch fails unless its host, which is known only at run time, is allowed",
                )
                .help("spell out the host, so that it can be checked")
                .stages([stage]);
        }
    }
}
