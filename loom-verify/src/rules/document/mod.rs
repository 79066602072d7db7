//! Why loom cannot read a plan at all.

#[cfg(test)]
mod tests;

use super::{Example, Findings, Rule};
use crate::Span;
use crate::analysis::Analysis;
use crate::document::ParseError;
use crate::source::{LoadError, PLAN_SIZE_LIMIT};

pub(super) const RULES: &[Rule] =
    &[FILE_UNREADABLE, FILE_TOO_LARGE, METADATA_MISSING, YAML_INVALID];

const SMALL_PLAN: Example = Example::stage("summary: Adds the café's menu.");

const FILE_UNREADABLE: Rule = Rule {
    id: "file-unreadable",
    summary: "The plan is absent, is no regular file, or is not UTF-8",
    explanation: "loom reads only UTF-8. The plan is still checked: as UTF-16 if a byte order mark \
        says so, or else with U+FFFD for each byte that is not UTF-8. Its offsets count bytes of \
        that text as UTF-8, and it gets no fixes.",
    bad: Example::described("a plan saved as Latin-1.", || b"# Caf\xe9".to_vec()),
    good: SMALL_PLAN,
    check: file_unreadable,
    ..Rule::ERROR
};

fn file_unreadable(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (span, encoding) = match analysis.plan.file.load_error() {
        Some(LoadError::Utf16) => (Span::default(), "the file is saved as UTF-16"),
        Some(LoadError::InvalidUtf8(span)) => {
            (*span, "this character is saved in another encoding")
        }
        Some(LoadError::Unreadable(reason)) => {
            findings.add(Span::default(), format!("the plan {reason}"));
            return;
        }
        Some(LoadError::TooLarge) | None => return,
    };
    findings
        .add(span, format!("{encoding}, and loom reads only UTF-8"))
        .help("save the file as UTF-8");
}

const FILE_TOO_LARGE: Rule = Rule {
    id: "file-too-large",
    summary: "The plan is larger than loom's limit of 1 MiB",
    explanation: "loom refuses a plan of more than 1,048,576 bytes. Nothing in it is checked.",
    bad: Example::described("a plan of 2 MiB.", || vec![b'#'; 2 << 20]),
    good: SMALL_PLAN,
    check: file_too_large,
    ..Rule::ERROR
};

fn file_too_large(analysis: &Analysis<'_>, findings: &mut Findings) {
    if matches!(analysis.plan.file.load_error(), Some(LoadError::TooLarge)) {
        let message = format!(
            "loom refuses a plan of more than {PLAN_SIZE_LIMIT} bytes, so it was not checked"
        );
        findings
            .add(Span::default(), message)
            .help("move long descriptions into briefs under `doc/plans/briefs/`");
    }
}

const METADATA_MISSING: Rule = Rule {
    id: "metadata-missing",
    summary: "loom cannot find the plan's YAML block",
    explanation: "loom searches for the exact text of its two markers, and between them for three \
        or more backticks followed directly by `yaml`. It knows nothing of Markdown, so a marker \
        quoted in prose counts too. After a near miss the block is still checked.",
    bad: Example::document(
        "<!-- loom METADATA -->\n```yml\nloom: {version: 2, stages: []}\n```\n<!-- END loom METADATA -->",
    ),
    good: Example::document(
        "<!-- loom METADATA -->\n```yaml\nloom: {version: 2, stages: []}\n```\n<!-- END loom METADATA -->",
    ),
    check: |analysis, findings| report(&analysis.plan.document.block_fault, findings),
    ..Rule::ERROR
};

const YAML_INVALID: Rule = Rule {
    id: "yaml-invalid",
    summary: "The YAML has a syntax error or a repeated key",
    explanation: "loom refuses the plan. A missing bracket, quote, colon, space or dash and a wrong \
        indentation are named, and the plan is checked as if they were right. Any other faulty part \
        of a line is left out. That holds for up to 20 faults. The YAML may nest 64 levels deep, and \
        its aliases may expand to 1 MiB.",
    bad: Example::stage("summary: Cart: totals and tax"),
    good: Example::stage("summary: \"Cart: totals and tax\""),
    check: |analysis, findings| report(&analysis.plan.document.yaml.faults, findings),
    ..Rule::ERROR
};

fn report<'a>(faults: impl IntoIterator<Item = &'a ParseError>, findings: &mut Findings) {
    for fault in faults {
        findings.add(fault.span, &fault.message).help = fault.help.clone();
    }
}
