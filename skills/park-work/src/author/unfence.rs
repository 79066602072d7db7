//! `unfence`: from a bead's comments to the `prior_receipts` of `prepare-attempt`.

use serde_json::{Value, json};

use crate::json::{self, Node, Result};
use crate::protocol::comment::Comment;
use crate::protocol::receipt::Receipt;

pub(crate) fn unfence(input: &Node<'_>) -> Result<Value> {
    let comments: Vec<Comment> = input.object(|fields| fields.read("comments"))?;
    let mut prior_receipts = Vec::new();
    let mut damaged = Vec::new();
    for comment in comments.iter().filter(|comment| comment.resembles_receipt()) {
        let payload = comment.payload().unwrap_or_default();
        let parsed = json::parse(payload.as_bytes()).unwrap_or_default();
        if Node::root(&parsed).read::<Receipt>().is_err() {
            damaged.push(&comment.id);
        }
        // An invalid receipt is passed on too: `prepare-attempt` must refuse its intent.
        if parsed.is_object() {
            prior_receipts.push(
                json!({"comment_id": comment.id, "source_bytes": payload, "receipt": parsed}),
            );
        }
    }
    Ok(json!({"prior_receipts": prior_receipts, "damaged": damaged}))
}
