//! `--format sarif`: SARIF 2.1.0, for code scanning.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use loom_verify::{Edit, Finding, Fix, Related, Rule, Severity, SourceFile, Span};
use serde::Serialize;
use serde_json::{Value, json};

use super::{PlanReport, full_message, notes, printable_fix, safety_name};
use crate::json::{Stream, write_json};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

#[derive(Serialize)]
struct Log<R> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<R>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<R> {
    tool: Value,
    invocations: Value,
    column_kind: &'static str,
    results: R,
}

pub(super) fn write(out: &mut dyn Write, plans: &[PlanReport]) -> io::Result<()> {
    let findings = plans.iter().flat_map(|plan| &plan.report.findings);
    let fired: HashSet<&str> = findings.map(|finding| finding.rule.id()).collect();
    let rules = Rule::all().filter(|rule| fired.contains(rule.id())).map(rule);
    let notifications = notes(plans).map(|note| json!({"level": "note", "message": message(note)}));
    let run = Run {
        tool: json!({"driver": {
            "name": "loom-plan",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": Value::from_iter(rules),
        }}),
        invocations: json!([{
            "executionSuccessful": true,
            "toolExecutionNotifications": Value::from_iter(notifications),
        }]),
        column_kind: "unicodeCodePoints",
        results: Stream(plans.iter().flat_map(results)),
    };
    write_json(out, &Log { schema: SCHEMA, version: "2.1.0", runs: [run] })
}

fn results(plan: &PlanReport) -> impl Iterator<Item = Value> + Clone {
    plan.report.findings.iter().map(move |finding| result(plan, finding))
}

fn rule(rule: &Rule) -> Value {
    let help = rule.documentation();
    json!({
        "id": rule.id(),
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": help.split("\n\n").next()},
        "help": {"text": help, "markdown": help},
        "defaultConfiguration": {"level": level(rule.severity())},
        "properties": {"tags": [rule.group()]},
    })
}

fn result(plan: &PlanReport, finding: &Finding) -> Value {
    let related = |(id, related): (usize, &Related)| {
        json!({
            "id": id,
            "message": message(&related.message),
            "physicalLocation": place(plan, &related.place.file, related.place.span),
        })
    };
    json!({
        "ruleId": finding.rule.id(),
        "level": level(finding.severity),
        "message": message(&full_message(finding).join("\n")),
        "locations": [{"physicalLocation": place(plan, &plan.report.file, finding.span)}],
        "relatedLocations": Value::from_iter(finding.related.iter().enumerate().map(related)),
        "fixes": Value::from_iter(printable_fix(finding).map(|it| fix(plan, it))),
        "properties": {"stages": finding.stages, "hosts": finding.hosts},
    })
}

fn fix(plan: &PlanReport, fix: &Fix) -> Value {
    let file = &plan.report.file;
    let replacement = |edit: &Edit| {
        let deleted = region(file, edit.span);
        json!({"deletedRegion": deleted, "insertedContent": {"text": edit.text}})
    };
    json!({
        "description": message(&fix.title),
        "artifactChanges": [{
            "artifactLocation": {"uri": uri(plan.path_from_root(file))},
            "replacements": Value::from_iter(fix.edits.iter().map(replacement)),
        }],
        "properties": {"safety": safety_name(fix)},
    })
}

fn place(plan: &PlanReport, file: &SourceFile, span: Span) -> Value {
    json!({
        "artifactLocation": {"uri": uri(plan.path_from_root(file))},
        "region": region(file, span),
    })
}

fn region(file: &SourceFile, span: Span) -> Value {
    let (start, end) = (file.position(span.start), file.position(span.end));
    json!({
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    })
}

/// In a SARIF message, braces make a placeholder and `[text](target)` makes a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](")})
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "note",
    }
}

fn uri(path: &Path) -> String {
    let encode = |&byte: &u8| match char::from(byte) {
        separator if std::path::is_separator(separator) => "/".to_owned(),
        plain if plain.is_ascii_alphanumeric() || "-._~".contains(plain) => plain.to_string(),
        _ => format!("%{byte:02X}"),
    };
    let encoded: String = path.as_os_str().as_encoded_bytes().iter().map(encode).collect();
    if path.is_absolute() { format!("file://{encoded}") } else { encoded }
}
