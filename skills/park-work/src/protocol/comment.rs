//! Comments on the anchor bead, and the fence that marks one as a receipt.

use super::scalar::Text;
use crate::json::{FromJson, Node, Result};

const OPENING: &str = "```work_episode_receipt/v1\n";
const CLOSING: &str = "\n```";

pub(crate) fn fence(payload: &str) -> String {
    format!("{OPENING}{payload}{CLOSING}")
}

pub(crate) struct Comment {
    pub(crate) id: Text,
    /// Any JSON value may stand here, but only a string can be a fence.
    body: Option<String>,
}

impl Comment {
    /// What is inside the fence, if the whole body is one.
    pub(crate) fn payload(&self) -> Option<&str> {
        let payload = self.body.as_ref()?.strip_prefix(OPENING)?.strip_suffix(CLOSING)?;
        (!payload.is_empty() && !payload.contains("```")).then_some(payload)
    }

    /// Whether this is a fence, or was one before it was edited or cut short.
    pub(crate) fn resembles_receipt(&self) -> bool {
        self.mentions(OPENING.trim_end())
    }

    pub(crate) fn mentions(&self, text: &str) -> bool {
        self.body.as_ref().is_some_and(|body| body.contains(text))
    }
}

impl FromJson for Comment {
    fn from_json(node: &Node<'_>) -> Result<Self> {
        node.object(|fields| {
            let body = fields.node("body")?.value().as_str().map(str::to_owned);
            Ok(Self { id: fields.read("id")?, body })
        })
    }
}
