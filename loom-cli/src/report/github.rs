//! `--format github`: workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use loom_verify::{Finding, Related, Severity};

use super::{PlanReport, full_message, notes};
use crate::text::visible;

pub(super) fn write(out: &mut dyn Write, plans: &[PlanReport]) -> io::Result<()> {
    for plan in plans {
        for finding in &plan.report.findings {
            let (level, properties) = (level(finding.severity), properties(plan, finding));
            writeln!(out, "::{level} {properties}::{}", message(plan, finding))?;
        }
    }
    notes(plans).try_for_each(|note| writeln!(out, "::notice title=loom-plan::{}", data(note)))
}

fn properties(plan: &PlanReport, finding: &Finding) -> String {
    let file = &plan.report.file;
    let path = data(&plan.path_from_root(file).to_string_lossy());
    let path = path.replace(':', "%3A").replace(',', "%2C");
    let (start, end) = (file.position(finding.span.start), file.position(finding.span.end));
    // GitHub takes columns only within one line.
    let columns = if start.line == end.line {
        format!(",col={},endColumn={}", start.column, end.column)
    } else {
        String::new()
    };
    let title = finding.rule.id();
    format!("file={path},line={},endLine={}{columns},title={title}", start.line, end.line)
}

fn message(plan: &PlanReport, finding: &Finding) -> String {
    let related = |Related { message, place, .. }: &Related| {
        let line = place.file.position(place.span.start).line;
        format!("{}:{line}: {message}", plan.path_from_root(&place.file).display())
    };
    let lines = full_message(finding).into_iter().chain(finding.related.iter().map(related));
    lines.map(|line| data(&line)).collect::<Vec<_>>().join("%0A")
}

fn data(text: &str) -> String {
    visible(text).replace('%', "%25")
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "notice",
    }
}
