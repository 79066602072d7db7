//! The documents that a description cites, and that only this checkout has.

use std::path::PathBuf;

use memchr::memchr_iter;

use crate::analysis::{Analysis, Worktree};
use crate::plan::Stage;
use crate::repo::paths;
use crate::rules::{Findings, grouped};
use crate::wording::{follows_a_creating_verb, path_word_at};
use crate::{Severity, Span};

const DOCUMENT_EXTENSIONS: &[&str] =
    &["md", "mdx", "markdown", "txt", "rst", "adoc", "pdf", "html", "png", "jpg", "jpeg", "svg"];

pub(super) fn report(worktree: &Worktree<'_>, analysis: &Analysis<'_>, findings: &mut Findings) {
    let stages = analysis.plan.stages.iter();
    let cited = stages.flat_map(|stage| local_documents(stage, worktree, analysis));
    for citations in grouped(cited, |(_, _, path)| path.clone()) {
        let (_, span, path) = &citations[0];
        let path = analysis.repo.display(path);
        findings
            .add(*span, format!("`{path}` is not committed, so the stage's agent will not find it"))
            .help("commit it, or put what the agent needs in the description")
            .severity(Severity::Warning)
            .stages(citations.iter().map(|(stage, ..)| *stage));
    }
}

/// The documents that a stage's description names and that only this checkout has.
fn local_documents<'a>(
    stage: &'a Stage,
    worktree: &Worktree<'_>,
    analysis: &Analysis<'_>,
) -> Vec<(&'a Stage, Span, PathBuf)> {
    let Some(text) = &stage.description else { return Vec::new() };
    // The rules about inputs judge the plan and its briefs.
    let is_document = |word: &str| {
        word.rsplit_once('.').is_some_and(|(_, it)| DOCUMENT_EXTENSIONS.contains(&it))
            && !word.starts_with('/')
            && !word.contains("briefs/")
            && !analysis.plan.file.path().ends_with(word)
    };
    let local = |(at, word): (usize, &str)| {
        let paths = [analysis.path_in(stage, word), paths::join(analysis.repo.top(), word)];
        let is_committed = paths.iter().any(|it| analysis.repo.is_committed(it) == Some(true));
        let path = paths.into_iter().find(|it| !is_committed && worktree.is_local(stage, it))?;
        let span = text.span_of(Span::new(at, at + word.len()));
        (!follows_a_creating_verb(&text[..at])).then_some((stage, span, path))
    };
    // Splitting a long description into words would take longer than any other rule.
    let has_extension = |rest: &str| DOCUMENT_EXTENSIONS.iter().any(|it| rest.starts_with(it));
    let dots = memchr_iter(b'.', text.as_bytes()).filter(|at| has_extension(&text[at + 1..]));
    let words = dots.map(|dot| path_word_at(text, dot));
    words.filter(|(_, word)| is_document(word)).filter_map(local).collect()
}
