//! What a command may reach, and where that falls short of a fetch.

use super::{Analysis, RunPhase};
use crate::loom::confinement::Cache;
use crate::plan::{CheckKind, Network, Stage};
use crate::repo::FileKind;
use crate::tools::js::JS;
use crate::tools::{Fetch, Resource, Source, Unnamed, When};
use crate::{Severity, Target};

#[derive(Clone, Copy)]
pub(crate) enum Access<'a> {
    Open,
    /// The hosts of the stage's `network` table in effect.
    Domains(Option<&'a Network>),
    /// No domain list can help.
    Closed,
}

/// A fetch that will be refused.
pub(crate) struct Denial<'a> {
    /// Empty if none of the missing hosts has a name.
    pub(crate) hosts: Vec<String>,
    pub(crate) access: Access<'a>,
    /// An error if the command is sure to fail.
    pub(crate) severity: Severity,
}

impl<'a> Analysis<'a> {
    pub(crate) fn access(&self, stage: &'a Stage, phase: RunPhase) -> Access<'a> {
        let policy = self.plan.policy(stage);
        let confines = self.target == Target::Confined;
        match phase {
            RunPhase::CheckoutHook | RunPhase::Provision => Access::Open,
            RunPhase::Check(CheckKind::BeforeStage) if confines && stage.has_worktree() => {
                Access::Closed
            }
            RunPhase::Check(CheckKind::BeforeStage) => Access::Open,
            RunPhase::Check(_) if confines && !policy.inherits() => Access::Closed,
            _ if !policy.is_enabled() => Access::Open,
            _ => Access::Domains(policy.network()),
        }
    }

    /// Whether a command of `stage` can reach `host` in `phase`.
    pub(crate) fn reaches(&self, stage: &'a Stage, phase: RunPhase, host: &str) -> bool {
        match self.access(stage, phase) {
            Access::Open => true,
            Access::Domains(network) => {
                network.is_some_and(|it| it.allows(host)) || stage.is_granted(host)
            }
            Access::Closed => false,
        }
    }

    /// Whether loom confines a command of `stage` in `phase`. A provision entry belongs to no stage.
    pub(crate) fn confines(&self, stage: Option<&'a Stage>, phase: RunPhase) -> bool {
        match stage {
            Some(stage) => matches!(self.access(stage, phase), Access::Closed),
            None => phase == RunPhase::Provision && self.target == Target::Confined,
        }
    }

    /// Whether a command of `stage` may write to `path`, outside the worktree, in `phase`.
    pub(crate) fn may_write(&self, stage: &'a Stage, phase: RunPhase, path: &str) -> bool {
        match self.access(stage, phase) {
            Access::Open => true,
            Access::Domains(_) => self.plan.policy(stage).allows_write(path),
            Access::Closed => false,
        }
    }

    /// The phase in which `fetch`, of a command in `phase`, is really made.
    pub(crate) fn phase_of_fetch(
        &self,
        stage: &'a Stage,
        phase: RunPhase,
        fetch: &Fetch,
    ) -> RunPhase {
        let follows_work = phase != RunPhase::Check(CheckKind::BeforeStage);
        let is_closed = matches!(self.access(stage, phase), Access::Closed);
        if is_closed && follows_work && fetch.confined_cache() == Some(Cache::ReadOnly) {
            RunPhase::Implementation
        } else {
            phase
        }
    }

    pub(crate) fn denial(
        &self,
        stage: &'a Stage,
        phase: RunPhase,
        fetch: &Fetch,
    ) -> Option<Denial<'a>> {
        let phase = self.phase_of_fetch(stage, phase, fetch);
        let access = self.access(stage, phase);
        let domains = match access {
            _ if matches!(fetch.when, When::Soft | When::Provisioned) => return None,
            _ if !stage.has_worktree() && self.main_checkout_spares(fetch) => return None,
            Access::Open => return None,
            Access::Domains(_) if self.has_unreadable_domains(stage) => return None,
            Access::Domains(network) => network,
            Access::Closed => None,
        };
        let hosts: Vec<String> =
            fetch.hosts.iter().filter(|it| !self.reaches(stage, phase, it)).cloned().collect();
        let has_no_domain = domains.is_none_or(|network| network.domains().next().is_none());
        let severity = match (fetch.unnamed, fetch.source) {
            _ if !hosts.is_empty() => Severity::Error,
            (Some(_), Source::Registry(_)) if has_no_domain => Severity::Error,
            // The address may well be a local one.
            (Some(_), Source::Other(_)) if has_no_domain => Severity::Warning,
            (Some(Unnamed::NotLearnt), _) if !domains?.domains().any(|it| it.as_str() == "*") => {
                Severity::Warning
            }
            _ => return None,
        };
        // The agent's session shares the stage's cache, and may fill it where it reaches the hosts.
        let stays_cold = matches!(access, Access::Closed)
            && fetch.confined_cache() == Some(Cache::Empty)
            && !hosts.iter().all(|it| self.reaches(stage, RunPhase::Implementation, it));
        let is_sure = (fetch.when == When::Always || stays_cold) && !fetch.is_doubtful;
        Some(Denial { hosts, access, severity: if is_sure { severity } else { Severity::Warning } })
    }

    /// Whether `fetch` only makes up for an install that the main checkout has.
    fn main_checkout_spares(&self, fetch: &Fetch) -> bool {
        let Some(Resource::Cache(project)) = &fetch.cache else { return false };
        fetch.when == When::ColdCache
            && *project.ecosystem == JS
            && self.repo.kind_of(&project.install_folder()) == FileKind::Folder
    }

    fn has_unreadable_domains(&self, stage: &Stage) -> bool {
        let inherited = stage.sandbox.network.is_none().then_some(&self.plan.sandbox);
        let mut tables = [&stage.sandbox]
            .into_iter()
            .chain(inherited)
            .filter_map(|sandbox| sandbox.entry.as_ref());
        tables.any(|entry| self.plan.has_syntax_error(entry.span()))
    }
}
