use super::patterns;
use crate::analysis::Analysis;
use crate::rules::{Example, Findings, Rule};

const FEWEST_BYTES: usize = 5;
const SYNTAX: &str = r".*+?^$[](){}|\";
const COMMON_KEYWORDS: [&str; 6] = ["import", "require", "const", "class", "struct", "crate"];

pub(super) const WEAK_WIRING_PATTERN: Rule = Rule {
    id: "weak-wiring-pattern",
    summary: "A wiring pattern that almost any file matches",
    explanation: "A pattern with fewer than 5 bytes besides its syntax, or a bare keyword such as \
        `import`, matches whether or not the new code is hooked up.",
    bad: Example::stage("wiring:\n  - {source: app.js, pattern: 'db\\.', description: Saves}"),
    good: Example::stage(
        "wiring:\n  - {source: app.js, pattern: 'db\\.saveOrder\\(', description: Saves}",
    ),
    check: weak_wiring_pattern,
    ..Rule::WARNING
};

fn weak_wiring_pattern(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (_, pattern) in patterns(analysis.plan) {
        let bytes = pattern.bytes().filter(|byte| !SYNTAX.as_bytes().contains(byte)).count();
        let word = pattern.trim_start_matches('^').trim_end_matches('$');
        let flaw = if bytes < FEWEST_BYTES {
            format!("has fewer than {FEWEST_BYTES} bytes of plain text")
        } else if COMMON_KEYWORDS.iter().any(|it| it.eq_ignore_ascii_case(word)) {
            "is a bare keyword".to_owned()
        } else {
            continue;
        };
        findings
            .add(
                pattern.span,
                format!(
                    "this pattern {flaw}, so it can match without the new code being hooked up"
                ),
            )
            .help("match more of the line that uses the new code");
    }
}
