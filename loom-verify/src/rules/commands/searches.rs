//! Searches whose pattern is invalid, means something else, or is taken for an option.

use crate::analysis::{Analysis, PlanCommand};
use crate::edit::rewrite;
use crate::rules::{Example, Findings, Rule, wiring};
use crate::shell::Arg;
use crate::tools::{Dialect, Search};
use crate::{Edit, Span};

pub(super) const SEARCH_REGEX_INVALID: Rule = Rule {
    id: "search-regex-invalid",
    lenient_in_version_1: true,
    fixable: true,
    summary: "`rg` or `grep` will refuse a pattern",
    explanation: "The search ends with status 2, so the check can never pass, or under `!` can never \
        fail. Each pattern is read in its tool's own dialect, after loom's variables are filled in. \
        Fixed strings and Perl patterns are left alone.",
    bad: Example::stage("acceptance: [rg -q 'pay(' lib]"),
    good: Example::stage("acceptance: [rg -qF 'pay(' lib]"),
    check: search_regex_invalid,
    ..Rule::ERROR
};

fn search_regex_invalid(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (command, search) in searches(analysis) {
        for pattern in &search.patterns {
            let Some(fault) = pattern.known().and_then(|it| search.fault_in(it)) else { continue };
            let (option, purpose) = search.option_for(&pattern.text, &fault);
            let can_add =
                search.dialect != Dialect::Extended && (option != "-F" || is_plain_text(search));
            let word = command.invocation.argv[0].place.span;
            let edit =
                command.run.edit(Span::empty(word.end), &format!(" {option}")).filter(|_| can_add);
            let message = format!("`{}` will refuse this pattern: {fault}", command.program());
            findings
                .add(pattern.place.span, message)
                .help(format!("mend it, or pass `{option}` to {purpose}"))
                .stages(command.run.stage)
                .unsafe_fix(format!("Pass `{option}`"), edit);
        }
    }
}

/// Whether nothing in its patterns looks meant as a regular expression.
fn is_plain_text(search: &Search) -> bool {
    let is_regex = |it: &Arg| {
        it.text.contains(['\\', '|', '^', '$']) || it.text.contains(".*") || it.text.contains("[:")
    };
    !search.patterns.iter().any(is_regex)
}

pub(super) const DOUBLE_BRACKET: Rule = Rule {
    id: "double-bracket",
    fixable: true,
    summary: "A pattern's `[[` is read as a character class",
    explanation: "`[[bin]]` matches any one of the letters b, i and n, and so nearly every file. \
        The rule reads `wiring` patterns and searches. `[[:alpha:]]`, literal patterns and fixed \
        strings are left alone.",
    bad: Example::stage("acceptance:\n  - rg -q '[[bin]]' Cargo.toml"),
    good: Example::stage("acceptance:\n  - rg -q '\\[\\[bin\\]\\]' Cargo.toml"),
    check: double_bracket,
    ..Rule::WARNING
};

fn double_bracket(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (_, pattern) in wiring::patterns(analysis.plan).filter(|(it, _)| !it.is_literal) {
        if let Some(escaped) = escaped(pattern).filter(|_| regex_syntax::parse(pattern).is_ok()) {
            report_brackets(findings, pattern.span, rewrite(pattern, &escaped));
        }
    }
    for (command, search) in searches(analysis).filter(|(_, it)| it.dialect != Dialect::Fixed) {
        for pattern in &search.patterns {
            let Some(escaped) =
                escaped(&pattern.text).filter(|_| search.fault_in(&pattern.text).is_none())
            else {
                continue;
            };
            let can_quote = pattern.expands_at.is_none() && !escaped.contains('\'');
            let edit = command.run.edit(pattern.place.span, &format!("'{escaped}'"));
            report_brackets(findings, pattern.place.span, edit.filter(|_| can_quote));
        }
    }
}

fn report_brackets(findings: &mut Findings, span: Span, edit: Option<Edit>) {
    findings
        .add(span, "`[[` starts a character class, which matches any one of its letters")
        .help(r"write `\[\[` and `\]\]` for the brackets themselves")
        .unsafe_fix("Escape the brackets", edit);
}

