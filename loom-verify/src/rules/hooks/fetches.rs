//! A hook's fetch that a stage does not allow.

use crate::analysis::{Analysis, Phase, Run, Shortfall, StageHook, Step};
use crate::needs::Fetch;
use crate::plan::{Network, Plan, Stage};
use crate::repo::HookState;
use crate::rules::draft::Draft;
use crate::rules::network::{advise, consequence, refusal};
use crate::rules::{Example, Findings, Rule, grouped};
use crate::wording::excerpt;
use crate::{Severity, Span};

/// How many of the fetches behind one finding are shown.
const MOST_SHOWN: usize = 4;

const FETCHING_HOOK: &[(&str, &str)] =
    &[(".githooks/pre-commit", "#!/bin/sh\ngo run example.com/lint@v1.2.0")];
const HOOKS_PATH: &[(&str, &str)] = &[("core.hooksPath", ".githooks")];
const PROXY_ALLOWED: Example =
    Example::plan("sandbox:\n  network:\n    allowed_domains: [proxy.golang.org]")
        .with_files(FETCHING_HOOK);
const NOTHING_ALLOWED: Example =
    Example::plan("sandbox:\n  network:\n    allowed_domains: []").with_files(FETCHING_HOOK);

pub(super) const HOOK_NEEDS_REGISTRY: Rule = Rule {
    id: "hook-needs-registry",
    lenient_in_version_1: true,
    fixable: true,
    summary: "A commit hook needs a host that a stage cannot reach",
    explanation: "Every stage commits its work inside its sandbox, so every stage needs the hosts of \
        the `pre-commit`, `prepare-commit-msg` and `commit-msg` hooks, whatever the plan is about. \
        A hook is followed into scripts, task runners, husky, lefthook, lint-staged and \
        pre-commit. It is a warning while the hook is not executable or not committed, and where \
        a warm cache would do.",
    bad: NOTHING_ALLOWED.with_git_config(HOOKS_PATH),
    good: PROXY_ALLOWED.with_git_config(HOOKS_PATH),
    check: needs_registry,
    ..Rule::ERROR
};

pub(super) const HOOK_NOT_CONFIGURED: Rule = Rule {
    id: "hook-not-configured",
    summary: "A tracked hook would fetch, but nothing points git to its folder",
    explanation: "A fresh clone, as in CI, has no `core.hooksPath`, though the machine that runs the \
        plan may have. Set `hooks-path` in `loom-plan.toml` to have the folder checked everywhere.",
    bad: NOTHING_ALLOWED,
    good: PROXY_ALLOWED,
    check: not_configured,
    ..Rule::HINT
};

struct Gap<'a> {
    hook: &'a StageHook,
    stage: &'a Stage,
    step: &'a Step,
    fetch: &'a Fetch,
    shortfall: Shortfall<'a>,
}

fn needs_registry(analysis: &Analysis<'_>, findings: &mut Findings) {
    let cause = |gap: &Gap<'_>| gap.shortfall.hosts.clone();
    for mut gaps in grouped(gaps(analysis, analysis.runs()), cause) {
        gaps.sort_by_key(|gap| (gap.severity(), gap.step.invocation.failure));
        let Some(gap) = gaps.first() else { continue };
        let draft = findings.add(gap.domain_list(analysis.plan), gap.message());
        let stages: Vec<&Stage> =
            grouped(gaps.iter(), |gap| gap.stage.index).iter().map(|it| it[0].stage).collect();
        show_places(draft.severity(gap.severity()), &gaps, analysis.plan);
        advise(draft, analysis.plan, &stages, gap.fetch, &gap.shortfall);
    }
}

fn not_configured(analysis: &Analysis<'_>, findings: &mut Findings) {
    let folder_of = |gap: &Gap<'_>| {
        analysis.repo.display(gap.hook.hook.file.parent().unwrap_or(analysis.repo.top()))
    };
    for gaps in grouped(gaps(analysis, &analysis.hooks.unused), folder_of) {
        let Some(gap) = gaps.first() else { continue };
        let (folder, refusal) = (folder_of(gap), refusal(&gap.shortfall));
        let message = format!(
            "git does not use the hooks in `{folder}` here; where it does, they fetch {}, but {refusal}",
            gap.fetch.describe()
        );
        let draft = findings.add(gap.domain_list(analysis.plan), message);
        draft.help(format!(
            "to have them checked, set `hooks-path = \"{folder}\"` in `loom-plan.toml`"
        ));
        draft.stages(gaps.iter().map(|gap| gap.stage)).hosts(&gap.shortfall.hosts);
        show_places(draft, &gaps, analysis.plan);
    }
}

fn gaps<'a>(analysis: &'a Analysis<'a>, runs: &'a [Run<'a>]) -> impl Iterator<Item = Gap<'a>> {
    let hooks = runs.iter().filter_map(|run| Some((run, run.hook.as_ref()?)));
    let steps =
        hooks.flat_map(|(run, hook)| run.steps.iter().map(move |step| (run.phase, hook, step)));
    steps.flat_map(move |(phase, hook, step): (Phase, _, &Step)| {
        step.fetches().flat_map(move |fetch| {
            hook.stages(analysis.plan).filter_map(move |stage| {
                Some(Gap {
                    hook,
                    stage,
                    step,
                    fetch,
                    shortfall: analysis.shortfall(stage, phase, fetch)?,
                })
            })
        })
    })
}

/// The way to each fetch, and the other lists that fall short.
fn show_places(draft: &mut Draft, gaps: &[Gap<'_>], plan: &Plan) {
    for same in
        grouped(gaps.iter(), |gap| gap.step.invocation.place.clone()).iter().take(MOST_SHOWN)
    {
        draft.trail(&same[0].step.invocation, None, "fetches here");
    }
    for same in grouped(gaps.iter(), |gap| gap.domain_list(plan)).iter().skip(1).take(MOST_SHOWN) {
        draft.related(plan.file.place(same[0].domain_list(plan)), "these domains fall short too");
    }
}

impl Gap<'_> {
    fn severity(&self) -> Severity {
        let is_sure =
            self.hook.hook.state == HookState::Runs && !self.step.invocation.may_never_run();
        if is_sure { self.shortfall.severity } else { Severity::Warning }
    }

    fn message(&self) -> String {
        let (hook, invocation) = (&self.hook.hook, &self.step.invocation);
        let once = match hook.state {
            HookState::NotExecutable => "once it is executable, ",
            HookState::NotCommitted => "once it is committed, ",
            HookState::Runs | HookState::Absent => "",
        };
        format!(
            "{once}the `{}` hook runs `{}`, which fetches {}, but {}, so {}",
            hook.name,
            excerpt(&invocation.shown()),
            self.fetch.describe(),
            refusal(&self.shortfall),
            consequence(self.fetch, invocation.failure, "the commit"),
        )
    }

    /// Or the nearest key that exists.
    fn domain_list(&self, plan: &Plan) -> Span {
        let sandbox = || plan.sandbox.entry.as_ref().map_or(plan.span(), |entry| entry.key.span);
        plan.policy(self.stage).network().map_or_else(sandbox, Network::span)
    }
}
