//! The shell text of the repository that a task runner calls.

mod budget;
mod callee;
mod hooks;
mod js;
mod just;
mod make;
mod script_text;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

pub(super) use callee::Callee;
pub(crate) use hooks::{HookScript, hook_script};

use super::Invocation;
use crate::repo::Reader;

/// What `invocation` runs from package.json, a Makefile, a justfile or a hook manager's config.
pub(super) fn callees(invocation: &Invocation, repo: &Reader<'_>) -> Vec<Callee> {
    let follow = match invocation.program() {
        Some("make" | "gmake") => make::callees,
        Some("just") => just::callees,
        Some("node") => js::node_run,
        Some("deno") => js::deno_task,
        Some("npm-run-all" | "npm-run-all2" | "run-s" | "run-p") => js::run_all,
        Some("concurrently" | "conc") => js::concurrently,
        Some("turbo") => js::turbo,
        Some("lerna") => js::lerna,
        Some("lefthook") => hooks::lefthook,
        Some("lint-staged") => hooks::lint_staged,
        Some("pre-commit" | "prek") => hooks::pre_commit,
        Some(python) if python.starts_with("python") => hooks::pre_commit,
        _ => js::package_manager,
    };
    follow(invocation, repo).unwrap_or_default()
}
