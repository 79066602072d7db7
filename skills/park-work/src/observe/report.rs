//! A survey, written for a person.

use super::finding::{Finding, SHORT_ID};
use super::survey::Survey;

pub(super) fn render(survey: &Survey) -> String {
    let mut heading = format!("{} checkout {}", survey.root.backend, survey.root.path);
    if let Ok(position) = &survey.position {
        let head = &position.head;
        heading.extend(head.branch.as_ref().map(|branch| format!(", on {branch}")));
        heading += &format!(", at {:.SHORT_ID$}", head.id);
    }

    let findings = survey.findings();
    let subject = if survey.local_only.is_empty() { "Everything" } else { "The current work" };
    let verdict = match (findings.as_slice(), &survey.checkpoint) {
        ([], None) => &format!("{subject} is committed, and pushed as of the last fetch."),
        ([], Some(_)) => &format!("{subject} is committed, and the checkpoint is the head."),
        (found, _) if found.iter().copied().all(Finding::is_unknown) => "Could not tell:",
        _ => "At risk:",
    };

    let mut lines = vec![heading, String::new(), verdict.to_owned()];
    lines.extend(findings.iter().map(|finding| format!("  {finding}")));
    if !survey.local_only.is_empty() {
        lines.extend([String::new(), "Also only on this disk:".to_owned()]);
        lines.extend(survey.local_only.iter().map(|finding| format!("  {finding}")));
    }
    lines.extend([String::new(), "Not examined: build output, running agents.".to_owned()]);
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}

/// A file name can hold a newline or a terminal escape, and must not forge a line of the report.
fn printable(line: &str) -> String {
    line.chars()
        .map(|c| if c.is_control() { c.escape_default().collect() } else { String::from(c) })
        .collect()
}
