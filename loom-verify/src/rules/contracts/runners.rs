//! The adapter that runs a contract's test.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::PathBuf;

use super::{contracts, with_contract};
use crate::analysis::{Analysis, Worktree};
use crate::edit;
use crate::plan::Runner;
use crate::rules::{Findings, Rule, grouped};
use crate::tools::{Effect, Packages, script_of};
use crate::wording::closest;

pub(super) const UNKNOWN_RUNNER: Rule = Rule {
    id: "unknown-runner",
    fixable: true,
    summary: "A contract's `runner` is none of loom's adapters",
    explanation: "The key takes an adapter's name, such as `go-test`, `cargo-test` or `pytest`, \
        and not a command.",
    bad: with_contract!("id: rounds-half-up", "file: tax_test.go", "runner: go"),
    good: with_contract!("id: rounds-half-up", "file: tax_test.go", "runner: go-test"),
    check: unknown_runner,
    ..Rule::ERROR
};

fn unknown_runner(analysis: &Analysis<'_>, findings: &mut Findings) {
    let runners = contracts(analysis.plan).flat_map(|(_, contract)| &contract.runner);
    for runner in runners.filter(|runner| !Runner::NAMES.contains(&runner.as_str())) {
        let draft = findings.refuse(runner.span, "there is no adapter of this name");
        let nearest = |name: &str| closest(name, Runner::NAMES.iter().copied());
        match nearest(runner).or_else(|| nearest(&format!("{runner}-test"))) {
            Some(meant) => draft
                .help(format!("did you mean `{meant}`?"))
                .unsafe_fix(format!("Change to `{meant}`"), edit::rewrite(runner, meant)),
            None => draft.help(format!("use one of {}", Runner::NAMES.join(", "))),
        };
    }
}

pub(super) const RUNNER_UNDETECTED: Rule = Rule {
    id: "runner-undetected",
    rests_on_working_dir: true,
    summary: "loom cannot tell which runner a contract's test needs",
    explanation: "Without `runner`, loom asks the nearest package above the file. It knows the \
        usual manifests; among JS runners it detects only vitest, jest, mocha, `bun test` and \
        `node --test`. The rule is quiet if a criterion of the stage runs the file or its folder.",
    bad: with_contract!("id: rounds-half-up", "file: tax_test.go"),
    good: with_contract!("id: rounds-half-up", "file: tax_test.go")
        .with_files(&[("go.mod", "module example.com/shop\n")]),
    check: runner_undetected,
    ..Rule::WARNING
};

fn runner_undetected(analysis: &Analysis<'_>, findings: &mut Findings) {
    let repo = analysis.repo;
    let packages = LazyCell::new(|| Packages::of(repo));
    let (named, worktree) = (LazyCell::new(|| run_by_criteria(analysis)), Worktree::of(analysis));
    let undecided = contracts(analysis.plan).filter(|(_, contract)| contract.runner.is_none());
    let files = undecided.filter(|_| repo.listing().is_ok()).filter_map(|(stage, contract)| {
        let file = contract.file.as_ref().filter(|file| !file.is_blank())?;
        let path = analysis.path_in(stage, file);
        let owner = packages.owner_of(&path).map(ToOwned::to_owned);
        let is_run = path.ancestors().any(|it| named.contains(&(stage.index, it.to_path_buf())));
        (!is_run && worktree.has_folder(stage)).then_some((stage, file, owner))
    });
    for files in grouped(files, |(.., owner)| owner.clone()) {
        let (_, first, owner) = &files[0];
        let cause = match owner {
            Some(folder) if packages.suite_in(folder).is_some_and(|it| it.is_detected) => continue,
            Some(folder) => format!("it detects no runner in `{}`", repo.display(folder)),
            None => "no package holds the file".to_owned(),
        };
        findings
            .add(first.span, format!("loom cannot run this contract on its own: {cause}"))
            .unless("unsafe-v2-path", first.span)
            .unless("rust-contract-uncollectable", first.span)
            .stages(files.iter().map(|(stage, ..)| *stage))
            .help("name an adapter in `runner`, or run this file by its name in `acceptance`");
    }
}

/// The paths that each stage's criteria give to a program which may run them.
fn run_by_criteria(analysis: &Analysis<'_>) -> HashSet<(usize, PathBuf)> {
    let mut named = HashSet::new();
    for (run, step) in analysis.steps().filter(|(run, _)| run.is_criterion()) {
        let (invocation, script) = (&step.invocation, script_of(&step.invocation));
        let operands = invocation.args().iter().filter(|_| step.effect() == Effect::Anything);
        // A test's name or line may follow its file.
        let words = operands.chain(&script).filter_map(|arg| arg.known()?.split(':').next());
        let paths = words.filter_map(|word| invocation.resolve(word));
        let below = paths.filter(|path| invocation.folder.iter().any(|it| !it.starts_with(path)));
        named.extend(below.filter_map(|path| Some((run.stage?.index, path))));
    }
    named
}
