//! `--format table`, for a terminal.

use std::io::{self, Write};

use loom_verify::inventory::{Inventory, Need};

use super::sections::{aligned, line_of, sections, summary};
use super::{BLOCKS_HEADING, QUESTIONS_HEADING, UNUSED_HEADING};
use crate::report::Checked;
use crate::terminal::{STRONG, Terminal};
use crate::text::visible;

pub(super) fn write(out: &mut dyn Write, inventory: &Inventory, plan: &Checked) -> io::Result<()> {
    let place =
        |need: &Need| format!("{}:{}", plan.path_from_here(&need.place.file), line_of(need));
    writeln!(out, "{}", summary(inventory, plan))?;
    for section in sections(inventory, place) {
        let rows = aligned(section.rows.into_iter());
        part(out, &section.heading, rows.iter().map(|row| row.join("  ")))?;
    }
    part(out, UNUSED_HEADING, inventory.unused_domains.iter().map(|it| visible(it)))?;
    part(out, BLOCKS_HEADING, inventory.blocks.lines().map(visible))?;
    part(out, QUESTIONS_HEADING, inventory.questions.iter().map(|it| format!("- {}", visible(it))))
}

/// Writes nothing without lines.
fn part(out: &mut dyn Write, heading: &str, lines: impl Iterator<Item = String>) -> io::Result<()> {
    let mut lines = lines.peekable();
    if lines.peek().is_some() {
        writeln!(out, "\n{}", Terminal::detect(false).paint(STRONG, heading))?;
    }
    lines.try_for_each(|line| writeln!(out, "  {}", line.trim_end()))
}
