//! The form that loom demands of an install, from release 1.1 on.

use super::WEB_PACKAGE;
use super::scripts::{follow_up, runs_scripts};
use crate::analysis::{Analysis, Run, RunPhase, Step};
use crate::edit::{self, Fix};
use crate::loom::hardening::{NPMRC_GUARD, Unhardened, sees_through, starts_with_guard};
use crate::rules::{Example, Findings, Rule};
use crate::tools::js::{InstallBlocker, JsCommand, knows_scripts};
use crate::wording::all_of;
use crate::{Severity, Target};

pub(super) const UNHARDENED_INSTALL: Rule = Rule {
    id: "unhardened-install",
    depends_on_target: true,
    fixable: true,
    summary: "A provision entry installs without the safeguards that loom demands",
    explanation: "Entries run with the network open, on files that a stage may have edited. From 1.1 on, \
        loom refuses an install that could run their code: it wants certain options, each exactly once, \
        and for JS a leading guard against `.npmrc` with only `&&` and no `cd` after it. Under the \
        `sandbox` target this is a hint. The fix follows the install with the scripts that the project \
        needs. It is then unsafe, as it is where the lockfile does not tell which dependencies have scripts.",
    bad: Example::plan("provision:\n  - {working_dir: web, command: npm ci}").with_files(WEB_PACKAGE).confined(),
    good: Example::plan(
        "provision:\n  - working_dir: web\n    command: test ! -e .npmrc && test ! -L .npmrc && npm ci --ignore-scripts",
    )
    .with_files(WEB_PACKAGE)
    .confined(),
    check: unhardened_install,
    ..Rule::ERROR
};

fn unhardened_install(analysis: &Analysis<'_>, findings: &mut Findings) {
    let is_confined = analysis.target == Target::Confined;
    for run in analysis.runs().iter().filter(|run| run.phase == RunPhase::Provision) {
        for step in run.steps.iter().filter(|step| step.invocation.trail.is_empty()) {
            let (invocation, span) = (&step.invocation, step.invocation.place.span);
            let is_guarded = starts_with_guard(run.invocations()) && can_be_guarded(run);
            let Some(lacks) = Unhardened::of(invocation, is_guarded) else { continue };
            let shown = invocation.shown();
            let is_refused = is_confined && run.wrappers_of(step).all(sees_through);
            if step.installs().next().is_none() {
                if is_refused {
                    let message =
                        format!("loom takes `{shown}` for an install, and refuses the plan");
                    findings
                        .add(span, message)
                        .help("put `--` before the word that it mistakes, or rename the script");
                }
                continue;
            }
            let (who, severity) = match (is_refused, is_confined) {
                (true, _) => ("loom refuses", Severity::Error),
                (false, true) => ("a stage could run its own code through", Severity::Warning),
                (false, false) => ("loom 1.1 and later refuse", Severity::Hint),
            };
            let (what, advice) = explained(&lacks);
            let draft = findings.add(span, format!("{who} `{shown}` without {what}"));
            draft.severity(severity);
            let js = step.line.of::<JsCommand>();
            match js.and_then(|it| {
                InstallBlocker::of(analysis.repo, it.manager, run.call.folder.as_deref()?)
            }) {
                Some(obstacle) => draft.help(obstacle.explanation()),
                None => draft.help(advice).fix(fix(&lacks, run, step, analysis)),
            };
        }
    }
}

/// What the install lacks, and what to do.
fn explained(lacks: &Unhardened) -> (String, String) {
    let options = all_of(&lacks.wanting);
    let give = format!("give {options} exactly once");
    let guard = format!(
        "start the entry with `{NPMRC_GUARD} &&`, join it only with `&&`, and use `working_dir` for `cd`"
    );
    match (lacks.wanting.is_empty(), lacks.lacks_guard) {
        (true, _) => ("the `.npmrc` guard".to_owned(), guard),
        (false, true) => (format!("the `.npmrc` guard and {options}"), format!("{give}; {guard}")),
        (false, false) => (options, give),
    }
}

/// Skipping install scripts is a change of meaning, unless loom leaves no choice and none is needed.
fn fix(lacks: &Unhardened, run: &Run<'_>, step: &Step, analysis: &Analysis<'_>) -> Option<Fix> {
    let (command, argv) = (run.command?, &step.invocation.argv);
    let (before, after) = command.split_at(command.offset_of(argv.last()?.place.span.end)?);
    let mentions = |option: &&str| {
        let name = option.trim_start_matches('-').split('=').next().unwrap_or_default();
        argv[1..].iter().any(|arg| arg.text.contains(name) || arg.is_any(&["--"]))
    };
    if lacks.wanting.iter().any(mentions) || (lacks.lacks_guard && !can_be_guarded(run)) {
        return None;
    }
    let guard = if lacks.lacks_guard { format!("{NPMRC_GUARD} && ") } else { String::new() };
    let options: String = lacks.wanting.iter().flat_map(|option| [" ", option]).collect();
    let js = step.line.of::<JsCommand>().filter(|_| runs_scripts(step));
    let scripts = js.map_or(Some(String::new()), |js| {
        follow_up(analysis, js, step, &analysis.scripts_left_to(step))
    })?;
    let joint = if scripts.is_empty() { "" } else { " && " };
    let hardened = [&guard, before, &options, joint, &scripts, after].concat();
    let edit = edit::rewrite(command, &hardened)?;
    let fix = Fix::safe(format!("Provision with `{}`", hardened.trim()), [edit]);
    let loses_nothing = scripts.is_empty() && js.is_none_or(|it| knows_scripts(it, analysis.repo));
    Some(fix.safe_only_if(analysis.target == Target::Confined && loses_nothing))
}

fn can_be_guarded(run: &Run<'_>) -> bool {
    run.review.is_chain && !run.written().any(|it| it.is_any(&["cd", "pushd", "popd"]))
}
