//! A sentence that stands where a command belongs.

use crate::analysis::{Analysis, Command};
use crate::rules::Findings;
use crate::shell::Arg;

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

pub(super) fn report(analysis: &Analysis<'_>, findings: &mut Findings) {
    for command in analysis.commands().filter(|it| is_sentence(it, analysis)) {
        let word = command.program();
        findings
            .add(command.span(), format!("loom runs this sentence with `sh`, which will not find `{word}`"))
            .help("write a command that exits 0 once this holds, and keep the words for its `description`")
            .stages(command.run.stage);
    }
}

fn is_sentence(command: &Command<'_>, analysis: &Analysis<'_>) -> bool {
    let Some((first, rest)) = command.invocation.argv.split_first() else { return false };
    let is_word =
        |arg: &Arg| arg.text.trim_end_matches(['.', ',']).chars().all(char::is_alphabetic);
    let opens_a_sentence = first.text.starts_with(char::is_uppercase) || first.is_any(OPENERS);
    let starts_the_string = || {
        command
            .run
            .string_at(command.span())
            .is_some_and(|it| it.trim_start().starts_with(first.text.as_str()))
    };
    opens_a_sentence
        && !rest.is_empty()
        && !first.text.contains(['/', '.', '_'])
        && !rest[0].text.starts_with('-')
        && (rest.iter().all(is_word) || rest.iter().any(|arg| arg.is_any(COMMON_WORDS)))
        && starts_the_string()
        && command.invocation.environment.get("PATH").is_none()
        && !analysis.repo.is_on_path(&first.text)
}
