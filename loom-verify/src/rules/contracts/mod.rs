//! The tests that version 2 writes and freezes before a stage's work.

mod command;
mod fields;
mod frozen;
mod runners;

use super::Rule;
use crate::plan::{Contract, Plan, Stage, StageType};

pub(super) const RULES: &[Rule] = &[
    fields::CONTRACT_REQUIRED,
    fields::CONTRACT_NOT_ALLOWED,
    fields::INVALID_CONTRACT_ID,
    fields::BLANK_CONTRACT_FIELD,
    fields::INVALID_CONTRACT_CWD,
    runners::UNKNOWN_RUNNER,
    runners::RUNNER_UNDETECTED,
    command::CONTRACT_CANNOT_RUN,
    command::RUST_CONTRACT_UNCOLLECTABLE,
    frozen::CONTRACT_FREEZES_SOURCE,
    frozen::HARNESS_COVERS_SOURCE,
];

/// The stages that loom writes contracts for. Version 1 has none.
fn standard_stages(plan: &Plan) -> impl Iterator<Item = &Stage> {
    plan.stages_of(StageType::Standard).filter(|_| !plan.is_version_1())
}

fn contracts(plan: &Plan) -> impl Iterator<Item = (&Stage, &Contract)> {
    standard_stages(plan).flat_map(|stage| stage.contracts.iter().map(move |it| (stage, it)))
}

/// A stage with one contract, which has these keys besides `scenario` and `rejects`.
macro_rules! with_contract {
    ($($key:literal),+) => {
        $crate::rules::Example::stage(concat!(
            "contracts:\n  - ",
            $($key, "\n    ",)+
            "scenario: a price of 10.005\n    rejects: rounding down"
        ))
    };
}
use with_contract;

#[cfg(test)]
mod tests;
