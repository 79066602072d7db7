//! What loom's schema pass refuses.

mod checks;
mod dependencies;
mod keys;
mod paths;
mod stages;
mod version;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    keys::UNKNOWN_KEY,
    keys::MISSING_KEY,
    keys::INVALID_VALUE,
    keys::NEGATION_READ_AS_TAG,
    version::UNSUPPORTED_VERSION,
    version::NEEDS_VERSION_2,
    version::RETIRED_CONTEXT_BUDGET,
    dependencies::INVALID_STAGE_ID,
    dependencies::DUPLICATE_STAGE_ID,
    dependencies::INVALID_DEPENDENCY_ID,
    dependencies::UNKNOWN_DEPENDENCY,
    dependencies::SELF_DEPENDENCY,
    dependencies::DEPENDENCY_CYCLE,
    stages::NO_STAGES,
    stages::EMPTY_STAGE_NAME,
    stages::INVALID_IMPLEMENTERS,
    stages::INVALID_SKILL_LIST,
    stages::INVALID_CONSUMER_DEFERRED,
    stages::CEILING_TOO_LOW,
    checks::INVALID_CRITERION,
    checks::INVALID_STAGE_CHECK,
    checks::TIMEOUT_OUT_OF_RANGE,
    checks::TOO_MANY_ARTIFACTS,
    checks::INVALID_REACHABLE,
    paths::UNSAFE_PATH,
    paths::UNSAFE_V2_PATH,
    paths::INVALID_PROVISION_ENTRY,
];

/// The rules that hold the YAML to the description of the keys.
pub(super) const KEY_RULES: [&str; 3] =
    [keys::UNKNOWN_KEY.id, keys::MISSING_KEY.id, keys::INVALID_VALUE.id];
