//! Entries that will fail, or whose result is lost.

use crate::Severity;
use crate::analysis::{Analysis, Run, RunPhase, Step};
use crate::loom::confinement::Cache;
use crate::loom::hardening::starts_with_guard;
use crate::rules::{Example, Findings, Rule};
use crate::shell::Failure;
use crate::tools::cargo::has_own_home;
use crate::tools::{OutsideWrite, Refusal, Registry, Source, ToolNeed};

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
    good: Example::plan(
        "provision:\n  - working_dir: .\n    command: CARGO_HOME=\"$PWD/.cargo-home\" cargo install just",
    )
    .confined(),
    check: provision_cannot_run,
    ..Rule::ERROR
};

const BLOCKED: &str = "so every stage is blocked";

fn provision_cannot_run(analysis: &Analysis<'_>, findings: &mut Findings) {
    for run in analysis.runs().iter().filter(|run| run.phase == RunPhase::Provision) {
        report_failing_guard(run, analysis, findings);
        let mut report = |step: &Step, severity: Severity, cause: &str, help: &str| {
            let message = format!("`{}` {cause}", step.invocation.shown());
            let draft = findings.add_at_step(analysis.plan, run, step, message, "fails here");
            draft.severity(severity).help(help);
        };
        let steps = || run.steps.iter().filter(|step| step.must_succeed());
        for step in steps() {
            for Refusal { cause, advice } in step.installs().flat_map(|it| &it.refusal) {
                report(step, Severity::Error, &format!("fails, since {cause}, {BLOCKED}"), advice);
            }
        }
        let confined = steps().filter(|_| analysis.confines(None, run.phase));
        let obstacles = confined.filter_map(|step| Some((step, obstacle(step)?)));
        // What follows the first failure does not run.
        if let Some((step, (severity, cause, help))) = obstacles.min_by_key(|(_, it)| it.0) {
            let invocation = &step.invocation;
            let is_sure = invocation.failure == Failure::Noticed && !invocation.may_never_run();
            report(step, if is_sure { severity } else { Severity::Warning }, &cause, help);
        }
    }
}

/// How grave it is, what happens to a confined `step`, and what to do.
fn obstacle(step: &Step) -> Option<(Severity, String, &'static str)> {
    if let Some(OutsideWrite { folder, advice }) = step.outside_writes().next() {
        let cause = format!("writes to `{folder}`, which is read-only in `provision`, {BLOCKED}");
        return Some((Severity::Error, cause, advice));
    }
    if step.needs.iter().any(|need| matches!(need, ToolNeed::Repository { .. })) {
        let cause = format!("needs git's metadata, which `provision` does not get, {BLOCKED}");
        let help = "take it out of `provision`: do it before the run, or commit what it makes";
        return Some((Severity::Error, cause, help));
    }
    let is_read_only = |it: Registry| Cache::of(it.key) == Cache::ReadOnly;
    let is_lost =
        step.fetches().any(|it| matches!(it.source, Source::Registry(it) if is_read_only(it)));
    let cause = "cannot keep what it downloads: cargo's cache is read-only in `provision`";
    let help = "remove the entry, and allow the crate registry's hosts so that the agent's build \
        fills the cache";
    (is_lost && !has_own_home(&step.invocation)).then(|| (Severity::Warning, cause.into(), help))
}

fn report_failing_guard(run: &Run<'_>, analysis: &Analysis<'_>, findings: &mut Findings) {
    if run.review.is_chain
        && starts_with_guard(run.invocations())
        && let Some(guard) = run.invocations().next()
        && let Some(file) = guard.argv.last().and_then(|path| guard.file(path))
        && analysis.repo.is_committed(&file) == Some(true)
    {
        let file = analysis.repo.display(&file);
        let message = format!("this guard fails, since `{file}` is committed, {BLOCKED}");
        findings.add(guard.place.span, message).help(format!(
            "remove `{file}` from the repository and pass its settings as options; loom refuses \
             an install without the guard"
        ));
    }
}
