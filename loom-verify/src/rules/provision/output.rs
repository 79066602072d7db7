//! What an entry leaves in the worktree.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{WEB_INSTALL, WEB_LOCKFILE, WEB_MANIFEST, provision_steps};
use crate::analysis::{Analysis, Step};
use crate::repo::Reader;
use crate::rules::{Example, Findings, Rule};
use crate::tools::Grammar;
use crate::tools::Lock;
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
    repo.preload_ignored_folders(steps().flat_map(folders));
    let cleans_up = steps().any(|step| matches!(step.invocation.program(), Some("rm" | "mv")));
    let hidden: HashSet<PathBuf> =
        steps().flat_map(files).filter(|it| it.ends_with(".gitignore")).collect();
    let is_hidden = |path: &Path| {
        path.ancestors().any(|it| it != repo.top() && hidden.contains(&it.join(".gitignore")))
    };
    let is_new = |path: &Path| is_new(repo, path) && !is_hidden(path);
    let mut seen: HashSet<String> = HashSet::new();
    for step in steps() {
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
            findings
                .add(invocation.origin().span, message)
                .help(if is_lockfile {
                    "commit a lockfile, and ignore the rest"
                } else {
                    "add it to a committed `.gitignore`"
                })
                .trail(invocation, Some(invocation.origin()), "writes here");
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
    let mut targets = match invocation.program() {
        Some("touch" | "tee") => Grammar::new(&["-d", "-r", "-t"]).read(invocation.args()).operands,
        Some("cp") => Some(Grammar::new(&[]).read(invocation.args()))
            .filter(|options| options.flags.is_empty())
            .and_then(|mut options| options.operands.pop())
            .into_iter()
            .collect(),
        _ => Vec::new(),
    };
    targets.extend(
        invocation.redirects.iter().filter(|it| it.operator.writes()).map(|it| it.target.clone()),
    );
    lockfiles.chain(targets.into_iter().filter_map(|target| invocation.resolve(target.known()?)))
}

/// A committed file that is written again may come out the same.
fn is_new(repo: &Reader<'_>, path: &Path) -> bool {
    path.starts_with(repo.top())
        && !path.starts_with(repo.top().join(".git"))
        && repo.is_committed(path) == Some(false)
}
