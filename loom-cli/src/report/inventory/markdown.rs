//! `--format markdown`, to paste into the plan.

use std::io::{self, Write};

use loom_verify::inventory::{Inventory, Need};

use super::{BLOCKS_HEADING, QUESTIONS_HEADING, UNUSED_HEADING};
use super::{COLUMNS, Row, line_of, sections, summary};
use crate::layout::Table;
use crate::report::PlanReport;
use crate::text::visible;

pub(super) fn write(
    out: &mut dyn Write,
    inventory: &Inventory,
    plan: &PlanReport,
) -> io::Result<()> {
    // Pasting moves the plan's own lines, and loom renames its file.
    let place = |need: &Need| match &need.place.file {
        file if plan.is_plan(file) => "this plan".to_owned(),
        file => format!("{}:{}", plan.path_from_root(file).display(), line_of(need)),
    };
    writeln!(out, "## Environment inventory\n\n{}", summary(inventory, plan))?;
    for section in sections(inventory, place) {
        writeln!(out, "\n### {}\n", literal(&section.heading))?;
        table(out, section.rows)?;
    }
    list(out, UNUSED_HEADING, &inventory.unused_domains)?;
    writeln!(out, "\n### {BLOCKS_HEADING}\n")?;
    fenced(out, &inventory.blocks)?;
    list(out, QUESTIONS_HEADING, &inventory.questions)
}

fn table(out: &mut dyn Write, rows: Vec<Row>) -> io::Result<()> {
    let escaped = rows.into_iter().map(|row| row.map(|cell| with_code(&cell)));
    let rows = Vec::from_iter([COLUMNS.map(str::to_owned)].into_iter().chain(escaped));
    let table = Table::new(&rows, None);
    let mut rows = Vec::from_iter(rows.iter().map(|row| table.cells(row)));
    rows.insert(1, rows[0].clone().map(|title| "-".repeat(title.len())));
    rows.iter().try_for_each(|row| writeln!(out, "| {} |", row.join(" | ")))
}

fn list(out: &mut dyn Write, heading: &str, items: &[String]) -> io::Result<()> {
    if !items.is_empty() {
        writeln!(out, "\n### {heading}\n")?;
    }
    items.iter().try_for_each(|item| writeln!(out, "- {}", with_code(&visible(item))))
}

/// No line of this YAML starts with a backtick, so none can close the fence.
fn fenced(out: &mut dyn Write, yaml: &str) -> io::Result<()> {
    writeln!(out, "```yaml")?;
    yaml.lines().try_for_each(|line| writeln!(out, "{}", visible(line)))?;
    writeln!(out, "```")
}

/// `text` with its code spans kept where they are harmless, and all else as plain text.
fn with_code(text: &str) -> String {
    let is_harmless = |code: &str| !code.is_empty() && !code.contains(['|', '<', '\\']);
    let parts: Vec<&str> = text.split('`').collect();
    let part = |(index, part): (usize, &&str)| match index % 2 {
        0 => literal(part),
        _ if index + 1 == parts.len() => literal(&format!("`{part}")),
        _ if is_harmless(part) => format!("`{part}`"),
        _ => literal(&format!("`{part}`")),
    };
    parts.iter().enumerate().map(part).collect()
}

/// An entity stands for `<`, since loom would find its marker behind a backslash too.
fn literal(text: &str) -> String {
    let mut written = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_in_word = || {
            text[..at].ends_with(char::is_alphanumeric)
                && text[at + 1..].starts_with(char::is_alphanumeric)
        };
        match character {
            '<' => written.push_str("&lt;"),
            '_' if is_in_word() => written.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '&' | '#' | '~' | '>' | '$' => {
                written.extend(['\\', character])
            }
            _ => written.push(character),
        }
    }
    written
}
