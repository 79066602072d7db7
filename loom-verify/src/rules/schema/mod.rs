//! What loom's schema pass refuses.

mod dependencies;
mod keys;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    keys::UNKNOWN_KEY,
    keys::MISSING_KEY,
    keys::INVALID_VALUE,
    keys::NEGATION_READ_AS_TAG,
    dependencies::INVALID_STAGE_ID,
    dependencies::DUPLICATE_STAGE_ID,
    dependencies::INVALID_DEPENDENCY_ID,
    dependencies::UNKNOWN_DEPENDENCY,
    dependencies::SELF_DEPENDENCY,
    dependencies::DEPENDENCY_CYCLE,
];

/// The rules that hold the YAML to the description of the keys.
pub(super) const KEY_RULES: [&str; 3] =
    [keys::UNKNOWN_KEY.id, keys::MISSING_KEY.id, keys::INVALID_VALUE.id];

#[cfg(test)]
mod tests;
