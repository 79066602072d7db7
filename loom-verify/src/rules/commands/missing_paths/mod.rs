//! Paths that a stage needs and that its worktree will lack.

mod advice;
mod documents;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::typography::is_mistyped;
use super::wrong_paths::doubled_prefix;
use crate::Severity;
use crate::analysis::{Absence, Analysis, Moment, PathRole, PathUse, RunPhase, Worktree};
use crate::plan::{CheckKind, Stage, Str, path_fault};
use crate::repo::{FileKind, paths};
use crate::rules::{Example, Findings, Rule, grouped};
use crate::shell::{Failure, Invocation};

pub(super) const PATH_NOT_IN_WORKTREE: Rule = Rule {
    id: "path-not-in-worktree",
    fixable: true,
    summary: "A stage needs a path that its worktree will not have",
    explanation: "A worktree starts with the committed files alone: nothing that git ignores, empty \
        folders for submodules, and a file for `.git`. The rule judges `working_dir`, wiring \
        sources, `ratchet_files`, the documents that a description cites, and what commands run, \
        source, enter or read, through scripts, recipes and commit hooks.\n\nIt is quiet for a path \
        that the stage or one before it lists in `files`, `artifacts`, `contracts` or `harness` or \
        names in its description, that a script looks for first, or that a provision entry, an \
        earlier command or a build may create. A stage without `files` may create whatever git does \
        not ignore, so only its own scripts and negated searches get a warning. `test -f` says that \
        the work creates the path, and is reported only if another stage does. It is an error where \
        the stage's agent cannot be expected to create the path.",
    bad: Example::stage("acceptance: ['! grep -q eval src/ap.js']")
        .with_files(&[("src/app.js", "")]),
    good: Example::stage("acceptance: ['! grep -q eval src/app.js']")
        .with_files(&[("src/app.js", "")]),
    check: path_not_in_worktree,
    ..Rule::ERROR
};

/// One place where a missing path is needed.
struct MissingPath<'a> {
    path: PathBuf,
    absence: Absence,
    stage: Option<&'a Stage>,
    needed_by: NeededBy<'a>,
    /// What happens without it.
    outcome: &'static str,
    severity: Severity,
}

enum NeededBy<'a> {
    Command(Box<PathUse<'a>>),
    /// A path that is the whole of this value.
    Field(&'a Str),
}

fn path_not_in_worktree(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    if plan.has_started() {
        return;
    }
    let worktree = Worktree::of(analysis);
    let has_folder: Vec<bool> = plan.stages.iter().map(|it| worktree.has_folder(it)).collect();
    let stages = || plan.stages.iter().filter(|stage| has_folder[stage.index]);
    let mut uses = worktree.uses();
    uses.retain(|it| it.run.stage.is_none_or(|it| has_folder[it.index]) && is_needed(it, analysis));
    let sources = stages().flat_map(|stage| wiring_sources(stage, analysis));

    let folders = plan.stages.iter().filter_map(|it| working_dir(it, &worktree, analysis));
    let missing = folders
        .chain(uses.into_iter().filter_map(|it| of_command(it, &worktree, analysis)))
        .chain(sources.filter_map(|it| of_wiring(it, &worktree, analysis)))
        .chain(plan.ratchet_files.iter().filter_map(|it| of_ratchet(it, &worktree, analysis)));
    for places in grouped(outermost(missing.collect()), MissingPath::cause) {
        advice::report(&places, analysis, findings);
    }
    documents::report(&worktree, analysis, findings);
}

fn working_dir<'a>(
    stage: &'a Stage,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
) -> Option<MissingPath<'a>> {
    let written = stage.working_dir.as_ref().filter(|it| is_plain_path(it))?;
    let absence = worktree.lacks_working_dir(stage)?;
    Some(MissingPath {
        severity: severity(&absence, !stage.before_stage.is_empty()),
        path: analysis.folder_of(stage),
        stage: Some(stage),
        needed_by: NeededBy::Field(written),
        outcome: "the stage cannot complete",
        absence,
    })
}

