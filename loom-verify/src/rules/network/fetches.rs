//! A check's fetch that its stage does not allow.

use crate::analysis::{Access, Analysis, DeniedFetch, GapKind};
use crate::rules::advice::{advise, consequence, refusal};
use crate::rules::{Example, Findings, Rule};
use crate::wording::excerpt;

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
        let DeniedFetch { step, fetch, denial, .. } = &gap.cases[0];
        let invocation = &step.invocation;
        let message = format!(
            "`{}` fetches {}, but {}, so {}",
            excerpt(&invocation.shown()),
            fetch.describe(),
            refusal(denial),
            consequence(fetch, invocation.failure, "the check")
        );
        let draft = findings.gap(&gap, message);
        draft.trail(invocation, Some(invocation.origin()), "fetches here");
        let others = gap
            .cases
            .iter()
            .filter(|it| fetch.goal.is_some() && it.span(analysis.plan) != gap.span);
        for other in others.take(MOST_SHOWN) {
            draft.related(other.step.invocation.origin().clone(), "does the same");
        }
        advise(draft, analysis, &gap);
        if let Access::Domains(Some(network)) = denial.access {
            draft.related(analysis.plan.file.place(network.span()), "the domains in effect");
        }
    }
}
