//! A criterion is traced with its `setup` in front. Some rules need each string on its own.

use crate::analysis::{Analysis, Run};
use crate::plan::Str;
use crate::shell::{Call, Review};
use crate::source::Text;

/// `string` as it would run in the place of `run`.
pub(super) fn alone(string: &Text, run: &Run<'_>, analysis: &Analysis<'_>) -> Review {
    let call = Call::new(string.clone(), run.call.folder.clone());
    analysis.review(&Call { environment: run.call.environment.clone(), ..call })
}

/// Each `setup` entry of the plan.
pub(super) fn of_setup<'a>(analysis: &'a Analysis<'_>) -> impl Iterator<Item = (&'a Str, Review)> {
    let mut last_stage = None;
    let is_first = move |run: &&Run<'_>| {
        let stage = run.stage.map(|stage| stage.index);
        !run.setup().is_empty() && std::mem::replace(&mut last_stage, stage) != stage
    };
    let entries =
        |run: &'a Run<'_>| run.setup().iter().map(|entry| (entry, alone(entry, run, analysis)));
    analysis.runs().iter().filter(is_first).flat_map(entries)
}
