use std::path::PathBuf;

use super::guards::Guards;
use super::is_judged;
use super::question::Question;
use crate::analysis::Run;
use crate::plan::{Check, CheckKind};
use crate::repo::Reader;

/// They prepare a check without changing its answer.
const NEUTRAL: &[&str] = &["cd", "export", "set", "echo", "true"];

/// A check that is made of questions joined by `&&`.
pub(super) struct Chain<'a> {
    pub(super) check: &'a Check,
    /// Each with whether it is negated.
    links: Vec<(bool, Question)>,
}

impl<'a> Chain<'a> {
    pub(super) fn of(run: &Run<'a>, guards: &Guards<'_>, repo: &Reader<'_>) -> Option<Self> {
        let (stage, check) = (run.stage.filter(|it| is_judged(it))?, run.check?);
        let is_evaluable = matches!(check.kind, CheckKind::Acceptance | CheckKind::AfterStage)
            && run.review.is_chain
            && !check.judges_output()
            && !guards.include(stage, check);
        let invocations = is_evaluable.then_some(&run.steps)?.iter().map(|step| &step.invocation);
        let asking = invocations.filter(|it| {
            !it.program().is_some_and(|it| NEUTRAL.contains(&it)) || !it.redirects.is_empty()
        });
        let links: Vec<_> =
            asking.map(|it| Some((it.negated, Question::of(it, repo)?))).collect::<Option<_>>()?;
        (!links.is_empty()).then_some(Self { check, links })
    }

    pub(super) fn passes(&self, repo: &Reader<'_>) -> Option<bool> {
        let mut status = 0;
        for (is_negated, question) in &self.links {
            if status == 0 {
                // A negated search of a missing path has a finding of its own.
                status = question.status(repo).filter(|status| !is_negated || *status < 2)?;
                status = if *is_negated { i64::from(status == 0) } else { status };
            }
        }
        Some(status == self.check.expected_status())
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.links.iter().flat_map(|(_, question)| &question.files)
    }

    /// Whether it only says what must be absent.
    pub(super) fn only_forbids(&self) -> bool {
        self.links.iter().all(|(is_negated, _)| *is_negated)
    }
}
