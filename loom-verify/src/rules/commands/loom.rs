use crate::Severity;
use crate::analysis::{Analysis, Worktree};
use crate::loom::Loom;
use crate::rules::{Example, Findings, Rule};
use crate::wording::{closest, either};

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
                .unsafe_edit(format!("Write `{meant}`"), edit);
        }
        if command.run.stage.is_some_and(|stage| worktree.is_declared(stage, &sources)) {
            draft.severity(Severity::Warning);
        }
    }
}
