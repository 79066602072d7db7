//! `--format json`.

use std::io::{self, Write};

use loom_verify::inventory::{Inventory, Need, StageNeeds};
use serde_json::{Value, json};

use crate::report::Checked;
use crate::report::json::location;
use crate::text::write_json;

const VERSION: u32 = 1;

pub(super) fn write(out: &mut dyn Write, inventory: &Inventory, plan: &Checked) -> io::Result<()> {
    let stage = |stage: &StageNeeds| {
        let needs = Value::from_iter(stage.needs.iter().map(|it| need(it, plan)));
        json!({"id": stage.id, "needs": needs})
    };
    let document = json!({
        "version": VERSION,
        "target": plan.report.target.as_str(),
        "stages": Value::from_iter(inventory.stages.iter().map(stage)),
        "unused_domains": inventory.unused_domains,
        "blocks": inventory.blocks,
        "questions": inventory.questions,
    });
    write_json(out, &document)
}

fn need(need: &Need, plan: &Checked) -> Value {
    json!({
        "kind": need.kind.as_str(),
        "name": need.name,
        "phase": need.phase.as_str(),
        "status": need.status.as_str(),
        "reason": need.reason,
        "location": location(plan, &need.place.file, need.place.span),
    })
}
