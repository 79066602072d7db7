//! The entries that a fix or a new plan adds whole: the two closing stages, and provision entries.

use super::NewValue;
use crate::plan::{KNOWLEDGE_FOLDER, StageType};

/// An integration-verify stage, whose id is its type's name. `suites` are its criteria.
pub(crate) fn verify_stage(dependencies: &[&str], suites: &[String]) -> NewValue {
    let words = [
        "Integration verification",
        "Checks that the stages' work holds together.",
        "Run the full test suite, try the new behaviour end to end, and mend what fails.",
    ];
    let criteria = NewValue::texts(suites);
    stage(StageType::IntegrationVerify, words, dependencies, ("acceptance", criteria))
}

/// A knowledge-distill stage, whose id is its type's name.
pub(crate) fn distill_stage(dependencies: &[&str]) -> NewValue {
    let words = [
        "Knowledge distillation",
        "Records what the stages learnt.",
        "Move the stages' lasting decisions and mistakes into the knowledge base.",
    ];
    let files = NewValue::texts([format!("{KNOWLEDGE_FOLDER}/**")]);
    stage(StageType::KnowledgeDistill, words, dependencies, ("files", files))
}

pub(crate) fn provision_entry(folder: &str, command: &str) -> NewValue {
    NewValue::Table(vec![
        ("working_dir", NewValue::text(folder)),
        ("command", NewValue::text(command)),
    ])
}

fn stage(
    kind: StageType,
    [name, summary, description]: [&str; 3],
    dependencies: &[&str],
    last: (&'static str, NewValue),
) -> NewValue {
    NewValue::Table(vec![
        ("id", NewValue::text(kind.as_str())),
        ("name", NewValue::text(name)),
        ("summary", NewValue::text(summary)),
        ("stage_type", NewValue::text(kind.as_str())),
        ("working_dir", NewValue::text(".")),
        ("description", NewValue::text(description)),
        ("dependencies", NewValue::texts(dependencies)),
        last,
    ])
}
