//! `prepare-attempt`: makes parking idempotent over retries.

use serde::Serialize;
use serde_json::{Value, json};

use crate::json::{self, Node, Result};
use crate::protocol::id::{AttemptId, EpisodeId, IntentId};
use crate::protocol::receipt::Receipt;
use crate::protocol::scalar::Text;

pub(crate) fn prepare_attempt(input: &Node<'_>) -> Result<Value> {
    input.object(|fields| {
        fields.fixed("mode", "park")?;
        let anchor: Text = fields.read("anchor_bead")?;
        let prior_receipts = fields.node("prior_receipts")?;
        let entries = prior_receipts.items()?;
        match (fields.read("episode_id")?, fields.read("intent_id")?) {
            (Some(episode), Some(intent)) => Request { anchor, episode, intent }.answer(entries),
            (episode, intent) => {
                let episode = episode.unwrap_or_else(EpisodeId::mint);
                let intent = intent.unwrap_or_else(IntentId::mint);
                Ok(Request { anchor, episode, intent }.retry())
            }
        }
    })
}

struct Request {
    anchor: Text,
    episode: EpisodeId,
    intent: IntentId,
}

impl Request {
    /// Fresh IDs are handed to the person first, so that they outlive this conversation.
    fn retry(&self) -> Value {
        let Self { anchor, episode, intent } = self;
        let anchor = shell_word(anchor.as_str());
        let mut reply = self.reply(false, "retry");
        reply["retry_command"] =
            json!(format!("/park-work --episode-id {episode} --intent-id {intent} {anchor}"));
        reply
    }

    fn answer<'a>(&self, entries: impl Iterator<Item = Node<'a>>) -> Result<Value> {
        let mut priors = self.matching(entries)?;
        // The choice must not depend on the order in which Rosary lists comments.
        priors.sort_by_cached_key(|prior| {
            (prior.source.is_none(), prior.source.clone(), json::ascii(prior.node.value()))
        });
        let Some(first) = priors.first() else {
            let mut reply = self.reply(true, "evaluate");
            reply["attempt_id"] = json!(AttemptId::mint());
            return Ok(reply);
        };

        let mut reply = self.reply(true, "return_existing");
        reply["receipt"] = first.node.value().clone();
        if first.source.is_some() {
            let sources = priors.iter().filter_map(|prior| prior.source.as_ref());
            reply["prior_sources"] = json!(Vec::from_iter(sources));
        }
        Ok(reply)
    }

    /// The receipts for this intent, which must all be valid and agree.
    fn matching<'a>(&self, entries: impl Iterator<Item = Node<'a>>) -> Result<Vec<Prior<'a>>> {
        let mut priors = Vec::new();
        let mut earliest: Option<Receipt> = None;
        for entry in entries {
            let prior = Prior::read(entry)?;
            let node = &prior.node;
            if node.value()["intent_id"] != self.intent.as_str() {
                continue;
            }
            let receipt: Receipt = node.read()?;
            let same = "must be the same as in the request";
            node.child("episode_id")?.require(receipt.episode_id == self.episode, same)?;
            node.child("anchor_bead")?.require(receipt.anchor_bead == self.anchor, same)?;
            if let Some(term) = earliest.as_ref().and_then(|other| other.disagreement(&receipt)) {
                return Err(node.reject(format_args!(
                    "must agree with the other receipts for this intent, but its `{term}` differs"
                )));
            }
            earliest.get_or_insert(receipt);
            priors.push(prior);
        }
        Ok(priors)
    }

    fn reply(&self, ready: bool, action: &str) -> Value {
        json!({"ready": ready, "action": action, "episode_id": self.episode, "intent_id": self.intent})
    }
}

/// An object that may be a receipt, and the comment that it came from if the caller said.
struct Prior<'a> {
    node: Node<'a>,
    source: Option<Source>,
}

/// The order of the fields is the order of `prior_sources`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Source {
    comment_id: Text,
    source_bytes: Text,
}

impl<'a> Prior<'a> {
    fn read(entry: Node<'a>) -> Result<Self> {
        let keys = entry.entries()?;
        if !["receipt", "source_bytes", "comment_id"].iter().any(|&key| keys.contains_key(key)) {
            return Ok(Self { node: entry, source: None });
        }
        entry.object(|wrapper| {
            let node = wrapper.node("receipt")?;
            node.entries()?;
            let bytes = wrapper.node("source_bytes")?;
            let parsed = json::parse(bytes.str()?.as_bytes())
                .map_err(|fault| bytes.reject(format_args!("must hold JSON, but {fault}")))?;
            bytes.require(parsed == *node.value(), "must hold the same JSON as `receipt`")?;
            let comment_id = wrapper.read("comment_id")?;
            Ok(Self { node, source: Some(Source { comment_id, source_bytes: bytes.read()? }) })
        })
    }
}

/// The protocol fixes this spelling; quoting libraries each choose their own.
fn shell_word(text: &str) -> String {
    if text.chars().all(|c| c.is_ascii_alphanumeric() || "_@%+=:,./-".contains(c)) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r#"'"'"'"#))
    }
}
