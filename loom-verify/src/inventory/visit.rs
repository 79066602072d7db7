//! One place in one phase of one stage: the context that every need is judged in.

use super::need::{Kind, Need, Phase, Remedy, Status};
use super::recipe::Recipe;
use crate::analysis::{self, Analysis};
use crate::plan::Stage;
use crate::{Place, mask_credentials};

#[derive(Clone)]
pub(super) struct Visit<'a> {
    pub(super) analysis: &'a Analysis<'a>,
    pub(super) stage: &'a Stage,
    pub(super) phase: Phase,
    /// The phase whose sandbox applies.
    pub(super) runs_as: analysis::Phase,
    pub(super) place: Place,
    /// What has the needs, to start a reason with: "`go get`".
    pub(super) subject: String,
    pub(super) is_implied: bool,
}

impl<'a> Visit<'a> {
    /// A visit to something that no command of the plan spells out.
    pub(super) fn implied(
        analysis: &'a Analysis<'a>,
        stage: &'a Stage,
        place: Place,
        subject: impl Into<String>,
    ) -> Self {
        let (phase, runs_as) = (Phase::Implementation, analysis::Phase::Implementation);
        Self { analysis, stage, phase, runs_as, place, subject: subject.into(), is_implied: true }
    }

    /// `predicate` follows the subject in the reason.
    pub(super) fn need(&self, kind: Kind, name: &str, status: Status, predicate: &str) -> Need {
        self.need_because(kind, name, status, &format!("{} {predicate}", self.subject))
    }

    pub(super) fn need_because(
        &self,
        kind: Kind,
        name: &str,
        status: Status,
        reason: &str,
    ) -> Need {
        Need {
            kind,
            name: mask_credentials(name).into_owned(),
            phase: self.phase,
            status,
            reason: mask_credentials(reason).into_owned(),
            place: self.place.clone(),
            remedy: Remedy::None,
            is_implied: self.is_implied,
        }
    }

    pub(super) fn reaches(&self, host: &str) -> bool {
        self.analysis.reaches(self.stage, self.runs_as, host)
    }

    /// The recipe as a remedy, if provision entries run before this phase.
    pub(super) fn provision(&self, recipe: Recipe) -> Option<Remedy> {
        let is_possible = self.stage.has_worktree() && !self.analysis.plan.is_version_1();
        let is_in_time = self.phase.is_sandboxed() || self.is_implied;
        (is_possible && is_in_time).then_some(Remedy::Provision(recipe))
    }
}
