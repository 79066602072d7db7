use std::path::PathBuf;

use super::typography::has_lookalike;
use super::wrong_paths::doubled_prefix;
use crate::analysis::{Absence, Analysis, Command, Worktree};
use crate::edit::rewrite;
use crate::plan::Stage;
use crate::rules::draft::Draft;
use crate::rules::{Example, Findings, Rule};
use crate::shell::{Arg, Failure, RedirectOperator};
use crate::tools::script_of;
use crate::{Edit, Severity, Span};

pub(super) const PATH_NOT_IN_WORKTREE: Rule = Rule {
    id: "path-not-in-worktree",
    fixable: true,
    summary: "A script, a `working_dir` or a negated search's path will not be in the worktree",
    explanation: "A worktree starts with the committed files alone. A missing script or folder \
        fails the stage, and a missing path makes `! grep` pass without looking at anything. The \
        rule is quiet for a path that the stage or one before it lists in `files`, `artifacts`, \
        `contracts` or `harness`, that its description names, or that a provision entry, an earlier \
        command or a build may create. It is an error where the stage's agent cannot be expected \
        to create the path: it is in this checkout but not committed, or it is needed before the \
        agent starts.",
    bad: Example::stage("acceptance: ['! grep -q eval src/ap.js']")
        .with_files(&[("src/app.js", "")]),
    good: Example::stage("acceptance: ['! grep -q eval src/app.js']")
        .with_files(&[("src/app.js", "")]),
    check: path_not_in_worktree,
    ..Rule::ERROR
};

fn path_not_in_worktree(analysis: &Analysis<'_>, findings: &mut Findings) {
    if analysis.plan.has_started() {
        return;
    }
    let worktree = Worktree::of(analysis);
    let stages = analysis.plan.stages.iter();
    let is_lost: Vec<bool> =
        stages.map(|it| working_dir(it, &worktree, analysis, findings).is_some()).collect();
    let is_sound = |command: &Command<'_>| {
        command.run.review.syntax_error.is_none()
            && !command.run.stage.is_some_and(|it| is_lost[it.index])
    };
    for command in analysis.commands().filter(is_sound) {
        script(&command, &worktree, analysis, findings);
        negated_search(&command, &worktree, analysis, findings);
    }
}

fn working_dir(
    stage: &Stage,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
    findings: &mut Findings,
) -> Option<()> {
    let written = stage.working_dir.as_ref().filter(|it| !it.contains(".."))?;
    let absence = worktree.lacks_working_dir(stage, &analysis.folder_of(stage))?;
    let is_sure = matches!(absence, Absence::Uncommitted) || !stage.before_stage.is_empty();
    let draft = findings.add(written.span, message(written, &absence, "the stage cannot complete"));
    advise(draft, &absence, is_sure, |wrong, meant| {
        rewrite(written, &written.replacen(wrong, meant, 1))
    });
    Some(())
}

fn script(
    command: &Command<'_>,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
    findings: &mut Findings,
) -> Option<()> {
    let may_fail = command.invocation.failure == Failure::Excused
        || (command.should_fail() && command.moment.is_before_work());
    let script = script_of(command.invocation).filter(|_| !may_fail)?;
    let absence = worktree.lacks(&judged_path(&script, command, analysis)?, command.moment)?;
    let is_sure = matches!(absence, Absence::Uncommitted) || command.moment.is_before_work();
    let draft =
        findings.add(script.place.span, message(&script.text, &absence, "this command will fail"));
    advise(draft.stages(command.run.stage), &absence, is_sure, respell(command, &script));
    Some(())
}

fn negated_search(
    command: &Command<'_>,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
    findings: &mut Findings,
) {
    let is_negated = command.invocation.negated;
    let (outcome, moment) = match command.moment {
        // Before the work, `!` also says that the stage's new file is not there yet.
        moment if is_negated => ("this search passes without reading it", moment.after_work()),
        moment => ("this search ends with status 2", moment),
    };
    for arg in searched_in_vain(command) {
        let path = judged_path(&arg, command, analysis);
        if let Some(absence) = path.and_then(|path| worktree.lacks(&path, moment)) {
            let is_sure = !is_negated && moment.is_before_work();
            let draft = findings.add(arg.place.span, message(&arg.text, &absence, outcome));
            advise(draft.stages(command.run.stage), &absence, is_sure, respell(command, &arg));
        }
    }
}

/// The paths of a search that is meant to find nothing.
fn searched_in_vain(command: &Command<'_>) -> Vec<Arg> {
    let expects_trouble = command.run.check.is_some_and(|check| check.expected_status() > 1);
    let search = command.search.filter(|_| command.should_fail() && !expects_trouble);
    let Some(mut paths) = search.map(|it| it.paths.clone()) else { return Vec::new() };
    let inputs =
        command.invocation.redirects.iter().filter(|it| it.operator == RedirectOperator::Read);
    paths.extend(inputs.map(|redirect| redirect.target.clone()));
    paths.retain(|path| path.text.as_str() != "-");
    paths
}

/// What `arg` names, unless another rule explains it or the command has tested for it.
fn judged_path(arg: &Arg, command: &Command<'_>, analysis: &Analysis<'_>) -> Option<PathBuf> {
    let (invocation, run) = (command.invocation, command.run);
    let path = invocation.resolve(arg.exact().filter(|it| !it.starts_with('~'))?)?;
    if analysis.repo.is_committed(&path)? {
        return None;
    }
    let earlier = run.steps[..command.moment.order.1].iter().map(|step| &step.invocation);
    let mut tests =
        earlier.filter(|it| it.program().is_some_and(|it| ["test", "[", "[["].contains(&it)));
    let is_tested = tests.any(|test| {
        test.args().iter().filter_map(|it| test.resolve(it.known()?)).any(|it| it == path)
    });
    let is_doubled =
        run.call.folder.as_ref().and_then(|it| doubled_prefix(arg, invocation, it, analysis));
    let is_mistyped = run.review.unquoted_unicode.iter().any(has_lookalike);
    (!is_tested && !is_mistyped && (is_doubled.is_none() || run.stage.is_none())).then_some(path)
}

fn message(path: &str, absence: &Absence, outcome: &str) -> String {
    match absence {
        Absence::Uncommitted => format!("`{path}` is not committed, so in a worktree {outcome}"),
        Absence::Nowhere { .. } => {
            format!("`{path}` does not exist and nothing creates it, so {outcome}")
        }
    }
}

fn advise(
    draft: &mut Draft,
    absence: &Absence,
    is_sure: bool,
    respell: impl Fn(&str, &str) -> Option<Edit>,
) {
    draft.severity(if is_sure { Severity::Error } else { Severity::Warning });
    match absence {
        Absence::Uncommitted => draft.help("commit it, or create it in a provision entry"),
        Absence::Nowhere { slip: None } => {
            draft.help("mend the path, or list it in the `artifacts` of the stage that creates it")
        }
        Absence::Nowhere { slip: Some((wrong, meant)) } => draft
            .help(format!("did you mean `{meant}`?"))
            .unsafe_edit(format!("Change `{wrong}` to `{meant}`"), respell(wrong, meant)),
    };
}

fn respell(command: &Command<'_>, arg: &Arg) -> impl Fn(&str, &str) -> Option<Edit> {
    move |wrong, meant| {
        let start = arg.text.rfind(wrong)?;
        let place = arg.text.place_of(Span::new(start, start + wrong.len()));
        let is_plain = place.text() == wrong && shlex::try_quote(meant).is_ok_and(|it| it == meant);
        command.run.edit(place.span, meant).filter(|_| is_plain)
    }
}
