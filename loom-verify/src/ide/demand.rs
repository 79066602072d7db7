//! Each fetch, with the stage that makes it.

use crate::Span;
use crate::analysis::{Access, Analysis, Run, Step};
use crate::plan::Stage;
use crate::tools::{Fetch, When};

#[derive(Clone, Copy)]
pub(super) struct Demand<'a> {
    /// None for a provision entry.
    pub(super) stage: Option<&'a Stage>,
    pub(super) run: &'a Run<'a>,
    pub(super) step: &'a Step,
    pub(super) fetch: &'a Fetch,
}

/// Those that the plan's own commands make, with the place that leads to each.
pub(super) fn of_commands<'a>(
    analysis: &'a Analysis<'a>,
) -> impl Iterator<Item = (Span, Demand<'a>)> {
    let written = all(analysis).filter(|demand| demand.run.hook.is_none());
    written.map(|demand| (demand.step.invocation.origin().span, demand))
}

/// Those that depend on the `network` table at `offset`, with their stages.
pub(super) fn on_network_at<'a>(
    analysis: &'a Analysis<'a>,
    offset: usize,
) -> impl Iterator<Item = (&'a Stage, Demand<'a>)> {
    let in_each_stage =
        |demand: Demand<'a>| demand.run.stages(analysis.plan).map(move |stage| (stage, demand));
    all(analysis).filter(Demand::needs_hosts).flat_map(in_each_stage).filter(
        move |(stage, demand)| {
            matches!(analysis.access(stage, demand.run.phase),
            Access::Domains(Some(network)) if network.entry.value.span.touches(offset))
        },
    )
}

fn all<'a>(analysis: &'a Analysis<'a>) -> impl Iterator<Item = Demand<'a>> {
    analysis.steps().flat_map(|(run, step)| {
        let remote = step.fetches().filter(|fetch| fetch.is_remote());
        remote.map(move |fetch| Demand { stage: run.stage, run, step, fetch })
    })
}

impl<'a> Demand<'a> {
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
