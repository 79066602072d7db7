//! The text that a new plan holds for its author to replace.

pub(crate) const GOAL: &str =
    "Say what will be true when the plan is done, and what is out of scope.";
pub(crate) const GROUNDING: &str =
    "List the files and symbols that the work builds on, as you found them in the repository.";
pub(crate) const SUMMARY: &str = "Replace with one sentence on what this stage delivers.";
pub(crate) const DESCRIPTION: &str = "Replace with the brief for the stage's agent.";
pub(crate) const SCENARIO: &str = "Replace with what the test sets up and observes.";
pub(crate) const REJECTS: &str = "Replace with the wrong implementation that the test must catch.";

pub(crate) const ALL: [&str; 6] = [GOAL, GROUNDING, SUMMARY, DESCRIPTION, SCENARIO, REJECTS];
