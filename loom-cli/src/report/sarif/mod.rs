//! `--format sarif`: SARIF 2.1.0, for code scanning.

mod schema;

use std::collections::{HashMap, HashSet};
use std::hash::Hasher;
use std::io::{self, Write};
use std::path::Path;

use fnv::FnvHasher;
use loom_verify::loom::without_state_prefix;
use loom_verify::{Finding, Rule, Severity, SourceFile, Span, mask_credentials};

use serde_json::{Value, json};

use super::{PlanReport, full_message, notes, printable_fix, safety_name};
use crate::json::{Stream, write_json};
use schema::{
    ArtifactChange, ArtifactLocation, Fingerprints, Fix, FixProperties, Location, Log,
    PhysicalLocation, Properties, Region, RelatedLocation, Replacement, Run, SarifResult, Text,
};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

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

fn results(plan: &PlanReport) -> impl Iterator<Item = SarifResult<'_>> + Clone {
    let findings = plan.report.findings.iter().zip(fingerprints(plan));
    findings.map(move |(finding, fingerprint)| result(plan, finding, fingerprint))
}

/// Each finding's identity from run to run. It rests on no line number and no wording, and
/// survives loom's renaming of the plan. Equal findings are numbered.
fn fingerprints(plan: &PlanReport) -> Vec<String> {
    let path = uri(&without_state_prefix(plan.path_from_root(&plan.report.file)));
    let mut occurrences: HashMap<u64, usize> = HashMap::new();
    let fingerprint = |finding: &Finding| {
        let stage = finding.enclosing_stage.as_deref().unwrap_or_default();
        let text = plan.report.file.text().get(finding.span.range()).unwrap_or_default();
        // Findings about the whole plan share a place, so the cause in the repository tells them apart.
        let outside =
            finding.related.iter().map(|it| &it.place).rfind(|it| !plan.is_plan(&it.file));
        let cause =
            outside.map(|it| format!("{} {}", uri(plan.path_from_root(&it.file)), it.text()));
        let hash =
            stable_hash(&[finding.rule.id(), &path, stage, text, &cause.unwrap_or_default()]);
        let occurrence = occurrences.entry(hash).or_default();
        *occurrence += 1;
        format!("{hash:016x}:{occurrence}")
    };
    plan.report.findings.iter().map(fingerprint).collect()
}

/// Leaves out spacing, and credentials, which could be guessed from a hash.
fn stable_hash(parts: &[&str]) -> u64 {
    let mut hasher = FnvHasher::default();
    for part in parts {
        mask_credentials(part).split_whitespace().for_each(|word| hasher.write(word.as_bytes()));
        hasher.write(&[0]);
    }
    hasher.finish()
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

fn result<'a>(plan: &PlanReport, finding: &'a Finding, fingerprint: String) -> SarifResult<'a> {
    let related = finding.related.iter().enumerate().map(|(id, it)| RelatedLocation {
        id,
        message: message(&it.message),
        physical_location: place(plan, &it.place.file, it.place.span),
    });
    SarifResult {
        rule_id: finding.rule.id(),
        level: level(finding.severity),
        message: message(&full_message(finding).join("\n")),
        locations: [Location { physical_location: place(plan, &plan.report.file, finding.span) }],
        partial_fingerprints: Fingerprints { first: fingerprint },
        related_locations: related.collect(),
        fixes: Vec::from_iter(printable_fix(finding).map(|it| fix(plan, it))),
        properties: Properties { stages: &finding.stages, hosts: &finding.hosts },
    }
}

fn fix(plan: &PlanReport, fix: &loom_verify::Fix) -> Fix {
    let file = &plan.report.file;
    let replacements = fix.edits.iter().map(|edit| Replacement {
        deleted_region: region(file, edit.span),
        inserted_content: Text { text: edit.text.clone() },
    });
    let change = ArtifactChange {
        artifact_location: artifact(plan, file),
        replacements: replacements.collect(),
    };
    Fix {
        description: message(&fix.title),
        artifact_changes: [change],
        properties: FixProperties { safety: safety_name(fix) },
    }
}

fn place(plan: &PlanReport, file: &SourceFile, span: Span) -> PhysicalLocation {
    PhysicalLocation { artifact_location: artifact(plan, file), region: region(file, span) }
}

fn artifact(plan: &PlanReport, file: &SourceFile) -> ArtifactLocation {
    ArtifactLocation { uri: uri(plan.path_from_root(file)) }
}

fn region(file: &SourceFile, span: Span) -> Region {
    let (start, end) = (file.position(span.start), file.position(span.end));
    Region {
        start_line: start.line,
        start_column: start.column,
        end_line: end.line,
        end_column: end.column,
    }
}

/// In a SARIF message, braces make a placeholder and `[text](target)` makes a link.
fn message(text: &str) -> Text {
    Text { text: text.replace('{', "{{").replace('}', "}}").replace("](", "\\](") }
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "note",
    }
}

fn uri(path: &Path) -> String {
    let mut encoded = String::new();
    for &byte in path.as_os_str().as_encoded_bytes() {
        match char::from(byte) {
            separator if std::path::is_separator(separator) => encoded.push('/'),
            plain if plain.is_ascii_alphanumeric() || "-._~".contains(plain) => encoded.push(plain),
            _ => encoded += &format!("%{byte:02X}"),
        }
    }
    if path.is_absolute() { format!("file://{encoded}") } else { encoded }
}