/// Whether the command cannot do without the path, and no other rule explains a wrong one.
fn is_needed(it: &PathUse<'_>, analysis: &Analysis<'_>) -> bool {
    let (invocation, review) = (&it.step.invocation, &it.run.review);
    let is_precondition = it.moment.phase == RunPhase::Check(CheckKind::BeforeStage);
    let is_needed = match it.role {
        PathRole::Output => analysis.repo.is_in_git_folder(&it.path),
        PathRole::Assertion if !it.is_in_plan() => false,
        PathRole::Search | PathRole::Operand if !it.is_in_plan() => {
            !invocation.is_handled && !invocation.negated && !hides_errors(invocation)
        }
        PathRole::Search if it.should_fail() => {
            it.run.check.is_some_and(|check| check.expected_status() <= 1)
        }
        // `before-stage-fails` judges these, and in a longer script they may only be looking.
        PathRole::Search | PathRole::Assertion => {
            review.is_chain && !is_precondition && !it.should_fail()
        }
        PathRole::Script if it.is_in_plan() => !(it.should_fail() && it.moment.is_before_work()),
        PathRole::Operand => {
            !it.should_fail() && !invocation.is_handled && !hides_errors(invocation)
        }
        PathRole::Script | PathRole::Input => !it.should_fail() && !invocation.is_handled,
    };
    let folder = it.run.stage.and(it.run.call.folder.as_ref());
    is_needed
        && it.step.must_succeed()
        && !invocation.may_never_run()
        && !(it.role == PathRole::Output && invocation.failure == Failure::Dropped)
        && !is_mistyped(review)
        && !(it.is_in_plan()
            && folder
                .is_some_and(|dir| doubled_prefix(&it.arg, invocation, dir, analysis).is_some()))
}

/// A script that sends a reader's errors away expects some.
fn hides_errors(invocation: &Invocation) -> bool {
    invocation.redirects.iter().any(|it| it.descriptor == Some(2) && it.operator.writes())
}

fn of_command<'a>(
    it: PathUse<'a>,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
) -> Option<MissingPath<'a>> {
    let is_vacuous = it.role == PathRole::Search && it.step.invocation.negated;
    // Before the work, `!` also says that the stage's new file is not there yet.
    let moment = if is_vacuous { it.moment.after_work() } else { it.moment };
    let absence = worktree.lacks(&it.path, moment)?;
    let is_on_disk = analysis.repo.kind_of(&it.path) != FileKind::Absent;
    let is_forbidding = it.role == PathRole::Search && it.should_fail() && it.is_in_plan();
    let is_reported = match (&absence, it.role) {
        (Absence::GitFolder, _) if it.path.ends_with(".git") => {
            it.step.invocation.argv.iter().any(|arg| arg.is_any(&["-d", "cd"]))
        }
        (Absence::GitFolder | Absence::Submodule(_), PathRole::Assertion) => {
            !matches!(&absence, Absence::Submodule(folder) if *folder == it.path)
        }
        (Absence::GitFolder | Absence::Submodule(_) | Absence::Outside, _) => true,
        _ if is_forbidding || (it.role == PathRole::Script && it.is_in_plan()) => true,
        (Absence::OtherStage(_), _) => !worktree.is_unscoped(moment) && it.run.hook.is_none(),
        (_, PathRole::Assertion) => false,
        // That is `operand-untracked`.
        (_, PathRole::Search) if is_on_disk && it.is_in_plan() => false,
        (Absence::Nowhere { .. }, _) if it.is_in_plan() => !worktree.is_unscoped(moment),
        (Absence::Nowhere { .. }, role) => {
            role == PathRole::Script && !worktree.may_change(it.arg.place.file.path(), moment)
        }
        // A script may well read a report that one of its tools has left.
        (Absence::Ignored { is_build_output: true }, PathRole::Search | PathRole::Operand) => {
            it.is_in_plan()
        }
        (Absence::Uncommitted | Absence::Ignored { .. }, _) => true,
    };
    let outcome = match it.role {
        _ if it.run.hook.is_some() => "the commit hook fails",
        _ if is_vacuous => "this search passes without reading it",
        PathRole::Search => "this search ends with status 2",
        _ => "this command will fail",
    };
    let invocation = &it.step.invocation;
    let is_only_read = matches!(it.role, PathRole::Search | PathRole::Operand)
        && !(it.is_in_plan() && it.run.review.is_chain);
    let is_sure = invocation.failure == Failure::Noticed
        && !(is_vacuous || is_only_read || invocation.is_conditional);
    let gravest = if is_sure { Severity::Error } else { Severity::Warning };
    is_reported.then(|| MissingPath {
        severity: severity(&absence, moment.is_before_work()).max(gravest),
        path: it.path.clone(),
        stage: moment.stage,
        needed_by: NeededBy::Command(Box::new(it)),
        outcome,
        absence,
    })
}

