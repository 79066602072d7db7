//! The rows that the table and the Markdown share. A need of several stages is shown once.

use std::collections::BTreeMap;

use loom_verify::inventory::{Inventory, Need, Status};

use crate::report::Checked;
use crate::text::{counted, visible};

pub(super) type Row = [String; 6];

pub(super) const COLUMNS: [&str; 6] = ["Status", "Phase", "Kind", "Need", "Place", "Why"];
/// A longer cell makes only its own row longer.
const WIDEST_COLUMN: usize = 96;

pub(super) struct Section {
    pub(super) heading: String,
    pub(super) rows: Vec<Row>,
}

/// One section for each set of stages with needs in common, the largest set first.
pub(super) fn sections(inventory: &Inventory, place: impl Fn(&Need) -> String) -> Vec<Section> {
    let mut stages_by_row: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, stage) in inventory.stages.iter().enumerate() {
        for need in &stage.needs {
            let key = (need.phase, need.status, row(need, &place(need)));
            stages_by_row.entry(key).or_default().push(index);
        }
    }
    let mut rows_by_stages: BTreeMap<_, Vec<Row>> = BTreeMap::new();
    for ((_, _, row), stages) in stages_by_row {
        rows_by_stages.entry((std::cmp::Reverse(stages.len()), stages)).or_default().push(row);
    }
    let section = |((_, stages), rows): ((_, Vec<usize>), _)| Section {
        heading: heading(inventory, &stages),
        rows,
    };
    rows_by_stages.into_iter().map(section).collect()
}

/// "Under the sandbox target, 3 stages have 7 needs: 1 missing, 6 allowed."
pub(super) fn summary(inventory: &Inventory, plan: &Checked) -> String {
    let statuses = [
        Status::Missing,
        Status::NeedsPerson,
        Status::Unknown,
        Status::Allowed,
        Status::Provisioned,
    ];
    let counts = statuses.map(|status| format!("{} {}", inventory.count(status), status.as_str()));
    let (stages, target) = (counted(inventory.stages.len(), "stage"), plan.report.target.as_str());
    format!("Needs of {stages} under the {target} target: {}.", counts.join(", "))
}

pub(super) fn line_of(need: &Need) -> usize {
    need.place.file.position(need.place.span.start).line
}

/// The heading and the rows, with each column's cells equally wide.
pub(super) fn aligned(rows: impl Iterator<Item = Row>) -> Vec<Row> {
    let mut rows: Vec<Row> = [COLUMNS.map(str::to_owned)].into_iter().chain(rows).collect();
    for column in 0..COLUMNS.len() {
        let widths = rows.iter().map(|row| textwrap::core::display_width(&row[column]));
        let width = widths.max().unwrap_or_default().min(WIDEST_COLUMN);
        for cell in rows.iter_mut().map(|row| &mut row[column]) {
            cell.push_str(&" ".repeat(width.saturating_sub(textwrap::core::display_width(cell))));
        }
    }
    rows
}

fn row(need: &Need, place: &str) -> Row {
    let Need { status, phase, kind, name, reason, .. } = need;
    [status.as_str(), phase.as_str(), kind.as_str(), name, place, reason].map(visible)
}

fn heading(inventory: &Inventory, stages: &[usize]) -> String {
    let ids: Vec<&str> = stages.iter().map(|&index| &*inventory.stages[index].id).collect();
    match ids[..] {
        [id] => format!("Stage {}", visible(id)),
        _ if ids.len() == inventory.stages.len() => "Every stage".to_owned(),
        _ => format!("Stages {}", visible(&ids.join(", "))),
    }
}
