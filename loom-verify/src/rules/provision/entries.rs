//! Entries that cannot run, or cannot run twice.

use std::path::PathBuf;

use super::{WEB_INSTALL, WEB_MANIFEST, WEB_PACKAGE, provision_steps};
use crate::Severity;
use crate::analysis::{Analysis, Run, Step};
use crate::edit;
use crate::plan::{Str, path_fault};
use crate::repo::{FileKind, Reader, paths};
use crate::rules::{Example, Findings, Rule};
use crate::shell::Failure;
use crate::source::Span;
use crate::tools::{Install, Lock, Unfrozen, advice_on_repeat};
use crate::wording::{closest, is_sure_slip};

/// Each suggestion searches the file list.
const MOST_SUGGESTIONS: usize = 20;
const SOUND: Example = Example::plan(WEB_INSTALL).with_files(WEB_PACKAGE);

pub(super) const PROVISION_DIR_MISSING: Rule = Rule {
    id: "provision-dir-missing",
    fixable: true,
    summary: "A provision entry's folder is not in a new worktree",
    explanation: "Entries run before any work, so no stage can create the folder, and every stage is \
        blocked. A folder that only waits to be committed is a warning.",
    bad: Example::plan("provision:\n  - {working_dir: wbe, command: npm ci}")
        .with_files(WEB_PACKAGE),
    good: SOUND,
    check: provision_dir_missing,
    ..Rule::ERROR
};

fn provision_dir_missing(analysis: &Analysis<'_>, findings: &mut Findings) {
    let repo = analysis.repo;
    let is_safe = |it: &&Str| repo.root().is_some() && !it.is_blank() && path_fault(it).is_none();
    for written in analysis.plan.provision.iter().flat_map(|it| &it.working_dir).filter(is_safe) {
        let folder = paths::join(repo.top(), written.as_str());
        let blocked = |reason: &str| format!("`{written}` {reason}, so every stage is blocked");
        match (repo.kind_of(&folder), repo.is_committed(&folder)) {
            (FileKind::Folder, Some(false)) if repo.ignores_folder(&folder) == Some(true) => {
                findings
                    .add(written.span, blocked("is git-ignored and not in a new worktree"))
                    .help("run it elsewhere");
            }
            (FileKind::Folder, Some(false)) => {
                let message =
                    format!("`{written}` holds no committed file, so a new worktree lacks it");
                findings
                    .add(written.span, message)
                    .severity(Severity::Warning)
                    .help("commit it before the run");
            }
            (FileKind::Folder, _) | (FileKind::Absent, Some(true)) => {}
            _ => {
                let may_search = findings.drafts.len() < MOST_SUGGESTIONS;
                let draft = findings.add(written.span, blocked("is no folder of the repository"));
                match may_search.then(|| similar_folder(repo, written)).flatten() {
                    Some((meant, is_sure)) => draft
                        .help(format!("did you mean `{meant}`?"))
                        .safe_fix(
                            format!("Run the entry in `{meant}`"),
                            edit::rewrite(written, meant),
                        )
                        .safe_only_if(is_sure),
                    None => draft.help("name a committed folder, from the repository's top"),
                };
            }
        }
    }
}

/// The folder that is most like `written`, and whether that is surely a slip for it.
fn similar_folder<'a>(repo: &'a Reader<'_>, written: &str) -> Option<(&'a str, bool)> {
    let written = written.trim_start_matches("./").trim_end_matches('/');
    let depth = written.matches('/').count();
    let files = repo.files_under(repo.top());
    let mut folders: Vec<&str> =
        files.filter_map(|path| Some(&path[..path.match_indices('/').nth(depth)?.0])).collect();
    folders.dedup();
    let meant = closest(written, folders.iter().copied())?;
    Some((meant, is_sure_slip(written, meant, folders)))
}

