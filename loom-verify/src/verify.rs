//! The whole flow, from a plan's text to its report.

use std::sync::Arc;
use std::thread;

use crate::analysis::Analysis;
use crate::plan::Plan;
use crate::repo::{GitError, Reader};
use crate::{Config, Repo, Report, SourceFile, rules};

/// Checks a plan against the repository that its stages will work in.
pub fn verify(plan: &Arc<SourceFile>, repo: &Repo, config: &Config) -> Report {
    analyse(plan, repo, config, report)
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
        target_proof: analysis.target_proof.clone(),
        findings: rules::check(analysis),
        notes: note.into_iter().collect(),
        yaml: analysis.plan.document.yaml.root.clone(),
    }
}
