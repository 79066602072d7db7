//! `resume-gate`: closed until Rosary can give an episode to exactly one holder.

use serde_json::{Value, json};

use crate::json::{Node, Result};
use crate::protocol::id::{EpisodeId, IntentId};

pub(crate) fn resume_gate(input: &Node<'_>) -> Result<Value> {
    input.object(|fields| {
        fields.read::<EpisodeId>("episode_id")?;
        fields.read::<IntentId>("intent_id")?;
        // Required but never read: no claim can be verified, so none may authorise anything.
        fields.node("atomic_claim")
    })?;
    Ok(json!({
        "authorized": false,
        "required_mechanism": "rosary-04faf5",
        "allowed_actions": ["read_only_inspection"],
        "blocked_actions": ["workspace_creation", "resumed_observation", "work"],
        "gate_order": [
            "read_only_inspection",
            "atomic_claim_required",
            "workspace_creation_blocked",
            "resumed_observation_blocked",
            "work_blocked",
        ],
        "required_contract": "an atomic episode claim/lease with a stable ID, one holder per \
                              episode, compare-and-set ownership, an expiry and a release",
        "reason": "Rosary cannot yet claim an episode atomically (rosary-04faf5), so two agents \
                   could resume the same work",
    }))
}
