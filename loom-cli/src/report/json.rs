//! `--format json`.

use std::io::{self, Write};

use loom_verify::{Edit, Finding, Fix, Related, SourceFile, Span};
use serde_json::{Value, json};

use super::{PlanReport, printable_fix, safety_name};
use crate::text::write_json;

const VERSION: u32 = 1;

pub(super) fn write(out: &mut dyn Write, plans: &[PlanReport]) -> io::Result<()> {
    write_json(out, &json!({"version": VERSION, "plans": Value::from_iter(plans.iter().map(plan))}))
}

fn plan(plan: &PlanReport) -> Value {
    let report = &plan.report;
    json!({
        "path": plan.path(),
        "target": report.target.as_str(),
        "passes": plan.passes,
        "findings": Value::from_iter(report.findings.iter().map(|it| finding(plan, it))),
        "notes": report.notes,
    })
}

fn finding(plan: &PlanReport, finding: &Finding) -> Value {
    let related = |Related { message, place, .. }: &Related| json!({"message": message, "location": location(plan, &place.file, place.span)});
    json!({
        "rule": finding.rule.id(),
        "severity": finding.severity.as_str(),
        "message": finding.message,
        "help": finding.help,
        "stages": finding.stages,
        "hosts": finding.hosts,
        "location": location(plan, &plan.report.file, finding.span),
        "related": Value::from_iter(finding.related.iter().map(related)),
        "fix": printable_fix(finding).map(|it| fix(plan, it)),
    })
}

fn fix(plan: &PlanReport, fix: &Fix) -> Value {
    let edit = |edit: &Edit| json!({"location": location(plan, &plan.report.file, edit.span), "text": edit.text});
    json!({
        "title": fix.title,
        "safety": safety_name(fix),
        "edits": Value::from_iter(fix.edits.iter().map(edit)),
    })
}

pub(super) fn location(plan: &PlanReport, file: &SourceFile, span: Span) -> Value {
    let path = if plan.is_plan(file) { file.path() } else { plan.path_from_root(file) };
    let point = |offset: usize| {
        let position = file.position(offset);
        json!({"line": position.line, "column": position.column, "offset": offset})
    };
    json!({"path": path.to_string_lossy(), "start": point(span.start), "end": point(span.end)})
}
