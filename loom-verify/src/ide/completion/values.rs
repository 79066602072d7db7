//! The values that fit a key.

use std::collections::{BTreeSet, HashSet};

use super::{Completion, CompletionKind, Context};
use crate::analysis::Analysis;
use crate::document::Node;
use crate::ide::markdown::code;
use crate::ide::spot::Slot;
use crate::ide::{demand, hover};
use crate::plan::schema::Shape;
use crate::plan::{Stage, Str};
use crate::repo::{Reader, Tracking};
use crate::{Span, edit};

const MOST_FOLDERS: usize = 200;

impl Context<'_> {
    pub(super) fn values(&self, slot: Slot<'_>) -> Vec<Completion> {
        let texts = match slot.shape {
            Shape::Bool => return fixed(&["true", "false"]),
            Shape::Count if slot.key.name == "version" => return fixed(&["2", "1"]),
            Shape::Choice(choices) | Shape::Suggested(choices) => fixed(choices),
            Shape::StageId => self.dependencies(),
            Shape::Folder => self.folders(),
            Shape::Domain => self.hosts(),
            _ => Vec::new(),
        };
        let mut seen: HashSet<String> =
            slot.parent.items().iter().filter_map(Node::as_str).map(str::to_owned).collect();
        let fresh = texts.into_iter().filter(|choice| seen.insert(choice.label.clone()));
        fresh.filter_map(|choice| self.as_yaml(choice, slot.node)).collect()
    }

    /// Quotes or escapes the text, as the scalar that it goes into demands.
    fn as_yaml(&self, choice: Completion, node: &Node) -> Option<Completion> {
        let edit = edit::replace_within(&Str::of(node)?, self.probe.mark(), &choice.label)?;
        Some(Completion { text: edit.text, ..choice })
    }

    /// The stages that this one can wait for without a cycle.
    fn dependencies(&self) -> Vec<Completion> {
        let plan = &self.probe.plan;
        let mut pending: Vec<usize> =
            plan.stage_at(self.word.start).map(|it| it.index).into_iter().collect();
        let mut later: HashSet<usize> = pending.iter().copied().collect();
        while let Some(stage) = pending.pop() {
            pending.extend(plan.graph.dependents(stage).iter().filter(|&&it| later.insert(it)));
        }
        let choice = |stage: &Stage| {
            let name = stage.name.as_ref().map(|name| code(name));
            Some(Completion::new(CompletionKind::Stage, stage.id.as_ref()?, name))
        };
        plan.stages
            .iter()
            .filter(|stage| !later.contains(&stage.index))
            .filter_map(choice)
            .collect()
    }

    /// The folders that a new worktree has: those that start as typed, and then the shallowest.
    fn folders(&self) -> Vec<Completion> {
        let typed = self.file.slice(Span::new(self.word.start, self.offset));
        let (dot, typed) = typed.strip_prefix("./").map_or(("", typed), |rest| ("./", rest));
        let files = self.repo.listing().into_iter().flat_map(|listing| listing.under(""));
        let committed = files.filter(|(_, tracking)| *tracking != Tracking::Uncommitted);
        let above =
            committed.flat_map(|(path, _)| path.match_indices('/').map(|(at, _)| &path[..at]));
        let top = dot.is_empty().then_some(".");
        let mut folders: Vec<&str> =
            above.chain(top).collect::<BTreeSet<&str>>().into_iter().collect();
        folders.sort_by_key(|folder| (!folder.starts_with(typed), folder.matches('/').count()));
        let choice =
            |folder: &str| Completion::new(CompletionKind::Folder, &[dot, folder].concat(), None);
        folders.into_iter().take(MOST_FOLDERS).map(choice).collect()
    }

    /// The hosts that this list's stages need and cannot reach, the sure ones first.
    fn hosts(&self) -> Vec<Completion> {
        let reader = Reader::new(self.repo);
        let analysis = Analysis::new(&self.probe.plan, &reader, self.config);
        let mut hosts: Vec<(bool, Completion)> = Vec::new();
        for (stage, demand) in demand::on_network_at(&analysis, self.word.start) {
            let missing =
                demand.hosts().filter(|(host, _)| !analysis.reaches(stage, demand.run.phase, host));
            hosts.extend(missing.map(|(host, is_sure)| {
                let needed = if is_sure { "Needed" } else { "Sometimes needed" };
                let reason = format!("{needed} by {}.", hover::user(stage, demand));
                (is_sure, Completion::new(CompletionKind::Host, host, Some(reason)))
            }));
        }
        hosts.sort_by_key(|(is_sure, _)| !is_sure);
        hosts.into_iter().map(|(_, choice)| choice).collect()
    }
}

fn fixed(values: &[&str]) -> Vec<Completion> {
    values.iter().map(|value| Completion::new(CompletionKind::Choice, value, None)).collect()
}
