//! The forms of an inventory.

mod json;
mod markdown;
mod sections;
mod table;

use std::io::{self, Write};

use loom_verify::inventory::Inventory;

use super::Checked;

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
    plan: &Checked,
) -> io::Result<()> {
    match format {
        Format::Json => json::write(out, inventory, plan),
        // The findings say why there is nothing to show.
        _ if inventory.stages.is_empty() && !plan.passes => Ok(()),
        Format::Table => table::write(out, inventory, plan),
        Format::Markdown => markdown::write(out, inventory, plan),
    }
}
