//! The six commands that judge JSON. They are pure, except that `prepare-attempt` mints IDs.

mod attempt;
mod readback;
mod resume;

use serde_json::{Value, json};

pub(crate) use attempt::prepare_attempt;
pub(crate) use readback::confirm_readback;
pub(crate) use resume::resume_gate;

use crate::json::{Node, Result};
use crate::protocol::binding::Binding;
use crate::protocol::fold::{CHECKPOINT_NEEDED, Decision};
use crate::protocol::observation::Observation;
use crate::protocol::receipt::Receipt;

pub(crate) fn bind_repository(input: &Node<'_>) -> Result<Value> {
    Ok(Binding::bind(input)?.to_json())
}

pub(crate) fn evaluate(input: &Node<'_>) -> Result<Value> {
    let observation: Observation = input.read()?;
    let decision = observation.fold();
    let eligible = matches!(decision, Decision::WriteReceipt(_));
    let (action, reasons) = match decision {
        Decision::Unsafe(blockers) => (None, blockers),
        Decision::Checkpoint => (Some("checkpoint"), vec![CHECKPOINT_NEEDED.to_owned()]),
        Decision::WriteReceipt(_) => (Some("write_receipt"), Vec::new()),
    };
    Ok(json!({
        "protocol_phase": observation.phase(),
        "candidate": action.and(Some("parked")),
        "eligible": eligible,
        "action": action,
        "reasons": reasons,
    }))
}

pub(crate) fn validate_receipt(input: &Node<'_>) -> Result<Value> {
    input.read::<Receipt>()?;
    Ok(json!({"valid": true}))
}
