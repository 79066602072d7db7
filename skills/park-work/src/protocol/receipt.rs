//! The stored record of a successful park. Every later release must still read it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::check::CheckName;
use super::evidence::{Provider, ResumeTarget};
use super::fold::Proof;
use super::id::{AttemptId, EpisodeId, IntentId};
use super::observation::Observation;
use super::repository::Repository;
use super::scalar::Text;
use crate::json::{self, Fields, FromJson, Node, Result};

/// An observation that folds to parked, with an identity that all of its evidence agrees with.
pub(crate) struct Receipt {
    pub(crate) episode_id: EpisodeId,
    pub(crate) intent_id: IntentId,
    pub(crate) anchor_bead: Text,
    /// What another attempt under the same intent must repeat. The binding holds the repository,
    /// and `bead` decides `pr_backed`.
    terms: [(&'static str, Value); 3],
}

impl Receipt {
    pub(crate) fn from_bytes(bytes: &str) -> Result<Self> {
        Node::root(&json::parse(bytes.as_bytes())?).read()
    }

    /// The first term on which two receipts for one intent differ.
    pub(crate) fn disagreement(&self, other: &Self) -> Option<&'static str> {
        let mut pairs = self.terms.iter().zip(&other.terms);
        pairs.find(|(ours, theirs)| ours != theirs).map(|((name, _), _)| *name)
    }
}

impl FromJson for Receipt {
    fn from_json(node: &Node<'_>) -> Result<Self> {
        node.object(|fields| {
            let observation = Observation::read(fields)?;
            let proof = observation.proof().map_err(|rule| node.reject(rule))?;

            let identity = proof.binding.identity();
            fields.same_as("episode_id", &identity.episode_id, "the binding's `episode_id`")?;
            fields.same_as("anchor_bead", &identity.anchor_bead, "the binding's `anchor_bead`")?;
            fields.same_as("repository", &identity.repository, "the binding's `repository`")?;
            let is_confirmed = identity.anchor_bead == *proof.anchor;
            node.child("anchor_bead")?.require(is_confirmed, "must be the confirmed `anchor`")?;
            check_repository(&node.child("repository")?, &identity.repository, &proof)?;

            let resume = fields.node("resume")?;
            resume.object(|resume| check_resume(resume, proof.resume))?;
            check_sessions(&fields.node("provider_sessions")?)?;
            fields.read::<AttemptId>("attempt_id")?;
            fields.read::<Vec<Text>>("references")?;
            fields.fixed("outcome", "parked")?;
            fields.fixed("safe_to_close", true)?;

            Ok(Self {
                episode_id: identity.episode_id.clone(),
                intent_id: fields.read("intent_id")?,
                anchor_bead: identity.anchor_bead.clone(),
                terms: [
                    ("bead", node.child("bead")?.value().clone()),
                    ("binding", proof.binding.to_json()),
                    ("resume", resume.value().clone()),
                ],
            })
        })
    }
}

/// Every check must have looked at this checkout, and at this commit.
fn check_repository(node: &Node<'_>, repository: &Repository, proof: &Proof<'_>) -> Result<()> {
    let agree = |key: &str, holds: bool, what: &str, check: CheckName| {
        node.child(key)?.require(holds, format_args!("must equal `{what}` in `{check}`"))
    };
    let Proof { vcs_root, tree, commits, resume, .. } = *proof;
    for (check, root) in [
        (CheckName::VcsState, vcs_root),
        (CheckName::Tree, &tree.root),
        (CheckName::Commits, &commits.root),
        (CheckName::Resume, &resume.root),
    ] {
        agree("vcs", repository.vcs == root.backend, "backend", check)?;
        agree("path", repository.path == root.path, "bound_root", check)?;
    }
    for (check, preserved) in [(CheckName::Tree, tree), (CheckName::Commits, commits)] {
        agree("path", repository.path == preserved.workspace, "workspace", check)?;
        agree("head", repository.head == preserved.head, "resolved_head", check)?;
    }
    agree("head", repository.head == resume.head, "resolved_head", CheckName::Resume)
}

fn check_resume(resume: &mut Fields<'_>, target: &ResumeTarget) -> Result<()> {
    resume.read::<Text>("next_action")?;
    resume.same_as(target.kind.as_str(), &target.value, "the resume check's `target.value`")
}

fn check_sessions(sessions: &Node<'_>) -> Result<()> {
    let mut seen: BTreeSet<(Provider, Text)> = BTreeSet::new();
    sessions.items()?.try_for_each(|session| {
        let pair = session.object(|fields| Ok((fields.read("provider")?, fields.read("id")?)))?;
        session.require(seen.insert(pair), "this session is listed twice")
    })
}
