//! The whole flow, from a plan's text to its report.

use std::sync::Arc;
use std::thread;

use crate::analysis::Analysis;
use crate::document::Document;
use crate::plan::Plan;
use crate::repo::{GitError, Reader};
use crate::{Config, Fix, Repo, Report, Safety, SourceFile, rules};

/// One fix can make way for another. No sound set of them comes near this many rounds.
const MOST_ROUNDS: usize = 100;
const OWN_COPY: &str = "loom has started on this plan, and a running loom uses its own copy, \
    so the fixes take effect only in a new run";

/// Checks a plan against the repository that its stages will work in.
pub fn verify(plan: &Arc<SourceFile>, repo: &Repo, config: &Config) -> Report {
    analyse(plan, repo, config, report)
}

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
    let mut fixed = Fixed { report: verify(plan, repo, config), applied: Vec::new() };
    // Text that was not read as UTF-8 would not be written back as it was.
    let rounds = if plan.flaw().is_none() { MOST_ROUNDS } else { 0 };
    let faults = |file: &Arc<SourceFile>| Document::read(file).yaml.faults.len();
    for _ in 0..rounds {
        let before = &fixed.report.file;
        let offered = fixed.report.findings.iter().filter_map(|finding| finding.fix.as_ref());
        let (text, applied) =
            crate::fix::apply(before.text(), offered.filter(|fix| fix.safety <= safety));
        let after = SourceFile::new(plan.path(), text);
        if after.text() == before.text() || faults(&after) > faults(before) {
            break;
        }
        fixed.applied.extend(applied.into_iter().cloned());
        fixed.report = verify(&after, repo, config);
    }
    if !fixed.applied.is_empty() && Plan::read(plan).has_started() {
        fixed.report.notes.push(OWN_COPY.to_owned());
    }
    fixed
}

/// Hands `read` the one analysis that findings, the inventory and the editor's answers share.
pub(crate) fn analyse<T>(
    file: &Arc<SourceFile>,
    repo: &Repo,
    config: &Config,
    read: impl FnOnce(&Analysis<'_>) -> T,
) -> T {
    thread::scope(|scope| {
        repo.read_ahead(scope, file.path());
        let (plan, reader) = (Plan::read(file), Reader::new(repo));
        read(&Analysis::new(&plan, &reader, config))
    })
}

pub(crate) fn report(analysis: &Analysis<'_>) -> Report {
    let note = match analysis.repo.listing() {
        Err(GitError::NoRepository) => Some(
            "the plan is in no git repository, so hooks, packages, scripts and paths were not checked; \
             name one with --root"
                .to_owned(),
        ),
        Ok(listing) if !listing.has_commit() => Some(
            "the repository has no commit yet, so checks were not held against HEAD".to_owned(),
        ),
        _ => None,
    };
    Report {
        file: Arc::clone(&analysis.plan.file),
        target: analysis.target,
        findings: rules::check(analysis),
        notes: note.into_iter().collect(),
    }
}
