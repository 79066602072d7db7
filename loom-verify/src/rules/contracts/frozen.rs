//! Source files that loom would freeze together with the tests.

use std::path::Path;

use super::{contracts, standard_stages, with_contract};
use crate::Severity;
use crate::analysis::{Analysis, Worktree};
use crate::plan::{Stage, Str};
use crate::repo::Repo;
use crate::rules::{Example, Findings, Rule, grouped};
use crate::tools::is_source_extension;
use crate::wording::all_of;

/// A path with one of these words is a test's, or a helper's.
const TEST_WORDS: &[&str] = &[
    "test", "tests", "testing", "testdata", "conftest", "spec", "specs", "mocks", "fixtures",
    "e2e", "contracts",
];
const FILES: &[(&str, &str)] = &[("app/tax.py", ""), ("app/test_tax.py", "")];

pub(super) const CONTRACT_FREEZES_SOURCE: Rule = Rule {
    id: "contract-freezes-source",
    summary: "A contract's file is one that the work must edit",
    explanation: "loom freezes the whole file once the test is written, so the stage can no longer \
        change the code in it. It is an error if the stage's `files`, `artifacts` or `wiring` name \
        the file, and a warning if the stage merely may edit it. A file that is named like a test, \
        or holds nothing else, is left alone.",
    bad: with_contract!("id: rounds-half-up", "file: app/tax.py").with_files(FILES),
    good: with_contract!("id: rounds-half-up", "file: app/test_tax.py").with_files(FILES),
    check: contract_freezes_source,
    ..Rule::ERROR
};

fn contract_freezes_source(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (plan, repo) = (analysis.plan, analysis.repo);
    let worktree = Worktree::of(analysis);
    let files = contracts(plan).filter_map(|(stage, it)| Some((stage, it.file.as_ref()?)));
    let sources = files.filter(|(stage, file)| {
        !plan.has_started() && is_source(&repo.display(&analysis.path_in(stage, file)))
    });
    for same in grouped(sources, |(stage, file)| (stage.index, analysis.path_in(stage, file))) {
        let (stage, file) = same[0];
        let Some(severity) = need_to_edit(stage, file, &worktree, analysis) else { continue };
        findings
            .add(
                file.span,
                format!("loom freezes all of `{file}`, so the work cannot edit its code"),
            )
            .help("put the test in a new file of its own")
            .severity(severity)
            .also_at(plan, same.iter().map(|(_, file)| file.span));
    }
}

/// How sure it is that the stage must edit `file`, if it may have to.
fn need_to_edit(
    stage: &Stage,
    file: &Str,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
) -> Option<Severity> {
    let (repo, path) = (analysis.repo, analysis.path_in(stage, file));
    let is_it = |entry: &Str| analysis.path_in(stage, entry) == path;
    let is_wired = stage.wiring_sources().any(is_it);
    // Plans list their new test files too.
    if repo.is_committed(&path) != Some(true) || holds_only_tests(&path, repo) {
        return is_wired.then_some(Severity::Warning);
    }
    if is_wired || stage.files.iter().chain(&stage.artifacts).any(is_it) {
        return Some(Severity::Error);
    }
    let may_edit = stage.files.is_empty() || worktree.is_product(stage, &path);
    may_edit.then_some(Severity::Warning)
}

/// A Rust module of tests may have any name.
fn holds_only_tests(path: &Path, repo: &Repo) -> bool {
    let bytes = repo.at_head(path).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    text.contains("test]") && !text.contains("#[cfg(test)]")
}

pub(super) const HARNESS_COVERS_SOURCE: Rule = Rule {
    id: "harness-covers-source",
    summary: "A `harness` glob matches source files",
    explanation: "loom freezes the harness together with the contracts, so the stage could no \
        longer edit those files.",
    bad: Example::stage("harness: [app/*.py]").with_files(FILES),
    good: Example::stage("harness: [app/test_*.py]").with_files(FILES),
    check: harness_covers_source,
    ..Rule::WARNING
};

fn harness_covers_source(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (plan, repo) = (analysis.plan, analysis.repo);
    for stage in standard_stages(plan).filter(|_| !plan.has_started()) {
        for glob in &stage.harness {
            let files = analysis.committed_in(stage, glob);
            let paths = files.iter().map(|path| repo.display(path));
            let sources: Vec<String> = paths.filter(|path| is_source(path)).collect();
            if !sources.is_empty() {
                findings
                    .add(glob.span, format!("this freezes {} before the work", all_of(sources)))
                    .help("narrow the glob to the tests' own helpers and data");
            }
        }
    }
}

fn is_source(path: &str) -> bool {
    let is_test_word = |word: &str| {
        TEST_WORDS.iter().any(|it| it.eq_ignore_ascii_case(word))
            || ["Test", "Tests", "Spec"].iter().any(|ending| word.ends_with(ending))
    };
    path.rsplit_once('.').is_some_and(|(_, extension)| is_source_extension(extension))
        && !path.split(|it: char| !it.is_alphanumeric()).any(is_test_word)
}
