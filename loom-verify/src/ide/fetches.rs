//! Each fetch, with the stage that makes it, and the inlay hints that show its hosts.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::analysis::{Access, Analysis, Run, Step};
use crate::document::Style;
use crate::plan::{Stage, Str};
use crate::tools::{Fetch, When};
use crate::verify::analyse;
use crate::{Config, Repo, SourceFile, Span};

#[derive(Clone, Copy)]
pub(super) struct StageFetch<'a> {
    pub(super) run: &'a Run<'a>,
    pub(super) step: &'a Step,
    pub(super) fetch: &'a Fetch,
}

/// Those that the plan's own commands make.
pub(super) fn of_commands<'a>(analysis: &'a Analysis<'a>) -> impl Iterator<Item = StageFetch<'a>> {
    all(analysis).filter(|download| download.run.hook.is_none())
}

/// Those that depend on the `network` table at `offset`, with their stages.
pub(super) fn on_network_at<'a>(
    analysis: &'a Analysis<'a>,
    offset: usize,
) -> impl Iterator<Item = (&'a Stage, StageFetch<'a>)> {
    all(analysis).filter(StageFetch::needs_hosts).flat_map(move |download| {
        let is_here = move |stage: &&'a Stage| match analysis.access(stage, download.run.phase) {
            Access::Domains(Some(network)) => network.entry.value.span.touches(offset),
            _ => false,
        };
        download.run.stages(analysis.plan).filter(is_here).map(move |stage| (stage, download))
    })
}

fn all<'a>(analysis: &'a Analysis<'a>) -> impl Iterator<Item = StageFetch<'a>> {
    analysis.steps().flat_map(|(run, step)| {
        let remote = step.fetches().filter(|fetch| fetch.is_remote());
        remote.map(move |fetch| StageFetch { run, step, fetch })
    })
}

impl<'a> StageFetch<'a> {
    /// Whether a refusal can make the command fail.
    pub(super) fn needs_hosts(&self) -> bool {
        matches!(self.fetch.when, When::Always | When::ColdCache)
    }

    /// Each host, and whether it is always needed.
    pub(super) fn hosts(self) -> impl Iterator<Item = (&'a str, bool)> {
        let marked =
            |hosts: &'a [String], is_sure: bool| hosts.iter().map(move |it| (it.as_str(), is_sure));
        marked(&self.fetch.hosts, true).chain(marked(&self.fetch.sometimes, false))
    }
}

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
        for StageFetch { run, step, fetch } in of_commands(analysis).filter(StageFetch::needs_hosts)
        {
            let offset = end_of(step.invocation.origin().span, run.string_of(step));
            for host in &fetch.hosts {
                let is_reached = run.stage.is_none_or(|it| analysis.reaches(it, run.phase, host));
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
