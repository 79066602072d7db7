//! From an observation to a decision. Whatever is not proven is unsafe.

use super::binding::Binding;
use super::check::Verdict::Pass;
use super::check::{CheckName, Outcome, Verdict};
use super::commands::BoundRoot;
use super::evidence::{Preserved, ResumeTarget};
use super::observation::{BeadState, Observation, Preservation};
use super::scalar::Text;

pub(crate) const CHECKPOINT_NEEDED: &str =
    "durable evidence is still needed: make a checkpoint and evaluate again";
const CANNOT_COMPLETE: &str = "the bead is terminal, but completion cannot be proven until Rosary \
                               has an ordered verify history (rosary-a6166d)";
const UNDECIDED: &str = "completion is undecided: the state of the bead or its pull request is \
                         not known";

pub(crate) enum Decision<'a> {
    Unsafe(Vec<String>),
    Checkpoint,
    WriteReceipt(Proof<'a>),
}

/// The facts of an observation in which everything passed.
pub(crate) struct Proof<'a> {
    pub(super) anchor: &'a Text,
    pub(crate) binding: &'a Binding,
    pub(super) vcs_root: &'a BoundRoot,
    pub(super) tree: &'a Preserved,
    pub(super) commits: &'a Preserved,
    pub(crate) resume: &'a ResumeTarget,
}

impl Observation {
    pub(crate) fn fold(&self) -> Decision<'_> {
        let blockers = self.blockers();
        match self {
            _ if !blockers.is_empty() => Decision::Unsafe(blockers),
            Self { preservation: Preservation::Checkpointable, .. } => Decision::Checkpoint,
            Self {
                anchor: Pass(anchor),
                repository: Pass(binding),
                vcs_state: Pass(vcs_root),
                preservation: Preservation::Durable { tree: Pass(tree), commits: Pass(commits) },
                bead: BeadState::Open { resume: Pass(resume) },
                ..
            } => Decision::WriteReceipt(Proof { anchor, binding, vcs_root, tree, commits, resume }),
            _ => Decision::Unsafe(blockers),
        }
    }

    /// The proof that a receipt needs, or why there is none.
    pub(crate) fn proof(&self) -> Result<Proof<'_>, String> {
        let reasons = match self.fold() {
            Decision::WriteReceipt(proof) => return Ok(proof),
            Decision::Checkpoint => CHECKPOINT_NEEDED.to_owned(),
            Decision::Unsafe(blockers) => blockers.join("; "),
        };
        Err(format!("must fold to `write_receipt`, but: {reasons}"))
    }

    /// The order is part of the protocol.
    fn blockers(&self) -> Vec<String> {
        let mut blockers = vec![
            token(CheckName::Anchor, &self.anchor),
            token(CheckName::Dispatch, &self.dispatch),
            token(CheckName::Children, &self.children),
            token(CheckName::VcsState, &self.vcs_state),
            token(CheckName::Repository, &self.repository),
        ];

        let unknown_pr = self.pr_merged.as_ref().filter(|pr| matches!(pr, Verdict::Unknown));
        let parkable = match &self.bead {
            BeadState::Open { resume } if unknown_pr.is_none() => Ok(resume),
            BeadState::Open { .. } | BeadState::Unknown => Err(UNDECIDED),
            BeadState::Terminal => Err(CANNOT_COMPLETE),
        };
        blockers.push(parkable.err().map(str::to_owned));
        blockers.push(unknown_pr.and_then(|pr| token(CheckName::PrMerged, pr)));

        if let Preservation::Durable { tree, commits } = &self.preservation {
            blockers.push(token(CheckName::Commits, commits));
            blockers.push(token(CheckName::Tree, tree));
            blockers.push(parkable.ok().and_then(|resume| token(CheckName::Resume, resume)));
        }
        blockers.into_iter().flatten().collect()
    }
}

/// `name=outcome`, unless the check passed.
fn token<T>(name: CheckName, verdict: &Verdict<T>) -> Option<String> {
    let outcome = verdict.outcome();
    (outcome != Outcome::Pass).then(|| format!("{name}={outcome}"))
}
