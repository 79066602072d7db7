//! Pictures of a plan's stages.

use std::collections::HashMap;
use std::io::{self, Write};

use loom_verify::{StageGraph, StageNode};

use crate::layout::Table;
use crate::terminal::Terminal;
use crate::text::visible;

const STANDARD: &str = "standard";

pub(crate) fn write_levels(
    out: &mut dyn Write,
    graph: &StageGraph,
    terminal: Terminal,
) -> io::Result<()> {
    let row = |stage: &StageNode| cells(stage).map(|cell| visible(&cell));
    let table = Table::new(&Vec::from_iter(all(graph).map(row)), terminal.width);
    let levels =
        graph.levels.iter().enumerate().map(|(depth, row)| (format!("Level {depth}"), row));
    let blocked = ("Blocked by a cycle".to_owned(), &graph.blocked);
    for (heading, stages) in levels.chain([blocked]).filter(|(_, row)| !row.is_empty()) {
        writeln!(out, "{heading}")?;
        stages.iter().try_for_each(|stage| writeln!(out, "{}", table.row(&row(stage))))?;
    }
    Ok(())
}

/// Nodes are numbered, since an id such as `end` is a keyword to Mermaid.
pub(crate) fn write_mermaid(out: &mut dyn Write, graph: &StageGraph) -> io::Result<()> {
    let numbers: HashMap<&str, usize> = all(graph).map(|stage| &*stage.id).zip(0..).collect();
    writeln!(out, "flowchart TD")?;
    for (number, stage) in all(graph).enumerate() {
        writeln!(out, "    s{number}[\"{}<br>{}\"]", label(&stage.id), label(&stage.name))?;
    }
    for (number, stage) in all(graph).enumerate() {
        for dependency in stage.dependencies.iter().filter_map(|id| numbers.get(id.as_str())) {
            writeln!(out, "    s{dependency} --> s{number}")?;
        }
    }
    Ok(())
}

fn all(graph: &StageGraph) -> impl Iterator<Item = &StageNode> {
    graph.levels.iter().flatten().chain(&graph.blocked)
}

fn cells(stage: &StageNode) -> [String; 3] {
    let name = match stage.stage_type {
        STANDARD => stage.name.clone(),
        other => format!("{} ({other})", stage.name),
    };
    let dependencies = match &stage.dependencies[..] {
        [] => String::new(),
        ids => format!("<- {}", ids.join(", ")),
    };
    [stage.id.clone(), name, dependencies]
}

/// Spells as entity codes all that Mermaid could read as syntax, Markdown or HTML.
fn label(text: &str) -> String {
    let encode = |character: char| {
        if character.is_ascii_punctuation() && !"-,.".contains(character) {
            format!("#{};", u32::from(character))
        } else {
            character.to_string()
        }
    };
    visible(text).chars().map(encode).collect()
}
