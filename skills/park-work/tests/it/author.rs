//! `receipt` and `unfence`

use serde_json::{Value, json};

use crate::support::documents::*;
use crate::support::{answer, ask, assert_rejects};

fn request(receipt: &Value) -> Value {
    let mut request =
        pick(receipt, &["intent_id", "attempt_id", "provider_sessions", "references"]);
    request["observation"] = observation_of(receipt);
    request["next_action"] = receipt["resume"]["next_action"].clone();
    request["comments"] = json!([]);
    request
}

#[test]
fn builds_the_stored_receipts_even_with_backticks_in_them() {
    for receipt in [git_receipt(), jj_receipt()] {
        let receipt = with(&receipt, "/resume/next_action", json!("Run:\n```sh\n\\`é🚀`\n```"));
        let built = answer("receipt", &request(&receipt));
        let bytes = built["receipt_bytes"].as_str().unwrap();
        assert_eq!(serde_json::from_str::<Value>(bytes).unwrap(), receipt);

        let stored = comments([built["comment_body"].clone()]);
        let reply =
            answer("confirm-readback", &json!({"receipt_bytes": bytes, "comments": stored}));
        assert_eq!(reply["safe_to_close"], true);
    }
}

#[test]
fn refuses_an_observation_that_is_not_eligible() {
    assert_rejects("receipt", &request(&into_preflight(git_receipt())), "still needed");

    let mut dirty = git_receipt();
    set_outcome(&mut dirty, TREE, "fail");
    assert_rejects("receipt", &request(&dirty), "tree_preserved=fail");

    let mut elsewhere = git_receipt();
    check(&mut elsewhere, TREE)["evidence"]["workspace"] = json!("/srv/wheel");
    assert_rejects("receipt", &request(&elsewhere), "`workspace` in `tree_preserved`");
}

#[test]
fn refuses_receipts_that_are_valid_but_harmful() {
    let (git, jj) = (git_receipt(), jj_receipt());
    let jj_head = jj["repository"]["head"].as_str().unwrap();
    for (receipt, message) in [
        (replaced(&git, "git@example.com:", "https://token@example.com/"), "would publish"),
        (replaced(&git, "https://example.com", "https://me:pw@example.com"), "would publish"),
        (replaced(&git, "glaze", "--all"), "must be a name"),
        (replaced(&git, "glaze", "main~2"), "must be a name"),
        (replaced(&git, "glaze", "HEAD"), "must be a name"),
        (replaced(&jj, jj_head, "heads(all())"), "must be a full commit or change ID"),
        (with(&git, "/references", json!(["x".repeat(50_000)])), "Rosary takes 50000"),
    ] {
        assert!(ask("validate-receipt", &receipt).is_ok());
        assert_rejects("receipt", &request(&receipt), message);
    }
}

#[test]
fn never_builds_a_second_receipt_for_an_intent() {
    let after = |body: String| with(&request(&git_receipt()), "/comments", comments([body]));
    assert_rejects("receipt", &after(fence(GIT_RECEIPT)), "$.comments[0]: already holds");
    assert_rejects("receipt", &after(fence(&GIT_RECEIPT.replace("parked", "x"))), "damaged");
    assert_rejects("receipt", &after(fence(GIT_RECEIPT) + " (edited)"), "damaged");

    assert!(ask("receipt", &after(fence(JJ_RECEIPT))).is_ok());
    assert!(ask("receipt", &after(format!("Parking as {}", git_receipt()["intent_id"]))).is_ok());
}

#[test]
fn unfence_wraps_receipts_and_names_the_damaged_ones() {
    let bodies =
        ["a note".to_owned(), fence(GIT_RECEIPT), fence("{}"), fence("{"), fence(JJ_RECEIPT) + "!"];
    let expected = json!({
        "prior_receipts": [
            {"comment_id": "1", "source_bytes": GIT_RECEIPT, "receipt": git_receipt()},
            wrapped("2", &json!({})),
        ],
        "damaged": ["2", "3", "4"],
    });
    assert_eq!(answer("unfence", &json!({"comments": comments(bodies)})), expected);
}
