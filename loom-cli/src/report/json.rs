//! `--format json`.

use std::io::{self, Write};

use loom_verify::{Edit, Finding, Fix, Related, SourceFile, Span};
use serde::Serialize;
use serde_json::{Value, json};

use super::{PlanReport, printable_fix, safety_name};
use crate::json::{Stream, write_json};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<P> {
    version: u32,
    plans: P,
}

#[derive(Serialize)]
struct Plan<'a, F> {
    path: String,
    target: &'a str,
    passes: bool,
    findings: F,
    notes: &'a [String],
}

pub(super) fn write(out: &mut dyn Write, plans: &[PlanReport]) -> io::Result<()> {
    write_json(out, &Document { version: VERSION, plans: Stream(plans.iter().map(plan)) })
}

fn plan(plan: &PlanReport) -> impl Serialize {
    Plan {
        path: plan.path(),
        target: plan.report.target.as_str(),
        passes: plan.passes,
        findings: Stream(plan.report.findings.iter().map(|it| finding(plan, it))),
        notes: &plan.report.notes,
    }
}

fn finding(plan: &PlanReport, finding: &Finding) -> Value {
    let related = |Related { message, place, .. }: &Related| {
        let location = location(plan, &place.file, place.span);
        json!({"message": message, "location": location})
    };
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
    let file = &plan.report.file;
    let edit = |it: &Edit| json!({"location": location(plan, file, it.span), "text": it.text});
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
