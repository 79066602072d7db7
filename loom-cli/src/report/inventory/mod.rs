//! The forms of an inventory. Those for people show a need of several stages once.

mod markdown;
mod table;

use std::collections::BTreeMap;
use std::io::{self, Write};

use loom_verify::inventory::{Inventory, Need, StageNeeds, Status};
use serde::Serialize;
use serde_json::{Value, json};

use super::PlanReport;
use super::json::location;
use crate::json::{Stream, write_json};
use crate::terminal::Terminal;
use crate::text::{counted, visible};

const JSON_VERSION: u32 = 1;
const UNUSED_HEADING: &str = "Allowed, though nothing visible needs them";
const BLOCKS_HEADING: &str = "The smallest blocks that would do";
const QUESTIONS_HEADING: &str = "Questions for a person";

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Table,
    Markdown,
    Json,
}

pub(crate) fn write(
    out: &mut dyn Write,
    format: Format,
    inventory: &Inventory,
    plan: &PlanReport,
) -> io::Result<()> {
    match format {
        Format::Json => write_document(out, inventory, plan),
        // The findings say why there is nothing to show.
        _ if inventory.stages.is_empty() && !plan.passes => Ok(()),
        Format::Table => table::write(out, inventory, plan, Terminal::detect(false)),
        Format::Markdown => markdown::write(out, inventory, plan),
    }
}

#[derive(Serialize)]
struct Document<'a, S> {
    version: u32,
    target: &'a str,
    stages: S,
    unused_domains: &'a [String],
    blocks: &'a str,
    questions: &'a [String],
}

fn write_document(out: &mut dyn Write, inventory: &Inventory, plan: &PlanReport) -> io::Result<()> {
    let stage = |stage: &StageNeeds| {
        let needs = Value::from_iter(stage.needs.iter().map(|it| need(it, plan)));
        json!({"id": stage.id, "needs": needs})
    };
    let document = Document {
        version: JSON_VERSION,
        target: plan.report.target.as_str(),
        stages: Stream(inventory.stages.iter().map(stage)),
        unused_domains: &inventory.unused_domains,
        blocks: &inventory.blocks,
        questions: &inventory.questions,
    };
    write_json(out, &document)
}

fn need(need: &Need, plan: &PlanReport) -> Value {
    json!({
        "kind": need.kind.as_str(),
        "name": need.name,
        "phase": need.phase.as_str(),
        "status": need.status.as_str(),
        "reason": need.reason,
        "location": location(plan, &need.place.file, need.place.span),
    })
}

type Row = [String; 6];

const COLUMNS: [&str; 6] = ["Status", "Phase", "Kind", "Need", "Place", "Why"];

struct Section {
    heading: String,
    rows: Vec<Row>,
}

/// One section for each set of stages with needs in common, the largest set first.
fn sections(inventory: &Inventory, place: impl Fn(&Need) -> String) -> Vec<Section> {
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
fn summary(inventory: &Inventory, plan: &PlanReport) -> String {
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

fn line_of(need: &Need) -> usize {
    need.place.file.position(need.place.span.start).line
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
