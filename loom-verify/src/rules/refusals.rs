//! Sound plans that loom's own verifier refuses.

use std::collections::HashSet;
use std::path::PathBuf;

use super::advice::allow_hosts;
use super::draft::Draft;
use super::suites::{add_suite, criteria};
use super::{Example, Findings, Rule};
use crate::analysis::{Analysis, GapKind, Run, RunPhase};
use crate::edit;
use crate::loom::hardening::sees_through;
use crate::loom::lints;
use crate::plan::{CheckKind, Runner, Stage, StageType};
use crate::repo::paths;
use crate::shell::{Caller, Invocation};
use crate::source::Span;
use crate::tools::js::{JsCommand, JsPackage, without_launcher};
use crate::tools::{Coverage, Dialect, Packages, Purpose, Registry};
use crate::wording::all_of;

pub(super) const RULES: &[Rule] = &[REFUSED_BY_LOOM];

const LINTER: Example = Example::NONE
.in_plan("provision:\n  - working_dir: .\n    command: test ! -e .npmrc && test ! -L .npmrc && npm ci --ignore-scripts")
.with_files(&[("package.json", r#"{"devDependencies": {"eslint": "9.0.0"}}"#), ("package-lock.json", "{}")])
.confined();

const REFUSED_BY_LOOM: Rule = Rule {
    id: "refused-by-loom",
    fixable: true,
    summary: "The plan is sound, but loom's own `plan verify` refuses it",
    explanation: "loom's verifier goes by a command's words. It refuses `npx` and its like even where nothing is \
        fetched, sees no test suite behind `make` or a script, and has slips of its own with patterns and \
        with `provision` entries. The plan runs all the same, so this matters only where loom's \
        verifier is a gate. The help gives a form that it accepts. Version 1 plans are left alone.",
    bad: Example { stage: "acceptance: [npx eslint .]", ..LINTER },
    good: Example { stage: "acceptance: [node_modules/.bin/eslint .]", ..LINTER },
    check: refused_by_loom,
    ..Rule::HINT
};

fn refused_by_loom(analysis: &Analysis<'_>, findings: &mut Findings) {
    if !analysis.plan.is_version_1() {
        for check in
            [registry_commands, hook_commands, suites, wiring_patterns, search_patterns, packages]
        {
            check(analysis, findings);
        }
    }
}

/// A refusal by loom's rule `twin`. Where ours of that name has spoken `within`, the plan is not sound.
fn refuse<'f>(
    findings: &'f mut Findings,
    span: Span,
    cause: &str,
    twin: &'static str,
    within: Span,
) -> &'f mut Draft {
    findings.add(span, format!("loom's own verifier refuses this: {cause}")).unless(twin, within)
}

/// The public hosts that loom demands for `invocation`, and that `stage` does not reach in `phase`.
fn demanded_hosts<'a>(
    analysis: &Analysis<'a>,
    stage: &'a Stage,
    phase: RunPhase,
    invocation: &Invocation,
) -> Vec<String> {
    let registry = lints::registry_of(invocation)
        .and_then(|key| Registry::all().into_iter().find(|it| it.key == key));
    let hosts = registry.into_iter().flat_map(|it| it.public(Purpose::Everything));
    hosts.filter(|host| !analysis.reaches(stage, phase, host)).collect()
}

fn registry_commands(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (run, step) in analysis.steps().filter(|(_, step)| step.invocation.trail.is_empty()) {
        let (Some(stage), invocation) = (run.stage, &step.invocation) else { continue };
        // Of the checks before and after the work, loom asks only what a session may reach.
        let phase = match run.phase {
            RunPhase::Check(CheckKind::BeforeStage) => continue,
            RunPhase::Check(CheckKind::AfterStage) => RunPhase::Implementation,
            phase => phase,
        };
        let is_denied = step.fetches().any(|it| analysis.denial(stage, run.phase, it).is_some());
        if is_denied
            || !run.wrappers_of(step).all(sees_through)
            || demanded_hosts(analysis, stage, phase, invocation).is_empty()
        {
            continue;
        }
        let span = invocation.place.span;
        let cause =
            format!("it takes `{}` for a download, whatever is installed", invocation.shown());
        let draft = refuse(findings, span, &cause, GapKind::Registry.id(), span);
        let launch = step.line.of::<JsCommand>().zip(step.uses().next());
        match launch
            .and_then(|(command, used)| without_launcher(command, invocation, used, analysis.repo))
        {
            Some((launcher, form)) => draft
                .help(format!("write `{form}`"))
                .unsafe_fix(format!("Write `{form}`"), run.edit(launcher, &form)),
            None => draft.help("move it to `provision`, or run it from a package script"),
        };
    }
}

