//! A check's fetch that its stage does not allow.

use crate::Severity;
use crate::analysis::{Access, Analysis, Shortfall, Step};
use crate::needs::{Fetch, Source, When};
use crate::plan::Stage;
use crate::rules::network::{advise, consequence, refusal};
use crate::rules::{Example, Findings, Rule, grouped};
use crate::wording::excerpt;

const GO_PROXY_ALLOWED: &str = "sandbox:\n  network:\n    allowed_domains: [proxy.golang.org]";
const GO_MODULE: &[(&str, &str)] =
    &[("go.mod", "module example.com/shop\nrequire example.com/tax v1.0.0")];

pub(super) const REGISTRY_UNREACHABLE: Rule = Rule {
    id: "registry-unreachable",
    lenient_in_version_1: true,
    fixable: true,
    summary: "A check needs a package registry that its stage cannot reach",
    explanation: "No registry is allowed by default, and a stage's own `network` table replaces the \
        plan's. The command is followed through wrappers, scripts and task runners. It needs no \
        host if it is provably offline or a provisioned package serves it. Under the `confined` \
        target no domain list helps, and the fetch belongs in `provision`.",
    bad: Example::stage("acceptance: [go mod download]"),
    good: Example::stage("acceptance: [go mod download]").in_plan(GO_PROXY_ALLOWED),
    check: |analysis, findings| {
        let is_wanted = |fetch: &Fetch| {
            fetch.when == When::Always && matches!(fetch.source, Source::Registry(_))
        };
        report_each(analysis, findings, is_wanted);
    },
    ..Rule::ERROR
};

pub(super) const NETWORK_UNREACHABLE: Rule = Rule {
    id: "network-unreachable",
    lenient_in_version_1: true,
    fixable: true,
    summary: "A check needs some other host that its stage cannot reach",
    explanation: "This covers `curl`, `wget`, `gh`, git remotes and advisory databases. Each host is \
        held against the stage's domains. An address that only a run could tell is a warning, and \
        only where the stage has no domain at all.",
    bad: Example::stage("acceptance: [curl -fsS https://status.example.com]"),
    good: Example::stage("acceptance: [curl -fsS https://status.example.com]")
        .in_plan("sandbox:\n  network:\n    allowed_domains: [status.example.com]"),
    check: |analysis, findings| {
        let is_wanted =
            |fetch: &Fetch| fetch.when == When::Always && matches!(fetch.source, Source::Other(_));
        report_each(analysis, findings, is_wanted);
    },
    ..Rule::ERROR
};

pub(super) const REGISTRY_COLD_CACHE: Rule = Rule {
    id: "registry-cold-cache",
    fixable: true,
    summary: "A check passes only while the user's package cache is warm",
    explanation: "`cargo test`, `go test`, `uv run` and the like download what the cache lacks. That \
        works on the author's machine and fails on a fresh one. All the checks that need the same \
        download make one finding.",
    bad: Example::stage("acceptance: [go test ./...]").with_files(GO_MODULE),
    good: Example::stage("acceptance: [go test ./...]")
        .in_plan("provision:\n  - {working_dir: ., command: go mod download}")
        .with_files(GO_MODULE),
    check: cold_cache,
    ..Rule::WARNING
};

struct Gap<'a> {
    stage: &'a Stage,
    step: &'a Step,
    fetch: &'a Fetch,
    shortfall: Shortfall<'a>,
}

fn gaps<'a>(
    analysis: &'a Analysis<'a>,
    is_wanted: fn(&Fetch) -> bool,
) -> impl Iterator<Item = Gap<'a>> {
    analysis.steps().flat_map(move |(run, step)| {
        step.fetches().filter(move |fetch| is_wanted(fetch)).filter_map(|fetch| {
            let stage = run.stage?;
            Some(Gap {
                stage,
                step,
                fetch,
                shortfall: analysis.shortfall(stage, run.phase, fetch)?,
            })
        })
    })
}

fn report_each(analysis: &Analysis<'_>, findings: &mut Findings, is_wanted: fn(&Fetch) -> bool) {
    let cause = |gap: &Gap<'_>| (gap.step.invocation.origin().span, gap.shortfall.hosts.clone());
    for gaps in grouped(gaps(analysis, is_wanted), cause) {
        report(analysis, findings, &gaps);
    }
}

fn cold_cache(analysis: &Analysis<'_>, findings: &mut Findings) {
    let cause = |gap: &Gap<'_>| (gap.fetch.cache.clone(), gap.shortfall.hosts.clone());
    for gaps in grouped(gaps(analysis, |fetch| fetch.when == When::ColdCache), cause) {
        report(analysis, findings, &gaps);
    }
}

/// One finding for gaps with one cause, at the first of the gravest.
fn report(analysis: &Analysis<'_>, findings: &mut Findings, gaps: &[Gap<'_>]) {
    let Some(gap) = gaps.iter().min_by_key(|gap| (gap.severity(), gap.step.invocation.failure))
    else {
        return;
    };
    let (plan, invocation) = (analysis.plan, &gap.step.invocation);
    let origin = invocation.origin();
    let message = format!(
        "`{}` fetches {}, but {}, so {}",
        excerpt(&invocation.shown()),
        gap.fetch.describe(),
        refusal(&gap.shortfall),
        consequence(gap.fetch, invocation.failure, "the check"),
    );
    let draft = findings.add(origin.span, message).severity(gap.severity());
    draft.trail(invocation, Some(origin), "fetches here");
    let stages: Vec<&Stage> = gaps.iter().map(|gap| gap.stage).collect();
    advise(draft, plan, &stages, gap.fetch, &gap.shortfall);
    if let Access::Domains(Some(network)) = gap.shortfall.access {
        draft.related(plan.file.place(network.span()), "the domains in effect");
    }
}

impl Gap<'_> {
    fn severity(&self) -> Severity {
        if self.step.invocation.may_never_run() {
            Severity::Warning
        } else {
            self.shortfall.severity
        }
    }
}
