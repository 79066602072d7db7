//! The skill's workflow from end to end. The test plays the agent's part, and Rosary's: it makes
//! the checkpoint and keeps the comments.

use serde_json::{Value, json};

use crate::support::answer;
use crate::support::documents::{attempt_request, checks, comments};
use crate::support::sandbox::{Sandbox, fold, observation};

/// Parks a dirty checkout. `preserve` saves the work and returns further flags for `observe`.
fn park(sandbox: &Sandbox, preserve: impl FnOnce() -> Vec<String>) -> Value {
    let unnamed = json!({"anchor_bead": "kiln-7b20d4", "episode_id": null, "intent_id": null});
    let mut ids = answer("prepare-attempt", &attempt_request(&unnamed, json!([])));
    assert_eq!(ids["action"], "retry");
    ids["anchor_bead"] = unnamed["anchor_bead"].clone();
    let attempt = answer("prepare-attempt", &attempt_request(&ids, json!([])));
    let episode = ["--episode-id", ids["episode_id"].as_str().unwrap()];

    sandbox.sh("echo two > file; echo notes > new");
    assert_eq!(fold(&sandbox.observe(&episode))["reasons"], json!(["tree_preserved=fail"]));
    let preflight = sandbox.observe(&[&episode[..], &["--can-checkpoint"]].concat());
    assert_eq!(fold(&preflight)["action"], "checkpoint");

    let flags = preserve();
    let flags: Vec<&str> = flags.iter().map(String::as_str).chain(episode).collect();
    let observed = sandbox.observe(&flags);
    assert_eq!(fold(&observed)["action"], "write_receipt");

    let built = answer(
        "receipt",
        &json!({
            "observation": observation(&observed),
            "intent_id": ids["intent_id"],
            "attempt_id": attempt["attempt_id"],
            "next_action": "Fix the ```sh example.",
            "provider_sessions": [{"provider": "claude", "id": "session-1"}],
            "references": [],
            "comments": [],
        }),
    );
    let is_safe = |comments: &Value| {
        let input = json!({"receipt_bytes": built["receipt_bytes"], "comments": comments});
        answer("confirm-readback", &input)["safe_to_close"] == true
    };
    let stored = comments([built["comment_body"].clone()]);
    assert!(!is_safe(&json!([])));
    assert!(is_safe(&stored));

    let priors = answer("unfence", &json!({"comments": stored}))["prior_receipts"].take();
    let mut again = answer("prepare-attempt", &attempt_request(&ids, priors));
    assert_eq!(again["action"], "return_existing");
    assert_eq!(again["prior_sources"][0]["source_bytes"], built["receipt_bytes"]);
    again["receipt"].take()
}

#[test]
fn git_work_is_parked_by_pushing() {
    let sandbox = Sandbox::git();
    let receipt = park(&sandbox, || {
        sandbox.sh("git add -A; git commit -m two; git push");
        Vec::new()
    });
    assert_eq!(receipt["resume"]["branch"], "main");
    assert_eq!(receipt["repository"]["head"], sandbox.sh("git -C ~/origin.git rev-parse main"));
}

#[test]
fn git_work_is_parked_by_a_checkpoint() {
    let sandbox = Sandbox::git();
    let receipt = park(&sandbox, || {
        let id = sandbox.sh("git add -A; git commit -qm checkpoint; git rev-parse --short HEAD");
        vec![format!("--checkpoint={id}")]
    });
    assert_eq!(receipt["resume"]["checkpoint"], sandbox.sh("git rev-parse HEAD"));
}

#[test]
fn jj_work_is_parked_by_a_checkpoint() {
    let Some(sandbox) = Sandbox::jj(false) else { return };
    let parent = "jj log -r @- --no-graph -T change_id";
    let receipt = park(&sandbox, || {
        vec![format!("--checkpoint={}", sandbox.sh(&format!("jj commit -m checkpoint; {parent}")))]
    });
    assert_eq!(receipt["resume"]["checkpoint"], sandbox.sh(parent));
}

#[test]
fn the_example_in_the_skill_completes_what_observe_measures() {
    let skill = include_str!("../../SKILL.md");
    let (_, example) = skill.split_once("```json\n").unwrap();
    let mut example: Value = serde_json::from_str(example.split_once("```").unwrap().0).unwrap();

    let mut observed = Sandbox::git().observe(&[]);
    checks(&mut example).append(checks(&mut observed));
    assert_eq!(answer("evaluate", &example)["action"], "write_receipt");
}

/// The comments are as release 0.1.0 wrote them, for a git and a jj checkout. Never edit them.
#[test]
fn receipts_of_an_earlier_release_are_read_whole() {
    let stored: Value =
        serde_json::from_str(include_str!("../fixtures/comments-0.1.0.json")).unwrap();
    let unfenced = answer("unfence", &json!({"comments": stored}));
    assert_eq!(unfenced["damaged"], json!([]));
    let priors = unfenced["prior_receipts"].as_array().unwrap();
    assert_eq!(priors.len(), 2);

    for prior in priors {
        let receipt = &prior["receipt"];
        assert_eq!(answer("validate-receipt", receipt), json!({"valid": true}));
        let again = answer("prepare-attempt", &attempt_request(receipt, json!(priors)));
        assert_eq!(again["receipt"], *receipt);
        let readback = json!({"receipt_bytes": prior["source_bytes"], "comments": stored});
        assert_eq!(answer("confirm-readback", &readback)["comment_id"], prior["comment_id"]);
    }
}
