//! `confirm-readback`: the only answer that makes a conversation safe to close.

use serde_json::{Value, json};

use crate::json::{Node, Result};
use crate::protocol::comment::Comment;
use crate::protocol::receipt::Receipt;
use crate::protocol::scalar::Text;

pub(crate) fn confirm_readback(input: &Node<'_>) -> Result<Value> {
    let (sent, comments): (Node<'_>, Vec<Comment>) =
        input.object(|fields| Ok((fields.node("receipt_bytes")?, fields.read("comments")?)))?;
    let bytes = sent.str()?;
    let receipt = Receipt::from_bytes(bytes)
        .map_err(|fault| sent.reject(format_args!("must hold a valid receipt, but {fault}")))?;

    let stored = find_stored(&receipt, bytes, &comments);
    Ok(json!({
        "durable": stored.is_ok(),
        "safe_to_close": stored.is_ok(),
        "comment_id": stored.as_ref().ok(),
        "reasons": Vec::from_iter(stored.as_ref().err()),
    }))
}

/// The first comment that holds exactly `bytes`, provided that none contradicts it.
fn find_stored<'a>(
    receipt: &Receipt,
    bytes: &str,
    comments: &'a [Comment],
) -> std::result::Result<&'a Text, String> {
    let intent = &receipt.intent_id;
    let mut first = None;
    for comment in comments {
        let Some(payload) = comment.payload() else { continue };
        if payload == bytes {
            first.get_or_insert(&comment.id);
        } else if Receipt::from_bytes(payload).is_ok_and(|other| other.intent_id == *intent) {
            return Err(format!("conflict: a stored receipt for {intent} has different bytes"));
        }
    }
    first.ok_or_else(|| format!("not found: no comment holds the receipt for {intent}"))
}
