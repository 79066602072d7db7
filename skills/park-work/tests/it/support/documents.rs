//! Valid documents, and ways to change them.

use serde_json::{Value, json};

/// Stored receipts, which every later release must accept. Add to them; never edit them.
pub(crate) const GIT_RECEIPT: &str = include_str!("../../fixtures/receipt-v1-git.json");
pub(crate) const JJ_RECEIPT: &str = include_str!("../../fixtures/receipt-v1-jj.json");

pub(crate) const OTHER_INTENT: &str = "park-00000000-0000-4000-8000-000000000000";
pub(crate) const OTHER_ATTEMPT: &str = "attempt-00000000-0000-4000-8000-000000000000";

pub(crate) const COMMITS: &str = "commits_reachable_or_checkpoint_resolvable";
pub(crate) const RESUME: &str = "resume_target_resolvable";
pub(crate) const TREE: &str = "tree_preserved";
pub(crate) const VCS_STATE: &str = "no_vcs_operation_or_conflict";

/// Resumes from a branch, and has no pull request.
pub(crate) fn git_receipt() -> Value {
    serde_json::from_str(GIT_RECEIPT).unwrap()
}

/// Resumes from a checkpoint, and has an open pull request.
pub(crate) fn jj_receipt() -> Value {
    serde_json::from_str(JJ_RECEIPT).unwrap()
}

pub(crate) fn pick(object: &Value, keys: &[&str]) -> Value {
    keys.iter().filter_map(|&key| Some((key, object.get(key)?.clone()))).collect()
}

pub(crate) fn observation_of(receipt: &Value) -> Value {
    pick(receipt, &["schema_version", "protocol_phase", "pr_backed", "bead", "checks"])
}

pub(crate) fn with(document: &Value, pointer: &str, value: Value) -> Value {
    let mut changed = document.clone();
    *changed.pointer_mut(pointer).unwrap() = value;
    changed
}

/// Replaces text throughout, so that the parts of a document still agree.
pub(crate) fn replaced(document: &Value, from: &str, to: &str) -> Value {
    serde_json::from_str(&document.to_string().replace(from, to)).unwrap()
}

pub(crate) fn checks(document: &mut Value) -> &mut Vec<Value> {
    document["checks"].as_array_mut().unwrap()
}

pub(crate) fn check<'a>(document: &'a mut Value, name: &str) -> &'a mut Value {
    checks(document).iter_mut().find(|check| check["name"] == name).unwrap()
}

/// Gives a check another outcome, with the evidence that the protocol wants for it.
pub(crate) fn set_outcome(document: &mut Value, name: &str, outcome: &str) {
    let error = "it went wrong";
    let changes = match (name, outcome) {
        ("anchor_confirmed" | "repository_resolved", _) | (RESUME, "fail") => json!({}),
        ("no_active_dispatch", "fail") => json!({"active_records": ["dispatch-1"]}),
        ("no_running_child_operation", "fail") => json!({"running": ["task-1"]}),
        ("no_running_child_operation", _) => json!({"authoritative": false, "error": error}),
        (VCS_STATE, "fail") => json!({"operations": ["merge"]}),
        (TREE | COMMITS, "fail") => json!({"state": "unpreserved", "error": error}),
        (TREE | COMMITS, _) => json!({"state": "unknown", "error": error}),
        ("bead_terminal", "pass") => json!({"status": "done"}),
        _ => json!({"error": error}),
    };
    if name == "bead_terminal" {
        checks(document).retain(|check| check["name"] != RESUME);
    }
    let check = check(document, name);
    check["outcome"] = json!(outcome);
    if changes.get("error").is_some() {
        let always =
            ["source", "detail", "backend", "bound_root", "workspace", "client", "command"];
        check["evidence"] = pick(&check["evidence"], &always);
    }
    check["evidence"].as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
}

pub(crate) fn into_preflight(mut document: Value) -> Value {
    document["protocol_phase"] = json!("preflight");
    for name in [TREE, COMMITS] {
        let evidence = &mut check(&mut document, name)["evidence"];
        *evidence = pick(evidence, &["detail", "backend", "bound_root", "workspace"]);
        evidence["source"] = json!("rsry_workspace_checkpoint");
        evidence["state"] = json!("checkpointable");
        evidence["captured_head"] = json!("abc123");
        evidence["checkpoint_available"] = json!(true);
    }
    document
}

pub(crate) fn fence(payload: &str) -> String {
    format!("```work_episode_receipt/v1\n{payload}\n```")
}

/// Comments whose IDs are their positions.
pub(crate) fn comments<T: Into<Value>>(bodies: impl IntoIterator<Item = T>) -> Value {
    let bodies = bodies.into_iter().enumerate();
    bodies.map(|(id, body)| json!({"id": id.to_string(), "body": body.into()})).collect()
}

/// The input of `prepare-attempt` for the intent of `receipt`.
pub(crate) fn attempt_request(receipt: &Value, prior_receipts: Value) -> Value {
    let mut request = pick(receipt, &["anchor_bead", "episode_id", "intent_id"]);
    request["mode"] = json!("park");
    request["prior_receipts"] = prior_receipts;
    request
}

pub(crate) fn wrapped(comment_id: &str, receipt: &Value) -> Value {
    json!({"comment_id": comment_id, "source_bytes": receipt.to_string(), "receipt": receipt})
}
