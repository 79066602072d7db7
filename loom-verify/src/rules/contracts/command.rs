//! Contracts whose test loom cannot run.

use std::collections::HashSet;

use super::{contracts, with_contract};
use crate::analysis::{Analysis, BlockedContract, Gap, GapKind, Obstacle};
use crate::edit::{self, Fix};
use crate::plan::Str;
use crate::rules::advice::{advise_fetch, advise_install, refusal};
use crate::rules::draft::Draft;
use crate::rules::{Example, Findings, Rule};
use crate::tools::cargo::module_paths;

const PIP_PROJECT: &[(&str, &str)] =
    &[("requirements.txt", "pytest\n"), (".gitignore", ".venv/\n")];
const PIP_INSTALL: &str = "provision:\n  - working_dir: .\n    \
    command: python3 -m venv .venv && .venv/bin/pip install -r requirements.txt";

pub(super) const CONTRACT_CANNOT_RUN: Rule = Rule {
    id: GapKind::Contract.id(),
    depends_on_target: true,
    fixable: true,
    summary: "The command that loom builds for a contract cannot start",
    explanation: "loom runs a contract's test with a command of its own, after the stage's `setup` and \
        with the access of a criterion. For pytest that is `uv run pytest` beside a `uv.lock`, which \
        builds the project, and else `python3 -m pytest`, which sees no `.venv`. For vitest, jest \
        and mocha it is `npx` or `bunx`. `node --test` starts without the loader of Yarn's \
        Plug'n'Play, which is a warning. An install that the plan's own commands lack as well is \
        reported there.",
    bad: with_contract!("id: rounds-half-up", "file: tests/test_tax.py").in_plan(PIP_INSTALL).with_files(PIP_PROJECT),
    good: Example::stage(
        "setup: [. .venv/bin/activate]\ncontracts:\n  - id: rounds-half-up\n    file: tests/test_tax.py\n    \
         scenario: a price of 10.005\n    rejects: rounding down",
    )
    .in_plan(PIP_INSTALL)
    .with_files(PIP_PROJECT),
    check: contract_cannot_run,
    ..Rule::ERROR
};

fn contract_cannot_run(analysis: &Analysis<'_>, findings: &mut Findings) {
    let repo = analysis.repo;
    for gap in analysis.contract_gaps() {
        let BlockedContract { contract, obstacle } = &gap.cases[0];
        let cause = match obstacle {
            Obstacle::Fetch(it) => {
                format!("fetches {}, but {}", it.fetch.describe(), refusal(&it.denial))
            }
            Obstacle::Install(it) => {
                format!("needs {}, and nothing installs that", it.used.describe(repo))
            }
            Obstacle::OffPath(it) => format!(
                "does not look in `{}`",
                repo.display(it.folder.parent().unwrap_or(&it.folder))
            ),
            Obstacle::NoLoader(_) => "finds no dependency under Plug'n'Play".to_owned(),
        };
        let message =
            format!("loom runs this contract with `{}`, which {cause}", contract.command.start);
        let draft = findings.gap(&gap, message);
        match obstacle {
            Obstacle::Fetch(denied) => advise_fetch(draft, analysis, &gap, denied),
            Obstacle::Install(_) => advise_install(draft, analysis, &gap),
            Obstacle::OffPath(_) | Obstacle::NoLoader(_) => {
                advise_install(draft, analysis, &gap);
                draft.fix(add_setup(&gap, analysis));
            }
        }
    }
}

/// It changes every criterion of the stages too.
fn add_setup(gap: &Gap<'_, BlockedContract<'_>>, analysis: &Analysis<'_>) -> Option<Fix> {
    let (mut edits, mut title) = (Vec::new(), None);
    for BlockedContract { contract, obstacle } in &gap.cases {
        let Some(entry) = contract.setup_for(obstacle, analysis) else { continue };
        edits.extend(edit::add_to_stage(analysis.plan, contract.stage, "setup", &[&entry])?);
        title = Some(format!("Add `{entry}` to `setup`"));
    }
    Some(Fix::unsafe_edits(title?, edits))
}

const CRATE: &[(&str, &str)] =
    &[("Cargo.toml", "[package]\nname = \"shop\"\n"), ("src/lib.rs", "")];

pub(super) const RUST_CONTRACT_UNCOLLECTABLE: Rule = Rule {
    id: "rust-contract-uncollectable",
    rests_on_working_dir: true,
    fixable: true,
    summary: "cargo would never find a Rust contract's test under its name",
    explanation: "`test` must start with the file's module path in a library, binary or test \
        target. Targets with `test = false`, `harness = false` or `required-features` do not \
        count. A missing `mod` line is fine. In a stage with dependencies this is a warning, as \
        an earlier stage may change the crate.",
    bad: with_contract!("id: rounds-half-up", "file: src/tax/spec.rs", "test: vat::rounds")
        .with_files(CRATE),
    good: with_contract!("id: rounds-half-up", "file: src/tax/spec.rs", "test: tax::spec::rounds")
        .with_files(CRATE),
    check: rust_contract_uncollectable,
    ..Rule::ERROR
};

fn rust_contract_uncollectable(analysis: &Analysis<'_>, findings: &mut Findings) {
    let (plan, repo) = (analysis.plan, analysis.repo);
    let mut seen = HashSet::new();
    for (stage, contract) in contracts(plan).filter(|_| !plan.has_started()) {
        let (Some(file), Some(test)) = (&contract.file, &contract.test) else { continue };
        if !file.ends_with(".rs") || test.is_blank() || repo.root().is_none() {
            continue;
        }
        // The contracts in one file share its faults.
        let mut is_first = || seen.insert((stage.index, file.as_str()));
        let draft = match module_paths(repo, &analysis.path_in(stage, file)).as_deref() {
            None | Some([]) if !is_first() => continue,
            None => findings
                .add(file.span, "no Cargo package holds this file, so its test cannot run")
                .help("create the package in an earlier stage, or correct the path"),
            Some([]) => findings
                .add(file.span, "no target that `cargo test` runs can include this file")
                .help("put the test in a new file directly under the package's `tests/`"),
            Some(modules) if modules.iter().any(|it| test.starts_with(it.as_str())) => continue,
            Some([module, ..]) => report_name(test, module, findings),
        };
        draft.warning_unless(stage.dependencies.is_empty()).unless("unsafe-v2-path", file.span);
    }
}

fn report_name<'f>(test: &Str, module: &str, findings: &'f mut Findings) -> &'f mut Draft {
    let name = format!("{module}{}", test.rsplit("::").next().unwrap_or_default());
    findings
        .add(test.span, format!("this selects no test: those in the file start with `{module}`"))
        .help(format!("write `{name}`"))
        .unsafe_fix(format!("Change to `{name}`"), edit::rewrite(test, &name))
}
