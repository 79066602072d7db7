//! Checks that are meant to pass before the work as well as after it.

use std::collections::HashSet;

use crate::plan::{Check, Plan, Stage};

/// In a check's description, one of these words marks a guard that is meant to pass throughout.
const GUARD_WORDS: &[&str] = &[
    "still", "stay", "stays", "remain", "remains", "keep", "keeps", "kept", "guard", "guards",
    "unchanged", "regression", "invariant", "preserved", "preserves",
];
pub(super) const MARK_A_GUARD: &str = "check for something that the stage adds; if this must only stay true, \
    say so in its `description`";

/// What each stage's `before_stage` asserts.
pub(super) struct Guards<'a>(HashSet<(usize, &'a str, i64)>);

impl<'a> Guards<'a> {
    pub(super) fn of(plan: &'a Plan) -> Self {
        let asserted = |stage: &'a Stage| stage.before_stage.iter().map(|it| identity(stage, it));
        Self(plan.stages.iter().flat_map(asserted).collect())
    }

    pub(super) fn include(&self, stage: &Stage, check: &Check) -> bool {
        let description = check.node.get("description").and_then(|node| node.scalar());
        self.0.contains(&identity(stage, check))
            || description.is_some_and(|it| is_called_a_guard(&it.text))
    }
}

fn identity<'a>(stage: &Stage, check: &'a Check) -> (usize, &'a str, i64) {
    (stage.index, check.command.trim(), check.expected_status())
}

pub(super) fn is_called_a_guard(description: &str) -> bool {
    let text = description.to_lowercase();
    text.split(|it: char| !it.is_alphabetic()).any(|word| GUARD_WORDS.contains(&word))
}
