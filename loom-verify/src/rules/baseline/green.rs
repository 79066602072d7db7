use std::path::PathBuf;

use regex::bytes::Regex;

use super::chain::Chain;
use super::guards::{Guards, MARK_A_GUARD, is_called_a_guard};
use super::question::MOST_FILES;
use super::{has_baseline, is_judged};
use crate::Severity;
use crate::analysis::Analysis;
use crate::plan::{Stage, Str, Wiring};
use crate::repo::Reader;
use crate::rules::wiring::pattern::is_too_big_to_run;
use crate::rules::{Example, Findings, Rule};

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
    let (repo, guards) = (analysis.repo, Guards::of(analysis.plan));
    let stages = || analysis.plan.stages.iter().filter(|stage| is_judged(stage));
    let chains: Vec<Chain<'_>> =
        analysis.runs().iter().filter_map(|run| Chain::of(run, &guards, repo)).collect();
    let wiring: Vec<(&Wiring, Vec<PathBuf>)> =
        stages().flat_map(|stage| wired_files(stage, analysis)).collect();
    let wired = wiring.iter().flat_map(|(_, files)| files);
    repo.preload_head(chains.iter().flat_map(Chain::files).chain(wired));

    for chain in chains.iter().filter(|chain| chain.passes(repo) == Some(true)) {
        findings
            .add(
                chain.check.command.span,
                "this passes at HEAD, so it cannot show that the work was done",
            )
            .help(MARK_A_GUARD)
            .severity(if chain.only_forbids() { Severity::Hint } else { Severity::Warning });
    }
    for pattern in wiring.iter().filter_map(|(entry, files)| found_pattern(entry, files, repo)) {
        findings
            .add(pattern.span, "this matches at HEAD, so it proves no new wiring")
            .help(MARK_A_GUARD);
    }
    stages().for_each(|stage| artifacts(stage, analysis, findings));
}

/// Each wiring entry that is no guard, with the committed files that it reads, if there are any.
fn wired_files<'a>(
    stage: &'a Stage,
    analysis: &Analysis<'_>,
) -> impl Iterator<Item = (&'a Wiring, Vec<PathBuf>)> {
    let is_guard =
        |entry: &Wiring| entry.description.as_ref().is_some_and(|it| is_called_a_guard(it));
    stage.wiring.iter().filter(move |entry| !is_guard(entry)).filter_map(move |entry| {
        let files = committed(entry.source.as_ref()?, stage, analysis);
        (!files.is_empty()).then_some((entry, files))
    })
}

fn committed(entry: &Str, stage: &Stage, analysis: &Analysis<'_>) -> Vec<PathBuf> {
    let mut files = analysis.repo.committed_matching(&analysis.folder_of(stage), entry);
    files.truncate(MOST_FILES);
    files
}

fn found_pattern<'a>(entry: &'a Wiring, files: &[PathBuf], repo: &Reader<'_>) -> Option<&'a Str> {
    let pattern = entry.pattern.as_ref()?;
    let source = if entry.is_literal { regex::escape(pattern) } else { pattern.to_string() };
    if is_too_big_to_run(&source) {
        return None;
    }
    let regex = Regex::new(&source).ok()?;
    files
        .iter()
        .filter_map(|file| repo.at_head(file))
        .any(|it| regex.is_match(&it))
        .then_some(pattern)
}

fn artifacts(stage: &Stage, analysis: &Analysis<'_>, findings: &mut Findings) {
    let (Some(first), Some(last)) = (stage.artifacts.first(), stage.artifacts.last()) else {
        return;
    };
    if stage.artifacts.iter().all(|it| !committed(it, stage, analysis).is_empty()) {
        findings
            .add(first.span.cover(last.span), "every artifact of this stage exists at HEAD")
            .help("list a file that the stage creates, or check what it changes in these")
            .severity(Severity::Hint);
    }
}
