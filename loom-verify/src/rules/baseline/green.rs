use std::collections::HashSet;
use std::path::PathBuf;

use super::evaluation::{MOST_FILES, StaticCheck};
use super::{has_baseline, is_judged};
use crate::Severity;
use crate::analysis::Analysis;
use crate::document::Node;
use crate::plan::{Check, CheckKind, Stage, Wiring};
use crate::rules::wiring::matches_any;
use crate::rules::{Example, Findings, Rule, grouped};

/// In a check's description, one of these words marks a guard that is meant to pass throughout.
const GUARD_WORDS: &[&str] = &[
    "still", "stay", "stays", "remain", "remains", "keep", "keeps", "kept", "guard", "guards",
    "unchanged", "regression", "invariant", "preserved", "preserves",
];
const MARK_A_GUARD: &str = "check for something that the stage adds; if this must only stay true, \
    write \"still\" or \"guard\" in its `description`";

pub(super) const ALREADY_GREEN: Rule = Rule {
    id: "already-green",
    summary: "A check passes at HEAD, before the stage has done anything",
    explanation: "Such a check cannot tell finished work from none. The rule evaluates `wiring`, and \
        the criteria and `after_stage` checks that are made of `rg`, `grep` and file tests joined by \
        `&&`, against the committed files. It runs none of them. A guard that must stay true is left \
        alone if `before_stage` makes the same check, or if its `description` has a word such as \
        \"still\", \"stays\" or \"guard\". A check that only says what must be absent, and a list of \
        artifacts that all exist, get a hint.",
    bad: Example::stage("acceptance: [grep -q module go.mod]")
        .with_files(&[("go.mod", "module shop")]),
    good: Example::stage("acceptance: [grep -q chi go.mod]")
        .with_files(&[("go.mod", "module shop")]),
    check: already_green,
    ..Rule::WARNING
};

fn already_green(analysis: &Analysis<'_>, findings: &mut Findings) {
    if !has_baseline(analysis) {
        return;
    }
    let repo = analysis.repo;
    let stages = || analysis.plan.stages.iter().filter(|stage| is_judged(stage));
    let (chains, wiring) = (chains(analysis), stages().flat_map(|it| wired_files(it, analysis)));
    let wiring: Vec<(&Stage, &Wiring, Vec<PathBuf>)> = wiring.collect();
    let wired = wiring.iter().flat_map(|(.., files)| files);
    repo.preload_head(chains.iter().flat_map(StaticCheck::files).chain(wired));

    let green = chains.iter().filter(|chain| chain.passes(repo) == Some(true));
    for same in grouped(green, |it| (identity(it.check), it.files().collect::<Vec<_>>())) {
        let message = "this passes at HEAD, so it cannot show that the work was done";
        let span = same[0].check.command.span;
        findings
            .add(span, message)
            .help(MARK_A_GUARD)
            .unless("double-bracket", span)
            .unless("plan-path", span)
            .severity(if same[0].only_forbids() { Severity::Hint } else { Severity::Warning })
            .stages(same.iter().map(|chain| chain.stage))
            .also_at(analysis.plan, same.iter().map(|chain| chain.check.command.span));
    }
    let green = wiring.iter().filter_map(|(stage, entry, files)| {
        let pattern = entry.pattern.as_ref()?;
        let source = if entry.is_literal { regex::escape(pattern) } else { pattern.to_string() };
        matches_any(&source, files, repo).then_some((*stage, pattern, files))
    });
    for same in grouped(green, |(_, pattern, files)| (pattern.as_str(), *files)) {
        let span = same[0].1.span;
        findings
            .add(span, "this matches at HEAD, so it proves no new wiring")
            .help(MARK_A_GUARD)
            .unless("double-bracket", span)
            .unless("weak-wiring-pattern", span)
            .stages(same.iter().map(|(stage, ..)| *stage))
            .also_at(analysis.plan, same.iter().map(|(_, pattern, _)| pattern.span));
    }
    stages().for_each(|stage| artifacts(stage, analysis, findings));
}

/// The checks that should fail before the work, and that HEAD can answer.
fn chains<'a>(analysis: &'a Analysis<'_>) -> Vec<StaticCheck<'a>> {
    let asserted =
        |stage: &'a Stage| stage.before_stage.iter().map(|it| (stage.index, identity(it)));
    let asserted: HashSet<_> = analysis.plan.stages.iter().flat_map(asserted).collect();
    let should_fail_now = |stage: &Stage, check: &'a Check| {
        is_judged(stage)
            && matches!(check.kind, CheckKind::Acceptance | CheckKind::AfterStage)
            && !check.judges_output()
            && !asserted.contains(&(stage.index, identity(check)))
            && !check.node.get("description").and_then(Node::as_str).is_some_and(is_called_a_guard)
    };
    let runs = analysis.runs().iter().filter(|run| run.review.is_chain);
    let runs = runs
        .filter(|it| it.stage.zip(it.check).is_some_and(|(stage, it)| should_fail_now(stage, it)));
    runs.filter_map(|run| StaticCheck::of(run, analysis.repo))
        .filter(|it| it.is_about_head(analysis.repo))
        .collect()
}

fn identity(check: &Check) -> (&str, i64) {
    (check.command.trim(), check.expected_status())
}

fn is_called_a_guard(description: &str) -> bool {
    let text = description.to_lowercase();
    text.split(|it: char| !it.is_alphabetic()).any(|word| GUARD_WORDS.contains(&word))
}

/// Each wiring entry that is no guard, with the committed files that it reads, if there are any.
fn wired_files<'a>(
    stage: &'a Stage,
    analysis: &Analysis<'_>,
) -> impl Iterator<Item = (&'a Stage, &'a Wiring, Vec<PathBuf>)> {
    let is_guard =
        |entry: &Wiring| entry.description.as_ref().is_some_and(|it| is_called_a_guard(it));
    stage.wiring.iter().filter(move |entry| !is_guard(entry)).filter_map(move |entry| {
        let mut files = analysis.committed_in(stage, entry.source.as_ref()?);
        files.truncate(MOST_FILES);
        (!files.is_empty()).then_some((stage, entry, files))
    })
}

fn artifacts(stage: &Stage, analysis: &Analysis<'_>, findings: &mut Findings) {
    let (Some(first), Some(last)) = (stage.artifacts.first(), stage.artifacts.last()) else {
        return;
    };
    if stage.artifacts.iter().all(|it| !analysis.committed_in(stage, it).is_empty()) {
        findings
            .add(first.span.cover(last.span), "every artifact of this stage exists at HEAD")
            .help("list a file that the stage creates, or check these with `wiring` in place of `artifacts`")
            .severity(Severity::Hint);
    }
}
