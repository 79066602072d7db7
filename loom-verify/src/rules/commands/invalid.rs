//! Command lines that nothing will run.

use super::typography::is_mistyped;
use crate::analysis::{Analysis, PlanCommand, Worktree};
use crate::loom::Loom;
use crate::rules::{Example, Findings, Rule};
use crate::shell::Arg;
use crate::tools::{Lack, Rejection, Search};
use crate::wording::{closest, either};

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
    report_sentences(analysis, findings);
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
            draft.unsafe_fix(title, command.run.edit(place.span, &text));
        }
    }
}

/// Whether the refusal is expected, or another rule names its cause.
fn is_explained(command: &PlanCommand<'_>) -> bool {
    let misreads = |search: &Search| {
        search.pattern_read_as_flag(command.invocation).is_some()
            || search.stray_replace_flag().is_some()
    };
    command.run.check.is_some_and(|check| check.expected_status() > 1)
        || is_mistyped(&command.run.review)
        || command.search.is_some_and(misreads)
}

/// Words that start a sentence, and no command.
const OPENERS: &[&str] = &[
    "a", "all", "an", "any", "each", "every", "existing", "it", "new", "no", "tests", "the",
    "there", "user", "verify", "ensure", "when",
];
/// Words that are common in sentences, and rare as arguments.
const COMMON_WORDS: &[&str] = &[
    "a", "an", "and", "are", "be", "can", "does", "for", "has", "have", "in", "is", "must", "no",
    "not", "of", "on", "pass", "passes", "returns", "should", "shows", "succeeds", "that", "the",
    "to", "when", "with", "without", "works",
];

fn report_sentences(analysis: &Analysis<'_>, findings: &mut Findings) {
    for command in analysis.commands().filter(|it| is_sentence(it, analysis)) {
        let word = command.program();
        findings
            .add(command.span(), format!("loom runs this sentence with `sh`, which will not find `{word}`"))
            .help("write a command that exits 0 once this holds, and keep the words for its `description`")
            .stages(command.run.stage);
    }
}

fn is_sentence(command: &PlanCommand<'_>, analysis: &Analysis<'_>) -> bool {
    let Some((first, rest)) = command.invocation.argv.split_first() else { return false };
    let is_word =
        |arg: &Arg| arg.text.trim_end_matches(['.', ',']).chars().all(char::is_alphabetic);
    let opens_a_sentence = first.text.starts_with(char::is_uppercase) || first.is_any(OPENERS);
    let string = command.run.string_at(command.span());
    opens_a_sentence
        && !rest.is_empty()
        && !first.text.contains(['/', '.', '_'])
        && !rest[0].text.starts_with('-')
        && (rest.iter().all(is_word) || rest.iter().any(|arg| arg.is_any(COMMON_WORDS)))
        && string.is_some_and(|it| it.trim_start().starts_with(first.text.as_str()))
        && command.invocation.environment.get("PATH").is_none()
        && !analysis.repo.is_on_path(&first.text)
}

/// Where loom's own repository defines its subcommands.
const CLI_SOURCES: &str = "loom/src/cli";

pub(super) const UNKNOWN_LOOM_SUBCOMMAND: Rule = Rule {
    id: "unknown-loom-subcommand",
    lenient_in_version_1: true,
    fixable: true,
    summary: "A command calls a subcommand that loom lacks",
    explanation: "The command will fail with loom's usage. It is a warning if the stage, or one \
        that it waits for, edits `loom/src/cli` and so may add the subcommand.",
    bad: Example::stage("acceptance: [loom knowledge chek]"),
    good: Example::stage("acceptance: [loom knowledge check]"),
    check: unknown_loom_subcommand,
    ..Rule::ERROR
};

fn unknown_loom_subcommand(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (worktree, sources) = (Worktree::of(analysis), analysis.repo.top().join(CLI_SOURCES));
    for command in analysis.commands() {
        let Some(loom) = command.line.of::<Loom>() else { continue };
        let Some(expected) = loom.expected() else { continue };
        let group = format!("loom {}", loom.path).trim_end().to_owned();
        let draft = match loom.rest.first() {
            Some(word) => findings
                .add(word.place.span, format!("`{group}` has no subcommand `{}`", word.text)),
            None => findings.add(command.span(), format!("`{group}` needs a subcommand")),
        };
        draft.stages(command.run.stage).help(format!("use {}", either(expected.clone())));
        if let Some(word) = loom.rest.first()
            && let Some(meant) = closest(&word.text, expected)
        {
            let edit = command.run.edit(word.place.span, meant);
            draft
                .help(format!("did you mean `{meant}`?"))
                .unsafe_fix(format!("Write `{meant}`"), edit);
        }
        draft
            .warning_unless(command.run.stage.is_none_or(|it| !worktree.is_declared(it, &sources)));
    }
}
