//! Searches whose options swallow their pattern.

use crate::Span;
use crate::analysis::Analysis;
use crate::rules::{Example, Findings, Rule};
use crate::shell::Flag;
use crate::tools::{Search, Searcher};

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
            .unsafe_edit("Put `-e` before the pattern", edit);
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
        let Some(flag) = replace_flag(search).filter(|_| !is_pattern) else { continue };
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
            .unsafe_edit("Drop `-r`", edit);
    }
}

/// An `-r` of rg's that does not look meant as a replacement.
pub(super) fn replace_flag(search: &Search) -> Option<&Flag> {
    let flag = search.options.flag(&["-r", "--replace"]).filter(|_| search.tool == Searcher::Rg)?;
    let uses_group =
        flag.value.as_ref().is_some_and(|it| it.text.contains('$') || it.text.is_empty());
    (!uses_group && !search.options.has(&["-o", "--only-matching"])).then_some(flag)
}
