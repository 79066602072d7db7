use std::io::{self, Write};

use loom_verify::Rule;
use serde_json::{Value, json};

use super::ListFormat;
use crate::exit::{self, Outcome};
use crate::terminal::{STRONG, Terminal, style_of};
use crate::text::write_json;

/// List the rules
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The form of the list
    #[arg(long, default_value = "text")]
    format: ListFormat,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        let rules: Vec<&Rule> = Rule::all().collect();
        exit::print(|out| match self.format {
            ListFormat::Text => write_table(out, &rules, Terminal::detect(false)),
            ListFormat::Json => write_json(out, &Rule::all().map(described).collect::<Value>()),
        })?;
        Ok(true)
    }
}

pub(super) fn write_table(
    out: &mut dyn Write,
    rules: &[&Rule],
    terminal: Terminal,
) -> io::Result<()> {
    let width = rules.iter().map(|rule| rule.id().len()).max().unwrap_or_default();
    for group in rules.chunk_by(|a, b| a.group() == b.group()) {
        writeln!(out, "{}", terminal.paint(STRONG, group[0].group()))?;
        for rule in group {
            let severity = rule.severity();
            let severity = terminal.paint(style_of(severity), &format!("{severity:7}"));
            let fix = if rule.is_fixable() { "fix" } else { "" };
            writeln!(out, "  {:width$}  {severity}  {fix:3}  {}", rule.id(), rule.summary())?;
        }
    }
    Ok(())
}

fn described(rule: &Rule) -> Value {
    json!({
        "id": rule.id(),
        "group": rule.group(),
        "severity": rule.severity().as_str(),
        "summary": rule.summary(),
        "fixable": rule.is_fixable(),
    })
}