/// loom reads the `pre-commit` hook's own lines, and wants the public hosts in every stage.
fn hook_commands(analysis: &Analysis<'_>, findings: &mut Findings) {
    let plan = analysis.plan;
    for (run, step) in analysis.steps().filter(|(_, step)| step.invocation.trail.is_empty()) {
        if run.hook.as_ref().is_none_or(|it| it.hook.name != "pre-commit") || !run.is_switched_on()
        {
            continue;
        }
        let lacking = |stage| {
            Some((stage, demanded_hosts(analysis, stage, run.phase, &step.invocation)))
                .filter(|it| !it.1.is_empty())
        };
        let (stages, hosts): (Vec<&Stage>, Vec<Vec<String>>) =
            run.stages(plan).filter_map(lacking).unzip();
        let Some(hosts) = hosts.into_iter().max_by_key(Vec::len) else { continue };
        let cause = format!("it takes the hook's `{}` for a download", step.invocation.shown());
        refuse(findings, plan.span(), &cause, GapKind::Hook.id(), plan.file.content())
            .help(format!("allow {} in every stage", all_of(&hosts)))
            .related(step.invocation.place.clone(), "in the hook")
            .fix(allow_hosts(plan, &stages, &hosts).map(|it| it.safe_only_if(false)))
            .stages(stages);
    }
}

fn suites(analysis: &Analysis<'_>, findings: &mut Findings) {
    let closing =
        criteria(analysis).filter(|(stage, _)| stage.kind == StageType::IntegrationVerify);
    for (stage, _) in closing.filter(|(_, runs)| !runs.iter().any(|it| is_full_to_loom(it))) {
        let Some(key) = stage.acceptance.key() else { continue };
        let cause = "it finds no whole test suite among these criteria";
        let draft = refuse(findings, key, cause, "iv-without-full-suite", stage.node.span);
        let suite = Packages::of(analysis.repo).suite_in(&analysis.folder_of(stage));
        let is_new = |command: &String| stage.acceptance.iter().all(|it| **it.command != **command);
        match suite.map(|it| it.command).filter(is_new) {
            Some(command) => {
                draft.help(format!("run the suite as `{command}`")).fix(add_suite(stage, analysis))
            }
            None => draft.help(
                "add a criterion that calls the runner itself, with no wrapper, no operand, and \
                 each option joined to its value",
            ),
        };
    }
}

fn is_full_to_loom(run: &Run<'_>) -> bool {
    let is_followed = |caller: &Caller| {
        run.invocations().any(|it| it.place == caller.place && lints::follows(it))
    };
    run.steps.iter().any(|step| {
        step.tests.as_ref().is_some_and(|tests| {
            matches!(tests.coverage(), Coverage::Full | Coverage::Packages)
                && !tests
                    .options
                    .flags
                    .iter()
                    .any(|it| it.has_separate_value() && lints::misreads(tests.runner(), &it.name))
        }) && run.wrappers_of(step).all(lints::finds_tests_behind)
            && step.invocation.trail.iter().all(is_followed)
    })
}

fn wiring_patterns(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (_, pattern) in super::wiring::patterns(analysis.plan) {
        let Some(rest) = lints::definition_prefix(pattern).map(|end| &pattern[end..]) else {
            continue;
        };
        let cause = "it takes the pattern for a definition";
        refuse(findings, pattern.span, cause, "wiring-matches-definition", pattern.span)
            .help("drop the keyword")
            .unsafe_fix(
                "Drop the keyword",
                edit::rewrite(pattern, rest).filter(|_| !rest.is_empty()),
            );
    }
}

/// loom compiles a pattern as Rust's regex, and before it replaces its own variables.
fn search_patterns(analysis: &Analysis<'_>, findings: &mut Findings) {
    for command in analysis.commands().filter(|it| it.run.stage.is_some()) {
        let Some(search) =
            command.search.filter(|it| matches!(it.dialect, Dialect::Rust | Dialect::Extended))
        else {
            continue;
        };
        for pattern in search.patterns.iter().filter(|it| it.place.text().contains(['\\', '$'])) {
            let written = shlex::split(pattern.place.text()).unwrap_or_default().concat();
            if regex_syntax::parse(&written).is_ok() {
                continue;
            }
            let (span, text) = match search.options.flag(&["-E"]) {
                Some(flag) => (flag.place.span, flag.place.text().replacen('E', "P", 1)),
                None => (Span::empty(command.invocation.argv[0].place.span.end), " -P".to_owned()),
            };
            let cause = "it reads the pattern as Rust's regex, just as it is written";
            refuse(findings, pattern.place.span, cause, "search-regex-invalid", command.span())
                .help("search with `-P`, or with `-F` for plain text")
                .unsafe_fix("Search with `-P`", command.run.edit(span, &text));
        }
    }
}

/// loom asks only where the entries run, and not what they do.
fn packages(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (plan, repo) = (analysis.plan, analysis.repo);
    let entries: HashSet<PathBuf> =
        plan.provision.iter().map(|it| paths::join(repo.top(), it.folder())).collect();
    let is_tested = |it: &JsPackage| {
        it.has_dependencies && it.runner.is_some_and(|name| Runner::NAMES.contains(&name))
    };
    let uncovered = repo.js_packages().into_iter().filter(|it| {
        it.committed && is_tested(it) && !it.folder.ancestors().any(|above| entries.contains(above))
    });
    let folders: Vec<String> = uncovered.map(|it| repo.display(&it.folder)).collect();
    if !folders.is_empty() {
        let span = plan.provision_span();
        let cause = format!("no entry's `working_dir` is at or above {}", all_of(&folders));
        refuse(findings, span, &cause, GapKind::Packages.id(), span)
            .help("run the install from that folder, or from one above it");
    }
}
