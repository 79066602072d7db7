//! `--format json`.

use std::borrow::Cow;
use std::io::{self, Write};

use loom_verify::{SourceFile, Span};
use serde::Serialize;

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

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    severity: &'a str,
    message: &'a str,
    help: Option<&'a str>,
    stages: &'a [String],
    hosts: &'a [String],
    location: Location<'a>,
    related: Vec<Related<'a>>,
    fix: Option<Fix<'a>>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    location: Location<'a>,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    safety: &'a str,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    location: Location<'a>,
    text: &'a str,
}

#[derive(Serialize)]
pub(super) struct Location<'a> {
    path: Cow<'a, str>,
    start: Point,
    end: Point,
}

#[derive(Serialize)]
struct Point {
    line: usize,
    column: usize,
    offset: usize,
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

fn finding<'a>(plan: &'a PlanReport, finding: &'a loom_verify::Finding) -> Finding<'a> {
    let related = finding.related.iter().map(|it| Related {
        message: &it.message,
        location: location(plan, &it.place.file, it.place.span),
    });
    Finding {
        rule: finding.rule.id(),
        severity: finding.severity.as_str(),
        message: &finding.message,
        help: finding.help.as_deref(),
        stages: &finding.stages,
        hosts: &finding.hosts,
        location: location(plan, &plan.report.file, finding.span),
        related: related.collect(),
        fix: printable_fix(finding).map(|it| fix(plan, it)),
    }
}

fn fix<'a>(plan: &'a PlanReport, fix: &'a loom_verify::Fix) -> Fix<'a> {
    let file = &plan.report.file;
    let edits =
        fix.edits.iter().map(|it| Edit { location: location(plan, file, it.span), text: &it.text });
    Fix { title: &fix.title, safety: safety_name(fix), edits: edits.collect() }
}

pub(super) fn location<'a>(plan: &'a PlanReport, file: &'a SourceFile, span: Span) -> Location<'a> {
    let path = if plan.is_plan(file) { file.path() } else { plan.path_from_root(file) };
    let point = |offset: usize| {
        let position = file.position(offset);
        Point { line: position.line, column: position.column, offset }
    };
    Location { path: path.to_string_lossy(), start: point(span.start), end: point(span.end) }
}
