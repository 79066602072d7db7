use std::io::{self, Write};

use loom_verify::{Config, Rule};

use super::rules::write_table;
use crate::exit::{self, Outcome};
use crate::terminal::{STRONG, Terminal};

/// Explain a rule, with a bad and a good example
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A rule's id, or a group's name to list its rules
    rule: String,
}

impl Args {
    pub(crate) fn run(self) -> Outcome {
        // The config knows what a mistyped name was meant to be.
        Config::default().select(&[&self.rule])?;
        let terminal = Terminal::detect(false);
        let group: Vec<&Rule> = Rule::all().filter(|rule| rule.group() == self.rule).collect();
        exit::print(|out| match Rule::find(&self.rule) {
            Some(rule) => write_rule(out, rule, terminal),
            None => write_table(out, &group, terminal),
        })?;
        Ok(true)
    }
}

fn write_rule(out: &mut dyn Write, rule: &Rule, terminal: Terminal) -> io::Result<()> {
    let fixable = if rule.is_fixable() { ", fixable" } else { "" };
    let id = terminal.paint(STRONG, rule.id());
    writeln!(out, "{id} ({}, group {}{fixable})", rule.severity(), rule.group())?;
    writeln!(out, "\n{}.\n", rule.summary())?;
    let mut is_code = false;
    for line in rule.documentation().trim_end().lines() {
        is_code ^= line.starts_with("```");
        match terminal.width.filter(|_| !is_code) {
            Some(width) => writeln!(out, "{}", textwrap::fill(line, width))?,
            None => writeln!(out, "{line}")?,
        }
    }
    Ok(())
}
