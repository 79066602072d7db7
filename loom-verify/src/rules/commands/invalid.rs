use super::searches::replace_flag;
use super::typography::has_lookalike;
use crate::analysis::{Analysis, Command};
use crate::rules::{Example, Findings, Rule};
use crate::tools::{Lack, Rejection, Search};

pub(super) const INVALID_INVOCATION: Rule = Rule {
    id: "invalid-invocation",
    fixable: true,
    summary: "A command line that the tool itself rejects",
    explanation: "The tool prints its usage and fails, so the check can never pass, or under `!` can \
        never fail. The rule knows the likely slips with cargo, go, npm, git, grep, rg, `test`, \
        `find`, `timeout` and loom, and a sentence written as a command. It is quiet where a variable could supply arguments, and where \
        the check expects a status above 1.\n\nIt also finds a cargo package, target or feature that \
        no manifest defines, unless the stage or one before it may add that. Where a stage lists no \
        `files`, only a near miss is reported, as a warning.",
    bad: Example::stage("acceptance: ['cargo test tax:: vat::']"),
    good: Example::stage("acceptance: ['cargo test -- tax:: vat::']"),
    check: invalid_invocation,
    ..Rule::ERROR
};

fn invalid_invocation(analysis: &Analysis<'_>, findings: &mut Findings) {
    super::prose::report(analysis, findings);
    super::report_missing_names(Lack::Refused, analysis, findings);
    for command in analysis.commands() {
        let rejection = Rejection::of(command.line, command.invocation, analysis.repo)
            .filter(|_| !is_explained(&command));
        let Some(Rejection { place, reason, advice, replacement }) = rejection else { continue };
        let draft = findings.add(place.span, reason).stages(command.run.stage);
        draft.help(advice.as_deref().unwrap_or("the tool will refuse this command line; mend it"));
        let is_plain = !place.text().contains(['\'', '"', '\\', '$']);
        if let Some(text) = replacement.filter(|_| is_plain) {
            let title = match text.as_str() {
                "" => format!("Remove `{}`", place.text()),
                text => format!("Write `{text}`"),
            };
            draft.unsafe_edit(title, command.run.edit(place.span, &text));
        }
    }
}

/// Whether the refusal is expected, or another rule names its cause.
fn is_explained(command: &Command<'_>) -> bool {
    let review = &command.run.review;
    let misreads = |search: &Search| {
        search.pattern_read_as_flag(command.invocation).is_some() || replace_flag(search).is_some()
    };
    command.run.check.is_some_and(|check| check.expected_status() > 1)
        || review.syntax_error.is_some()
        || review.unquoted_unicode.iter().any(has_lookalike)
        || command.search.is_some_and(misreads)
}
