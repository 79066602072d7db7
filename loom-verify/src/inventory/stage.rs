//! The walk through each stage's life.

use std::collections::HashSet;

use super::commands;
use super::implied::Project;
use super::need::{Kind, Need};
use crate::analysis::{Analysis, Phase, Run};
use crate::plan::{CheckKind, Stage};

/// The needs of one stage.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StageNeeds {
    /// Its id, or its number if it has none.
    pub id: String,
    /// By phase, and within a phase the gravest first.
    pub needs: Vec<Need>,
}

pub(super) fn survey(analysis: &Analysis<'_>) -> Vec<StageNeeds> {
    let project = Project::of(analysis);
    let (shared, own): (Vec<&Run<'_>>, Vec<&Run<'_>>) =
        analysis.runs().iter().partition(|run| run.stage.is_none());
    let survey_stage = |stage: &Stage| {
        let index_of = |run: &&Run<'_>| run.stage.map(|it| it.index);
        let first = own.partition_point(|run| index_of(run) < Some(stage.index));
        let own = own[first..].iter().take_while(|run| index_of(run) == Some(stage.index));
        let runs = shared.iter().chain(own).filter(|run| is_part_of(run, stage));
        let mut needs: Vec<Need> =
            runs.flat_map(|run| commands::needs(analysis, stage, run)).collect();
        needs.extend(project.needs(stage));
        StageNeeds { id: stage.label.clone(), needs: without_repeats(needs) }
    };
    analysis.plan.stages.iter().map(survey_stage).collect()
}

fn is_part_of(run: &Run<'_>, stage: &Stage) -> bool {
    match (&run.hook, run.phase) {
        (Some(hook), _) => hook.runs_for(stage),
        (None, Phase::Provision | Phase::Check(CheckKind::BeforeStage)) => stage.has_worktree(),
        (None, _) => true,
    }
}

/// The gravest of each need in each phase. A tool is listed once, as no phase changes the host.
fn without_repeats(mut needs: Vec<Need>) -> Vec<Need> {
    needs.sort_by_key(|need| (need.phase, need.status, need.kind));
    let mut seen = HashSet::new();
    needs.retain(|need| {
        let occasion =
            if need.kind == Kind::HostTool { need.status.as_str() } else { need.phase.as_str() };
        seen.insert((need.kind, need.name.clone(), occasion))
    });
    needs
}
