//! Entries that will fail, or whose result is lost.

use crate::Severity;
use crate::analysis::{Analysis, Phase, Run, Step};
use crate::loom::confinement::Cache;
use crate::loom::hardening::starts_with_guard;
use crate::rules::{Example, Findings, Rule};
use crate::shell::Failure;
use crate::tools::cargo::has_own_home;
use crate::tools::{Fetch, OutsideWrite, Refusal, Source, ToolNeed};

pub(super) const PROVISION_CANNOT_RUN: Rule = Rule {
id: "provision-cannot-run",
    depends_on_target: true,
summary: "A provision entry will fail, or its result is lost",
explanation: "loom's `.npmrc` guard fails beside a committed `.npmrc`, Yarn 2 and later reject \
        `--ignore-scripts`, and `--ignore-pnpmfile` breaks a lockfile that records a pnpmfile. \
        Under the `confined` target an entry may \
        write only to the worktree and the stage's cache, and has no git metadata. So a global install \
        and a git command fail, and block every stage. cargo's downloads fail or are lost there, unless \
        the host has them already, which is a warning.",
bad: Example::plan("provision:\n  - {working_dir: ., command: cargo install just}").confined(),
good: Example::plan("provision:\n  - working_dir: .\n    command: CARGO_HOME=\"$PWD/.cargo-home\" cargo install just").confined(),
check: provision_cannot_run,
..Rule::ERROR
};

fn provision_cannot_run(analysis: &Analysis<'_>, findings: &mut Findings) {
    for run in analysis.runs().iter().filter(|run| run.phase == Phase::Provision) {
        report_failing_guard(run, analysis, findings);
        report_refusals(run, findings);
        let steps =
            run.steps.iter().filter(|it| analysis.confines(None, run.phase) && it.must_succeed());
        // What follows the first failure does not run.
        if let Some((step, (severity, cause, help))) =
            steps.filter_map(|it| Some((it, obstacle(it)?))).min_by_key(|(_, it)| it.0)
        {
            let invocation = &step.invocation;
            let is_sure = invocation.failure == Failure::Noticed && !invocation.may_never_run();
            findings
                .add(invocation.origin().span, format!("`{}` {cause}", invocation.shown()))
                .severity(if is_sure { severity } else { Severity::Warning })
                .help(help)
                .trail(invocation, Some(invocation.origin()), "fails here");
        }
    }
}

/// How grave it is, what happens to a confined `step`, and what to do.
fn obstacle(step: &Step) -> Option<(Severity, String, &'static str)> {
    if let Some(OutsideWrite { folder, advice }) = step.outside_writes().next() {
        return Some((
            Severity::Error,
            format!(
                "writes to `{folder}`, which is read-only in `provision`, so every stage is blocked"
            ),
            advice,
        ));
    }
    if step.needs.iter().any(|need| matches!(need, ToolNeed::Repository { .. })) {
        let cause =
            "needs git's metadata, which `provision` does not get, so every stage is blocked";
        return Some((
            Severity::Error,
            cause.to_owned(),
            "take it out of `provision`: do it before the run, or commit what it makes",
        ));
    }
    let is_lost = |it: &Fetch| matches!(it.source, Source::Registry(registry) if Cache::of(registry.key) == Cache::ReadOnly);
    (step.fetches().any(is_lost) && !has_own_home(&step.invocation)).then(|| {
let cause = "cannot keep what it downloads: cargo's cache is read-only in `provision`";
(Severity::Warning, cause.to_owned(), "remove the entry, and allow the crate registry's hosts so that the agent's build fills the cache")
})
}

fn report_refusals(run: &Run<'_>, findings: &mut Findings) {
    for step in run.steps.iter().filter(|it| it.must_succeed()) {
        let invocation = &step.invocation;
        for Refusal { cause, advice } in step.installs().filter_map(|it| it.refusal.as_ref()) {
            findings
                .add(
                    invocation.origin().span,
                    format!(
                        "`{}` fails, since {cause}, so every stage is blocked",
                        invocation.shown()
                    ),
                )
                .help(*advice)
                .trail(invocation, Some(invocation.origin()), "fails here");
        }
    }
}

fn report_failing_guard(run: &Run<'_>, analysis: &Analysis<'_>, findings: &mut Findings) {
    let mut commands = run.steps.iter().map(|step| &step.invocation);
    let guard = starts_with_guard(commands.clone())
        .then(|| commands.next())
        .flatten()
        .filter(|_| run.review.is_chain);
    let Some((guard, file)) = guard.and_then(|it| Some((it, it.resolve(&it.argv.last()?.text)?)))
    else {
        return;
    };
    if analysis.repo.is_committed(&file) == Some(true) {
        let file = analysis.repo.display(&file);
        findings.add(guard.place.span, format!("this guard fails, since `{file}` is committed, so every stage is blocked"))
.help(format!("remove `{file}` from the repository and pass its settings as options; loom refuses an install without the guard"));
    }
}
