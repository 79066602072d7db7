use std::collections::HashSet;
use std::path::PathBuf;

use regex::bytes::Regex;

use super::question::{MOST_FILES, Question};
use super::{has_baseline, is_judged};
use crate::Severity;
use crate::analysis::{Analysis, Run};
use crate::plan::{Check, CheckKind, Stage, Str, Wiring};
use crate::repo::Reader;
use crate::rules::{Example, Findings, Rule};
use crate::shell::tools::is_listed;

/// In a check's description, one of these words marks a guard that is meant to pass throughout.
const GUARD_WORDS: &str = "still stay stays remain remains keep keeps kept guard guards unchanged \
    regression invariant preserved preserves";
/// They prepare a check without changing its answer.
const NEUTRAL: &str = "cd export set echo true";
const MARK_A_GUARD: &str = "check for something that the stage adds; if this must only stay true, \
    say so in its `description`";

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
    let guards: HashSet<(usize, &str, i64)> = stages()
        .flat_map(|stage| stage.before_stage.iter().map(|it| identity(stage, it)))
        .collect();
    let chains: Vec<Chain<'_>> =
        analysis.runs().iter().filter_map(|run| Chain::of(run, &guards, repo)).collect();
    let wiring: Vec<(&Wiring, Vec<PathBuf>)> = stages()
        .flat_map(|stage| {
            stage.wiring.iter().filter_map(|it| Some((it, sources(it, stage, analysis)?)))
        })
        .collect();
    let asked = chains.iter().flat_map(|it| &it.links).flat_map(|(_, question)| &question.files);
    repo.preload_head(asked.chain(wiring.iter().flat_map(|(_, files)| files)));

    chains.iter().filter(|it| it.passes(repo) == Some(true)).for_each(|it| it.report(findings));
    for (entry, files) in &wiring {
        if let Some(pattern) =
            entry.pattern.as_ref().filter(|it| is_found(it, entry.is_literal, files, repo))
        {
            findings
                .add(pattern.span, "this pattern matches at HEAD, so it proves no new wiring")
                .help(MARK_A_GUARD);
        }
    }
    stages().for_each(|stage| artifacts(stage, analysis, findings));
}

fn identity<'a>(stage: &Stage, check: &'a Check) -> (usize, &'a str, i64) {
    (stage.index, check.command.trim(), check.expected_status())
}

fn is_called_a_guard(description: Option<&str>) -> bool {
    let text = description.unwrap_or_default().to_lowercase();
    text.split(|it: char| !it.is_alphabetic()).any(|word| is_listed(word, GUARD_WORDS))
}

/// A check that is made of questions joined by `&&`.
struct Chain<'a> {
    check: &'a Check,
    /// Each with whether it is negated.
    links: Vec<(bool, Question)>,
}

impl<'a> Chain<'a> {
    fn of(run: &Run<'a>, guards: &HashSet<(usize, &str, i64)>, repo: &Reader<'_>) -> Option<Self> {
        let (stage, check) = (run.stage.filter(|it| is_judged(it))?, run.check?);
        let description =
            check.node.get("description").and_then(|it| it.scalar()).map(|it| it.text.as_str());
        let is_evaluable = matches!(check.kind, CheckKind::Acceptance | CheckKind::AfterStage)
            && run.review.is_chain
            && !check.judges_output()
            && !guards.contains(&identity(stage, check))
            && !is_called_a_guard(description);
        let invocations = is_evaluable.then_some(&run.steps)?.iter().map(|step| &step.invocation);
        let asking = invocations.filter(|it| {
            !it.program().is_some_and(|it| is_listed(it, NEUTRAL)) || !it.redirects.is_empty()
        });
        let links: Vec<_> =
            asking.map(|it| Some((it.negated, Question::of(it, repo)?))).collect::<Option<_>>()?;
        (!links.is_empty()).then_some(Self { check, links })
    }

    fn passes(&self, repo: &Reader<'_>) -> Option<bool> {
        let mut status = 0;
        for (is_negated, question) in &self.links {
            if status == 0 {
                status = question.status(repo)?;
                status = if *is_negated { i64::from(status == 0) } else { status };
            }
        }
        Some(status == self.check.expected_status())
    }

    fn report(&self, findings: &mut Findings) {
        let only_forbids = self.links.iter().all(|(is_negated, _)| *is_negated);
        findings
            .add(
                self.check.command.span,
                "this check passes at HEAD, so it cannot show that the work was done",
            )
            .help(MARK_A_GUARD)
            .severity(if only_forbids { Severity::Hint } else { Severity::Warning });
    }
}

/// The committed files that a wiring entry reads, unless it is a guard.
fn sources(entry: &Wiring, stage: &Stage, analysis: &Analysis<'_>) -> Option<Vec<PathBuf>> {
    let is_guard = is_called_a_guard(entry.description.as_ref().map(|it| it.as_str()));
    Some(committed(entry.source.as_ref().filter(|_| !is_guard)?, stage, analysis))
        .filter(|it| !it.is_empty())
}

fn committed(entry: &Str, stage: &Stage, analysis: &Analysis<'_>) -> Vec<PathBuf> {
    let mut files = analysis.repo.committed_matching(&analysis.folder_of(stage), entry);
    files.truncate(MOST_FILES);
    files
}

fn is_found(pattern: &str, is_literal: bool, files: &[PathBuf], repo: &Reader<'_>) -> bool {
    let regex = if is_literal { Regex::new(&regex::escape(pattern)) } else { Regex::new(pattern) };
    regex.is_ok_and(|regex| {
        files.iter().filter_map(|it| repo.at_head(it)).any(|it| regex.is_match(&it))
    })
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
