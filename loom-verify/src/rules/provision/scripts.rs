//! Install scripts that a project needs, and that `--ignore-scripts` drops.

use super::provision_steps;
use crate::Severity;
use crate::analysis::{Analysis, Run, Step};
use crate::edit;
use crate::rules::{Example, Findings, Rule};
use crate::tools::Resource;
use crate::tools::js::{InstallScript, JsCommand, Necessity, commands_for, describe_scripts};

const NATIVE: &[(&str, &str)] = &[
    ("package.json", r#"{"dependencies": {"better-sqlite3": "11.0.0"}}"#),
    ("package-lock.json", ""),
];
const MOST_SHOWN: usize = 10;

pub(super) const INSTALL_SCRIPTS_SKIPPED: Rule = Rule {
    id: "install-scripts-skipped",
    fixable: true,
    summary: "`--ignore-scripts` drops a script that the project needs, and nothing runs it later",
    explanation: "loom demands `--ignore-scripts`, which leaves native dependencies unbuilt and skips a \
        package's own `postinstall` and `prepare`. A dependency counts if it is known to need its script, \
        if the lockfile says that it has one, or if the project allows it to run one. Scripts that only \
        set up git hooks or print a notice do not count. An indirect dependency, and a `prepare` that may \
        only build for publishing, get a hint. The fix runs those scripts, with the network open.",
    bad: Example::plan("provision:\n  - {working_dir: ., command: npm ci --ignore-scripts}").with_files(NATIVE),
    good: Example::plan("provision:\n  - {working_dir: ., command: npm ci --ignore-scripts && npm rebuild better-sqlite3}")
        .with_files(NATIVE),
    check: install_scripts_skipped,
    ..Rule::WARNING
};

fn install_scripts_skipped(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (run, step) in provision_steps(analysis).filter(|(_, step)| !runs_scripts(step)) {
        let Some(js) = step.line.of::<JsCommand>() else { continue };
        let (scripts, invocation) = (analysis.scripts_left_to(step), &step.invocation);
        if scripts.is_empty() {
            continue;
        }
        let is_likely = scripts.iter().any(|it| it.necessity != Necessity::Possible);
        let message = format!(
            "`{}` skips {}, so a check that needs the result {}",
            invocation.shown(),
            describe_scripts(&scripts),
            if is_likely { "fails" } else { "would fail" }
        );
        let draft = findings.add_at_step(analysis.plan, run, step, message, "installs here");
        draft.severity(if is_likely { Severity::Warning } else { Severity::Hint });
        for script in scripts.iter().take(MOST_SHOWN) {
            draft.related(script.place.clone(), "this is skipped");
        }
        if let Some(commands) = follow_up(analysis, js, step, &scripts) {
            draft
                .help(format!("follow the install with `&& {commands}`, if you trust that code"))
                .unsafe_fix(
                    format!("Run `{commands}` after the install"),
                    append(run, step, &commands),
                );
        }
    }
}

pub(super) fn runs_scripts(step: &Step) -> bool {
    step.installs().flat_map(|it| &it.provides).any(|it| matches!(it, Resource::Built(_)))
}

/// What runs `scripts` from the folder that the install `step` starts in.
pub(super) fn follow_up(
    analysis: &Analysis<'_>,
    js: &JsCommand,
    step: &Step,
    scripts: &[InstallScript],
) -> Option<String> {
    commands_for(scripts, js.manager, step.invocation.folder.as_deref()?, analysis.repo)
}

fn append(run: &Run<'_>, step: &Step, commands: &str) -> Option<edit::Edit> {
    let command =
        run.command.filter(|_| run.review.is_chain && step.invocation.trail.is_empty())?;
    let (before, after) = command.split_at(command.offset_of(step.invocation.place.span.end)?);
    edit::rewrite(command, &format!("{before} && {commands}{after}"))
}
