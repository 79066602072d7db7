//! What an entry leaves in the worktree.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{WEB_INSTALL, WEB_LOCKFILE, WEB_MANIFEST, provision_steps};
use crate::analysis::{Analysis, Step};
use crate::repo::Reader;
use crate::rules::{Example, Findings, Rule};
use crate::tools::{Lock, written_operands};
use crate::wording::all_of;

pub(super) const PROVISION_DIRTIES_WORKTREE: Rule = Rule {
    id: "provision-dirties-worktree",
    summary: "A provision entry writes something that git does not ignore",
    explanation: "A new line in `git status` after provisioning blocks the stage. Only ignore rules \
        that reach a new worktree count, so a `.gitignore` must be committed.",
    bad: Example::plan(WEB_INSTALL).with_files(&[
        WEB_MANIFEST,
        WEB_LOCKFILE,
        (".gitignore", "dist/"),
    ]),
    good: Example::plan(WEB_INSTALL).with_files(&[
        WEB_MANIFEST,
        WEB_LOCKFILE,
        (".gitignore", "node_modules/"),
    ]),
    check: provision_dirties_worktree,
    ..Rule::ERROR
};

fn provision_dirties_worktree(analysis: &Analysis<'_>, findings: &mut Findings) {
    let repo = analysis.repo;
    let steps = || provision_steps(analysis).map(|(_, step)| step);
    let cleans_up = steps().any(|step| step.invocation.is_any(&["rm", "mv"]));
    let hidden: HashSet<PathBuf> =
        steps().flat_map(files).filter(|it| it.ends_with(".gitignore")).collect();
    let is_hidden = |path: &Path| {
        path.ancestors().any(|it| it != repo.top() && hidden.contains(&it.join(".gitignore")))
    };
    let is_new = |path: &Path| is_new(repo, path) && !is_hidden(path);
    let mut seen: HashSet<String> = HashSet::new();
    for (run, step) in provision_steps(analysis) {
        let folders =
            folders(step).filter(|it| is_new(it) && repo.ignores_folder(it) == Some(false));
        let files =
            files(step).filter(|it| !cleans_up && is_new(it) && repo.ignores(it) == Some(false));
        let mut dirty: Vec<String> = folders
            .map(|it| repo.display(it) + "/")
            .chain(files.map(|it| repo.display(&it)))
            .collect();
        dirty.retain(|path| seen.insert(path.clone()));
        if !dirty.is_empty() {
            let invocation = &step.invocation;
            let is_lockfile =
                step.installs().any(|install| matches!(install.lock, Some(Lock::Creates(_))));
            let message = format!(
                "`{}` writes {}, which git does not ignore, so the stage is blocked",
                invocation.shown(),
                all_of(&dirty)
            );
            findings.add_at_step(analysis.plan, run, step, message, "writes here").help(
                if is_lockfile {
                    "commit a lockfile, and ignore the rest"
                } else {
                    "add it to a committed `.gitignore`"
                },
            );
        }
    }
}

fn folders(step: &Step) -> impl Iterator<Item = &Path> {
    step.installs().flat_map(|install| &install.folders).map(PathBuf::as_path)
}

fn files(step: &Step) -> impl Iterator<Item = PathBuf> {
    let invocation = &step.invocation;
    let lockfiles = step.installs().filter_map(|install| match &install.lock {
        Some(Lock::Creates(path)) => Some(path.clone()),
        _ => None,
    });
    // With an option, `cp` may copy a folder, or nothing.
    let is_plain_copy =
        invocation.is_any(&["cp"]) && invocation.operands().count() == invocation.args().len();
    let makes_files = is_plain_copy || invocation.is_any(&["touch", "tee"]);
    let operands = written_operands(invocation).into_iter().filter(move |_| makes_files);
    let outputs = invocation.redirects.iter().filter(|it| it.operator.writes());
    let targets = operands.chain(outputs.map(|it| it.target.clone()));
    lockfiles.chain(targets.filter_map(|target| invocation.file(&target)))
}

/// A committed file that is written again may come out the same.
fn is_new(repo: &Reader<'_>, path: &Path) -> bool {
    repo.contains(path)
        && !path.starts_with(repo.top().join(".git"))
        && repo.is_committed(path) == Some(false)
}
