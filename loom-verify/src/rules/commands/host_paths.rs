//! Paths of the host, which the sandbox does not share. Each word gets at most one finding.

use std::path::Path;

use super::scratch::refused_mktemp;
use super::words::{CommandWord, LintScope, Role, words_where};
use crate::analysis::{Analysis, Location, temp_root};
use crate::repo::Reader;
use crate::rules::{Example, Findings, Rule};
use crate::shell::{Arg, Failure};
use crate::tools::ToolNeed;
use crate::{Edit, Severity, Span};

/// loom takes their words for patterns and programs.
const TEXT_TOOLS: &[&str] = &["rg", "grep", "egrep", "fgrep", "sed", "awk"];
const ONLY_READ_IT: &str = "only read it, as `git status --porcelain` and `git diff` do";
const SCOPE: LintScope = LintScope::CoreAndStageChecks;
const USE_TMPDIR: &str = "use a path under `\"${TMPDIR:-/tmp}\"`, or one in the worktree";

pub(super) const TEMP_PATH_IN_COMMAND: Rule = Rule {
    id: "temp-path-in-command",
    fixable: true,
    summary: "A command names a path in the host's temporary folder",
    explanation: "The sandbox denies `/tmp`, `/var/tmp` and `/private/tmp`, and gives each command \
        a folder of its own in `TMPDIR`. loom refuses such a path in a stage's checks and `setup`; \
        in `dead_code_check` and `provision` this is a warning.",
    bad: Example::stage("acceptance: [make report OUT=x > /tmp/report.txt]"),
    good: Example::stage("acceptance: ['make report OUT=x > \"${TMPDIR:-/tmp}\"/report.txt']"),
    check: |analysis, findings| report(Hazard::TempPath, analysis, findings),
    ..Rule::ERROR
};

pub(super) const WRITE_OUTSIDE_WORKTREE: Rule = Rule {
    id: "write-outside-worktree",
    summary: "A command writes outside the worktree",
    explanation: "The sandbox denies the write. loom refuses `mkdir`, `touch` and redirects to such \
        a path in a stage's checks and `setup`, whatever `allow_write` grants. Other commands, such \
        as `cp` and `tee`, and other fields get a warning unless `allow_write` covers the path. \
        So do `cargo install`, `npm install -g` and `rustup`, which write to the user's folders. A \
        confined check can use no `allow_write`, and cannot write git's metadata, as `git add` does.",
    bad: Example::stage("setup: [touch ~/.ready]"),
    good: Example::stage("setup: [touch .ready]"),
    depends_on_target: true,
    check: |analysis, findings| {
        report(Hazard::Write, analysis, findings);
        report_tools_writes(analysis, findings);
    },
    ..Rule::ERROR
};

