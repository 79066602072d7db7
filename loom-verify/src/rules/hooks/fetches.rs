//! A hook's fetch that a stage does not allow.

use crate::analysis::{Analysis, DeniedFetch, GapKind};
use crate::plan::Plan;
use crate::repo::{Hook, HookState};
use crate::rules::advice::{advise_fetch, consequence, refusal};
use crate::rules::draft::Draft;
use crate::rules::{Example, Findings, Rule, grouped};
use crate::wording::excerpt;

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
    id: GapKind::Hook.id(),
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
    summary: "A committed hook would fetch, but git does not use it in this checkout",
    explanation: "A fresh clone, as in CI, has no `core.hooksPath` and none of the hooks that \
        pre-commit, prek, lefthook or simple-git-hooks write, though the machine that runs the plan \
        may have. Set `hooks-path` or `hook-manager` in `loom-plan.toml` to have them checked everywhere.",
    bad: NOTHING_ALLOWED,
    good: PROXY_ALLOWED,
    check: not_configured,
    ..Rule::HINT
};

fn needs_registry(analysis: &Analysis<'_>, findings: &mut Findings) {
    for gap in analysis.fetch_gaps(GapKind::Hook) {
        let Some(hook) = &gap.cases[0].run.hook else { continue };
        let draft = findings.gap(&gap, message(&hook.hook, &gap.cases[0]));
        show_places(draft, &gap.cases, analysis.plan);
        advise_fetch(draft, analysis, &gap, &gap.cases[0]);
    }
}

fn message(hook: &Hook, DeniedFetch { step, fetch, denial, .. }: &DeniedFetch<'_>) -> String {
    let once = match hook.state {
        HookState::NotExecutable => "once it is executable, ",
        HookState::NotCommitted => "once it is committed, ",
        HookState::Runs | HookState::Absent => "",
    };
    format!(
        "{once}the `{}` hook runs `{}`, which fetches {}, but {}, so {}",
        hook.name,
        excerpt(&step.invocation.shown()),
        fetch.describe(),
        refusal(denial),
        consequence(fetch, step.invocation.failure, "the commit")
    )
}

fn not_configured(analysis: &Analysis<'_>, findings: &mut Findings) {
    // Where the hooks are, and the setting that makes them count.
    let source_of = |gap: &DeniedFetch<'_>| {
        let (hook, repo) = (gap.run.hook.as_ref()?, analysis.repo);
        Some(match hook.manager {
            Some(manager) => {
                (repo.display(&hook.hook.file), format!("hook-manager = \"{}\"", manager.name()))
            }
            None => {
                let folder = repo.display(hook.hook.file.parent()?);
                (folder.clone(), format!("hooks-path = \"{folder}\""))
            }
        })
    };
    for gaps in grouped(analysis.denied_fetches(&analysis.hooks.unused, GapKind::Hook), source_of) {
        let Some((gap, (source, setting))) = gaps.first().and_then(|it| Some((it, source_of(it)?)))
        else {
            continue;
        };
        let message = format!(
            "git does not use the hooks in `{source}` here; where it does, they fetch {}, but {}",
            gap.fetch.describe(),
            refusal(&gap.denial)
        );
        let draft = findings.add(gap.span(analysis.plan), message);
        draft.help(format!("to have them checked, set `{setting}` in `loom-plan.toml`"));
        draft
            .stages(gaps.iter().flat_map(|gap| gap.stages.iter().copied()))
            .hosts(&gap.denial.hosts);
        show_places(draft, &gaps, analysis.plan);
    }
}

/// The way to each fetch, and the other lists that fall short.
fn show_places(draft: &mut Draft, gaps: &[DeniedFetch<'_>], plan: &Plan) {
    for same in grouped(gaps, |gap| &gap.step.invocation.place).iter().take(MOST_SHOWN) {
        draft.trail(same[0].run, same[0].step, "fetches here");
    }
    let mut seen = foldhash::HashSet::default();
    let lists = gaps.iter().flat_map(|gap| gap.stages.iter().map(|it| gap.span_in(it, plan)));
    for span in lists.filter(|span| seen.insert(*span)).skip(1).take(MOST_SHOWN) {
        draft.related(plan.file.place(span), "these domains fall short too");
    }
}
