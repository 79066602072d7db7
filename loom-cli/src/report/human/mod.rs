//! The default report: each finding with the lines that cause it, then a summary.

mod boxes;
mod card;
mod excerpt;
mod frame;
mod masked;
mod summary;

use std::io::{self, Write};

use loom_verify::{Finding, Safety, Severity};

use super::Checked;
use crate::terminal::{FAINT, GOOD, Terminal, style_of};
use crate::text::{counted, listed, visible};
use card::Card;
use excerpt::Excerpt;
use masked::MaskedLines;

/// How much of a line is shown in a pipe or a file.
const PIPED_WIDTH: usize = 160;
/// The columns that a line's number, its bars and two ellipses take.
const GUTTER_WIDTH: usize = 14;
const MOST_STAGES: usize = 6;
const MOST_RELATED: usize = 12;

pub(super) fn write(
    out: &mut dyn Write,
    plans: &[Checked],
    terminal: Terminal,
    shows_hints: bool,
) -> io::Result<()> {
    let mut printer = Printer { terminal, masked: MaskedLines::default() };
    for plan in plans {
        let is_shown = |finding: &&Finding| shows_hints || finding.severity != Severity::Hint;
        for finding in plan.report.findings.iter().filter(is_shown) {
            printer.write_finding(out, plan, finding)?;
        }
    }
    summary::write(out, plans, terminal, shows_hints)
}

struct Printer {
    terminal: Terminal,
    masked: MaskedLines,
}

impl Printer {
    fn write_finding(
        &mut self,
        out: &mut dyn Write,
        plan: &Checked,
        finding: &Finding,
    ) -> io::Result<()> {
        let card = Card::new(finding, self.excerpts(plan, finding));
        writeln!(out, "{}", self.heading(plan, finding))?;
        write!(out, "{}", card.render(self.terminal).map_err(io::Error::other)?)?;
        if let Some(left_out @ 1..) = finding.related.len().checked_sub(MOST_RELATED) {
            writeln!(out, "  note: --format json lists {}", counted(left_out, "more place"))?;
        }
        if let Some(fix) = &finding.fix {
            let flags = if fix.safety == Safety::Safe { "--fix" } else { "--fix --unsafe-fixes" };
            let label = self.terminal.paint(GOOD, "fix:");
            let flags = self.terminal.paint(FAINT, &format!("({flags})"));
            writeln!(out, "   {label} {} {flags}", visible(&fix.title))?;
        }
        writeln!(out)
    }

    fn heading(&self, plan: &Checked, finding: &Finding) -> String {
        let code = format!("{}[{}]", finding.severity, finding.rule.id());
        let scope = match &finding.stages[..] {
            [] => plan.path(),
            [stage] => format!("stage {stage}"),
            stages => format!("stages {}", listed(stages, MOST_STAGES)),
        };
        format!("{} in {}", self.terminal.paint(style_of(finding.severity), &code), visible(&scope))
    }

    fn excerpts(&mut self, plan: &Checked, finding: &Finding) -> Vec<Excerpt> {
        let width = self.terminal.width.map_or(PIPED_WIDTH, |width| width - GUTTER_WIDTH);
        let related = finding.related.iter().take(MOST_RELATED);
        let frames = frame::arrange(&plan.report.file, finding.span, related, width);
        let excerpt = |frame: &frame::Frame<'_>| {
            Excerpt::new(frame, &plan.path_from_here(frame.file), &mut self.masked, width)
        };
        frames.iter().map(excerpt).collect()
    }
}
