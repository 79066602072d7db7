//! Whether a stage's goals are checked at all, and by checks that can give an answer.

mod artifacts;
mod coverage;
mod expectations;
mod impossible;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    coverage::NO_VERIFICATION,
    coverage::UNWIRED_LEAF,
    coverage::ARTIFACTS_UNWIRED,
    coverage::UNPAIRED_STAGE_CHECKS,
    coverage::NO_BEFORE_AFTER,
    coverage::BUG_FIX_MISMATCH,
    coverage::INCOMPLETE_REGRESSION_TEST,
    expectations::CONTRADICTORY_CHECK,
    impossible::CHECK_CANNOT_PASS,
    expectations::NO_FAIL_PATTERNS,
    artifacts::INVALID_ARTIFACT_GLOB,
    artifacts::ARTIFACT_IS_STUB,
];
