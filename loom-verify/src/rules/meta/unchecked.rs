use std::collections::HashSet;
use std::path::Path;

use crate::analysis::{Analysis, Run};
use crate::plan::Stage;
use crate::repo::{Checkout, GitError, HookState, Reader};
use crate::rules::{Example, Findings, Rule, grouped};
use crate::source::{SourceFile, Span};

pub(in crate::rules) const NOT_CHECKED: Rule = Rule {
    id: "not-checked",
    summary: "Something that a stage uses could not be read or followed",
    explanation: "A gap may hide behind a file that is unreadable, malformed, too large or not \
        checked out, behind a command that passes a limit, a task runner or hook that is not \
        followed, a Makefile that make rejects, or a failure of git. A stage gets each script as it \
        is committed, so an uncommitted edit hides what it will run, too. This rule keeps such a plan from passing in silence.",
    bad: Example::stage("acceptance: [npm run lint]")
        .with_files(&[("package.json", "<<<<<<< HEAD\n{}")]),
    good: Example::stage("acceptance: [npm run lint]").with_files(&[("package.json", "{}")]),
    check: not_checked,
    ..Rule::WARNING
};

fn not_checked(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (plan, repo) = (analysis.plan, analysis.repo);
    if let Err(error @ (GitError::NotStarted(_) | GitError::Failed { .. })) = repo.listing() {
        findings
            .add(plan.span(), format!("{error}, so hooks, packages and paths were not checked"))
            .help("make `git ls-files` work in the repository");
    }
    let (left_out, traced): (Vec<_>, Vec<_>) =
        analysis.runs().iter().partition(|run| run.is_left_out());
    if let Some(first) = left_out.first() {
        findings
            .add(first.command.map_or(plan.span(), |it| it.span), "this command and all later ones were not checked: the plan's earlier commands are too many to follow")
            .help("split the plan")
            .stages(left_out.iter().filter_map(|run| run.stage));
    }
    // Git does not run a hook that is not executable.
    let runs = |run: &&Run<'_>| {
        run.hook.as_ref().is_none_or(|it| it.hook.state != HookState::NotExecutable)
    };
    for run in traced.into_iter().filter(runs) {
        for untraced in &run.untraced {
            let in_plan = untraced.origin.file.path() == plan.file.path();
            let span = if in_plan { untraced.origin.span } else { plan.span() };
            let subject = if in_plan { "this command" } else { "a hook" };
            let draft = findings
                .add(span, format!("part of {subject} was not checked: {}", untraced.reason));
            draft
                .stages(run.stage)
                .help("mend it, or see by hand that the stage has what that part needs");
            if !in_plan {
                draft.related(untraced.origin.clone(), "not followed");
            }
        }
    }
    uncommitted_edits(analysis, findings);
    for (path, problem) in repo.problems() {
        findings
            .add(plan.span(), format!("`{}` {problem}", repo.display(&path)))
            .help("what it runs or declares was not checked; mend the file");
    }
}

/// One finding for each file from which a worktree will run something other than what was read.
fn uncommitted_edits(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (plan, repo) = (analysis.plan, analysis.repo);
    let read =
        analysis.runs().iter().filter(|run| gets_committed_files(run, analysis)).flat_map(|run| {
            let commands = run.steps.iter().map(|step| &step.invocation.place);
            let whole = run.files.iter().map(|file| (file, None));
            whole
                .chain(commands.map(|it| (&it.file, Some(it.span))))
                .map(move |(file, part)| (run, file, part))
        });
    let outside_plan = read.filter(|(_, file, _)| file.path() != plan.file.path());
    for uses in grouped(outside_plan, |(_, file, _)| file.path()) {
        let (run, file, _) = uses[0];
        if is_edited(file, uses.iter().map(|(.., part)| *part), repo) {
            let shown = repo.display(file.path());
            findings
                .add(run.command.map_or(plan.span(), |it| it.span), format!("`{shown}` has an uncommitted edit, but stages get the committed file, which was not checked"))
                .help("commit the edit, or undo it")
                .stages(uses.iter().filter_map(|(run, ..)| run.stage));
        }
    }
}

/// A hooks folder with an absolute path is the main checkout's, edits and all.
fn gets_committed_files(run: &Run<'_>, analysis: &Analysis<'_>) -> bool {
    let Some(hook) = &run.hook else { return run.stage.is_none_or(Stage::has_worktree) };
    let hooks_path = analysis.config.hooks_path.as_deref().map(Path::new);
    let folder = analysis.repo.hooks_folder(Checkout::Worktree, hooks_path);
    let is_shared = folder
        .is_some_and(|it| !it.is_per_worktree && analysis.repo.tracking(&hook.hook.file).is_some());
    hook.checkout == Checkout::Worktree && !is_shared
}

/// Whether the committed file lacks one of the `parts`, or differs at all if one is the whole.
fn is_edited(
    file: &SourceFile,
    mut parts: impl Iterator<Item = Option<Span>>,
    repo: &Reader<'_>,
) -> bool {
    let Some(committed) = repo.before_edits(file) else { return false };
    let lines: HashSet<&str> =
        committed.lines().map(|line| line.trim().trim_end_matches(',')).collect();
    let is_kept = |part: Span| {
        lines.contains(file.slice(file.line_at(part.start)).trim().trim_end_matches(','))
    };
    parts.any(|part| !part.is_some_and(is_kept))
}