/// `pattern` with its first stray `[[`, and the `]]` after it, escaped. `[[]` is a class on purpose.
fn escaped(pattern: &str) -> Option<String> {
    let is_stray = |at: &usize| {
        let backslashes = pattern[..*at].bytes().rev().take_while(|&byte| byte == b'\\').count();
        backslashes % 2 == 0 && !pattern[at + 2..].starts_with([':', '=', '.', ']'])
    };
    let at = pattern.match_indices("[[").map(|(at, _)| at).find(is_stray)?;
    Some(format!(r"{}\[\[{}", &pattern[..at], pattern[at + 2..].replacen("]]", r"\]\]", 1)))
}

/// Those whose pattern is the word that was meant as one.
fn searches<'a>(analysis: &'a Analysis<'_>) -> impl Iterator<Item = (PlanCommand<'a>, &'a Search)> {
    let all = analysis.commands().filter_map(|it| Some((it, it.search?)));
    all.filter(|(command, search)| search.pattern_read_as_flag(command.invocation).is_none())
}

pub(super) const PATTERN_READ_AS_FLAG: Rule = Rule {
    id: "pattern-read-as-flag",
    lenient_in_version_1: true,
    fixable: true,
    summary: "A search pattern starts with a dash, and is read as an option",
    explanation: "The shell removes the quotes, so `rg` and `grep` see an option. They refuse it, or \
        take the next word as the pattern. A quoted option with its value, as in `'--glob=*.rs'`, is \
        left alone.",
    bad: Example::stage("acceptance: [grep -q '--color' README.md]"),
    good: Example::stage("acceptance: [grep -q -e '--color' README.md]"),
    check: pattern_read_as_flag,
    ..Rule::ERROR
};

fn pattern_read_as_flag(analysis: &Analysis<'_>, findings: &mut Findings) {
    for command in analysis.commands() {
        let Some(word) = command.search.and_then(|it| it.pattern_read_as_flag(command.invocation))
        else {
            continue;
        };
        let edit = command.run.edit(Span::empty(word.place.span.start), "-e ");
        findings
            .add(
                word.place.span,
                format!("`{}` will read this pattern as an option", command.program()),
            )
            .help("put `-e` before it")
            .stages(command.run.stage)
            .unsafe_fix("Put `-e` before the pattern", edit);
    }
}

pub(super) const RG_REPLACE_FLAG: Rule = Rule {
    id: "rg-replace-flag",
    fixable: true,
    summary: "`rg -r` replaces text; it does not recurse",
    explanation: "rg always searches folders, and its `-r` takes the following letters or word as a \
        replacement. So `-rl` loses its `l`, and `-r cart lib` searches for `lib`. A replacement \
        that uses a group, or that comes with `-o`, is left alone.",
    bad: Example::stage("acceptance: [rg -rq cart lib]"),
    good: Example::stage("acceptance: [rg -q cart lib]"),
    check: rg_replace_flag,
    ..Rule::WARNING
};

fn rg_replace_flag(analysis: &Analysis<'_>, findings: &mut Findings) {
    for command in analysis.commands() {
        let Some(search) = command.search else { continue };
        let is_pattern = search.pattern_read_as_flag(command.invocation).is_some();
        let Some(flag) = search.stray_replace_flag().filter(|_| !is_pattern) else { continue };
        let word = flag.place.text();
        let edit = match word {
            "-r" => command.run.edit(Span::new(flag.place.span.start - 1, flag.place.span.end), ""),
            _ if word[1..].chars().all(char::is_alphabetic) => {
                command.run.edit(flag.place.span, &word.replacen('r', "", 1))
            }
            _ => None,
        };
        findings
            .add(
                flag.place.span,
                format!("rg's `{}` takes what follows it as a replacement", flag.name),
            )
            .help("drop it: rg searches folders by itself")
            .stages(command.run.stage)
            .unsafe_fix("Drop `-r`", edit);
    }
}
