//! The table in a description that shares a stage's files out among its workers.

use std::collections::HashMap;

use super::pattern::FilePattern;
use crate::analysis::Analysis;
use crate::plan::{Plan, Stage};
use crate::rules::{Example, Findings, Rule};
use crate::source::{Span, Text};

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
        let mut owners: HashMap<FilePattern, (&Row, &Text)> = HashMap::new();
        for (row, path) in owned(&rows) {
            let (owner, first) =
                *owners.entry(FilePattern::new(stage.folder(), path)).or_insert((row, path));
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
        let pattern = |path: &str| FilePattern::new(stage.folder(), path);
        let files: Vec<FilePattern> = stage.files.iter().map(|path| pattern(path)).collect();
        for (row, path) in owned(&rows) {
            let own = pattern(path);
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
    plan.intact_stages().filter_map(|it| Some((it, rows(it.description.as_ref()?))))
}

fn owned(rows: &[Row]) -> impl Iterator<Item = (&Row, &Text)> {
    rows.iter().flat_map(|row| row.paths.iter().map(move |path| (row, path)))
}

const WORKER: &str = "worker";
const FILES: &str = "files owned";

pub(super) struct Row {
    pub(super) worker: Text,
    pub(super) paths: Vec<Text>,
}

/// The rows of the first well-formed table with one `Worker` and one `Files owned` column.
pub(super) fn rows(description: &Text) -> Vec<Row> {
    if !description.split('|').skip(1).any(starts_with_title) {
        return Vec::new();
    }
    let mut is_fenced = false;
    let lines = pieces(description, Span::new(0, description.len()), |it| it == '\n');
    let table_lines = lines.into_iter().map(|line| {
        let text = &description[line.range()];
        is_fenced ^= text.starts_with("```") || text.starts_with("~~~");
        (!is_fenced && text.contains('|')).then_some(line)
    });
    let table_lines: Vec<Option<Span>> = table_lines.collect();
    let mut tables = table_lines.split(Option::is_none);
    tables.find_map(|lines| read(description, lines.iter().flatten().copied())).unwrap_or_default()
}

/// In such a table one of the two titles follows a bar, and most descriptions have neither.
fn starts_with_title(cell: &str) -> bool {
    let starts_with = |title: &str| {
        cell.trim_start().get(..title.len()).is_some_and(|it| it.eq_ignore_ascii_case(title))
    };
    starts_with(WORKER) || starts_with(FILES)
}

fn read(text: &Text, lines: impl Iterator<Item = Span>) -> Option<Vec<Row>> {
    let mut lines = lines.map(|line| pieces(text, trimmed(text, line, &['|']), |it| it == '|'));
    let header = lines.next()?;
    let column = |title: &str| {
        let is_titled = |index: &usize| text[header[*index].range()].eq_ignore_ascii_case(title);
        let mut columns = (0..header.len()).filter(is_titled);
        columns.next().filter(|_| columns.next().is_none())
    };
    let (worker, files) = (column(WORKER)?, column(FILES)?);
    let mut rows = Vec::new();
    for cells in lines {
        if cells.len() != header.len() {
            return None;
        }
        let is_divider_or_empty = trimmed(text, cells[worker], &['-', ':']).len() == 0;
        if !is_divider_or_empty {
            rows.push(Row { worker: text.slice(cells[worker]), paths: paths(text, cells[files]) });
        }
    }
    Some(rows)
}

/// Leaves out remarks in parentheses, and words such as "none" that stand for no path.
fn paths(text: &Text, cell: Span) -> Vec<Text> {
    let mut depth = 0;
    let entries = pieces(text, cell, |it| {
        depth += i32::from(matches!(it, '(' | '{')) - i32::from(matches!(it, ')' | '}'));
        depth <= 0 && matches!(it, ',' | ';')
    });
    let path = |entry: Span| {
        let written = &text[entry.range()];
        let remark = written.find(" (").filter(|_| written.ends_with(')'));
        let end = remark.map_or(entry.end, |at| entry.start + at);
        text.slice(trimmed(text, Span::new(entry.start, end), &['`', ' ']))
    };
    let is_path = |path: &Text| {
        let is_nothing = ["none", "n/a"].iter().any(|word| word.eq_ignore_ascii_case(path));
        path.contains(|it: char| it.is_alphanumeric() || it == '*')
            && !path.contains(' ')
            && !is_nothing
    };
    entries.into_iter().map(path).filter(is_path).collect()
}

/// The parts of `span` between one-byte dividers, without the blanks around them.
fn pieces(text: &str, span: Span, is_divider: impl FnMut(char) -> bool) -> Vec<Span> {
    let spans = text[span.range()].split(is_divider).scan(span.start, |next, piece| {
        let start = std::mem::replace(next, *next + piece.len() + 1);
        Some(Span::new(start, start + piece.len()))
    });
    spans.map(|piece| trimmed(text, piece, &[' ', '\t', '\r'])).collect()
}

fn trimmed(text: &str, span: Span, edges: &[char]) -> Span {
    let rest = text[span.range()].trim_start_matches(edges);
    let start = span.end - rest.len();
    Span::new(start, start + rest.trim_end_matches(edges).len())
}
