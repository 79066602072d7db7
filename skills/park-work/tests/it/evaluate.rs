//! `evaluate`

use serde_json::{Value, json};

use crate::support::documents::*;
use crate::support::{answer, assert_rejects};

fn reasons(observation: &Value) -> Vec<String> {
    serde_json::from_value(answer("evaluate", observation)["reasons"].take()).unwrap()
}

#[test]
fn preserved_work_on_an_open_bead_is_eligible() {
    let expected = json!({
        "protocol_phase": "durable", "candidate": "parked", "eligible": true,
        "action": "write_receipt", "reasons": [],
    });
    assert_eq!(answer("evaluate", &observation_of(&git_receipt())), expected);

    let mut merged = observation_of(&jj_receipt());
    let pr = check(&mut merged, "pr_merged");
    pr["outcome"] = json!("pass");
    pr["evidence"]["response"]["state"] = json!("MERGED");
    pr["evidence"]["response"]["mergedAt"] = json!("2026-01-31T09:30:00Z");
    assert_eq!(answer("evaluate", &merged), expected);
}

#[test]
fn a_preflight_earns_a_checkpoint_but_is_no_receipt() {
    let mut receipt = into_preflight(git_receipt());
    assert_rejects("validate-receipt", &receipt, "must fold to `write_receipt`");

    set_outcome(&mut receipt, RESUME, "unknown");
    let fold = answer("evaluate", &observation_of(&receipt));
    assert_eq!(
        pick(&fold, &["candidate", "eligible", "action"]),
        json!({"candidate": "parked", "eligible": false, "action": "checkpoint"})
    );

    check(&mut receipt, TREE)["outcome"] = json!("fail");
    assert_rejects("evaluate", &observation_of(&receipt), "must be `pass` in a preflight");
}

#[test]
fn a_terminal_bead_is_unsafe_in_both_phases() {
    for receipt in [git_receipt(), into_preflight(git_receipt())] {
        let mut observation = observation_of(&receipt);
        set_outcome(&mut observation, "bead_terminal", "pass");
        assert_eq!(answer("evaluate", &observation)["action"], json!(null));
        assert!(matches!(&reasons(&observation)[..], [only] if only.contains("rosary-a6166d")));
    }
}

#[test]
fn blockers_come_in_the_protocol_order() {
    let order = [
        "anchor_confirmed", "no_active_dispatch", "no_running_child_operation", VCS_STATE,
        "repository_resolved", COMMITS, TREE, RESUME,
    ];
    for outcome in ["fail", "unknown"] {
        let mut observation = observation_of(&jj_receipt());
        for name in order {
            set_outcome(&mut observation, name, outcome);
        }
        assert_eq!(reasons(&observation), order.map(|name| format!("{name}={outcome}")));
    }
}

#[test]
fn an_unknown_pull_request_leaves_completion_undecided() {
    let mut observation = observation_of(&jj_receipt());
    for name in ["pr_merged", TREE, RESUME] {
        set_outcome(&mut observation, name, "unknown");
    }
    let reasons = reasons(&observation);
    assert!(reasons[0].contains("undecided"));
    assert_eq!(reasons[1..], ["pr_merged=unknown", "tree_preserved=unknown"]);
}

#[test]
fn each_applicable_check_appears_once_and_no_other() {
    let observation = observation_of(&git_receipt());

    let mut twice = observation.clone();
    checks(&mut twice).push(observation["checks"][0].clone());
    assert_rejects("evaluate", &twice, "$.checks[10]: `repository_resolved` appears twice");

    let mut stray = observation.clone();
    checks(&mut stray).push(check(&mut jj_receipt(), "pr_merged").take());
    assert_rejects("evaluate", &stray, "`pr_merged` applies only when `pr_backed` is true");

    let mut missing = observation;
    checks(&mut missing).retain(|check| check["name"] != RESUME);
    assert_rejects("evaluate", &missing, "is required when `bead_terminal` is `fail`");
}

#[test]
fn evidence_must_agree_with_its_outcome() {
    for name in ["no_active_dispatch", "no_running_child_operation", VCS_STATE] {
        let mut observation = observation_of(&git_receipt());
        check(&mut observation, name)["outcome"] = json!("fail");
        assert_rejects("evaluate", &observation, "a `fail` needs an entry");

        set_outcome(&mut observation, name, "fail");
        check(&mut observation, name)["outcome"] = json!("pass");
        assert_rejects("evaluate", &observation, "a `pass` allows no entry");
    }
}

#[test]
fn only_a_receipt_compares_one_check_with_another() {
    let head = git_receipt()["repository"]["head"].as_str().unwrap().to_owned();
    for (name, from, to) in [
        ("anchor_confirmed", "kiln-7b20d4", "kiln-000000"),
        (VCS_STATE, "/srv/kiln", "/srv/wheel"),
        (TREE, "/srv/kiln", "/srv/wheel"),
        (COMMITS, &head, "abc123"),
        (RESUME, &head, "abc123"),
        (RESUME, "/srv/kiln", "/srv/wheel"),
        (RESUME, "glaze", "main"),
    ] {
        let mut receipt = git_receipt();
        let check = check(&mut receipt, name);
        *check = replaced(check, from, to);
        assert_eq!(answer("evaluate", &observation_of(&receipt))["eligible"], true);
        assert_rejects("validate-receipt", &receipt, "must");
    }
}
