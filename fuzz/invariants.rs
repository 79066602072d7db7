//! What must hold for any plan at all.

use std::sync::Arc;

use loom_verify::{Config, Repo, Safety, SourceFile, fix, verify};

/// Verifies and fixes `plan`, and panics if a span cannot be sliced from its file.
pub fn check(plan: &Arc<SourceFile>) {
    let (repo, config) = (Repo::none(), Config::default());
    let report = verify(plan, &repo, &config);
    for finding in &report.findings {
        let edits = finding.fix.iter().flat_map(|fix| &fix.edits).map(|edit| edit.span);
        let related = finding.related.iter().map(|related| related.place.span);
        for span in edits.chain(related).chain([finding.span]) {
            assert!(plan.text().get(span.range()).is_some(), "{finding:?}");
        }
    }
    if report.findings.iter().any(|finding| finding.fix.is_some()) {
        let once = fix(plan, &repo, &config, Safety::Unsafe).report.file;
        let twice = fix(&once, &repo, &config, Safety::Unsafe).report.file;
        assert_eq!(once.text(), twice.text(), "the fixes do not converge");
    }
}
