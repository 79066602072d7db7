//! Patterns that can match although nothing uses the new code.

use super::patterns;
use crate::analysis::Analysis;
use crate::rules::{Example, Findings, Rule};

/// The words around a definition.
struct DefinitionSyntax {
    /// Regular expression syntax that may lead the pattern.
    anchors: &'static [&'static str],
    modifiers: &'static [&'static str],
    keywords: &'static [&'static str],
}

const KNOWN_TO_LOOM: DefinitionSyntax = DefinitionSyntax {
    anchors: &["^"],
    modifiers: &["pub", "pub(crate)", "pub(super)", "export", "default", "async"],
    keywords: &[
        "fn", "mod", "struct", "enum", "trait", "impl", "type", "def", "class", "function",
        "interface",
    ],
};
const FURTHER: DefinitionSyntax = DefinitionSyntax {
    anchors: &[r"\b", r"\A", "(?m)", "(?s)", "(?i)", "(?ms)", ".*"],
    modifiers: &[
        "public", "private", "protected", "internal", "static", "abstract", "final", "unsafe",
        "const", "data",
    ],
    keywords: &["func", "fun", "defp", "defmodule"],
};
/// Files of these kinds define no symbols.
const DATA_EXTENSIONS: &[&str] = &[
    "toml", "json", "jsonc", "yaml", "yml", "ini", "cfg", "conf", "xml", "html", "css", "md",
    "mdx", "rst", "txt",
];

pub(super) const WIRING_MATCHES_DEFINITION: Rule = Rule {
    id: "wiring-matches-definition",
    lenient_in_version_1: true,
    summary: "A wiring pattern matches a definition instead of a use",
    explanation: "A definition shows that code exists, not that anything calls it, and version 2 \
        disregards a match on one. Forms that loom's verifier overlooks (`\\bdef charge`, \
        `func Charge`) are warnings. Data files and `impl Trait for Type` are left alone.",
    bad: Example::stage("wiring:\n  - {source: pay.py, pattern: def charge, description: Pays}"),
    good: Example::stage(
        "wiring:\n  - {source: app.py, pattern: 'pay\\.charge\\(', description: Pays}",
    ),
    check: wiring_matches_definition,
    ..Rule::ERROR
};

fn wiring_matches_definition(analysis: &Analysis<'_>, findings: &mut Findings) {
    let outcome = if analysis.plan.is_version_1() {
        "which does not show that anything uses it"
    } else {
        "and loom does not count such a match"
    };
    for (wiring, pattern) in patterns(analysis.plan) {
        let extension = wiring.source.as_ref().and_then(|source| source.rsplit_once('.'));
        let is_data = extension.is_some_and(|(_, it)| DATA_EXTENSIONS.contains(&it));
        let branches =
            if wiring.is_literal { vec![pattern.to_string()] } else { branches(pattern) };
        let all_define = |known: &[&DefinitionSyntax]| branches.iter().all(|it| defines(it, known));
        if !is_data && all_define(&[&KNOWN_TO_LOOM, &FURTHER]) {
            let is_refused = all_define(&[&KNOWN_TO_LOOM]);
            findings
                .add(pattern.span, format!("this pattern matches a definition, {outcome}"))
                .help("match a call in the file that uses it, and list its own file in `artifacts`")
                .warning_unless(is_refused);
        }
    }
}

/// The alternatives outside any group, with each way to write blanks turned into a space.
fn branches(pattern: &str) -> Vec<String> {
    let blanks = [r"\s+", r"\s*", r"\s", " +"];
    let spaced = blanks.iter().fold(pattern.to_owned(), |text, blank| text.replace(blank, " "));
    let (mut depth, mut is_escaped) = (0, false);
    let is_divider = |character: char| {
        if std::mem::take(&mut is_escaped) {
            return false;
        }
        is_escaped = character == '\\';
        depth +=
            i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
        character == '|' && depth == 0
    };
    spaced.split(is_divider).map(|it| it.replace(r"\(", "(").replace(r"\)", ")")).collect()
}

fn defines(branch: &str, known: &[&DefinitionSyntax]) -> bool {
    let anchors = || known.iter().flat_map(|it| it.anchors);
    let mut rest = branch.trim_start();
    while let Some(after) = anchors().find_map(|anchor| rest.strip_prefix(anchor)) {
        rest = after.trim_start();
    }
    let is_modifier = |word: &&str| known.iter().any(|it| it.modifiers.contains(word));
    let words: Vec<&str> = rest.split_whitespace().skip_while(is_modifier).collect();
    match words[..] {
        ["impl", ..] if words.contains(&"for") => false,
        [keyword, name, ..] => {
            known.iter().any(|it| it.keywords.contains(&keyword)) && !name.starts_with(['=', ':'])
        }
        _ => false,
    }
}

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
        let fault = if bytes < FEWEST_BYTES {
            format!("has fewer than {FEWEST_BYTES} bytes of plain text")
        } else if COMMON_KEYWORDS.iter().any(|it| it.eq_ignore_ascii_case(word)) {
            "is a bare keyword".to_owned()
        } else {
            continue;
        };
        let outcome = "it can match without the new code being hooked up";
        findings
            .add(pattern.span, format!("this pattern {fault}, so {outcome}"))
            .help("match more of the line that uses the new code")
            .unless("invalid-wiring", pattern.span)
            .unless("wiring-matches-definition", pattern.span)
            .unless("double-bracket", pattern.span);
    }
}
