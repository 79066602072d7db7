//! `receipt`: from an eligible observation to the comment that stores it.

use serde_json::{Value, json};

use super::revision;
use crate::json::{self, Node, Result};
use crate::protocol::comment::{Comment, fence};
use crate::protocol::fold::Proof;
use crate::protocol::id::IntentId;
use crate::protocol::observation::Observation;
use crate::protocol::receipt::Receipt;
use crate::protocol::scalar::Text;

/// The longest body that `rsry_bead_comment` takes.
const MAX_COMMENT_BYTES: usize = 50_000;

pub(crate) fn receipt(input: &Node<'_>) -> Result<Value> {
    let document = input.object(|fields| {
        let observed = fields.node("observation")?;
        let observation: Observation = observed.read()?;
        let proof = observation.proof().map_err(|rule| observed.reject(rule))?;
        check_fit_to_store(&proof).map_err(|rule| observed.reject(rule))?;

        let intent: IntentId = fields.read("intent_id")?;
        check_first_for_intent(&fields.node("comments")?, &intent)?;

        let mut document = observed.value().clone();
        for key in ["attempt_id", "provider_sessions", "references"] {
            document[key] = fields.node(key)?.value().clone();
        }
        let identity = proof.binding.identity();
        document["episode_id"] = json!(identity.episode_id);
        document["intent_id"] = json!(intent);
        document["anchor_bead"] = json!(identity.anchor_bead);
        document["repository"] = json!(identity.repository);
        document["outcome"] = json!("parked");
        document["safe_to_close"] = json!(true);
        document["resume"] = json!({
            "next_action": fields.read::<Text>("next_action")?,
            proof.resume.kind.as_str(): proof.resume.value,
        });
        Ok(document)
    })?;

    // Backticks occur only inside strings, where three in a row would end the fence.
    let bytes = json::ascii(&document).replace('`', r"\u0060");
    Receipt::from_bytes(&bytes)
        .map_err(|fault| input.reject(format_args!("the receipt would be invalid at {fault}")))?;
    let body = fence(&bytes);
    input.require(
        body.len() <= MAX_COMMENT_BYTES,
        format_args!(
            "the comment would be {} bytes and Rosary takes {MAX_COMMENT_BYTES}; \
             shorten `next_action`, `references` or the checks' details",
            body.len()
        ),
    )?;
    Ok(json!({"receipt_bytes": bytes, "comment_body": body}))
}

fn check_fit_to_store(proof: &Proof<'_>) -> std::result::Result<(), &'static str> {
    if proof.binding.remotes().iter().any(|remote| remote.may_hold_secret()) {
        return Err("a URL in the binding has a user, password, query or fragment, which the \
                    receipt would publish; `park-work observe` removes them");
    }
    revision::check(&proof.binding.identity().repository, proof.resume)
}

/// A second receipt would differ from the first, and then neither could ever be read back.
fn check_first_for_intent(comments: &Node<'_>, intent: &IntentId) -> Result<()> {
    for node in comments.items()? {
        let comment: Comment = node.read()?;
        match comment.payload().map(Receipt::from_bytes) {
            Some(Ok(stored)) => node.require(
                stored.intent_id != *intent,
                "already holds a receipt for this intent; confirm that one and post no other",
            )?,
            _ => node.require(
                !(comment.resembles_receipt() && comment.mentions(intent.as_str())),
                "holds a damaged receipt for this intent; park again under a new intent",
            )?,
        }
    }
    Ok(())
}
