//! The hosts that each command needs.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::demand;
use crate::document::Style;
use crate::plan::Str;
use crate::verify::analyse;
use crate::{Config, Repo, SourceFile, Span};

/// Hosts to show after a command.
#[derive(Debug)]
pub struct InlayHint {
    /// The end of the command.
    pub offset: usize,
    /// Only a host that the command cannot reach is one that it "needs".
    pub label: String,
}

/// In the order of the text.
pub fn inlay_hints(file: &Arc<SourceFile>, repo: &Repo, config: &Config) -> Vec<InlayHint> {
    let mut by_offset: BTreeMap<usize, BTreeMap<&str, Vec<String>>> = BTreeMap::new();
    analyse(file, repo, config, |analysis| {
        for (origin, demand) in demand::of_commands(analysis).filter(|(_, it)| it.needs_hosts()) {
            let offset = end_of(origin, demand.run.string_of(demand.step));
            for host in &demand.fetch.hosts {
                let is_reached =
                    demand.stage.is_none_or(|it| analysis.reaches(it, demand.run.phase, host));
                let verb = if is_reached { "fetches from" } else { "needs" };
                let hosts = by_offset.entry(offset).or_default().entry(verb).or_default();
                hosts.extend((!hosts.contains(host)).then(|| host.clone()));
            }
        }
    });
    let hint = |(offset, verbs): (usize, BTreeMap<&str, Vec<String>>)| {
        let clauses = verbs.into_iter().map(|(verb, hosts)| format!("{verb} {}", hosts.join(", ")));
        InlayHint { offset, label: Vec::from_iter(clauses).join("; ") }
    };
    by_offset.into_iter().map(hint).collect()
}

/// A hint for the last command of a quoted string goes after the quote.
fn end_of(command: Span, string: Option<&Str>) -> usize {
    let is_quoted =
        |it: &&Str| matches!(it.scalar.style, Style::SingleQuoted | Style::DoubleQuoted);
    let closing = string.filter(is_quoted).map(|string| string.span.end);
    closing.filter(|&end| end == command.end + 1).unwrap_or(command.end)
}
