//! The plan's shape, and what each stage says of itself.

mod closing;
mod descriptions;
mod names;
mod scaffold;
mod settings;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    scaffold::SCAFFOLD_UNFINISHED,
    closing::DISTILL_COUNT,
    closing::STAGE_NOT_VERIFIED,
    closing::STAGE_NOT_DISTILLED,
    closing::DISTILL_HAS_DEPENDENTS,
    settings::STAGE_TYPE_GUESSED,
    settings::NO_KNOWLEDGE_STAGE,
    names::STAGE_ID_COLLISION,
    names::DESCRIPTION_NAMES_PLAN,
    descriptions::DESCRIPTION_ORDERS_DISPUTE,
    descriptions::SETUP_NOT_IN_SESSION,
    settings::ULTRACODE_MISPLACED,
    settings::CODEX_MISPLACED,
    settings::MISSING_SUMMARY,
];

#[cfg(test)]
mod tests;
