//! The entries that a fix or a new plan adds whole: the two closing stages, and provision entries.

use super::Fresh;
use crate::plan::{KNOWLEDGE_FOLDER, StageType};

/// An integration-verify stage, whose id is its type's name. `suites` are its criteria.
pub(crate) fn verify_stage(dependencies: &[&str], suites: &[String]) -> Fresh {
    let words = [
        "Integration verification",
        "Checks that the stages' work holds together.",
        "Run the full test suite, try the new behaviour end to end, and mend what fails.",
    ];
    stage(StageType::IntegrationVerify, words, dependencies, ("acceptance", Fresh::texts(suites)))
}

/// A knowledge-distill stage, whose id is its type's name.
pub(crate) fn distill_stage(dependencies: &[&str]) -> Fresh {
    let words = [
        "Knowledge distillation",
        "Records what the stages learnt.",
        "Move the stages' lasting decisions and mistakes into the knowledge base.",
    ];
    let files = Fresh::texts([format!("{KNOWLEDGE_FOLDER}/**")]);
    stage(StageType::KnowledgeDistill, words, dependencies, ("files", files))
}

pub(crate) fn provision_entry(folder: &str, command: &str) -> Fresh {
    Fresh::Table(vec![("working_dir", Fresh::text(folder)), ("command", Fresh::text(command))])
}

fn stage(
    kind: StageType,
    [name, summary, description]: [&str; 3],
    dependencies: &[&str],
    last: (&'static str, Fresh),
) -> Fresh {
    Fresh::Table(vec![
        ("id", Fresh::text(kind.as_str())),
        ("name", Fresh::text(name)),
        ("summary", Fresh::text(summary)),
        ("stage_type", Fresh::text(kind.as_str())),
        ("working_dir", Fresh::text(".")),
        ("description", Fresh::text(description)),
        ("dependencies", Fresh::texts(dependencies)),
        last,
    ])
}
