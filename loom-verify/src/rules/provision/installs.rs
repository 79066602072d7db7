//! Installs that tests and commands need, and that are not there when they run.

use super::{WEB_INSTALL, WEB_PACKAGE};
use crate::Severity;
use crate::analysis::{Analysis, GapKind, MissingInstall};
use crate::rules::advice::advise_install;
use crate::rules::{Example, Findings, Rule};
use crate::wording::all_of;

const MOST_SHOWN: usize = 20;

pub(super) const JS_PACKAGE_UNPROVISIONED: Rule = Rule {
    id: GapKind::Packages.id(),
    fixable: true,
    summary: "A JS package has tests and dependencies, and nothing installs them",
    explanation: "A new worktree has no `node_modules`, and loom runs the tests of any package that a \
        change affects. So the whole repository is judged, whatever the plan touches. An entry covers \
        a package only if its command really installs it, development dependencies included. The \
        members of one workspace make one finding. Below any entry, an example, a template, a benchmark \
        or a package without tests is left alone unless a stage works in it. Version 1 has no `provision`, and is not judged.",
    bad: Example::stage("acceptance: [make check]").with_files(WEB_PACKAGE),
    good: Example::stage("acceptance: [make check]").in_plan(WEB_INSTALL).with_files(WEB_PACKAGE),
    check: js_package_unprovisioned,
    ..Rule::ERROR
};

fn js_package_unprovisioned(analysis: &Analysis<'_>, findings: &mut Findings) {
    let repo = analysis.repo;
    for gap in analysis.package_gaps() {
        let packages = &gap.cases;
        let is_committed = packages.iter().any(|package| package.committed);
        let message = format!(
            "{}nothing installs the dependencies of {}, so {} tests fail in a new worktree",
            if is_committed { "" } else { "once it is committed, " },
            all_of(
                packages.iter().map(|package| repo.display(&package.folder.join("package.json")))
            ),
            if packages.len() == 1 { "its" } else { "their" },
        );
        let draft = findings.gap(&gap, message);
        for package in packages.iter().take(MOST_SHOWN) {
            let runner = package.runner.unwrap_or_default();
            draft.related(package.place_of(runner), format!("tested with {runner}"));
        }
        advise_install(draft, analysis, &gap);
    }
}

const LINTED_SITE: &[(&str, &str)] =
    &[("package.json", r#"{"devDependencies": {"eslint": "9.0.0"}}"#), ("package-lock.json", "")];
const LINT: Example =
    Example::stage("acceptance: [node_modules/.bin/eslint .]").with_files(LINTED_SITE);

pub(super) const TOOL_NOT_PROVISIONED: Rule = Rule {
    id: GapKind::Install.id(),
    rests_on_working_dir: true,
    lenient_in_version_1: true,
    fixable: true,
    summary: "A check or a hook needs the project's packages, and nothing installs them",
    explanation: "A new worktree holds only committed files. This is a warning where the command may \
        get by on the main checkout's install, as `npm run` can, or on the host's, as `bundle exec` and \
        an offline cargo, Go, Maven or Gradle build can, or where the stage can reach the \
        registry and so the agent may install it. A Python program needs the group, extra or requirements \
        file that lists it, and tests need the project itself unless they can import it in place. A knowledge stage works in the main checkout and \
        gets no provision.",
    bad: LINT,
    good: LINT.in_plan("provision:\n  - {working_dir: ., command: npm ci}"),
    check: tool_not_provisioned,
    ..Rule::ERROR
};

pub(super) const BEFORE_STAGE_NEEDS_PROVISION: Rule = Rule {
    id: GapKind::EarlyInstall.id(),
    summary: "A `before_stage` check uses what `provision` installs later",
    explanation: "loom runs `before_stage` first, in a worktree that holds only committed files. A \
        failure there blocks the stage before any work.",
    bad: Example::stage("before_stage:\n  - command: web/node_modules/.bin/vitest --version")
        .in_plan(WEB_INSTALL)
        .with_files(WEB_PACKAGE),
    good: Example::stage("before_stage:\n  - command: grep -q vitest web/package.json")
        .in_plan(WEB_INSTALL)
        .with_files(WEB_PACKAGE),
    check: before_stage_needs_provision,
    ..Rule::ERROR
};

fn before_stage_needs_provision(analysis: &Analysis<'_>, findings: &mut Findings) {
    for gap in analysis.early_install_gaps() {
        let case = &gap.cases[0];
        let need = need(case, analysis);
        let message = format!("{need}, which `provision` installs only after this check");
        let draft = findings.gap(&gap, message).trail(case.run, case.step, "needs the install");
        advise_install(draft, analysis, &gap);
    }
}

fn tool_not_provisioned(analysis: &Analysis<'_>, findings: &mut Findings) {
    for gap in analysis.install_gaps() {
        let case = &gap.cases[0];
        let (subject, outcome) =
            if case.run.hook.is_none() { ("", "check") } else { ("in a hook, ", "commit") };
        let message = format!(
            "{subject}{}, which {}, so the {outcome} {}",
            need(case, analysis),
            if case.stage.has_worktree() { "nothing installs" } else { "the main checkout lacks" },
            if gap.severity == Severity::Error { "fails" } else { "may fail" }
        );
        let draft = findings.gap(&gap, message).trail(case.run, case.step, "needs the install");
        advise_install(draft, analysis, &gap);
    }
}

fn need(case: &MissingInstall<'_>, analysis: &Analysis<'_>) -> String {
    let command = case.run.launcher_of(case.step).shown();
    format!("`{command}` needs {}", case.used.describe(analysis.repo))
}
