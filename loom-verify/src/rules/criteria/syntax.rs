use super::alone;
use crate::Span;
use crate::analysis::Analysis;
use crate::plan::Str;
use crate::rules::{Example, Findings, Rule};

pub(super) const SHELL_SYNTAX: Rule = Rule {
    id: "shell-syntax",
    summary: "No shell can parse a command",
    explanation: "The shell stops with a syntax error, whatever the stage has done. The rule also \
        reads substitutions, the text given to `sh -c` and `eval`, and the line that loom makes by \
        joining `setup` and a criterion with `&&`. What bash alone can parse is `not-posix-sh`.",
    bad: Example::stage("acceptance:\n  - if make check; then make docs"),
    good: Example::stage("acceptance:\n  - make check && make docs"),
    check: shell_syntax,
    ..Rule::ERROR
};

fn shell_syntax(analysis: &Analysis<'_>, findings: &mut Findings) {
    for run in analysis.runs().iter().filter(|run| run.review.syntax_error.is_some()) {
        let mut errors =
            run.strings().filter_map(|it| alone(it, run, analysis).syntax_error).peekable();
        if let (None, Some(entry)) = (errors.peek(), run.setup().last()) {
            findings
                .add(entry.span, "`sh` cannot parse `setup` once loom has joined it to a criterion")
                .help("loom puts `&&` after each entry, so wrap one that ends in `&` or `;` in braces");
        }
        for error in errors {
            let is_cut =
                run.string_at(error.place.span).is_some_and(|it| ends_at_comment(it, analysis));
            findings
                .add(error.place.span, format!("`sh` cannot parse this command: {}", error.problem))
                .help(if is_cut { "YAML takes ` #` for a comment, and drops the rest; put the whole command in quotes" } else { "mend it, and try it with `sh -n -c`" });
        }
    }
}

fn ends_at_comment(command: &Str, analysis: &Analysis<'_>) -> bool {
    let (file, end) = (&analysis.plan.file, command.span.end);
    let is_unquoted = file.slice(command.span) == command.as_str();
    is_unquoted && file.slice(Span::new(end, file.line_at(end).end)).trim_start().starts_with('#')
}
