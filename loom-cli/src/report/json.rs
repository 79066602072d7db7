//! `--format json`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use loom_verify::{Finding, Report, SourceFile, Span};
use serde_json::{Value, json};

pub(crate) fn write(out: &mut dyn Write, reports: &[(Report, Option<PathBuf>)]) -> io::Result<()> {
    let plan = |(report, root): &(Report, Option<PathBuf>)| {
        let findings = report.findings.iter().map(|it| finding(it, report, root.as_deref()));
        json!({"path": report.file.path().to_string_lossy(), "findings": findings.collect::<Value>()})
    };
    writeln!(out, "{}", json!({"version": 1, "plans": reports.iter().map(plan).collect::<Value>()}))
}

fn finding(finding: &Finding, report: &Report, root: Option<&Path>) -> Value {
    let location = |file: &SourceFile, span: Span| {
        let root = root.filter(|_| file.path() != report.file.path());
        let path = root.and_then(|root| file.path().strip_prefix(root).ok()).unwrap_or(file.path());
        let point = |offset: usize| {
            let position = file.position(offset);
            json!({"line": position.line, "column": position.column, "offset": offset})
        };
        json!({"path": path.to_string_lossy(), "start": point(span.start), "end": point(span.end)})
    };
    let related = finding.related.iter().map(
        |it| json!({"message": it.message, "location": location(&it.place.file, it.place.span)}),
    );
    json!({
        "rule": finding.rule.id(),
        "severity": finding.severity.as_str(),
        "message": finding.message,
        "help": finding.help,
        "stages": finding.stages,
        "hosts": finding.hosts,
        "location": location(&report.file, finding.span),
        "related": related.collect::<Value>(),
        "fix": finding.fix.as_ref().map(|fix| json!({"title": fix.title})),
    })
}
