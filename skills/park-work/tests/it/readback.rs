//! `confirm-readback`

use serde_json::{Value, json};

use crate::support::documents::*;
use crate::support::{answer, assert_rejects};

fn read_back(bytes: &str, comments: Value) -> Value {
    answer("confirm-readback", &json!({"receipt_bytes": bytes, "comments": comments}))
}

#[track_caller]
fn assert_unsafe(reply: &Value, reason: &str) {
    assert_eq!(
        pick(reply, &["durable", "safe_to_close", "comment_id"]),
        json!({"durable": false, "safe_to_close": false, "comment_id": null})
    );
    assert!(reply["reasons"][0].as_str().unwrap().starts_with(reason), "{reply}");
}

#[test]
fn the_first_exact_copy_is_named_and_the_rest_is_skipped() {
    let skipped = [json!({"a": 1}), json!("a note"), json!(fence("{")), json!(fence(JJ_RECEIPT))];
    let copy = json!(fence(GIT_RECEIPT));
    assert_eq!(
        read_back(GIT_RECEIPT, comments(skipped.into_iter().chain([copy.clone(), copy]))),
        json!({"durable": true, "safe_to_close": true, "comment_id": "4", "reasons": []})
    );
}

#[test]
fn only_an_exact_fence_counts() {
    let exact = fence(GIT_RECEIPT);
    let near = [
        format!("{exact}\n"),
        format!(" {exact}"),
        exact.replacen('\n', "\r\n", 1),
        exact.replacen("/v1", "/v2", 1),
        GIT_RECEIPT.to_owned(),
    ];
    assert_unsafe(&read_back(GIT_RECEIPT, comments(near)), "not found");

    let backticks = with(&git_receipt(), "/references", json!(["```"])).to_string();
    assert_unsafe(&read_back(&backticks, comments([fence(&backticks)])), "not found");
}

#[test]
fn other_bytes_for_the_intent_are_a_conflict() {
    let stored = comments([fence(GIT_RECEIPT), fence(&git_receipt().to_string())]);
    assert_unsafe(&read_back(GIT_RECEIPT, stored), "conflict");
}

#[test]
fn the_bytes_must_be_a_valid_receipt() {
    let bytes = with(&git_receipt(), "/outcome", json!("completed")).to_string();
    let input = json!({"receipt_bytes": bytes, "comments": comments([fence(&bytes)])});
    assert_rejects(
        "confirm-readback",
        &input,
        "$.receipt_bytes: must hold a valid receipt, but $.outcome",
    );
}
