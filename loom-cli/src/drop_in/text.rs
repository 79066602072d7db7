//! The text report, with the sections of loom's in their order.

use std::io::{self, Write};

use loom_verify::Severity;
use loom_verify::loom::{Failure, Verdict};

use crate::exit::{self, Error};
use crate::report::stages;
use crate::terminal::{GOOD, STRONG, Terminal, style_of};
use crate::text::{counted, visible};

pub(super) fn print(verdict: &Verdict, passes: bool, terminal: Terminal) -> Result<(), Error> {
    let source = &verdict.plan.source;
    let Some(id) = &verdict.plan.id else {
        let tell = |failure: &Failure| exit::tell(&format!("Error: {source}: {}", failure.message));
        verdict.errors.iter().for_each(tell);
        return Ok(());
    };
    exit::print(|out| {
        let name = visible(verdict.plan.name.as_ref().unwrap_or(id));
        writeln!(out, "Plan: {} ({})\n", terminal.paint(STRONG, &name), visible(source))?;
        write_lists(out, verdict, terminal)?;
        stages::write_levels(out, &verdict.graph)?;
        writeln!(out, "\n{}", closing_line(verdict, passes, terminal))
    })?;
    if !passes {
        exit::tell(&format!("Error: {source} failed verification"));
    }
    Ok(())
}

fn write_lists(out: &mut dyn Write, verdict: &Verdict, terminal: Terminal) -> io::Result<()> {
    let errors = Vec::from_iter(verdict.errors.iter().map(|failure| match &failure.stage_id {
        Some(id) => format!("[{id}] {}", failure.message),
        None => failure.message.clone(),
    }));
    let mut sections = vec![(Severity::Error, ("Errors", &errors[..]))];
    sections.extend(verdict.warnings.titled().map(|list| (Severity::Warning, list)));
    sections.push((Severity::Hint, ("Notes", &verdict.notes)));
    for (severity, (title, list)) in sections.into_iter().filter(|(_, (_, it))| !it.is_empty()) {
        writeln!(out, "{}", terminal.paint(style_of(severity), title))?;
        list.iter().try_for_each(|entry| writeln!(out, "  - {}", visible(entry)))?;
        writeln!(out)?;
    }
    Ok(())
}

fn closing_line(verdict: &Verdict, passes: bool, terminal: Terminal) -> String {
    let result = match (passes, verdict.valid) {
        (true, _) => terminal.paint(GOOD, "Passed"),
        (false, true) => terminal.paint(style_of(Severity::Error), "Failed under --strict"),
        (false, false) => terminal.paint(style_of(Severity::Error), "Failed"),
    };
    let errors = counted(verdict.errors.len(), "error");
    format!("{result}: {errors}, {}", counted(verdict.warnings.count(), "warning"))
}
