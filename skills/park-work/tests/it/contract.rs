//! What holds for every command: arguments, JSON syntax, limits, and the stored format.

use serde_json::json;

use crate::support::documents::{GIT_RECEIPT, JJ_RECEIPT, git_receipt, pick};
use crate::support::{answer, assert_rejects, run};

#[test]
fn version_1_receipts_stay_valid() {
    for receipt in [GIT_RECEIPT, JJ_RECEIPT] {
        assert_eq!(run(&["validate-receipt"], receipt.as_bytes()), Ok(json!({"valid": true})));
    }
}

#[test]
fn the_gate_takes_exactly_one_argument() {
    let wrong: [&[&str]; 5] = [
        &[],
        &["help"],
        &["validate"],
        &["validate-receipt", "x"],
        &["validate-receipt", "--help"],
    ];
    for args in wrong {
        assert!(run(args, GIT_RECEIPT.as_bytes()).is_err(), "{args:?}");
    }
}

#[test]
fn malformed_json_is_rejected_with_its_place() {
    let deep = "[".repeat(100_000);
    let inputs: [(&[u8], &str); 8] = [
        (b"", "$: invalid JSON"),
        (b"[]", "$: must be an object"),
        (b"{} {}", "$: invalid JSON: trailing characters"),
        (
            br#"{"a": [0, {"b c": 1, "b\u0020c": 1}]}"#,
            r#"$.a[1]["b c"]: invalid JSON: this key is repeated"#,
        ),
        (br#"{"a": NaN}"#, "$.a: invalid JSON"),
        (br#"{"a": "\ud800"}"#, "$.a: invalid JSON"),
        (b"{\"a\": \"\xff\"}", "$.a: invalid JSON"),
        (deep.as_bytes(), "recursion limit"),
    ];
    for (input, message) in inputs {
        let rejection = run(&["evaluate"], input).unwrap_err();
        assert!(rejection.contains(message), "{rejection}");
    }
}

#[test]
fn input_may_be_16_mib_and_no_more() {
    let mut input = GIT_RECEIPT.as_bytes().to_vec();
    input.resize(16 << 20, b' ');
    assert!(run(&["validate-receipt"], &input).is_ok());
    input.push(b' ');
    assert!(run(&["validate-receipt"], &input).unwrap_err().contains("16 MiB"));
}

#[test]
fn no_claim_authorises_a_resume() {
    let mut input = pick(&git_receipt(), &["episode_id", "intent_id"]);
    assert_rejects("resume-gate", &input, "$.atomic_claim: this key is required");

    input["atomic_claim"] = json!(null);
    let closed = answer("resume-gate", &input);
    assert_eq!(closed["authorized"], false);
    assert_eq!(closed["allowed_actions"], json!(["read_only_inspection"]));
    assert!(closed["reason"].as_str().unwrap().contains("rosary-04faf5"));
    assert!(closed["required_contract"].as_str().unwrap().contains("atomic episode claim/lease"));

    input["atomic_claim"] = json!({"authorized": true, "holder": "me"});
    assert_eq!(answer("resume-gate", &input), closed);
}
