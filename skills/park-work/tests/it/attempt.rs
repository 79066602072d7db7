//! `prepare-attempt`

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::documents::*;
use crate::support::{answer, assert_rejects};

fn request(prior_receipts: Value) -> Value {
    attempt_request(&git_receipt(), prior_receipts)
}

#[test]
fn attempt_ids_are_fresh_in_every_process() {
    let request = request(json!([]));
    let mint = |_| answer("prepare-attempt", &request)["attempt_id"].as_str().unwrap().to_owned();
    let ids: BTreeSet<String> = (0..50).map(mint).collect();
    assert_eq!(ids.len(), 50);
    assert!(ids.iter().all(|id| id.starts_with("attempt-") && id.as_bytes()[22] == b'4'));
}

#[test]
fn a_missing_id_is_minted_and_handed_back_first() {
    for (anchor, word) in
        [("a_@%+=:,./-1", "a_@%+=:,./-1"), ("é", "'é'"), ("it's $x", r#"'it'"'"'s $x'"#)]
    {
        let mut request = request(json!(["not looked at"]));
        request["intent_id"] = json!(null);
        request["anchor_bead"] = json!(anchor);
        let reply = answer("prepare-attempt", &request);

        let episode = request["episode_id"].as_str().unwrap();
        let intent = reply["intent_id"].as_str().unwrap();
        let expected = json!({
            "ready": false, "action": "retry", "episode_id": episode, "intent_id": intent,
            "retry_command": format!("/park-work --episode-id {episode} --intent-id {intent} {word}"),
        });
        assert_eq!(reply, expected);
    }
}

#[test]
fn other_intents_are_skipped_unvalidated() {
    let priors = json!([{}, {"intent_id": 7}, wrapped("1", &json!({"intent_id": OTHER_INTENT}))]);
    assert_eq!(answer("prepare-attempt", &request(priors))["action"], "evaluate");
}

#[test]
fn a_wrapper_is_checked_whatever_its_intent() {
    for (entry, message) in [
        (json!(7), "$.prior_receipts[0]: must be an object"),
        (json!({"comment_id": "1"}), "receipt: this key is required"),
        (wrapped("1", &json!([])), "receipt: must be an object"),
        (with(&wrapped("1", &json!({})), "/source_bytes", json!("{")), "must hold JSON"),
        (with(&wrapped("1", &json!({})), "/receipt", json!({"a": 1})), "must hold the same JSON"),
    ] {
        assert_rejects("prepare-attempt", &request(json!([entry])), message);
    }
}

#[test]
fn receipts_for_the_intent_must_be_valid_and_agree() {
    let receipt = git_receipt();
    let episode = receipt["episode_id"].as_str().unwrap();
    for (other, message) in [
        (with(&receipt, "/safe_to_close", json!(false)), "safe_to_close: must be true"),
        (replaced(&receipt, episode, &OTHER_INTENT.replace("park", "ep")), "episode_id: must be"),
        (replaced(&receipt, "kiln-7b20d4", "kiln-000000"), "anchor_bead: must be"),
        (with(&receipt, "/bead/acceptance_command", json!("make")), "`bead` differs"),
        (with(&receipt, "/resume/next_action", json!("Rest.")), "`resume` differs"),
        (replaced(&receipt, "git@example.com", "git@EXAMPLE.com"), "`binding` differs"),
    ] {
        assert_rejects("prepare-attempt", &request(json!([receipt, other])), message);
        assert_rejects("prepare-attempt", &request(json!([other, receipt])), message);
    }
}

#[test]
fn the_first_source_by_code_point_is_returned() {
    let (ninth, tenth) = (git_receipt(), with(&git_receipt(), "/references", json!(["z"])));
    let bare = with(&git_receipt(), "/attempt_id", json!(OTHER_ATTEMPT));
    let priors = json!([bare, wrapped("9", &ninth), wrapped("10", &tenth), wrapped("9", &ninth)]);
    let reply = answer("prepare-attempt", &request(priors));

    assert_eq!(reply["receipt"], tenth);
    let sources = [("10", &tenth), ("9", &ninth), ("9", &ninth)]
        .map(|(id, receipt)| json!({"comment_id": id, "source_bytes": receipt.to_string()}));
    assert_eq!(reply["prior_sources"], json!(sources));
}

#[test]
fn bare_receipts_are_ordered_by_their_escaped_json() {
    let [plain, accented] =
        ["z", "é"].map(|text| with(&git_receipt(), "/references", json!([text])));
    let reply = answer("prepare-attempt", &request(json!([plain, accented])));
    assert_eq!(reply["receipt"], accented);
    assert_eq!(reply.get("prior_sources"), None);
}
