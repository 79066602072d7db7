use serde_json::json;

use crate::support::{PLAN, Sandbox, plan_running};

#[test]
fn a_gap_is_reported_at_its_command() {
    let repo = Sandbox::repo(&[(PLAN, &plan_running("go mod download"))]);
    let run = repo.loom_plan(&["verify", PLAN, "--format", "json"]).exits(1);
    let gap = &run.findings("registry-unreachable")[0];
    assert_eq!(gap["hosts"], json!(["proxy.golang.org"]));
    assert_eq!(gap["location"]["start"]["line"], 12);
}
