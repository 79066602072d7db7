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
    rank: Rank,
    rules: &'static [Rule],
}

/// Among findings of one severity, what a report shows first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// The plan may not say what its author thinks.
    Reading,
    /// A stage will lack something.
    Environment,
    Other,
}

/// `meta` comes last: it reports on what the others could not read.
static GROUPS: &[Group] = &[
    Group { name: "document", rank: Rank::Reading, rules: document::RULES },
    Group { name: "schema", rank: Rank::Reading, rules: schema::RULES },
    Group { name: "network", rank: Rank::Environment, rules: network::RULES },
    Group { name: "hooks", rank: Rank::Environment, rules: hooks::RULES },
    Group { name: "provision", rank: Rank::Environment, rules: provision::RULES },
    Group { name: "criteria", rank: Rank::Other, rules: criteria::RULES },
    Group { name: "stages", rank: Rank::Other, rules: stages::RULES },
    Group { name: "verification", rank: Rank::Other, rules: verification::RULES },
    Group { name: "wiring", rank: Rank::Other, rules: wiring::RULES },
    Group { name: "contracts", rank: Rank::Other, rules: contracts::RULES },
    Group { name: "files", rank: Rank::Other, rules: files::RULES },
    Group { name: "sandbox", rank: Rank::Other, rules: sandbox::RULES },
    Group { name: "inputs", rank: Rank::Other, rules: inputs::RULES },
    Group { name: "commands", rank: Rank::Other, rules: commands::RULES },
    Group { name: "suites", rank: Rank::Other, rules: suites::RULES },
    Group { name: "baseline", rank: Rank::Other, rules: baseline::RULES },
    Group { name: "meta", rank: Rank::Other, rules: meta::RULES },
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
