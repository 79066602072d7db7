//! The two ways in which loom's releases run a stage's checks.

use std::fmt;

use crate::plan::Plan;
use crate::repo::Reader;

/// How the loom that will run the plan runs a stage's checks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// loom 1.1 and 1.2: in the stage's sandbox, so that a fetch needs its hosts among the stage's domains.
    #[default]
    Sandbox,
    /// loom 1.3 and later: with no network, so that a fetch belongs in `provision`.
    Confined,
}

impl Target {
    /// Its name in the config and on the command line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Sandbox => "sandbox",
            Self::Confined => "confined",
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// A checkout has this once loom 1.3 or later has run in it.
const STAGE_EVENTS: &str = ".loom/work/stage-events.jsonl";

/// What shows, as a clause, that the loom which will run `plan` confines its checks.
pub(crate) fn proof_of_confinement(plan: &Plan, repo: &Reader<'_>) -> Option<String> {
    let key = plan.validation.restricted.iter().find(|(key, _)| key.is_late);
    key.map(|(key, _)| format!("the plan has `{}`", key.name)).or_else(|| {
        repo.has_file(repo.top(), STAGE_EVENTS)
            .then(|| format!("the checkout has `{STAGE_EVENTS}`"))
    })
}
