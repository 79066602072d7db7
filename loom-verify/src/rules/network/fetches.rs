//! Checks that cannot reach their hosts.

use crate::Severity;
use crate::analysis::{Access, Analysis, DeniedFetch, GapKind, Step};
use crate::rules::advice::{advise_fetch, allow_hosts, consequence, refusal};
use crate::rules::{Example, Findings, Rule};
use crate::tools::ToolNeed;
use crate::wording::{all_of, excerpt};

const MOST_SHOWN: usize = 20;
const GO_PROXY_ALLOWED: &str = "sandbox:\n  network:\n    allowed_domains: [proxy.golang.org]";
const GO_MODULE: &[(&str, &str)] =
    &[("go.mod", "module example.com/shop\nrequire example.com/tax v1.0.0")];

pub(super) const REGISTRY_UNREACHABLE: Rule = Rule {
    id: GapKind::Registry.id(),
    depends_on_target: true,
    lenient_in_version_1: true,
    fixable: true,
    summary: "A check needs a package registry that its stage cannot reach",
    explanation: "No registry is allowed by default, and a stage's own `network` table replaces the \
        plan's. The command is followed through wrappers, scripts and task runners. It needs no \
        host if it is provably offline or a provisioned package serves it. Under the `confined` \
        target no domain list helps, and the fetch belongs in `provision`.",
    bad: Example::stage("acceptance: [go mod download]"),
    good: Example::stage("acceptance: [go mod download]").in_plan(GO_PROXY_ALLOWED),
    check: |analysis, findings| report(GapKind::Registry, analysis, findings),
    ..Rule::ERROR
};

pub(super) const NETWORK_UNREACHABLE: Rule = Rule {
    id: GapKind::Network.id(),
    depends_on_target: true,
    lenient_in_version_1: true,
    fixable: true,
    summary: "A check needs some other host that its stage cannot reach",
    explanation: "This covers `curl`, `wget`, `gh`, git remotes and advisory databases. Each host is \
        held against the stage's domains. An address that only a run could tell is a warning, and \
        only where the stage has no domain at all.",
    bad: Example::stage("acceptance: [curl -fsS https://status.example.com]"),
    good: Example::stage("acceptance: [curl -fsS https://status.example.com]")
        .in_plan("sandbox:\n  network:\n    allowed_domains: [status.example.com]"),
    check: |analysis, findings| report(GapKind::Network, analysis, findings),
    ..Rule::ERROR
};

pub(super) const REGISTRY_COLD_CACHE: Rule = Rule {
    id: GapKind::ColdCache.id(),
    depends_on_target: true,
    fixable: true,
    summary: "A check passes only while the user's package cache is warm",
    explanation: "`cargo test`, `go test`, `uv run` and the like download what the cache lacks. That \
        works on the author's machine and fails on a fresh one, which is a warning. Under the `confined` target the caches of npm and uv start empty, \
        so there it is an error. All the checks that need the same \
        download make one finding.",
    bad: Example::stage("acceptance: [go test ./...]").with_files(GO_MODULE),
    good: Example::stage("acceptance: [go test ./...]")
        .in_plan("provision:\n  - {working_dir: ., command: go mod download}")
        .with_files(GO_MODULE),
    check: |analysis, findings| report(GapKind::ColdCache, analysis, findings),
    lenient_in_version_1: true,
    ..Rule::ERROR
};

fn report(kind: GapKind, analysis: &Analysis<'_>, findings: &mut Findings) {
    for gap in analysis.fetch_gaps(kind) {
        let denied @ DeniedFetch { run, step, fetch, denial, .. } = &gap.cases[0];
        let invocation = &step.invocation;
        let message = format!(
            "`{}` fetches {}, but {}, so {}",
            excerpt(&invocation.shown()),
            fetch.describe(),
            refusal(denial),
            consequence(fetch, invocation.failure, "the check")
        );
        let draft = findings.gap(&gap, message).trail(run, step, "fetches here");
        let is_other =
            |it: &&DeniedFetch<'_>| fetch.goal.is_some() && it.span(analysis.plan) != gap.span;
        for other in gap.cases.iter().filter(is_other).take(MOST_SHOWN) {
            draft.related(other.step.invocation.origin().clone(), "does the same");
        }
        advise_fetch(draft, analysis, &gap, denied);
        if let Access::Domains(Some(network)) = denial.access {
            draft.related(analysis.plan.file.place(network.span()), "the domains in effect");
        }
    }
}

pub(super) const LOOPBACK_PROBE: Rule = Rule {
    id: "loopback-probe",
    summary: "A confined check calls a server on the host",
    explanation: "A confined command has a private loopback on Linux, so it reaches only a server \
        that it starts itself. The rule is quiet when the same command runs another program first.",
    bad: Example::stage("acceptance: [curl -fsS localhost:9000/up]").confined(),
    good: Example::stage("acceptance: [./serve & sleep 1; curl -fsS localhost:9000/up]").confined(),
    check: loopback_probe,
    ..Rule::WARNING
};

/// Programs that cannot be the server.
const BYSTANDERS: &[&str] = &[
    "[", "cd", "curl", "echo", "env", "export", "seq", "set", "sh", "sleep", "test", "timeout",
    "wget",
];

fn loopback_probe(analysis: &Analysis<'_>, findings: &mut Findings) {
    for run in analysis.runs() {
        let mut before_any_server =
            run.steps.iter().take_while(|it| it.invocation.is_any(BYSTANDERS));
        let is_probe =
            |step: &&Step| step.needs.iter().any(|need| matches!(need, ToolNeed::Loopback));
        if let Some((stage, step)) = run.stage.zip(before_any_server.find(is_probe))
            && matches!(analysis.access(stage, run.phase), Access::Closed)
        {
            let message = "a confined check cannot reach a server that runs on the host";
            findings
                .add(step.invocation.origin().span, message)
                .help("start the server in the same command")
                .stages([stage]);
        }
    }
}

pub(super) const STAGE_NETWORK_DROPS_DOMAINS: Rule = Rule {
    id: "stage-network-drops-domains",
    fixable: true,
    summary: "A stage's `network` table loses the plan's domains",
    explanation: "A stage's table replaces the plan's whole, even if it holds only \
        `additional_domains` or `allow_local_binding`. A stage that writes `allowed_domains` may \
        mean to narrow the list, so it gets a hint, and an empty list gets nothing.",
    bad: Example::stage("sandbox:\n  network:\n    additional_domains: [example.com]")
        .in_plan(GO_PROXY_ALLOWED),
    good: Example::stage(
        "sandbox:\n  network:\n    allowed_domains: [proxy.golang.org, example.com]",
    )
    .in_plan(GO_PROXY_ALLOWED),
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
