//! How a stage's worker table shares out its files.

use std::collections::HashMap;

use super::claim::Claim;
use super::worker_table::{self, Row};
use crate::analysis::Analysis;
use crate::plan::{Plan, Stage};
use crate::rules::{Example, Findings, Rule};
use crate::source::Text;

/// From this many workers with one file each, starting them costs more than it saves.
const TOO_MANY_SMALL_WORKERS: usize = 4;

const WELL_SHARED: Example = Example::stage(
    "files: [api/**, ui/**]
description: |
  | Worker | Files owned                |
  | Server | api/cart.py, api/tax.py    |
  | Client | ui/cart.js, ui/checkout.js |",
);

pub(super) const WORKER_PATH_CONFLICT: Rule = Rule {
    id: "worker-path-conflict",
    summary: "Two workers of a stage own the same path",
    explanation: "A stage's workers share one worktree, so one can overwrite the other's edits. \
        The rule reads the description's first table with the columns `Worker` and `Files owned`.",
    bad: Example::stage(
        "description: |
  | Worker | Files owned             |
  | Cart   | api/cart.py, api/app.py |
  | Tax    | api/tax.py, api/app.py  |",
    ),
    good: WELL_SHARED,
    check: worker_path_conflict,
    ..Rule::WARNING
};

fn worker_path_conflict(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (stage, rows) in tables(analysis.plan) {
        let mut owners: HashMap<Claim, (&Row, &Text)> = HashMap::new();
        for (row, path) in owned(&rows) {
            let (owner, first) =
                *owners.entry(Claim::new(stage.folder(), path)).or_insert((row, path));
            if owner.worker.as_str() != row.worker.as_str() {
                findings
                    .add(path.place().span, format!("`{}` owns `{path}` too", owner.worker))
                    .help("give the file to one worker")
                    .related(first.place(), "also owned here");
            }
        }
    }
}

pub(super) const WORKER_OUTSIDE_FILES: Rule = Rule {
    id: "worker-outside-files",
    summary: "A worker owns a path that the stage's `files` leave out",
    explanation: "`files` is what other stages are checked against, so an overlap there would go \
        unseen. A folder in `files` covers all below it, and a stage without `files` is left alone.",
    bad: Example::stage(
        "files: [api/**]
description: |
  | Worker | Files owned |
  | Client | ui/cart.js  |",
    ),
    good: WELL_SHARED,
    check: worker_outside_files,
    ..Rule::WARNING
};

fn worker_outside_files(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (stage, rows) in tables(analysis.plan).filter(|(stage, _)| !stage.files.is_empty()) {
        let claim = |path: &str| Claim::new(stage.folder(), path);
        let files: Vec<Claim> = stage.files.iter().map(|path| claim(path)).collect();
        for (row, path) in owned(&rows) {
            let own = claim(path);
            if !files.contains(&own) && !files.iter().any(|listed| listed.overlaps(&own)) {
                let message = format!("`{}` owns `{path}`, which `files` leaves out", row.worker);
                findings.add(path.place().span, message).help("add it to `files`");
            }
        }
    }
}

pub(super) const WORKER_GRANULARITY: Rule = Rule {
    id: "worker-granularity",
    summary: "Four or more workers own one path each",
    explanation: "Each worker has to read its way into the task, which costs more than a small \
        edit saves.",
    bad: Example::stage(
        "description: |
  | Worker | Files owned    |
  | A      | api/cart.py    |
  | B      | api/tax.py     |
  | C      | ui/cart.js     |
  | D      | ui/checkout.js |",
    ),
    good: WELL_SHARED,
    check: worker_granularity,
    ..Rule::HINT
};

fn worker_granularity(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (_, mut rows) in tables(analysis.plan) {
        rows.retain(|row| row.paths.len() == 1);
        if rows.len() >= TOO_MANY_SMALL_WORKERS {
            findings
                .add(
                    rows[0].worker.place().span,
                    format!("{} workers own one path each", rows.len()),
                )
                .help("give related files to one worker");
        }
    }
}

fn tables(plan: &Plan) -> impl Iterator<Item = (&Stage, Vec<Row>)> {
    plan.intact_stages().filter_map(|it| Some((it, worker_table::rows(it.description.as_ref()?))))
}

fn owned(rows: &[Row]) -> impl Iterator<Item = (&Row, &Text)> {
    rows.iter().flat_map(|row| row.paths.iter().map(move |path| (row, path)))
}
