//! Paths that look right and will not be there.

use std::path::Path;

use super::words::{CommandWord, Role, words};
use crate::Span;
use crate::analysis::{Analysis, Worktree};
use crate::repo::{FileKind, paths};
use crate::rules::{Example, Findings, Rule};
use crate::shell::{Arg, Invocation};

const PLANS_FOLDER: &str = "doc/plans/";

pub(super) const DOUBLED_DIR_IN_COMMAND: Rule = Rule {
    id: "doubled-dir-in-command",
    fixable: true,
    summary: "A command repeats the stage's `working_dir` in a path",
    explanation: "Commands start in `working_dir`, so the path names a folder of the same name \
        inside it. The rule is quiet if there is such a folder, and after a `cd`.",
    bad: Example::stage("working_dir: api\nacceptance: [test -s api/main.go]")
        .with_files(&[("api/main.go", "")]),
    good: Example::stage("working_dir: api\nacceptance: [test -s main.go]")
        .with_files(&[("api/main.go", "")]),
    check: doubled_dir_in_command,
    ..Rule::WARNING
};

fn doubled_dir_in_command(analysis: &Analysis<'_>, findings: &mut Findings) {
    let worktree = Worktree::of(analysis);
    for word in words(analysis).filter(is_path) {
        let (Some(stage), Some(command)) = (word.run.stage, word.command) else { continue };
        let path = word.path();
        let folder = analysis.folder_of(stage);
        let Some(length) = doubled_prefix(&path, command.invocation, &folder, analysis) else {
            continue;
        };
        let is_new = analysis.repo.kind_of(&folder) == FileKind::Absent;
        if is_new && worktree.is_declared(stage, &paths::join(&folder, path.text.as_str())) {
            continue;
        }
        // Without a folder, a command word would be looked up on `PATH`, and go would read an import path.
        let is_command_word = word.span.start == command.span().start;
        let rest = if length == path.text.len() {
            "."
        } else if is_command_word || path.text.starts_with("./") {
            "./"
        } else {
            ""
        };
        let edit = word.run.edit(path.text.span_of(Span::new(0, length)), rest);
        let shown = analysis.repo.display(&folder);
        findings
            .add(
                word.span,
                format!("the command starts in `{shown}`, so this path is in `{shown}/{shown}`"),
            )
            .help("write the path from `working_dir`")
            .stages([stage])
            .unsafe_fix(format!("Drop `{shown}/`"), edit);
    }
}

fn is_path(word: &CommandWord<'_>) -> bool {
    let is_text = word.role == Role::Argument && ["echo", "printf"].contains(&word.program());
    !is_text && word.run.stage.is_some_and(|stage| stage.folder() != ".")
}

/// How much of `path` repeats `folder`, where `invocation` runs there and it has no such child.
pub(super) fn doubled_prefix(
    path: &Arg,
    invocation: &Invocation,
    folder: &Path,
    analysis: &Analysis<'_>,
) -> Option<usize> {
    let name = analysis.repo.inside(folder).filter(|it| !it.is_empty())?;
    let text = path.literal_start();
    let rest = match text.trim_start_matches("./").strip_prefix(name)? {
        "" if invocation.program() == Some("cd") => "",
        rest => rest.strip_prefix('/')?,
    };
    let is_doubled = invocation.folder.as_deref() == Some(folder)
        && analysis.repo.kind_of(&folder.join(name)) != FileKind::Folder;
    is_doubled.then_some(text.len() - rest.len())
}

pub(super) const PLAN_PATH: Rule = Rule {
    id: "plan-path",
    summary: "A command names a plan's file",
    explanation: "loom renames a plan when it starts and again when it is done, so the path will be \
        wrong by the time the command runs. Briefs, finished plans and the folder itself keep their \
        names, and are left alone.",
    bad: Example::stage("acceptance: [grep -q Checkout doc/plans/PLAN-shop.md]"),
    good: Example::stage("acceptance: [grep -q Checkout doc/checkout.md]"),
    check: plan_path,
    ..Rule::WARNING
};

fn plan_path(analysis: &Analysis<'_>, findings: &mut Findings) {
    for word in words(analysis).filter(|word| word.arg.place.text().contains("plans")) {
        let Some((_, rest)) = word.arg.text.split_once(PLANS_FOLDER) else { continue };
        let path = Path::new(
            rest.split(|it: char| it.is_whitespace() || "'\")".contains(it)).next().unwrap_or(rest),
        );
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let keeps_its_name = name.starts_with('*')
            || path.iter().any(|folder| folder == "briefs")
            || crate::plan::is_finished(path);
        if (name.ends_with(".md") || name.contains("PLAN-")) && !keeps_its_name {
            findings
                .add(
                    word.span,
                    "loom renames a plan's file during the run, so this path will be wrong",
                )
                .help("check a file that the stage writes instead")
                .stages(word.run.stage);
        }
    }
}
