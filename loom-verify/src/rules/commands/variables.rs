//! loom's three variables, where loom leaves them to the shell.

use std::path::Path;

use crate::analysis::{Analysis, Moment, Run, Worktree};
use crate::loom::script;
use crate::plan::Stage;
use crate::rules::{Example, Findings, Rule, grouped};
use crate::shell::Arg;
use crate::source::Place;
use crate::{Edit, Span};

const STAGE_ID: &str = "STAGE_ID";
const WORKTREE: &str = "WORKTREE";
const NAMES: [&str; 3] = [WORKTREE, "PROJECT_ROOT", STAGE_ID];
const ONLY_IN_CRITERIA: &str = "only in `acceptance` and `setup`";

pub(super) const VARIABLE_NOT_REPLACED: Rule = Rule {
    id: "variable-not-replaced",
    fixable: true,
    summary: "One of loom's variables stands where loom does not replace it",
    explanation: "loom pastes in `${WORKTREE}`, `${PROJECT_ROOT}` and `${STAGE_ID}` as text, only in \
        that form and only in `acceptance` and `setup`. It exports none of them, so anywhere else the \
        shell makes them empty, and in a path they stay as written. `${PROJECT_ROOT}` also needs \
        a manifest in `working_dir` or one of its children. The rule is quiet if the command \
        sets the variable or gives it a default. An empty `STAGE_ID` is a warning.",
    bad: Example::stage("acceptance: [test -s $WORKTREE/out.txt]"),
    good: Example::stage("acceptance: ['test -s ${WORKTREE}/out.txt']"),
    check: variable_not_replaced,
    ..Rule::ERROR
};

fn variable_not_replaced(analysis: &Analysis<'_>, findings: &mut Findings) {
    for run in analysis.runs().iter().filter(|run| run.hook.is_none()) {
        if NAMES.iter().any(|name| run.call.script.contains(name)) {
            let cause = |(name, at): &(_, Place)| (*name, run.string_at(at.span).map(|it| it.span));
            for reads in grouped(unset_reads(run), cause) {
                report_command(&reads, run, findings);
            }
        }
    }
    let worktree = Worktree::of(analysis);
    for stage in &analysis.plan.stages {
        without_project(stage, &worktree, analysis, findings);
        let paths = stage.checked_paths().chain(stage.contract_paths()).map(|(_, path)| path);
        for path in stage.working_dir.iter().chain(paths) {
            let Some(name) = NAMES.iter().find(|it| path.contains(&format!("${{{it}}}"))) else {
                continue;
            };
            findings
                .add(path.span, format!("loom does not replace `${{{name}}}` in a path"))
                .help("spell the path out, as a relative one");
        }
    }
}

/// loom replaces `${PROJECT_ROOT}` only where it finds a project.
fn without_project(
    stage: &Stage,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
    findings: &mut Findings,
) {
    const WRITTEN: &str = "${PROJECT_ROOT}";
    let strings = stage.setup.iter().chain(stage.acceptance.iter().map(|check| &check.command));
    let spans = strings
        .filter_map(|it| it.find(WRITTEN).map(|at| it.span_of(Span::new(at, at + WRITTEN.len()))));
    let spans: Vec<Span> = spans.collect();
    let Some(&first) = spans.first().filter(|_| analysis.repo.listing().is_ok()) else { return };
    let (folder, moment) = (analysis.folder_of(stage), Moment::end_of(stage));
    let is_manifest = |path: &&Path| script::MANIFESTS.iter().any(|name| path.ends_with(name));
    let may_have_one = !script::project_roots(&folder, analysis.repo).is_empty()
        || !worktree.has_folder(stage)
        || worktree.declared_by(stage).iter().any(is_manifest)
        || script::MANIFESTS.iter().any(|name| worktree.may_change(&folder.join(name), moment))
        || stage.setup.iter().any(|entry| entry.contains("PROJECT_ROOT="));
    if !may_have_one {
        findings
            .add(
                first,
                "loom finds no manifest in `working_dir` or its children, so this will be empty",
            )
            .help("write `${WORKTREE}`")
            .also_at(analysis.plan, spans);
    }
}

/// Each expansion of one of the three that nothing in the command has set.
fn unset_reads(run: &Run<'_>) -> Vec<(&'static str, Place)> {
    let inherited = run.written().flat_map(|it| &it.inherited).filter(|it| !it.optional);
    let loose =
        run.assignments.iter().map(|it| &it.value).chain(run.redirects.iter().map(|it| &it.target));
    let unknown = loose.flat_map(|arg| {
        arg.text.match_indices(Arg::UNKNOWN).map(|(at, _)| arg.text.place_of(Span::new(at, at + 1)))
    });
    let sources = run.invocations().any(|it| it.is_any(&[".", "source", "eval"]));
    let may_be_set = |name: &str| sources || run.call.script.contains(&format!("{name}="));
    let places = inherited.map(|variable| variable.place.clone()).chain(unknown);
    let mut reads: Vec<_> = places
        .filter_map(|place| {
            let written = place.text().strip_prefix('$')?.trim_matches(['{', '}']);
            let name = NAMES.into_iter().find(|name| *name == written)?;
            let is_replaced = run.is_criterion() && place.text().starts_with("${");
            (!is_replaced && !may_be_set(name)).then_some((name, place))
        })
        .collect();
    reads.sort_by_key(|(_, place)| place.span);
    reads.dedup_by_key(|(_, place)| place.span);
    reads
}

/// `reads` are of one variable in one string.
fn report_command(reads: &[(&str, Place)], run: &Run<'_>, findings: &mut Findings) {
    let (name, first) = &reads[0];
    let stays_put = run.written().all(|invocation| invocation.folder == run.call.folder);
    let (cause, replacement) = match run.stage {
        _ if run.is_criterion() => ("only with braces", Some(format!("${{{name}}}"))),
        Some(stage) if *name == STAGE_ID => (ONLY_IN_CRITERIA, Some(stage.label.clone())),
        _ => (ONLY_IN_CRITERIA, (*name == WORKTREE && stays_put).then(|| "${PWD}".to_owned())),
    };
    let message = format!("loom replaces `{name}` {cause}, so here it will be empty");
    let is_path = *name != STAGE_ID;
    let draft = findings.add(first.span, message).stages(run.stage).warning_unless(is_path);
    let Some(text) = replacement else {
        draft.help(if is_path { "write the path from `working_dir`" } else { "leave it out" });
        return;
    };
    let edits: Option<Vec<Edit>> = reads.iter().map(|(_, at)| run.edit(at.span, &text)).collect();
    let mut edits = edits.unwrap_or_default();
    // An edit that has to add quotes rewrites the whole string, and leaves the rest to another round.
    edits.dedup_by(|next, first| next.span.start < first.span.end);
    draft.help(format!("write `{text}`")).unsafe_fix(format!("Write `{text}`"), edits);
}
