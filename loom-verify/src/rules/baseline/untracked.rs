use super::question::file_test;
use super::{has_baseline, is_judged};
use crate::Span;
use crate::analysis::{Absence, Analysis, Command, Moment, Phase, Worktree};
use crate::repo::{Entry, paths};
use crate::rules::{Example, Findings, Rule};
use crate::shell::Arg;
use crate::shell::tools::Search;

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
    let worktree = Worktree::of(analysis);
    let mut judge = |path: &std::path::Path, span: Span, moment: Moment<'_>| {
        if analysis.repo.entry(path) != Entry::Absent
            && matches!(worktree.lacks(path, moment), Some(Absence::Uncommitted))
        {
            findings
                .add(
                    span,
                    format!(
                        "`{}` is not committed, so a worktree will not have it",
                        analysis.repo.display(path)
                    ),
                )
                .help("commit it, or list it in the `artifacts` of the stage that creates it")
                .stages(moment.stage);
        }
    };
    for command in
        analysis.commands().filter(|it| it.run.stage.is_some_and(is_judged) && !it.should_fail())
    {
        for arg in operands(&command) {
            let path = arg.exact().and_then(|it| command.invocation.resolve(it));
            path.into_iter().for_each(|path| judge(&path, arg.place.span, command.moment));
        }
    }
    for stage in analysis.plan.stages.iter().filter(|stage| is_judged(stage)) {
        let end =
            Moment { stage: Some(stage), phase: Phase::Implementation, order: (usize::MAX, 0) };
        for source in stage.wiring.iter().filter_map(|entry| entry.source.as_ref()) {
            judge(&paths::join(&analysis.folder_of(stage), source.as_str()), source.span, end);
        }
    }
}

/// The paths that `command` needs. A file test in a longer script may only be looking.
fn operands(command: &Command<'_>) -> Vec<Arg> {
    match file_test(command.invocation) {
        Some((true, _, path)) if command.run.review.is_chain => vec![path.clone()],
        _ => Search::read(command.invocation).map(|search| search.paths).unwrap_or_default(),
    }
}
