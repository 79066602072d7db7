//! Findings as diagnostics.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use loom_verify::{Config, ConfigError, Finding, Related, Severity, SourceFile};
use tower_lsp_server::ls_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString,
    Position, Range, Uri,
};

use crate::NAME;
use crate::lines::Lines;
use crate::workspace::Snapshot;

/// Converts findings, and splits each file that they mention into lines only once.
pub(super) struct Converter<'a> {
    plan: &'a Snapshot,
    lines: HashMap<&'a Path, Lines<'a>>,
}

pub(crate) fn of(plan: &Snapshot) -> Vec<Diagnostic> {
    let report = plan.verify();
    let mut converter = Converter::new(plan);
    let config = plan.project.config.as_ref().err().map(|problem| broken_config(plan, problem));
    config.into_iter().chain(report.findings.iter().map(|it| converter.diagnostic(it))).collect()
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

    fn lines_of(&mut self, file: &'a SourceFile) -> &Lines<'a> {
        let encoding = self.plan.abilities.encoding;
        self.lines.entry(file.path()).or_insert_with(|| Lines::new(file.text(), encoding))
    }
}