fn wiring_sources<'a>(
    stage: &'a Stage,
    analysis: &Analysis<'_>,
) -> impl Iterator<Item = (&'a Stage, &'a Str, PathBuf)> {
    let is_glob = |it: &str| !analysis.plan.is_version_1() && it.contains(['*', '?', '[']);
    let is_doubled = |it: &str| Path::new(it).starts_with(stage.folder()) && stage.folder() != ".";
    stage
        .wiring_sources()
        .filter(move |it| is_plain_path(it) && !is_glob(it) && !is_doubled(it))
        .map(move |source| (stage, source, analysis.path_in(stage, source)))
}

fn of_wiring<'a>(
    (stage, source, path): (&'a Stage, &'a Str, PathBuf),
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
) -> Option<MissingPath<'a>> {
    let moment = Moment::end_of(stage);
    let absence = worktree.lacks(&path, moment)?;
    let is_reported = match absence {
        Absence::OtherStage(_) | Absence::Nowhere { .. } => !worktree.is_unscoped(moment),
        Absence::Submodule(_) | Absence::GitFolder => true,
        // If it is here, that is `operand-untracked`.
        _ => analysis.repo.kind_of(&path) == FileKind::Absent,
    };
    is_reported.then(|| MissingPath {
        severity: severity(&absence, false),
        stage: Some(stage),
        needed_by: NeededBy::Field(source),
        outcome: "this wiring check will fail",
        path,
        absence,
    })
}

fn of_ratchet<'a>(
    entry: &'a Str,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
) -> Option<MissingPath<'a>> {
    let path = paths::join(analysis.repo.top(), entry.as_str());
    let is_judged = is_plain_path(entry) && !analysis.plan.is_version_1();
    Some(MissingPath {
        absence: worktree.never_has(&path).filter(|_| is_judged)?,
        stage: None,
        needed_by: NeededBy::Field(entry),
        outcome: "this entry guards nothing",
        severity: Severity::Warning,
        path,
    })
}

/// Other rules report a blank or unsafe path, and a variable in one.
fn is_plain_path(path: &Str) -> bool {
    !path.is_blank() && !path.contains("${") && path_fault(path).is_none()
}

/// An error unless the stage's agent may yet create the path.
fn severity(absence: &Absence, is_before_work: bool) -> Severity {
    let may_be_made = matches!(
        absence,
        Absence::Nowhere { .. }
            | Absence::OtherStage(_)
            | Absence::Ignored { is_build_output: true }
    );
    if may_be_made && !is_before_work { Severity::Warning } else { Severity::Error }
}

/// Without the paths that lie in a folder that the same stage is missing.
fn outermost(mut missing: Vec<MissingPath<'_>>) -> Vec<MissingPath<'_>> {
    let key = |it: &MissingPath<'_>, path: &Path| (it.stage.map(|it| it.index), path.to_path_buf());
    let all: HashSet<_> = missing.iter().map(|it| key(it, &it.path)).collect();
    missing.retain(|it| !it.path.ancestors().skip(1).any(|above| all.contains(&key(it, above))));
    missing
}
