//! The end of the human report: notes, folded hints and the verdict.

use std::collections::BTreeSet;
use std::io::{self, Write};

use loom_verify::{Finding, Safety, Severity};

use crate::report::checked::{Checked, notes};
use crate::terminal::{GOOD, STRONG, Terminal, style_of};
use crate::text::{counted, listed, visible};

const MOST_HINT_RULES: usize = 3;

pub(super) fn write(
    out: &mut dyn Write,
    plans: &[Checked],
    terminal: Terminal,
    shows_hints: bool,
) -> io::Result<()> {
    for note in notes(plans) {
        writeln!(out, "{} {}", terminal.paint(STRONG, "note:"), visible(note))?;
    }
    if let Some((count, rules)) = hints(plans).filter(|_| !shows_hints) {
        let count = terminal.paint(style_of(Severity::Hint), &count);
        writeln!(out, "{count} ({rules}); --hints shows more")?;
    }
    let passes = plans.iter().all(|plan| plan.passes);
    let style = if passes { GOOD } else { style_of(Severity::Error) };
    let verdict = terminal.paint(style, &verdict(plans));
    writeln!(out, "{verdict} for the {} target: {}", targets(plans), totals(plans))
}

fn findings(plans: &[Checked]) -> impl Iterator<Item = &Finding> {
    plans.iter().flat_map(|plan| &plan.report.findings)
}

/// How many hints there are, and of which rules.
fn hints(plans: &[Checked]) -> Option<(String, String)> {
    let hints = findings(plans).filter(|finding| finding.severity == Severity::Hint);
    let mut rules: Vec<&str> = hints.map(|hint| hint.rule.id()).collect();
    let count = rules.len();
    rules.sort_unstable();
    rules.dedup();
    (count > 0).then(|| (counted(count, "hint"), listed(&rules, MOST_HINT_RULES)))
}

fn verdict(plans: &[Checked]) -> String {
    match (plans, plans.iter().filter(|plan| !plan.passes).count()) {
        ([plan], 0) => format!("{} passes", visible(&plan.path())),
        ([plan], _) => format!("{} fails", visible(&plan.path())),
        (_, 0) => format!("{} plans pass", plans.len()),
        (_, 1) => format!("1 of {} plans fails", plans.len()),
        (_, failed) => format!("{failed} of {} plans fail", plans.len()),
    }
}

/// Plans in different repositories can have different targets.
fn targets(plans: &[Checked]) -> String {
    let names: BTreeSet<&str> = plans.iter().map(|plan| plan.report.target.as_str()).collect();
    Vec::from_iter(names).join(" or ")
}

fn totals(plans: &[Checked]) -> String {
    let total = |severity: Severity| {
        counted(plans.iter().map(|plan| plan.report.count(severity)).sum(), severity.as_str())
    };
    let totals = format!("{}, {}", total(Severity::Error), total(Severity::Warning));
    let is_mended = |finding: &&Finding| {
        finding.severity != Severity::Hint
            && finding.fix.as_ref().is_some_and(|fix| fix.safety == Safety::Safe)
    };
    match findings(plans).filter(is_mended).count() {
        0 => totals,
        mended => format!("{totals}; --fix mends {mended}"),
    }
}
