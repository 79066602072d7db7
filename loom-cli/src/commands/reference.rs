//! The subcommands that describe loom-plan itself, and read no plan.

use std::io::{self, Write};
use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use loom_verify::{Config, Registries, Rule};
use serde_json::{Value, json};

use super::Cli;
use crate::exit::{self, Outcome};
use crate::json::write_json;
use crate::layout::{Table, fold, wrap};
use crate::project::ProjectArgs;
use crate::terminal::{STRONG, Terminal, style_of};

/// The forms of a list.
#[derive(Clone, Copy, clap::ValueEnum)]
enum ListFormat {
    Text,
    Json,
}

/// List the rules
#[derive(clap::Args)]
pub(crate) struct RulesArgs {
    /// The form of the list
    #[arg(long, default_value = "text")]
    format: ListFormat,
}

impl RulesArgs {
    pub(crate) fn run(self) -> Outcome {
        let rules: Vec<&Rule> = Rule::all().collect();
        exit::print(|out| match self.format {
            ListFormat::Text => write_rules(out, &rules, Terminal::detect(false)),
            ListFormat::Json => write_json(out, &Rule::all().map(described).collect::<Value>()),
        })?;
        Ok(true)
    }
}

fn write_rules(out: &mut dyn Write, rules: &[&Rule], terminal: Terminal) -> io::Result<()> {
    let row = |rule: &&Rule| {
        let severity = terminal.paint(style_of(rule.severity()), rule.severity().as_str());
        let fix = if rule.is_fixable() { "fix" } else { "" };
        [rule.id(), &severity, fix, rule.summary()].map(str::to_owned)
    };
    let table = Table::new(&Vec::from_iter(rules.iter().map(row)), terminal.width);
    for group in rules.chunk_by(|a, b| a.group() == b.group()) {
        writeln!(out, "{}", terminal.paint(STRONG, group[0].group()))?;
        group.iter().try_for_each(|rule| writeln!(out, "{}", table.row(&row(rule))))?;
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

/// Explain a rule, with a bad and a good example
#[derive(clap::Args)]
pub(crate) struct ExplainArgs {
    /// A rule's id, or a group's name to list its rules
    rule: String,
}

impl ExplainArgs {
    pub(crate) fn run(self) -> Outcome {
        // The config knows what a mistyped name was meant to be.
        Config::default().select(&[&self.rule])?;
        let terminal = Terminal::detect(false);
        let group: Vec<&Rule> = Rule::all().filter(|rule| rule.group() == self.rule).collect();
        exit::print(|out| match Rule::find(&self.rule) {
            Some(rule) => write_rule(out, rule, terminal),
            None => write_rules(out, &group, terminal),
        })?;
        Ok(true)
    }
}

fn write_rule(out: &mut dyn Write, rule: &Rule, terminal: Terminal) -> io::Result<()> {
    let fixable = if rule.is_fixable() { ", fixable" } else { "" };
    let id = terminal.paint(STRONG, rule.id());
    let title = format!("{id} ({}, group {}{fixable})", rule.severity(), rule.group());
    writeln!(out, "{}\n", terminal.wrap(&title))?;
    let mut is_code = false;
    for line in format!("{}.\n\n{}", rule.summary(), rule.documentation()).trim_end().lines() {
        is_code ^= line.starts_with("```");
        let line = match terminal.width {
            Some(width) if is_code => {
                let line = line.replace('\t', "    ");
                let (indent, code) = line.split_at(line.len() - line.trim_start().len());
                fold(code, width, indent, &format!("{indent}    "))
            }
            width => wrap(line, width, "", ""),
        };
        writeln!(out, "{line}")?;
    }
    Ok(())
}

/// List the default hosts of each package registry, as this repository's config sets them
#[derive(clap::Args)]
pub(crate) struct RegistriesArgs {
    /// The form of the list
    #[arg(long, default_value = "text")]
    format: ListFormat,
}

impl RegistriesArgs {
    pub(crate) fn run(self) -> Outcome {
        let project = ProjectArgs::default().open(Path::new("."))?;
        let registries = project.config.registries();
        exit::print(|out| match self.format {
            ListFormat::Text => write_registries(out, registries, Terminal::detect(false)),
            ListFormat::Json => write_json(out, &registries.iter().collect::<Value>()),
        })?;
        Ok(true)
    }
}

fn write_registries(
    out: &mut dyn Write,
    registries: &Registries,
    terminal: Terminal,
) -> io::Result<()> {
    let width = registries.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
    let unknown = format!("unknown; set it under [registries] in {}", Config::FILE_NAME);
    for (name, hosts) in registries.iter() {
        let hosts = if hosts.is_empty() { &unknown } else { &hosts.join(", ") };
        let name = format!("{name:width$}  ");
        writeln!(out, "{}", wrap(hosts, terminal.width, &name, &" ".repeat(name.len())))?;
    }
    Ok(())
}

/// Print the JSON Schema of a plan's YAML
#[derive(clap::Args)]
pub(crate) struct SchemaArgs {}

impl SchemaArgs {
    pub(crate) fn run(self) -> Outcome {
        exit::print(|out| writeln!(out, "{}", loom_verify::json_schema()))?;
        Ok(true)
    }
}

/// Print a shell's completion script
#[derive(clap::Args)]
pub(crate) struct CompletionsArgs {
    /// The shell
    shell: Shell,
}

impl CompletionsArgs {
    pub(crate) fn run(self) -> Outcome {
        // The generator panics on a failed write, so it is kept away from the pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "loom-plan", &mut script);
        // Its bash script spells a hyphenated name in two ways, and so misses every subcommand.
        let script = String::from_utf8_lossy(&script).replace("loom__subcmd__plan", "loom__plan");
        exit::print(|out| out.write_all(script.as_bytes()))?;
        Ok(true)
    }
}
