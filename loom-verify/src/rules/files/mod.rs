//! Which stage, and which of its workers, edits which files.

mod overlap;
mod pattern;
mod workers;

use super::draft::Draft;
use super::{Example, Findings, Rule, grouped};
use crate::analysis::Analysis;
use crate::edit;
use crate::plan::{Stage, Str};
use crate::repo::FileKind;
use crate::source::Span;

pub(super) const RULES: &[Rule] = &[
    DOUBLED_DIR_IN_PATH,
    overlap::PARALLEL_FILE_OVERLAP,
    workers::WORKER_PATH_CONFLICT,
    workers::WORKER_OUTSIDE_FILES,
    workers::WORKER_GRANULARITY,
];

const DOUBLED_DIR_IN_PATH: Rule = Rule {
    id: "doubled-dir-in-path",
    fixable: true,
    summary: "A path repeats the `working_dir` that it starts from",
    explanation: "Artifacts, wiring sources, test files, `files` and a worker table's paths all \
        start at the stage's `working_dir`. The rule is quiet if the doubled folder exists, as \
        in a Python package `shop/shop/`.",
    bad: Example::stage("working_dir: api\nartifacts: [api/pay.go]")
        .with_files(&[("api/main.go", "")]),
    good: Example::stage("working_dir: api\nartifacts: [pay.go]")
        .with_files(&[("api/main.go", "")]),
    check: doubled_dir_in_path,
    ..Rule::WARNING
};

fn doubled_dir_in_path(analysis: &Analysis<'_>, findings: &mut Findings) {
    for stage in &analysis.plan.stages {
        let Some(folder) = folder_that_may_double(analysis, stage) else { continue };
        let files = stage.files.iter().map(|path| ("files", path));
        let paths = stage.checked_paths().chain(stage.contract_paths()).chain(files);
        let doubled = paths.filter_map(|(field, path)| Some((field, path, inside(folder, path)?)));
        for paths in grouped(doubled, |(field, ..)| *field) {
            let (field, first, _) = paths[0];
            let edits = paths.iter().filter_map(|(_, path, rest)| edit::rewrite(path, rest));
            report(findings, first.span, folder)
                .unsafe_fix(format!("Remove `{folder}/` in `{field}`"), edits);
        }
        let rows = stage.description.iter().flat_map(|text: &Str| workers::rows(text));
        if let Some(path) = rows.flat_map(|row| row.paths).find(|it| inside(folder, it).is_some()) {
            report(findings, path.place().span, folder);
        }
    }
}

fn folder_that_may_double<'a>(analysis: &Analysis<'_>, stage: &'a Stage) -> Option<&'a str> {
    let folder = stage.folder().trim_start_matches("./").trim_end_matches('/');
    let is_real = || analysis.repo.kind_of(&analysis.path_in(stage, folder)) != FileKind::Absent;
    (analysis.repo.root().is_some() && !matches!(folder, "" | ".") && !is_real()).then_some(folder)
}

fn inside<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.trim_start_matches("./").strip_prefix(folder)?.strip_prefix('/')?;
    Some(if rest.is_empty() { "." } else { rest })
}

fn report<'f>(findings: &'f mut Findings, span: Span, folder: &str) -> &'f mut Draft {
    let message = format!("this path starts at `working_dir`, so it leads to `{folder}/{folder}/`");
    let help = format!("remove the leading `{folder}/`, here and in the paths beside it");
    findings.add(span, message).help(help)
}
