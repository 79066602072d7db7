//! The command that loom builds for a contract.

use super::with_contract;
use crate::analysis::{Analysis, BlockedContract, Gap, GapKind, Obstacle};
use crate::edit::{self, Fix, NewValue};
use crate::rules::advice::{advise_fetch, advise_install, refusal};
use crate::rules::{Example, Findings, Rule};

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
        and mocha it is `npx` or `bunx`. An install that the plan's own commands lack as well is \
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
        };
        let message =
            format!("loom runs this contract with `{}`, which {cause}", contract.command.start);
        let draft = findings.gap(&gap, message);
        match obstacle {
            Obstacle::Fetch(denied) => advise_fetch(draft, analysis, &gap, denied),
            Obstacle::Install(_) => advise_install(draft, analysis, &gap),
            Obstacle::OffPath(_) => {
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
        let Obstacle::OffPath(missed) = obstacle else { continue };
        let Some(entry) = contract.setup_for(missed, analysis) else { continue };
        let items = vec![NewValue::text(&entry)];
        edits.extend(edit::extend_list(analysis.plan, &contract.stage.node, &["setup"], items)?);
        title = Some(format!("Add `{entry}` to `setup`"));
    }
    Some(Fix::unsafe_edits(title?, edits))
}
