//! `--format short`: one line for each finding, as a compiler prints them.

use std::io::{self, Write};
use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::{Config, DisplayStyle, emit_to_io_write};
use loom_verify::{Finding, Severity, SourceFile};

use super::{PlanReport, notes};
use crate::exit;
use crate::text::visible;

pub(super) fn write(out: &mut dyn Write, plans: &[PlanReport]) -> io::Result<()> {
    plans.iter().try_for_each(|plan| write_findings(out, plan))?;
    out.flush()?;
    notes(plans).for_each(|note| exit::eprint(&format!("note: {note}")));
    Ok(())
}

/// For a subcommand whose own output is something else.
pub(crate) fn eprint_findings(plan: &PlanReport) -> io::Result<()> {
    let mut findings = Vec::new();
    write_findings(&mut findings, plan)?;
    String::from_utf8_lossy(&findings).lines().for_each(exit::eprint);
    Ok(())
}

fn write_findings(out: &mut dyn Write, plan: &PlanReport) -> io::Result<()> {
    let config = Config { display_style: DisplayStyle::Short, ..Config::default() };
    let source = Source { name: visible(&plan.path()), file: &plan.report.file };
    let emit = |finding| emit_to_io_write(out, &config, &source, &diagnostic(finding));
    plan.report.findings.iter().try_for_each(emit).map_err(|error| match error {
        Error::Io(error) => error,
        other => io::Error::other(other),
    })
}

fn diagnostic(finding: &Finding) -> Diagnostic<()> {
    let diagnostic = match finding.severity {
        Severity::Error => Diagnostic::error(),
        Severity::Warning => Diagnostic::warning(),
        Severity::Hint => Diagnostic::note(),
    };
    diagnostic
        .with_code(finding.rule.id())
        .with_message(visible(&finding.message))
        .with_label(Label::primary((), finding.span.range()))
}

/// Lends codespan the library's positions, so that all formats agree on them.
struct Source<'a> {
    name: String,
    file: &'a SourceFile,
}

impl<'a> Files<'a> for Source<'_> {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(&self.name)
    }

    fn source(&'a self, (): ()) -> Result<&'a str, Error> {
        Ok(self.file.text())
    }

    fn line_index(&self, (): (), offset: usize) -> Result<usize, Error> {
        Ok(self.file.position(offset).line - 1)
    }

    fn column_number(&self, (): (), _: usize, offset: usize) -> Result<usize, Error> {
        Ok(self.file.position(offset).column)
    }

    fn line_range(&self, (): (), index: usize) -> Result<Range<usize>, Error> {
        let next = |line: Range<usize>, _| self.file.line_at(line.end).range();
        Ok((0..index).fold(self.file.line_at(0).range(), next))
    }
}
