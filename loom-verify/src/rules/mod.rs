//! The rules: pure functions from an [`Analysis`](crate::analysis::Analysis) to findings.
//!
//! Each folder is a group, and lists its own rules. A rule's id, severity, explanation and
//! examples stand beside its code.

mod advice;
mod baseline;
mod commands;
mod contracts;
mod criteria;
mod document;
mod draft;
mod engine;
mod example;
mod files;
mod finding;
mod hooks;
mod inputs;
mod meta;
mod network;
mod provision;
mod refusals;
mod rule;
mod sandbox;
mod schema;
mod stages;
mod suites;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod verification;
mod wiring;

pub(crate) use engine::check;
pub use finding::{Finding, Related, Report};
pub use rule::Rule;

use crate::analysis::grouped;
use draft::Findings;
use example::Example;

struct Group {
    name: &'static str,
    rules: &'static [Rule],
}

/// `meta` comes last: it reports on what the others could not read.
static GROUPS: &[Group] = &[
    Group { name: "document", rules: document::RULES },
    Group { name: "schema", rules: schema::RULES },
    Group { name: "network", rules: network::RULES },
    Group { name: "hooks", rules: hooks::RULES },
    Group { name: "provision", rules: provision::RULES },
    Group { name: "criteria", rules: criteria::RULES },
    Group { name: "stages", rules: stages::RULES },
    Group { name: "verification", rules: verification::RULES },
    Group { name: "wiring", rules: wiring::RULES },
    Group { name: "contracts", rules: contracts::RULES },
    Group { name: "files", rules: files::RULES },
    Group { name: "sandbox", rules: sandbox::RULES },
    Group { name: "inputs", rules: inputs::RULES },
    Group { name: "commands", rules: commands::RULES },
    Group { name: "suites", rules: suites::RULES },
    Group { name: "baseline", rules: baseline::RULES },
    Group { name: "loom", rules: refusals::RULES },
    Group { name: "meta", rules: meta::RULES },
];

/// The rule with this id, or the rules of the group with this name.
pub(crate) fn named(name: &str) -> impl Iterator<Item = &'static Rule> {
    let matching = move |group: &'static Group| {
        group.rules.iter().filter(move |rule| group.name == name || rule.id == name)
    };
    GROUPS.iter().flat_map(matching)
}

/// Every rule's id and every group's name.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    Rule::all().map(Rule::id).chain(GROUPS.iter().map(|group| group.name))
}
