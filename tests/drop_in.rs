//! The `loom` binary.

use std::{env, fs};

use serde_json::{Value, json};

use crate::support::{LOOM, PLAN, Run, Sandbox, markdown, shop};

const CONFIG: &str = "loom-plan.toml";
const REAL_LOOM: &str = "#!/bin/sh\nprintf '<%s>' \"$@\"\nexit 7\n";

fn verify(repo: &Sandbox, flags: &[&str]) -> Run {
    Run::of(repo.command(LOOM).args(["plan", "verify", PLAN]).args(flags))
}

fn two_stages(dependency: &str) -> Sandbox {
    let plan = markdown(&format!(
        "loom:
  version: 2
  stages:
    - {{id: web, name: Web, working_dir: ., dependencies: [{dependency}]}}
    - {{id: api, name: API, working_dir: .}}"
    ));
    Sandbox::repo(&[(PLAN, &plan), (CONFIG, "select = ['unknown-dependency']")])
}

fn no_warnings() -> Value {
    json!({"structural": [], "knowledge": [], "sandbox": [], "baseline": []})
}

#[test]
fn json_has_looms_keys_in_looms_order() {
    let expected = json!({
        "plan": {"id": "PLAN-shop", "name": "Shop", "source": PLAN},
        "valid": true,
        "errors": [],
        "warnings": no_warnings(),
        "notes": [],
        "levels": [
            [{"id": "api", "name": "API", "stage_type": "standard", "dependencies": []}],
            [{"id": "web", "name": "Web", "stage_type": "standard", "dependencies": ["api"]}],
        ],
    });
    assert_eq!(verify(&two_stages("api"), &["--json"]).exits(0).stdout, format!("{expected:#}\n"));
}

#[test]
fn only_a_schema_error_empties_the_levels() {
    let broken = verify(&two_stages("ghost"), &["--json"]).exits(1).json();
    assert_eq!((&broken["errors"][0]["stage_id"], &broken["levels"]), (&json!("web"), &json!([])));
    let gap = verify(&shop("go mod download", &[]), &["--json"]).exits(1).json();
    assert_eq!((&gap["valid"], &gap["levels"][0][0]["id"]), (&json!(false), &json!("api")));
}

#[test]
fn an_error_of_the_whole_plan_is_reported_once_and_under_no_stage() {
    let repo = two_stages("api");
    repo.write(CONFIG, "select = ['hooks', 'dependency-cycle']");
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\ncurl -f https://example.com\n");
    let errors = verify(&repo, &["--json"]).exits(1).json()["errors"].take();
    assert_eq!((errors.as_array().unwrap().len(), &errors[0]["stage_id"]), (1, &Value::Null));
    assert!(errors[0]["message"].as_str().unwrap().contains("it affects `web` and `api`"));

    fs::remove_file(repo.path(".git/hooks/pre-commit")).unwrap();
    repo.write(PLAN, repo.read(PLAN).replace("name: API", "name: API, dependencies: [web]"));
    let errors = verify(&repo, &["--json"]).exits(1).json()["errors"].take();
    assert_eq!((errors.as_array().unwrap().len(), &errors[0]["stage_id"]), (1, &Value::Null));
}

#[test]
fn a_load_failure_is_one_error_and_nothing_else() {
    let repo = Sandbox::repo(&[(PLAN, &markdown("loom: {verson: 2, stages: 3}"))]);
    let verdict = verify(&repo, &["--json"]).exits(1).json();
    assert_eq!(verdict["plan"], json!({"id": null, "name": null, "source": PLAN}));
    assert_eq!(verdict["errors"].as_array().unwrap().len(), 1);
    assert_eq!((&verdict["warnings"], &verdict["notes"]), (&no_warnings(), &json!([])));
    assert_eq!(verify(&repo, &[]).exits(1).tells("`verson`").stdout, "");
}

#[test]
fn strict_changes_the_exit_code_but_not_the_verdict() {
    let config = "select = ['network']\nseverity.network = 'warning'";
    let repo = shop("go mod download", &[(CONFIG, config)]);
    let verdict = verify(&repo, &["--json"]).exits(0).json();
    assert!(verdict["warnings"]["structural"][0].as_str().unwrap().starts_with("Stage 'api': "));
    assert_eq!(verify(&repo, &["--json", "--strict"]).exits(1).json(), verdict);

    repo.write(CONFIG, config.replace("warning", "hint"));
    let verdict = verify(&repo, &["--json", "--strict"]).exits(0).json();
    assert_eq!(verdict["notes"].as_array().unwrap().len(), 1);
}

#[test]
fn the_text_report_has_errors_levels_and_totals() {
    let run = verify(&shop("go mod download", &[]), &["--no-color"]).exits(1);
    let run = run.prints("Plan: Shop").prints("Errors\n  - [api] `go mod download`");
    let run = run.prints("Level 0\n  api  API\n\nFailed: 1 error, 0 warnings\n");
    assert_eq!(run.stderr.lines().count(), 1);
}

/// PATH holds the drop-in, a link to it, a copy of it, a script that calls it, and then `last`.
fn hand_over(last: &str, args: &[&str]) -> Run {
    let shim = format!("#!/bin/sh\n'{LOOM}' \"$@\"\n");
    let folder = Sandbox::folder(&[("link/loom", ""), ("shim/loom", &shim), ("last/loom", last)]);
    folder.link("link/loom", LOOM);
    fs::create_dir(folder.path("copy")).unwrap();
    Run::of(folder.command("cp").args([LOOM, "copy/loom"])).exits(0);
    let own = folder.path(LOOM).parent().unwrap().to_path_buf();
    let others = ["link", "copy", "shim", "last"].map(|name| folder.path(name));
    let path = env::join_paths([own].iter().chain(&others)).unwrap();
    Run::of(folder.command(LOOM).args(args).env("PATH", path))
}

#[test]
fn other_commands_go_to_the_real_loom_as_they_are() {
    assert_eq!(hand_over(REAL_LOOM, &["run", "a b"]).exits(7).stdout, "<run><a b>");
    let dry_run = hand_over(REAL_LOOM, &["plan", "verify", "p.md", "--dry-run"]);
    assert_eq!(dry_run.exits(7).stdout, "<plan><verify><p.md><--dry-run>");
}

#[test]
fn the_real_loom_can_call_loom_again() {
    let real = "#!/bin/sh\nif [ $1 = run ]; then exec loom status; fi\necho $1\n";
    assert_eq!(hand_over(real, &["run"]).exits(0).stdout, "status\n");
}

#[test]
fn without_a_real_loom_it_says_so() {
    hand_over("not a program", &["run"]).exits(2).tells("there is no other `loom` on PATH");
    hand_over("not a program", &["plan", "verify"]).exits(2).tells("<PATH>");
    hand_over("not a program", &["--version"]).exits(0).prints("loom-plan drop-in");
}
