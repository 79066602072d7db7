//! Artifacts that loom will not accept when the stage completes.

use std::path::Path;

use crate::analysis::Analysis;
use crate::plan::{Stage, Str};
use crate::repo::Repo;
use crate::rules::{Example, Findings, Rule};
use crate::source::{Place, Span};

const STUB_MARKS: [&str; 7] = [
    "TODO", "FIXME", "unimplemented!", "todo!", "panic!(\"not implemented",
    "raise NotImplementedError", "throw new Error(\"Not implemented",
];
/// For one glob. They bound the time that `**` costs in a large repository.
const MOST_FILES_READ: usize = 200;
const LARGEST_FILE_READ: u64 = 1 << 20;

pub(super) const INVALID_ARTIFACT_GLOB: Rule = Rule {
    id: "invalid-artifact-glob",
    summary: "An artifact's glob can match no file",
    explanation: "loom finds out only when the stage completes. Its globs have `*`, `?`, `[a-z]` \
        and `**` as a whole name, but no `{a,b}`.",
    bad: Example::stage("artifacts: [src/**.rs]"),
    good: Example::stage("artifacts: [src/**/*.rs]"),
    check: invalid_artifact_glob,
    ..Rule::ERROR
};

fn invalid_artifact_glob(analysis: &Analysis<'_>, findings: &mut Findings) {
    for glob in analysis.plan.stages.iter().flat_map(|stage| &stage.artifacts) {
        let braced = glob.split_once('{').and_then(|(_, rest)| rest.split_once('}'));
        let (fault, help) = match glob::Pattern::new(glob) {
            Err(error) => (error.msg, "write `**` as a whole name, and a literal `[` as `[[]`"),
            Ok(_) if braced.is_some_and(|(inside, _)| inside.contains(',')) => {
                ("loom does not expand `{a,b}`", "list each alternative on its own")
            }
            Ok(_) => continue,
        };
        findings.add(glob.span, format!("the stage will fail on this glob: {fault}")).help(help);
    }
}

pub(super) const ARTIFACT_IS_STUB: Rule = Rule {
    id: "artifact-is-stub",
    summary: "An artifact already holds a word that loom takes for unfinished work",
    explanation: "loom fails a stage if an artifact other than Markdown holds `TODO`, `FIXME` or a \
        \"not implemented\" call, even one that was there before. It also fails it if a glob \
        matches a blank file, such as an empty `__init__.py`. The rule is quiet if the stage's \
        description names the word, since removing it may be the task.",
    bad: Example::stage("artifacts: [tax.go]").with_files(&[("tax.go", "// TODO: round\n")]),
    good: Example::stage("artifacts: [tax.go]").with_files(&[("tax.go", "package tax\n")]),
    check: artifact_is_stub,
    ..Rule::WARNING
};

fn artifact_is_stub(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for stage in plan.stages.iter().filter(|_| !plan.has_started()) {
        for glob in &stage.artifacts {
            if let Some(blank) = blank_match(analysis, stage, glob) {
                findings
                    .add(
                        glob.span,
                        format!("this matches `{blank}`, and loom fails an artifact that is blank"),
                    )
                    .help("list the files that the stage writes, in place of the glob");
            }
            let Some(mark) = first_mark(analysis, stage, glob) else { continue };
            let (path, word) = (analysis.repo.display(mark.file.path()), mark.text());
            findings
                .add(glob.span, format!("`{path}` holds `{word}`, so loom will take it for a stub"))
                .help(format!("order the removal of `{word}` in the description, or check the file with `wiring` in place of `artifacts`"))
                .related(mark, "already here");
        }
    }
}

/// A file that is named outright may be the one to fill.
fn blank_match(analysis: &Analysis<'_>, stage: &Stage, glob: &Str) -> Option<String> {
    let repo = analysis.repo;
    let files = glob.contains('*').then(|| analysis.committed_in(stage, glob))?;
    let is_listed = |path: &Path| stage.files.iter().any(|it| analysis.path_in(stage, it) == path);
    let is_blank = |path: &Path| {
        repo.load(path, LARGEST_FILE_READ).is_ok_and(|it| it.text().trim().is_empty())
    };
    let mut read = files.iter().take(MOST_FILES_READ);
    read.find(|path| is_blank(path) && !is_listed(path)).map(|path| repo.display(path))
}

fn first_mark(analysis: &Analysis<'_>, stage: &Stage, glob: &Str) -> Option<Place> {
    let files = analysis.committed_in(stage, glob);
    let is_the_task = |mark: &Place| stage.description.iter().any(|it| it.contains(mark.text()));
    (files.iter().filter(|path| !is_markdown(&path.to_string_lossy())).take(MOST_FILES_READ))
        .filter_map(|path| mark_in(analysis.repo, path))
        .find(|mark| !is_the_task(mark))
}

fn mark_in(repo: &Repo, path: &Path) -> Option<Place> {
    let file = repo.load(path, LARGEST_FILE_READ).ok()?;
    let find = |mark: &&str| file.text().find(mark).map(|at| Span::new(at, at + mark.len()));
    STUB_MARKS.iter().find_map(find).map(|span| file.place(span))
}

pub(super) fn is_markdown(path: &str) -> bool {
    [".md", ".mdx", ".markdown"].iter().any(|extension| path.ends_with(extension))
}
