//! The full set of checks for one attempt.

use super::binding::Binding;
use super::check::{CheckName, Checks, Verdict};
use super::commands::BoundRoot;
use super::evidence::{Preserved, ResumeTarget};
use super::macros::keywords;
use super::scalar::{Text, WebUrl};
use super::{SCHEMA_VERSION, evidence};
use crate::json::{Fields, FromJson, Node, Result};

keywords! {
    /// Whether a checkpoint is still needed, or the work is claimed to be preserved.
    Phase { Preflight = "preflight", Durable = "durable" }
}

pub(crate) struct Observation {
    pub(super) anchor: Verdict<Text>,
    pub(super) repository: Verdict<Binding>,
    pub(super) dispatch: Verdict,
    pub(super) children: Verdict,
    pub(super) vcs_state: Verdict<BoundRoot>,
    pub(super) preservation: Preservation,
    pub(super) bead: BeadState,
    /// Present exactly when the bead has a pull request.
    pub(super) pr_merged: Option<Verdict>,
}

pub(super) enum Preservation {
    Checkpointable,
    Durable { tree: Verdict<Preserved>, commits: Verdict<Preserved> },
}

/// The answer of `bead_terminal`. Only a bead that is still open has work to resume.
pub(super) enum BeadState {
    Terminal,
    Open { resume: Verdict<ResumeTarget> },
    Unknown,
}

impl Observation {
    /// Reads the five observation keys, which a receipt holds among its own.
    pub(super) fn read(fields: &mut Fields<'_>) -> Result<Self> {
        fields.fixed("schema_version", SCHEMA_VERSION)?;
        let phase = fields.read("protocol_phase")?;
        let pr_url: Option<WebUrl> = fields.node("bead")?.object(|bead| {
            bead.read::<Text>("acceptance_command")?;
            bead.read("pr_url")
        })?;
        fields.same_as("pr_backed", &pr_url.is_some(), "whether the bead has a `pr_url`")?;

        Checks::read(fields.node("checks")?, |checks| {
            evidence::close_condition(checks.take(CheckName::CloseCondition)?)?;
            Ok(Self {
                anchor: evidence::anchor(checks.take(CheckName::Anchor)?)?,
                repository: evidence::repository(checks.take(CheckName::Repository)?)?,
                dispatch: evidence::dispatch(checks.take(CheckName::Dispatch)?)?,
                children: evidence::children(checks.take(CheckName::Children)?)?,
                vcs_state: evidence::vcs_state(checks.take(CheckName::VcsState)?)?,
                preservation: Preservation::read(checks, phase)?,
                bead: BeadState::read(checks)?,
                pr_merged: pr_url
                    .map(|url| evidence::pr_merged(checks.take(CheckName::PrMerged)?, &url))
                    .transpose()?,
            })
        })
    }

    pub(crate) fn phase(&self) -> Phase {
        match self.preservation {
            Preservation::Checkpointable => Phase::Preflight,
            Preservation::Durable { .. } => Phase::Durable,
        }
    }
}

impl FromJson for Observation {
    fn from_json(node: &Node<'_>) -> Result<Self> {
        node.object(Self::read)
    }
}

impl Preservation {
    fn read(checks: &mut Checks<'_>, phase: Phase) -> Result<Self> {
        let (tree, commits) = (checks.take(CheckName::Tree)?, checks.take(CheckName::Commits)?);
        match phase {
            Phase::Preflight => {
                evidence::checkpointable(tree)?;
                evidence::checkpointable(commits)?;
                Ok(Self::Checkpointable)
            }
            Phase::Durable => Ok(Self::Durable {
                tree: evidence::preserved(tree)?,
                commits: evidence::preserved(commits)?,
            }),
        }
    }
}

impl BeadState {
    fn read(checks: &mut Checks<'_>) -> Result<Self> {
        Ok(match evidence::bead_terminal(checks.take(CheckName::BeadTerminal)?)? {
            Verdict::Pass(()) => Self::Terminal,
            Verdict::Fail => {
                Self::Open { resume: evidence::resume_target(checks.take(CheckName::Resume)?)? }
            }
            Verdict::Unknown => Self::Unknown,
        })
    }
}
