use std::path::PathBuf;

use super::question::file_test;
use super::{has_baseline, is_judged};
use crate::Span;
use crate::analysis::{Absence, Analysis, Command, Moment, Worktree};
use crate::repo::{Entry, paths};
use crate::rules::{Example, Findings, Rule};
use crate::shell::Arg;

pub(super) const OPERAND_UNTRACKED: Rule = Rule {
    id: "operand-untracked",
    summary: "A check reads a file that is in this checkout but not committed",
    explanation: "A worktree starts with the committed files alone, so a check that works here \
        fails there. The rule reads searches, file tests and `wiring`, and is quiet if a stage, a \
        provision entry or a build creates the file.",
    bad: Example::stage("acceptance: [grep -q API_URL .env]")
        .with_untracked(&[(".env", "API_URL=")]),
    good: Example::stage("acceptance: [grep -q API_URL .env.example]")
        .with_files(&[(".env.example", "")]),
    check: operand_untracked,
    ..Rule::WARNING
};

fn operand_untracked(analysis: &Analysis<'_>, findings: &mut Findings) {
    if !has_baseline(analysis) {
        return;
    }
    let (repo, worktree) = (analysis.repo, Worktree::of(analysis));
    let reads = read_by_commands(analysis).chain(read_by_wiring(analysis));
    for Read { path, span, moment } in reads.filter(|read| repo.entry(&read.path) != Entry::Absent)
    {
        if matches!(worktree.lacks(&path, moment), Some(Absence::Uncommitted)) {
            let shown = repo.display(&path);
            findings
                .add(span, format!("`{shown}` is not committed, so a worktree will not have it"))
                .help("commit it, or list it in the `artifacts` of the stage that creates it")
                .stages(moment.stage);
        }
    }
}

struct Read<'a> {
    path: PathBuf,
    span: Span,
    moment: Moment<'a>,
}

fn read_by_commands<'a>(analysis: &'a Analysis<'_>) -> impl Iterator<Item = Read<'a>> {
    let is_relevant = |it: &Command<'_>| it.run.stage.is_some_and(is_judged) && !it.should_fail();
    analysis.commands().filter(is_relevant).flat_map(|command| {
        operands(&command).into_iter().filter_map(move |arg| {
            let path = command.invocation.resolve(arg.exact()?)?;
            Some(Read { path, span: arg.place.span, moment: command.moment })
        })
    })
}

fn read_by_wiring<'a>(analysis: &'a Analysis<'_>) -> impl Iterator<Item = Read<'a>> {
    analysis.plan.stages.iter().filter(|stage| is_judged(stage)).flat_map(|stage| {
        stage.wiring.iter().filter_map(|entry| entry.source.as_ref()).map(|source| Read {
            path: paths::join(&analysis.folder_of(stage), source.as_str()),
            span: source.span,
            moment: Moment::end_of(stage),
        })
    })
}

/// The paths that `command` needs. A file test in a longer script may only be looking.
fn operands(command: &Command<'_>) -> Vec<Arg> {
    match file_test(command.invocation) {
        Some((true, _, path)) if command.run.review.is_chain => vec![path.clone()],
        _ => command.search.map(|search| search.paths.clone()).unwrap_or_default(),
    }
}
