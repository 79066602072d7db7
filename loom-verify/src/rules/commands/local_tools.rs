//! A dependency's program, called as if it were installed for the user.

use crate::analysis::{Analysis, Run, Step};
use crate::repo::paths;
use crate::rules::draft::Draft;
use crate::rules::{Example, Findings, Rule, grouped};
use crate::shell::Failure;
use crate::tools::{OffPath, Resource, js};

const PROJECT: &[(&str, &str)] =
    &[("pyproject.toml", "[dependency-groups]\ndev = [\"pytest\"]\n"), ("uv.lock", "")];
const INSTALL: &str =
    "provision:\n  - {working_dir: ., command: uv sync --frozen --no-install-project}";

pub(super) const TOOL_NOT_ON_PATH: Rule = Rule {
    id: "tool-not-on-path",
    fixable: true,
    summary: "A check calls a JS or Python dependency's program by its bare name",
    explanation: "loom runs a check with `sh -c`, so neither `node_modules/.bin` nor `.venv/bin` is on \
        PATH, even after an install, and `python3 -m` sees only the host's packages. A package \
        script, `uv run`, `poetry run` and `. .venv/bin/activate` change that for all that they run. \
        The rule is quiet if the plan changes PATH, or if this machine has the program on its own. \
        That does not excuse `pytest` or `python3 -m` beside a provisioned `.venv`, whose packages \
        they would miss.",
    bad: Example::stage("acceptance: [pytest tests/test_tax.py]")
        .in_plan(INSTALL)
        .with_files(PROJECT),
    good: Example::stage("acceptance: [.venv/bin/pytest tests/test_tax.py]")
        .in_plan(INSTALL)
        .with_files(PROJECT),
    check: tool_not_on_path,
    ..Rule::WARNING
};

fn tool_not_on_path(analysis: &Analysis<'_>, findings: &mut Findings) {
    if analysis.repo.root().is_none() {
        return;
    }
    for run in analysis.runs().iter().filter(|run| run.hook.is_none()) {
        for (step, missed) in run.off_path().filter(|(step, _)| !step.is_repeat) {
            report_python(run, step, missed, analysis, findings);
        }
    }
    let bare = analysis.steps().filter(|(run, it)| run.hook.is_none() && is_looked_up_on_path(it));
    for calls in grouped(bare, |(_, it)| (it.invocation.program(), &it.invocation.folder)) {
        if !is_js_dependency(calls[0].1, analysis) {
            continue;
        }
        let program = calls[0].1.invocation.program().unwrap_or_default();
        let message = format!("`sh` will not find `{program}`: `node_modules/.bin` is not on PATH");
        for (run, step) in calls.into_iter().filter(|(run, step)| !run.may_change_path_for(step)) {
            report(run, step, &message, findings)
                .help(format!("call it by its path, as in `node_modules/.bin/{program}`"));
        }
    }
}

fn report<'f>(
    run: &Run<'_>,
    step: &Step,
    message: &str,
    findings: &'f mut Findings,
) -> &'f mut Draft {
    let invocation = &step.invocation;
    let place = invocation.trail.first().map_or(&invocation.argv[0].place, |caller| &caller.place);
    findings.add(place.span, message).stages(run.stage).trail(run, step, "is looked for on PATH")
}

fn report_python(
    run: &Run<'_>,
    step: &Step,
    missed: &OffPath,
    analysis: &Analysis<'_>,
    findings: &mut Findings,
) {
    let (invocation, OffPath { word, folder, .. }) = (&step.invocation, missed);
    let (program, shown) =
        (invocation.program().unwrap_or_default(), analysis.repo.display(folder));
    let is_module = word.text.as_str() != program;
    let message = match is_module {
        true => format!(
            "`{} -m {program}` sees only the host's packages: `{shown}` is not on PATH",
            word.text
        ),
        false => format!("`sh` will not find the project's `{program}`: `{shown}` is not on PATH"),
    };
    let own = folder.join(if is_module { "python" } else { program });
    let path = invocation.folder.as_deref().map(|from| paths::relative_text(from, &own));
    let path =
        path.and_then(|it| Some(shlex::try_quote(&it).ok()?.into_owned())).unwrap_or_default();
    let interpreter = invocation.wrapper.filter(|_| is_module).and_then(|it| run.steps.get(it));
    let edit = invocation.trail.is_empty().then(|| run.edit(word.place.span, &path)).flatten();
    report(run, interpreter.unwrap_or(step), &message, findings)
        .help(format!("call `{path}`, or activate the environment first"))
        .unsafe_fix(format!("Call `{path}`"), edit);
}

fn is_js_dependency(step: &Step, analysis: &Analysis<'_>) -> bool {
    let (repo, program) = (analysis.repo, step.invocation.program().unwrap_or_default());
    step.invocation.folder.as_deref().is_some_and(|folder| js::is_declared(repo, folder, program))
        && !analysis.provisioned.has(&Resource::Tool(program.to_owned()))
        && !repo.is_on_path(program)
}

fn is_looked_up_on_path(step: &Step) -> bool {
    let invocation = &step.invocation;
    invocation.argv[0].known().is_some_and(|word| !word.contains('/'))
        && !step.is_repeat
        && (invocation.trail.is_empty() || step.uses().next().is_none())
        && invocation.wrapper.is_none()
        && invocation.failure != Failure::Excused
        && invocation.probes.is_empty()
        && invocation.environment.get("PATH").is_none()
}
