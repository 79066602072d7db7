//! `--format table`, for a terminal.

use std::io::{self, Write};

use loom_verify::Severity;
use loom_verify::inventory::{Inventory, Need, Status};
use textwrap::core::display_width;

use super::{
    BLOCKS_HEADING, COLUMNS, QUESTIONS_HEADING, Row, UNUSED_HEADING, line_of, sections, summary,
};
use crate::layout::{Table, fold, wrap};
use crate::report::PlanReport;
use crate::terminal::{FAINT, STRONG, Terminal, style_of};
use crate::text::visible;

pub(super) fn write(
    out: &mut dyn Write,
    inventory: &Inventory,
    plan: &PlanReport,
    terminal: Terminal,
) -> io::Result<()> {
    let width = terminal.width;
    writeln!(out, "{}", terminal.wrap(&summary(inventory, plan)))?;
    let mut part = |heading: &str, lines: Vec<String>| {
        if lines.is_empty() {
            return Ok(());
        }
        writeln!(out, "\n{}", terminal.paint(STRONG, &terminal.wrap(heading)))?;
        lines.iter().try_for_each(|line| writeln!(out, "{line}"))
    };
    let place =
        |need: &Need| format!("{}:{}", plan.path_from_here(&need.place.file), line_of(need));
    let (sections, titles) = (sections(inventory, place), COLUMNS.map(str::to_owned));
    // Where columns must give way, every section gives up the same ones.
    let rows = sections.iter().flat_map(|section| &section.rows);
    let shared = width.map(|_| Table::new(rows.chain([&titles]), width));
    for section in &sections {
        let table =
            shared.unwrap_or_else(|| Table::new(section.rows.iter().chain([&titles]), None));
        let header = table.row(&titles);
        let mut lines = vec![terminal.paint(FAINT, header.lines().next().unwrap_or_default())];
        lines.extend(section.rows.iter().map(|row| table.row(&with_colour(row.clone(), terminal))));
        part(&section.heading, lines)?;
    }
    let list = |items: &[String], bullet| {
        items.iter().map(|item| wrap(&visible(item), width, bullet, "    ")).collect()
    };
    part(UNUSED_HEADING, list(&inventory.unused_domains, "  "))?;
    let yaml =
        inventory.blocks.lines().map(|line| fold_yaml(format!("  {}", visible(line)), width));
    part(BLOCKS_HEADING, yaml.collect())?;
    part(QUESTIONS_HEADING, list(&inventory.questions, "  - "))
}

fn with_colour(mut row: Row, terminal: Terminal) -> Row {
    let [status, ..] = &mut row;
    let severities = [(Status::Missing, Severity::Error), (Status::NeedsPerson, Severity::Warning)];
    if let Some((_, severity)) = severities.into_iter().find(|(it, _)| it.as_str() == status) {
        *status = terminal.paint(style_of(severity), status);
    }
    row
}

/// Breaks a long line so that it still means the same when pasted: YAML reads a line break inside
/// a scalar as one space.
fn fold_yaml(line: String, width: Option<usize>) -> String {
    let Some(width) = width.filter(|&width| display_width(&line) > width) else { return line };
    let (indent, content) = line.split_at(line.len() - line.trim_start_matches([' ', '-']).len());
    if let Some(comment) = content.strip_prefix("# ") {
        let start = format!("{indent}# ");
        return fold(comment, width, &start, &start);
    }
    let is_key = |key: &str| key.chars().all(|it| it.is_ascii_lowercase() || it == '_');
    let Some((key, value)) = content.split_once(": ").filter(|(key, _)| is_key(key)) else {
        return line;
    };
    // A run of spaces would not survive a break.
    let width = if value.contains("  ") { usize::MAX } else { width };
    let deeper = " ".repeat(indent.len() + 2);
    format!("{indent}{key}:\n{}", fold(value, width, &deeper, &deeper))
}
