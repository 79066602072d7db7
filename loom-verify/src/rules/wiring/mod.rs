//! The patterns of a stage's `wiring` checks.

mod pattern;
mod uses;
mod validity;

pub(super) use pattern::matches_any;

use super::Rule;
use crate::plan::{Plan, Str, Wiring};

pub(super) const RULES: &[Rule] = &[
    validity::INVALID_WIRING,
    validity::WIRING_REGEX_TOO_BIG,
    uses::WIRING_MATCHES_DEFINITION,
    uses::WEAK_WIRING_PATTERN,
];

fn patterns(plan: &Plan) -> impl Iterator<Item = (&Wiring, &Str)> {
    let checks = plan.stages.iter().flat_map(|stage| &stage.wiring);
    checks.filter_map(|wiring| Some((wiring, wiring.pattern.as_ref()?)))
}

#[cfg(test)]
mod tests;
