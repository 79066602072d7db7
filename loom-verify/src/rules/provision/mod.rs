//! What `provision` must install, and how.

mod confined;
mod entries;
mod hardening;
mod installs;
mod output;
mod scripts;

use super::Rule;
use crate::analysis::{Analysis, Run, RunPhase, Step};

pub(super) const RULES: &[Rule] = &[
    installs::JS_PACKAGE_UNPROVISIONED,
    installs::TOOL_NOT_PROVISIONED,
    installs::BEFORE_STAGE_NEEDS_PROVISION,
    scripts::INSTALL_SCRIPTS_SKIPPED,
    confined::PROVISION_CANNOT_RUN,
    entries::PROVISION_DIR_MISSING,
    entries::PROVISION_LOCKFILE_MISSING,
    entries::PROVISION_NOT_IDEMPOTENT,
    output::PROVISION_DIRTIES_WORKTREE,
    hardening::UNHARDENED_INSTALL,
];

/// The repository of most examples here.
const WEB_PACKAGE: &[(&str, &str)] = &[WEB_MANIFEST, WEB_LOCKFILE];
const WEB_MANIFEST: (&str, &str) =
    ("web/package.json", r#"{"devDependencies": {"vitest": "2.0.0"}}"#);
const WEB_LOCKFILE: (&str, &str) = ("web/package-lock.json", "");
const WEB_INSTALL: &str = "provision:\n  - {working_dir: web, command: npm ci}";

fn provision_steps<'a>(
    analysis: &'a Analysis<'a>,
) -> impl Iterator<Item = (&'a Run<'a>, &'a Step)> {
    let runs = analysis.runs().iter().filter(|run| run.phase == RunPhase::Provision);
    runs.flat_map(|run| run.steps.iter().map(move |step| (run, step)))
}

#[cfg(test)]
mod tests;
