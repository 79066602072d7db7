//! The walk through each stage's life.

use std::collections::HashSet;

use super::commands;
use super::implied::RepoNeeds;
use super::need::{Kind, Need, Phase, Status};
use crate::analysis::{Analysis, Outcomes, Run, RunPhase};
use crate::plan::{CheckKind, Stage};
use crate::{Place, mask_credentials};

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
    let (of_repo, outcomes) = (RepoNeeds::of(analysis), analysis.outcomes());
    let (shared, own): (Vec<&Run<'_>>, Vec<&Run<'_>>) =
        analysis.runs().iter().partition(|run| run.stage.is_none());
    let survey_stage = |stage: &Stage| {
        let visit = Visit::new(analysis, &outcomes, stage);
        let index_of = |run: &&Run<'_>| run.stage.map(|it| it.index);
        let first = own.partition_point(|run| index_of(run) < Some(stage.index));
        let own = own[first..].iter().take_while(|run| index_of(run) == Some(stage.index));
        let runs = shared.iter().chain(own).filter(|run| is_part_of(run, stage));
        let mut needs: Vec<Need> = runs.flat_map(|run| commands::needs(&visit, run)).collect();
        let first = analysis.contracts.partition_point(|it| it.stage.index < stage.index);
        let contracts =
            analysis.contracts[first..].iter().take_while(|it| it.stage.index == stage.index);
        let contracts = contracts.flat_map(|it| commands::needs(&visit, &it.run));
        needs.extend(contracts.map(|need| Need { phase: Phase::ImpactTests, ..need }));
        needs.extend(of_repo.needs(&visit));
        StageNeeds { id: stage.label.clone(), needs: without_repeats(needs) }
    };
    analysis.plan.stages.iter().map(survey_stage).collect()
}

fn is_part_of(run: &Run<'_>, stage: &Stage) -> bool {
    match (&run.hook, run.phase) {
        (Some(hook), _) => hook.runs_for(stage),
        (None, RunPhase::Provision | RunPhase::Check(CheckKind::BeforeStage)) => {
            stage.has_worktree()
        }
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

/// One place in one phase of one stage: the context that every need is judged in.
#[derive(Clone)]
pub(super) struct Visit<'a> {
    pub(super) analysis: &'a Analysis<'a>,
    pub(super) outcomes: &'a Outcomes,
    pub(super) stage: &'a Stage,
    pub(super) phase: Phase,
    /// The phase whose sandbox applies.
    pub(super) runs_as: RunPhase,
    pub(super) place: Place,
    /// What has the needs, to start a reason with: "`go get`".
    pub(super) subject: String,
}

impl<'a> Visit<'a> {
    /// The stage's own work.
    fn new(analysis: &'a Analysis<'a>, outcomes: &'a Outcomes, stage: &'a Stage) -> Self {
        let (phase, runs_as) = (Phase::Implementation, RunPhase::Implementation);
        let place = analysis.plan.file.place(stage.span());
        Self { analysis, outcomes, stage, phase, runs_as, place, subject: String::new() }
    }

    pub(super) fn at(&self, place: Place, subject: impl Into<String>) -> Self {
        Self { place, subject: subject.into(), ..*self }
    }

    /// `predicate` follows the subject in the reason.
    pub(super) fn need(&self, kind: Kind, name: &str, status: Status, predicate: &str) -> Need {
        Need {
            kind,
            name: mask_credentials(name).into_owned(),
            phase: self.phase,
            status,
            reason: mask_credentials(&format!("{} {predicate}", self.subject)).into_owned(),
            place: self.place.clone(),
            remedy: None,
            is_occasional: false,
            question: None,
        }
    }

    pub(super) fn reaches(&self, host: &str) -> bool {
        self.analysis.reaches(self.stage, self.runs_as, host)
    }

    pub(super) fn can_provision(&self) -> bool {
        self.analysis.can_provision(self.stage, self.runs_as)
    }
}
