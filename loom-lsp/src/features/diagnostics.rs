//! Findings as diagnostics.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use loom_verify::{Config, ConfigError, Finding, Related, Severity, SourceFile, ide};
use tower_lsp_server::ls_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString,
    Position, Range, Uri,
};

use crate::NAME;
use crate::line_index::LineIndex;
use crate::workspace::Snapshot;

const NO_REPOSITORY: &str = "the plan is in no git repository, so hooks, packages, scripts and \
    paths are not checked\nhelp: save it inside the repository that its stages will work in";

/// Converts findings, and splits each file that they mention into lines only once.
pub(super) struct Converter<'a> {
    plan: &'a Snapshot,
    lines: HashMap<&'a Path, LineIndex<'a>>,
}

pub(crate) fn of(plan: &Snapshot) -> Vec<Diagnostic> {
    if ide::title_of_empty_plan(plan.file()).is_some() {
        return vec![empty_plan()];
    }
    let report = plan.verify();
    let mut converter = Converter::new(plan);
    let config = plan.repository.config.as_ref().err().map(|problem| broken_config(plan, problem));
    let findings = report.findings.iter().map(|it| converter.diagnostic(it));
    // The report's own note on this names a flag of the command line.
    let notes = match plan.repo().root() {
        None => vec![NO_REPOSITORY.to_owned()],
        Some(_) => report.notes.clone(),
    };
    config.into_iter().chain(findings).chain(notes.into_iter().map(note)).collect()
}

pub(super) fn empty_plan() -> Diagnostic {
    note("this plan is empty\nhelp: its quick fix writes one that suits the repository".to_owned())
}

fn note(message: String) -> Diagnostic {
    Diagnostic { severity: Some(DiagnosticSeverity::INFORMATION), ..on_first_line(message) }
}

pub(crate) fn internal_fault() -> Diagnostic {
    on_first_line(format!("{NAME} failed on this plan, which is a bug; its log has the cause"))
}

/// It goes on the plan, where the author is looking, since it changes what is found there.
fn broken_config(plan: &Snapshot, problem: &ConfigError) -> Diagnostic {
    let path = plan.repo().root().map(|root| root.join(Config::FILE_NAME));
    let related = path.filter(|path| path.exists()).and_then(Uri::from_file_path).map(|uri| {
        let location = Location::new(uri, Range::default());
        vec![DiagnosticRelatedInformation { location, message: "the settings".to_owned() }]
    });
    let message = format!("{problem}\nthe plan is checked with the default settings instead");
    Diagnostic { related_information: related, ..on_first_line(message) }
}

fn on_first_line(message: String) -> Diagnostic {
    Diagnostic {
        range: Range::new(Position::new(0, 0), Position::new(1, 0)),
        severity: Some(DiagnosticSeverity::ERROR),
        source: Some(NAME.to_owned()),
        message,
        ..Default::default()
    }
}

impl<'a> Converter<'a> {
    pub(super) fn new(plan: &'a Snapshot) -> Self {
        Self { plan, lines: HashMap::new() }
    }

    pub(super) fn diagnostic(&mut self, finding: &'a Finding) -> Diagnostic {
        let related: Vec<_> = finding.related.iter().filter_map(|it| self.related(it)).collect();
        let help = finding.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        Diagnostic {
            range: self.lines_of(self.plan.file()).range(finding.span),
            severity: Some(match finding.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Hint => DiagnosticSeverity::HINT,
            }),
            code: Some(NumberOrString::String(finding.rule.id().to_owned())),
            source: Some(NAME.to_owned()),
            message: format!("{}{help}", finding.message),
            related_information: (!related.is_empty()).then_some(related),
            ..Default::default()
        }
    }

    fn related(&mut self, related: &'a Related) -> Option<DiagnosticRelatedInformation> {
        let (document, file) = (&self.plan.document, &related.place.file);
        let is_the_plan = Arc::ptr_eq(file, &document.file);
        let uri =
            if is_the_plan { document.uri.clone() } else { Uri::from_file_path(file.path())? };
        let location = Location::new(uri, self.lines_of(file).range(related.place.span));
        Some(DiagnosticRelatedInformation { location, message: related.message.clone() })
    }

    fn lines_of(&mut self, file: &'a SourceFile) -> &LineIndex<'a> {
        let encoding = self.plan.support.encoding;
        self.lines.entry(file.path()).or_insert_with(|| LineIndex::new(file.text(), encoding))
    }
}
