//! Makes a plan's fixes in rounds, since one can make way for another.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::document::Document;
use crate::edit::apply;
use crate::plan::Plan;
use crate::{Config, Finding, Fix, Repo, Report, Safety, SourceFile, verify};

/// No sound set of fixes comes near this.
const MOST_ROUNDS: usize = 100;
/// How often a round may parse the plan in its search for the edits that break it.
const MOST_TRIALS: usize = 64;
const OWN_COPY: &str = "loom has started on this plan, and a running loom uses its own copy, \
    so the fixes take effect only in a new run";

/// A plan after its fixes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fixed {
    /// What is left to mend. Its `file` holds the new text.
    pub report: Report,
    /// The fixes that were made, in order. Their spans refer to the text of their round.
    pub applied: Vec<Fix>,
}

/// Makes every fix that is at least as safe as `safety`, until none is left. Writes nothing.
pub fn fix(plan: &Arc<SourceFile>, repo: &Repo, config: &Config, safety: Safety) -> Fixed {
    fix_where(plan, repo, config, |fix, _| fix.safety <= safety)
}

/// Like [`fix`], for the fixes that are wanted. Each is shown with the text that it would edit.
#[doc(hidden)]
pub fn fix_where(
    plan: &Arc<SourceFile>,
    repo: &Repo,
    config: &Config,
    is_wanted: impl Fn(&Fix, &SourceFile) -> bool,
) -> Fixed {
    let (mut report, mut applied) = (verify(plan, repo, config), Vec::new());
    for _ in 0..MOST_ROUNDS {
        let wanted = offers(&report).filter(|offer| is_wanted(offer.fix, &report.file)).collect();
        let Some((next, made)) = round(&report, wanted, |file| verify(file, repo, config)) else {
            withdraw(&mut report, is_wanted);
            break;
        };
        applied.extend(made);
        report = next;
    }
    if !applied.is_empty() && Plan::read(plan).has_started() {
        report.notes.push(OWN_COPY.to_owned());
    }
    Fixed { report, applied }
}

#[derive(Clone, Copy)]
struct Offer<'a> {
    finding: &'a Finding,
    fix: &'a Fix,
}

/// What tells an offer from others in any round, wherever the edits have moved it.
type Identity<'a> = (&'a str, &'a str, &'a [String]);

impl<'a> Offer<'a> {
    fn identity(self) -> Identity<'a> {
        (self.finding.rule.id(), &self.fix.title, &self.finding.stages)
    }

    /// Only a fix that adds text can be made again and again.
    fn grows(self) -> bool {
        let edits = self.fix.edits.iter();
        edits.clone().map(|edit| edit.text.len()).sum::<usize>()
            > edits.map(|edit| edit.span.len()).sum()
    }
}

fn offers(report: &Report) -> impl Iterator<Item = Offer<'_>> {
    report.findings.iter().filter_map(|finding| Some(Offer { finding, fix: finding.fix.as_ref()? }))
}

fn counts(report: &Report) -> HashMap<Identity<'_>, usize> {
    let mut counts = HashMap::new();
    offers(report).for_each(|offer| *counts.entry(offer.identity()).or_default() += 1);
    counts
}

/// The next report and the fixes that led to it. One that leaves its own finding is taken back.
fn round(
    before: &Report,
    mut wanted: Vec<Offer<'_>>,
    verify: impl Fn(&Arc<SourceFile>) -> Report,
) -> Option<(Report, Vec<Fix>)> {
    let offered = counts(before);
    loop {
        let sound = without_breaking(&before.file, &wanted);
        let (text, made) = apply(before.file.text(), sound.iter().map(|offer| offer.fix));
        if text == before.file.text() {
            return None;
        }
        let after = verify(&SourceFile::new(before.file.path(), text));
        let (left, count) = (counts(&after), wanted.len());
        let made_titles: HashSet<&str> = made.iter().map(|fix| fix.title.as_str()).collect();
        wanted.retain(|offer| {
            let stays = left.get(&offer.identity()) >= offered.get(&offer.identity());
            !(stays && offer.grows() && made_titles.contains(offer.fix.title.as_str()))
        });
        if wanted.len() == count {
            return Some((after, made.into_iter().cloned().collect()));
        }
    }
}

/// As many of `offers` as leave a plan that loom can read. A batch that does not is halved.
fn without_breaking<'a>(file: &Arc<SourceFile>, offers: &[Offer<'a>]) -> Vec<Offer<'a>> {
    let (mut kept, mut batches) = (Vec::new(), vec![offers]);
    for _ in 0..MOST_TRIALS {
        let Some(batch) = batches.pop().filter(|batch| !batch.is_empty()) else { break };
        let (text, _) = apply(file.text(), kept.iter().chain(batch).map(|it: &Offer| it.fix));
        if is_readable(&SourceFile::new(file.path(), text), file) {
            kept.extend(batch);
        } else if batch.len() > 1 {
            let (first, second) = batch.split_at(batch.len() / 2);
            batches.extend([second, first]);
        }
    }
    kept
}

fn is_readable(edited: &Arc<SourceFile>, original: &Arc<SourceFile>) -> bool {
    let document = Document::read(edited);
    edited.load_error().is_none()
        && document.yaml.faults.is_empty()
        && (document.block_fault.is_none() || Document::read(original).block_fault.is_some())
}

/// The report must not go on offering what has just failed.
fn withdraw(report: &mut Report, is_wanted: impl Fn(&Fix, &SourceFile) -> bool) {
    for finding in &mut report.findings {
        if let Some(fix) = finding.fix.take_if(|fix| is_wanted(fix, &report.file)) {
            let (line, title) = (report.file.position(finding.span.start).line, fix.title);
            report.notes.push(format!(
                "line {line} needs mending by hand: its fix would break the plan or leave the \
                 finding ({title})"
            ));
        }
    }
}

#[cfg(test)]
mod tests;
