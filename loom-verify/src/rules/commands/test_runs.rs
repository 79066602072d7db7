//! Test runs that select nothing, or that stand where they mislead.

use std::cell::LazyCell;
use std::path::Path;

use crate::Span;
use crate::analysis::{Analysis, PlanCommand, RunPhase, Worktree};
use crate::plan::{Check, CheckKind, Runner, Stage};
use crate::rules::{Example, Findings, Rule};
use crate::shell::Arg;
use crate::tools::Coverage;
use crate::tools::cargo::{Cargo, ModuleNames};

pub(super) const VITEST_NAME_FILTER: Rule = Rule {
    id: "vitest-name-filter",
    summary: "`vitest -t` passes when no test has that name",
    explanation: "vitest skips every test that the name does not match, and succeeds if that is all \
        of them. A check that also judges the output is left alone.",
    bad: Example::stage("acceptance: [npx vitest run -t cart]"),
    good: Example::stage("acceptance: [npx vitest run src/cart.test.ts]"),
    check: vitest_name_filter,
    ..Rule::WARNING
};

fn vitest_name_filter(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (run, step) in
        analysis.steps().filter(|(run, _)| !run.check.is_some_and(Check::judges_output))
    {
        let Some(tests) = step.tests.as_ref().filter(|it| it.runner() == Runner::Vitest) else {
            continue;
        };
        let Some(flag) = tests.options.flag(&["-t", "--testNamePattern"]) else { continue };
        // A filter in a script of the repository is not the plan's choice.
        let is_passed_on = || {
            let written =
                run.steps.iter().filter(|it| it.invocation.place == *step.invocation.origin());
            written.flat_map(|it| it.invocation.args()).any(|arg| arg.text.starts_with(&flag.name))
        };
        if run.hook.is_none() && is_passed_on() {
            findings
                .add(step.invocation.origin().span, "vitest succeeds even if no test has this name")
                .help("name the test's file instead, or require `passed` with `stdout_contains`")
                .stages(run.stage);
        }
    }
}

pub(super) const RUNNER_IN_WIRING_TEST: Rule = Rule {
    id: "runner-in-wiring-test",
    summary: "A wiring test starts a test runner",
    explanation: "A wiring test is killed after 30 seconds, and has no `timeout_secs`. It should \
        show that the product's real entry point reaches the new code, which a unit test does not.",
    bad: Example::stage("wiring_tests:\n  - name: cart\n    command: go test ./cart"),
    good: Example::stage("wiring_tests:\n  - name: cart\n    command: go run . cart --help"),
    check: runner_in_wiring_test,
    ..Rule::WARNING
};

fn runner_in_wiring_test(analysis: &Analysis<'_>, findings: &mut Findings) {
    for command in
        analysis.commands().filter(|it| it.run.phase == RunPhase::Check(CheckKind::WiringTest))
    {
        if command.tests.is_some_and(|it| it.coverage() != Coverage::Nothing) {
            findings
                .add(
                    command.span(),
                    "a wiring test has 30 seconds, which a test runner may need just to build",
                )
                .help("move it to `acceptance`, and call the product itself here");
        }
    }
}

pub(super) const RUST_FILTER_NO_MODULE: Rule = Rule {
    id: "rust-filter-no-module",
    fixable: true,
    summary: "A `cargo test` filter names a module that does not exist",
    explanation: "A filter that matches nothing runs no test. Each module in it must be a file, a \
        folder or an inline module at HEAD, or something that the stage or one before it may create.",
    bad: Example::stage("acceptance: ['cargo test biling::']")
        .with_files(&[("src/billing.rs", "")]),
    good: Example::stage("acceptance: ['cargo test billing::']")
        .with_files(&[("src/billing.rs", "")]),
    check: rust_filter_no_module,
    ..Rule::WARNING
};

fn rust_filter_no_module(analysis: &Analysis<'_>, findings: &mut Findings) {
    if analysis.plan.has_started() {
        return;
    }
    let worktree = Worktree::of(analysis);
    let modules = LazyCell::new(|| ModuleNames::of(analysis.repo));
    for command in analysis.commands().filter(|command| command.line.of::<Cargo>().is_some()) {
        let Some((stage, tests)) = command.run.stage.zip(command.tests) else {
            continue;
        };
        for filter in tests.options.operands.iter().filter(|it| it.text.contains("::")) {
            if let Some((parent, name)) = first_without_file(filter, &modules)
                && !may_create(stage, parent, &name.text, &worktree)
                && !modules.may_be_inline(&name.text)
            {
                report(&command, filter, &name, &modules, findings);
            }
        }
    }
}

/// The first module in `filter` that has no file of its own, after the name of its parent.
fn first_without_file<'f>(filter: &'f Arg, modules: &ModuleNames<'_>) -> Option<(&'f str, Arg)> {
    let (path, _test) = filter.known()?.rsplit_once("::")?;
    let (mut parent, mut start) = ("", 0);
    for name in path.split("::") {
        if !modules.has_file(name) {
            return Some((parent, filter.part(Span::new(start, start + name.len()))));
        }
        (parent, start) = (name, start + name.len() + "::".len());
    }
    None
}

fn report(
    command: &PlanCommand<'_>,
    filter: &Arg,
    name: &Arg,
    modules: &ModuleNames<'_>,
    findings: &mut Findings,
) {
    let message = format!("no module is called `{}`, so this filter selects no test", name.text);
    let draft = findings.add(filter.place.span, message).stages(command.run.stage);
    match modules.closest(&name.text) {
        Some(meant) => draft.help(format!("did you mean `{meant}`?")).unsafe_fix(
            format!("Write `{meant}`"),
            command.run.edit(name.place.span, meant).filter(|_| filter.expands_at.is_none()),
        ),
        None => draft.help("mend the name, or list the new module's file in `files`"),
    };
}

/// Whether a declared path could hold the module: as its file, by a wildcard, or inline.
fn may_create(stage: &Stage, parent: &str, name: &str, worktree: &Worktree<'_>) -> bool {
    let owners = if parent.is_empty() { ["lib", "main"] } else { [parent, "mod"] };
    let could_hold = |entry: &Path| {
        let (text, stem) = (entry.to_string_lossy(), entry.file_stem().unwrap_or_default());
        let is_open = text.contains(['*', '?', '{']) || entry.extension().is_none();
        let may_be_rust = entry.extension().is_none_or(|it| it == "rs" || it == "*");
        may_be_rust && (is_open || text.contains(name) || owners.iter().any(|it| stem == *it))
    };
    stage.contracts.iter().filter_map(|it| it.test.as_ref()).any(|test| test.contains(name))
        || worktree.declared_by(stage).into_iter().any(could_hold)
}
