//! The repository's git hooks, which run in the sandbox when a stage commits.

mod fetches;
#[cfg(test)]
mod tests;

use super::draft::Draft;
use super::{Example, Findings, Rule};
use crate::analysis::{Analysis, HookFault, HookFaultKind};
use crate::repo::HooksFolder;
use crate::{Severity, Target};

pub(super) const RULES: &[Rule] = &[
    fetches::HOOK_NEEDS_REGISTRY,
    fetches::HOOK_NOT_CONFIGURED,
    HOOK_ABSENT_IN_WORKTREE,
    HOOK_CANNOT_START,
];

const HUSKY_9: Example = Example::NONE
    .with_files(&[(".husky/pre-commit", "make lint")])
    .with_untracked(&[
        (".husky/_/.gitignore", "*"),
        (".husky/_/pre-commit", "#!/bin/sh\n. \"${0%/*}/h\""),
    ])
    .with_git_config(&[("core.hooksPath", ".husky/_")]);
const WITH_HOOKS_PATH: Example = Example::stage("acceptance: [test -s out.txt]")
    .with_git_config(&[("core.hooksPath", ".githooks")]);

const HOOK_ABSENT_IN_WORKTREE: Rule = Rule {
    id: "hook-absent-in-worktree",
    summary: "A stage's worktree lacks a git-ignored part of the hooks",
    explanation: "A worktree resolves a relative `core.hooksPath` from its own top, and holds only \
        what is committed. Without husky 9's `.husky/_`, git runs no hook and says nothing, which \
        is a warning. The hooks of husky 5 to 8 source a file in that folder, so the commit \
        fails, which is an error. A provision entry that runs `husky` mends both, and so does an \
        install whose `prepare` script runs it; under the `confined` target neither reaches git.",
    bad: HUSKY_9.in_plan("provision: []"),
    good: HUSKY_9.in_plan("provision:\n  - {working_dir: ., command: npx husky}"),
    check: absent_in_worktree,
    ..Rule::ERROR
};

const HOOK_CANNOT_START: Rule = Rule {
    id: "hook-cannot-start",
    lenient_in_version_1: true,
    summary: "A commit hook's `#!` line ends in CRLF",
    explanation: "The system takes the carriage return for part of the interpreter's name. Git then \
        fails to start the hook, and refuses the commit. The two examples differ only in that \
        line end.",
    bad: WITH_HOOKS_PATH.with_files(&[(".githooks/pre-commit", "#!/bin/sh\r\nmake lint")]),
    good: WITH_HOOKS_PATH.with_files(&[(".githooks/pre-commit", "#!/bin/sh\nmake lint")]),
    check: cannot_start,
    ..Rule::ERROR
};

fn absent_in_worktree(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (plan, repo) = (analysis.plan, analysis.repo);
    for fault in &analysis.hooks.faults {
        let (lacking, outcome, severity, help) = match &fault.kind {
            HookFaultKind::Skipped(folder) => {
                let outcome = "stages commit without running the hooks";
                (&folder.path, outcome, Severity::Warning, remedy(folder, analysis))
            }
            HookFaultKind::LacksHelper(helper) => {
                let outcome = "the hooks that source it fail, and no stage can commit";
                (helper, outcome, Severity::Error, run_husky("husky install", analysis))
            }
            HookFaultKind::CarriageReturn => continue,
        };
        let message = format!("a new worktree lacks `{}`, so {outcome}", repo.display(lacking));
        locate(findings.add(plan.provision_span(), message), fault, analysis)
            .severity(severity)
            .help(help);
    }
}

fn cannot_start(analysis: &Analysis<'_>, findings: &mut Findings) {
    for fault in
        analysis.hooks.faults.iter().filter(|it| matches!(it.kind, HookFaultKind::CarriageReturn))
    {
        let file = analysis.repo.display(&fault.hook.hook.file);
        let message = format!(
            "`{file}` has CRLF after its `#!`, so git cannot start it and the commit fails"
        );
        locate(findings.add(analysis.plan.span(), message), fault, analysis).help(
            "save the hook with LF line ends, and keep them with `eol=lf` in `.gitattributes`",
        );
    }
}

fn locate<'d>(draft: &'d mut Draft, fault: &HookFault, analysis: &Analysis<'_>) -> &'d mut Draft {
    let label = format!("the `{}` hook", fault.hook.hook.name);
    draft.stages(fault.hook.stages(analysis.plan)).related(fault.place.clone(), label)
}

fn remedy(folder: &HooksFolder, analysis: &Analysis<'_>) -> String {
    match folder.husky_folder() {
        Some(_) => run_husky("husky", analysis),
        None => {
            "keep the hooks in a committed folder, or make `core.hooksPath` absolute".to_owned()
        }
    }
}

fn run_husky(command: &str, analysis: &Analysis<'_>) -> String {
    if analysis.plan.is_version_1() || analysis.target == Target::Confined {
        return "make `core.hooksPath` absolute".to_owned();
    }
    format!(
        "run `npx {command}` in a `provision` entry after the install, or make `core.hooksPath` absolute"
    )
}