pub(super) const TMP_SUBSTRING: Rule = Rule {
    id: "tmp-substring",
    summary: "A variable, a program's text or a searched path mentions `/tmp/`",
    explanation: "The sandbox denies the host's temporary folder. This rule takes the mentions that \
        `temp-path-in-command` leaves. Search patterns and paths such as `build/tmp/a` are left alone.",
    bad: Example::stage("acceptance: [LOG=/tmp/run.log make check]"),
    good: Example::stage("acceptance: [LOG=build/tmp/run.log make check]"),
    fixable: true,
    check: |analysis, findings| report(Hazard::Mention, analysis, findings),
    ..Rule::WARNING
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Hazard {
    TempPath,
    Write,
    Mention,
}

fn report(wanted: Hazard, analysis: &Analysis<'_>, findings: &mut Findings) {
    let words = words_where(analysis, |command| refused_mktemp(command).is_none());
    for word in words.filter(|word| word.arg.text.contains(['/', '~', Arg::UNKNOWN])) {
        let path = word.path();
        match hazard(&word, &path, analysis.repo).filter(|found| *found == wanted) {
            Some(Hazard::Write) => report_write(&word, analysis, findings),
            Some(Hazard::TempPath) => report_temp(&word, &path, SCOPE.severity(word.run), findings),
            Some(Hazard::Mention) => report_temp(&word, &path, Severity::Warning, findings),
            None => {}
        }
    }
}

fn report_write(word: &CommandWord<'_>, analysis: &Analysis<'_>, findings: &mut Findings) {
    let is_refused = SCOPE.includes(word.run)
        && (word.role == Role::Output || ["mkdir", "touch"].contains(&word.program()));
    if is_refused || !is_granted(word, analysis) {
        findings
            .add(word.span, "the sandbox will deny this write outside the worktree")
            .help(USE_TMPDIR)
            .warning_unless(is_refused)
            .stages(word.run.stage);
    }
}

/// The writes that a tool makes unasked.
fn report_tools_writes(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (run, step) in analysis.steps().filter(|(_, step)| step.must_succeed()) {
        let (Some(stage), invocation) = (run.stage, &step.invocation) else { continue };
        let is_confined = analysis.confines(run.stage, run.phase);
        let writes_metadata = is_confined
            && step.needs.iter().any(|it| matches!(it, ToolNeed::Repository { writes: true }));
        let denied =
            step.outside_writes().find(|it| !analysis.may_write(stage, run.phase, it.folder));
        let (what, help) = match denied {
            Some(write) => (format!("to `{}`", write.folder), write.advice),
            None if writes_metadata => ("git's metadata".to_owned(), ONLY_READ_IT),
            None => continue,
        };
        let who = if is_confined { "a confined check" } else { "a stage" };
        let is_sure = writes_metadata
            && invocation.failure == Failure::Noticed
            && invocation.probes.is_empty();
        let message = format!("`{}` writes {what}, which {who} may not", invocation.shown());
        findings
            .add_at_step(analysis.plan, run, step, message, "writes here")
            .warning_unless(is_sure)
            .help(help);
    }
}

fn report_temp(word: &CommandWord<'_>, path: &Arg, severity: Severity, findings: &mut Findings) {
    findings
        .add(word.span, "the sandbox denies the host's temporary folder")
        .help(USE_TMPDIR)
        .severity(severity)
        .stages(word.run.stage)
        .unsafe_fix("Use the command's own temporary folder", move_to_tmpdir(word, path));
}

fn hazard(word: &CommandWord<'_>, path: &Arg, repo: &Reader<'_>) -> Option<Hazard> {
    if word.sets("TMPDIR") {
        return None;
    }
    let is_written = matches!(word.role, Role::Output | Role::Destination);
    let is_variable = matches!(word.role, Role::Variable(_));
    let is_text = TEXT_TOOLS.contains(&word.program()) && word.role != Role::Output;
    match Location::of(path, repo) {
        Location::Temporary if !is_variable && !is_text => Some(Hazard::TempPath),
        Location::Temporary => (!is_a_program(word)).then_some(Hazard::Mention),
        Location::Outside if is_written && !path.text.starts_with("/dev/") => Some(Hazard::Write),
        _ => (!is_text && mentions_tmp(&word.arg, repo)).then_some(Hazard::Mention),
    }
}

/// To sed and awk, `/tmp/d` is a program.
fn is_a_program(word: &CommandWord<'_>) -> bool {
    let invocation = word.command.map(|it| it.invocation).filter(|it| it.is_any(&["sed", "awk"]));
    invocation.and_then(|it| it.operands().next()).is_some_and(|arg| arg.place.span == word.span)
}

/// Whether an absolute path under `/tmp/` is spelt out anywhere in `arg`.
fn mentions_tmp(arg: &Arg, repo: &Reader<'_>) -> bool {
    let text = arg.literal_start();
    let is_in_name = |letter: char| letter.is_alphanumeric() || "._-~*".contains(letter);
    text.match_indices("/tmp/").any(|(at, _)| {
        let is_option_value = at == 2 && text.starts_with('-');
        (is_option_value || !text[..at].ends_with(is_in_name))
            && !Path::new(&text[at..]).starts_with(repo.top())
    })
}

fn is_granted(word: &CommandWord<'_>, analysis: &Analysis<'_>) -> bool {
    word.run.stage.is_some_and(|stage| {
        !analysis.confines(Some(stage), word.run.phase)
            && analysis.plan.policy(stage).allows_write(&word.arg.text)
    })
}

fn move_to_tmpdir(word: &CommandWord<'_>, path: &Arg) -> Option<Edit> {
    let root = temp_root(path.literal_start())?;
    let place = path.text.place_of(Span::new(0, root.len()));
    let before = place.file.slice(Span::new(word.span.start, place.span.start));
    // Inside single quotes a variable would not expand.
    let folder = match (before.contains('\''), before.contains('"')) {
        (true, _) => return None,
        (_, true) => "${TMPDIR:-/tmp}",
        _ => "\"${TMPDIR:-/tmp}\"",
    };
    word.run.edit(place.span, folder).filter(|_| place.text() == root)
}