pub(super) const PROVISION_LOCKFILE_MISSING: Rule = Rule {
    id: "provision-lockfile-missing",
    summary: "A frozen install has no lockfile to follow",
    explanation: "`npm ci`, `uv sync --frozen` and their like fail without one, and a lockfile that git \
        ignores is not in a new worktree. Every stage is blocked.",
    bad: Example::plan(WEB_INSTALL).with_files(&[WEB_MANIFEST]),
    good: SOUND,
    check: provision_lockfile_missing,
    ..Rule::ERROR
};

fn provision_lockfile_missing(analysis: &Analysis<'_>, findings: &mut Findings) {
    let mut created: Vec<&PathBuf> = Vec::new();
    for (run, step, install) in installs(analysis) {
        // A script that picks the manager by its lockfile, or that falls back on another, copes.
        let is_unconditional = step.invocation.trail.is_empty() && run.review.is_chain;
        match &install.lock {
            Some(Lock::Creates(path)) => created.push(path),
            Some(Lock::Requires(path)) if !created.contains(&path) && is_unconditional => {
                let (command, lockfile) = (step.invocation.shown(), analysis.repo.display(path));
                let message =
                    format!("`{command}` fails without `{lockfile}`, so every stage is blocked");
                findings
                    .add(step.invocation.place.span, message)
                    .help("create the lockfile and commit it");
            }
            _ => {}
        }
    }
}

pub(super) const PROVISION_NOT_IDEMPOTENT: Rule = Rule {
    id: "provision-not-idempotent",
    fixable: true,
    summary: "A provision entry may change the lockfile, or fails the second time",
    explanation: "Entries run again at every retry and handoff, and a new line in `git status` blocks \
        the stage. An install that is not frozen rewrites its lockfile whenever the manifest has moved on.",
    bad: Example::plan("provision:\n  - {working_dir: web, command: npm install}")
        .with_files(WEB_PACKAGE),
    good: SOUND,
    check: provision_not_idempotent,
    ..Rule::WARNING
};

fn provision_not_idempotent(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (run, step, install) in installs(analysis) {
        let (Some(unfrozen), invocation) = (&install.unfrozen, &step.invocation) else { continue };
        let message =
            format!("`{}` may rewrite the lockfile, which blocks the stage", invocation.shown());
        let draft = findings.add_at_step(analysis.plan, run, step, message, "installs here");
        let (advice, span, text) = match unfrozen {
            Unfrozen::ByDesign => {
                draft.help(
                    "commit the change to the dependencies, and install from the lockfile here",
                );
                continue;
            }
            Unfrozen::Subcommand(word, other) => {
                (format!("use `{other}` for `{}`", word.text()), word.span, (*other).to_owned())
            }
            Unfrozen::Lacks(option) => {
                let end = invocation.argv.last().map_or(&invocation.place, |it| &it.place).span.end;
                (format!("add `{option}`"), Span::empty(end), format!(" {option}"))
            }
        };
        if install.lock.is_some() {
            draft
                .help(format!("commit a lockfile, and {advice}"))
                .unless("provision-dirties-worktree", invocation.origin().span);
        } else {
            let command = run.command.filter(|_| invocation.trail.is_empty());
            let edit = command.and_then(|command| edit::replace_within(command, span, &text));
            draft.safe_fix(format!("Freeze the install: {advice}"), edit).help(advice);
        }
    }
    // Later commands may stand behind a test, or follow a clean-up.
    let first_steps =
        provision_steps(analysis).filter(|(run, step)| std::ptr::eq(*step, &run.steps[0]));
    for (_, step) in first_steps.filter(|(_, it)| it.invocation.failure == Failure::Noticed) {
        let invocation = &step.invocation;
        if let Some(advice) = advice_on_repeat(&*step.line, invocation) {
            let message = format!(
                "`{}` fails when the entry runs again, which blocks a retry",
                invocation.shown()
            );
            findings.add(invocation.place.span, message).help(advice);
        }
    }
}

fn installs<'a>(
    analysis: &'a Analysis<'a>,
) -> impl Iterator<Item = (&'a Run<'a>, &'a Step, &'a Install)> {
    provision_steps(analysis)
        .flat_map(|(run, step)| step.installs().map(move |install| (run, step, install)))
}
