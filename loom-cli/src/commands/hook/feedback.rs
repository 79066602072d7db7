//! The text that the agent reads. It states facts, since orders may be taken for an injection.

use std::collections::BTreeMap;
use std::path::Path;

use loom_verify::inventory::{Inventory, Need, Status};
use loom_verify::{Finding, Safety, Severity, SourceFile, Span};

use crate::exit::Error;
use crate::report::{PlanReport, scope};
use crate::text::{counted, visible};

/// In bytes. Claude Code takes 10,000 characters and Codex about 2,500 tokens; past that, the
/// model gets only a preview.
const SIZE_LIMIT: usize = 7000;
/// In bytes, so that one long line cannot crowd out the other findings.
const LINE_LIMIT: usize = 600;
const MOST_HELP_LINES: usize = 4;
const MOST_RELATED: usize = 3;

#[derive(Default)]
pub(super) struct Feedback {
    sections: Vec<Section>,
}

struct Section {
    heading: String,
    /// The most important first; never empty.
    entries: Vec<String>,
}

impl Feedback {
    pub(super) fn add(&mut self, plan: &PlanReport, inventory: &Inventory) {
        let (report, path) = (&plan.report, plan.path());
        let [errors, warnings] =
            [Severity::Error, Severity::Warning].map(|it| counted(report.count(it), it.as_str()));
        let target = report.target;
        let heading =
            format!("loom-plan finds {errors} and {warnings} in {path} ({target} target):");
        let findings = report.findings.iter().filter(|it| it.severity != Severity::Hint);
        let mut entries = Vec::from_iter(findings.map(|it| finding_entry(plan, it)));
        if !entries.is_empty() {
            entries.extend(report.notes.iter().map(|note| line(&format!("note: {note}"))));
        }
        self.push(&heading, entries);

        let heading = format!(
            "Stages of {path} lack these needs; `loom-plan inventory` gives blocks that meet them:"
        );
        self.push(&heading, missing_needs(plan, inventory));
    }

    pub(super) fn add_failure(&mut self, path: &Path, error: &Error) {
        let heading = format!("loom-plan could not check {}:", path.display());
        self.push(&heading, vec![line(&error.to_string())]);
    }

    /// None if there is nothing to say.
    pub(super) fn into_text(self) -> Option<String> {
        let (mut parts, mut left_out) = (Vec::new(), 0);
        for (section, shown) in self.sections.iter().zip(self.entries_that_fit()) {
            left_out += section.entries.len() - shown;
            if shown > 0 {
                parts.push(section.heading.clone() + &section.entries[..shown].concat());
            }
        }
        if left_out > 0 {
            let commands = "`loom-plan verify` and `loom-plan inventory`";
            parts.push(format!("There is no room for {left_out} more; {commands} list all.\n"));
        }
        (!parts.is_empty()).then(|| parts.join("\n"))
    }

    fn push(&mut self, heading: &str, entries: Vec<String>) {
        if !entries.is_empty() {
            self.sections.push(Section { heading: line(heading), entries });
        }
    }

    /// How many of each section's. The sections take turns, so that every plan is heard.
    fn entries_that_fit(&self) -> Vec<usize> {
        let (mut counts, mut room) = (vec![0; self.sections.len()], SIZE_LIMIT);
        for round in 0.. {
            for (section, count) in self.sections.iter().zip(&mut counts) {
                let Some(entry) = section.entries.get(round).filter(|_| *count == round) else {
                    continue;
                };
                let heading = if round == 0 { section.heading.len() + 1 } else { 0 };
                if let Some(left) = room.checked_sub(heading + entry.len()) {
                    (room, *count) = (left, round + 1);
                }
            }
            if counts.iter().all(|&count| count <= round) {
                break;
            }
        }
        counts
    }
}

fn finding_entry(plan: &PlanReport, finding: &Finding) -> String {
    let Finding { severity, rule, message, .. } = finding;
    let at = place(plan, &plan.report.file, finding.span);
    let stages = scope(&finding.stages).map(|it| format!(" in {it}")).unwrap_or_default();
    let mut lines = vec![format!("{at}: {severity}[{}]{stages}: {message}", rule.id())];
    // A trail ends at its cause.
    for related in &finding.related[finding.related.len().saturating_sub(MOST_RELATED)..] {
        let at = place(plan, &related.place.file, related.place.span);
        lines.push(format!("  {at}: {}", related.message));
    }
    let help = finding.help.iter().flat_map(|help| help.lines()).take(MOST_HELP_LINES);
    for (index, text) in help.enumerate() {
        lines.push(format!("  {:5} {text}", if index == 0 { "help:" } else { "" }));
    }
    if finding.fix.as_ref().is_some_and(|fix| fix.safety == Safety::Safe) {
        lines.push("  `loom-plan verify --fix` mends this".to_owned());
    }
    lines.iter().map(|text| line(text)).collect()
}

/// A need of several stages is one entry.
fn missing_needs(plan: &PlanReport, inventory: &Inventory) -> Vec<String> {
    let mut stages_by_need: BTreeMap<_, (&Need, Vec<&str>)> = BTreeMap::new();
    for stage in &inventory.stages {
        for need in stage.needs.iter().filter(|need| need.status == Status::Missing) {
            let key = (need.phase, need.kind, &need.name);
            let (_, stages) = stages_by_need.entry(key).or_insert((need, Vec::new()));
            if stages.last() != Some(&stage.id.as_str()) {
                stages.push(&stage.id);
            }
        }
    }
    let entry = |(need, stages): (&Need, Vec<&str>)| {
        let (at, stages) = (place(plan, &need.place.file, need.place.span), scope(&stages));
        let Need { kind, name, phase, reason, .. } = need;
        let (kind, phase, stages) = (kind.as_str(), phase.as_str(), stages.unwrap_or_default());
        line(&format!("{at}: {kind} `{name}` for {phase} in {stages}: {reason}"))
    };
    stages_by_need.into_values().map(entry).collect()
}

fn place(plan: &PlanReport, file: &SourceFile, span: Span) -> String {
    let position = file.position(span.start);
    format!("{}:{}:{}", plan.path_from_here(file), position.line, position.column)
}

/// A plan's text can start no line of its own.
fn line(text: &str) -> String {
    let text = visible(text);
    let end = text.floor_char_boundary(LINE_LIMIT);
    format!("{}{}\n", &text[..end], if end < text.len() { "…" } else { "" })
}
