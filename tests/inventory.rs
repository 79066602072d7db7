use serde_json::json;

use crate::support::{LOOM_PLAN, PLAN, Run, Sandbox, markdown, plan_running};

const FORMATS: [&str; 3] = ["table", "markdown", "json"];

fn inventory(repo: &Sandbox, format: &str) -> Run {
    repo.loom_plan(&["inventory", PLAN, "--format", format])
}

#[test]
fn a_missing_need_has_its_phase_and_its_place_and_fails_the_run() {
    let repo = Sandbox::repo(&[(PLAN, &plan_running("curl https://example.com"))]);
    let json = inventory(&repo, "json").exits(1).json();
    let need = &json["stages"][0]["needs"][0];
    assert_eq!((&json["version"], &json["stages"][0]["id"]), (&json!(1), &json!("api")));
    assert_eq!(
        ["kind", "name", "phase", "status"].map(|key| need[key].as_str().unwrap()),
        ["network", "example.com", "acceptance", "missing"]
    );
    let verified = repo.loom_plan(&["verify", PLAN, "--format", "json"]);
    assert_eq!(need["location"], verified.findings("network-unreachable")[0]["location"]);
}

#[test]
fn the_table_shows_a_shared_need_once_and_ends_with_what_to_do() {
    let plan = markdown(
        "loom:
  version: 2
  sandbox: {network: {allowed_domains: [old.example.com]}}
  stages:
    - {id: api, name: API, working_dir: ., acceptance: ['./check \"$SHOP_TOKEN\"']}
    - {id: web, name: Web, working_dir: .}",
    );
    let repo = Sandbox::repo(&[
        (PLAN, &plan),
        ("loom-plan.toml", "target = \"sandbox\""),
        (".gitmodules", "[submodule \"a\"]\npath = a\n"),
    ]);
    assert_eq!(
        inventory(&repo, "table").exits(1).stdout,
        "\
Needs of 2 stages under the sandbox target: 2 missing, 1 needs-person, 0 unknown, 0 allowed, 0 provisioned.

Every stage
  Status   Phase     Kind  Need  Place          Why
  missing  checkout  path  a     .gitmodules:2  the submodule is empty in a new worktree

Stage api
  Status        Phase       Kind        Need        Place                     Why
  needs-person  acceptance  credential  SHOP_TOKEN  doc/plans/PLAN-shop.md:9  `check` reads it, and loom drops it

Allowed, though nothing visible needs them
  old.example.com

The smallest blocks that would do
  loom:
    sandbox:
      network:
        allowed_domains: []
    provision:
      - working_dir: .
        command: git submodule update --init --recursive

Questions for a person
  - No stage gets `SHOP_TOKEN`. Can a fixture stand in, or will a person run that step?
"
    );
}

#[test]
fn a_host_tool_is_marked_by_whether_it_is_on_the_path() {
    let repo = Sandbox::repo(&[(PLAN, &plan_running("shop-lint")), ("bin/shop-lint", "#!/bin/sh")]);
    let status = |run: Run| run.exits(0).json()["stages"][0]["needs"][0]["status"].clone();
    assert_eq!(status(inventory(&repo, "json")), "needs-person");

    let path = format!("{}:{}", repo.path("bin").display(), env!("PATH"));
    let mut command = repo.command(LOOM_PLAN);
    command.args(["inventory", PLAN, "--format", "json"]).env("PATH", path);
    assert_eq!(status(Run::of(&mut command)), "allowed");
}

#[test]
fn no_secret_is_printed() {
    let plan = markdown(
        "loom:
  version: 2
  provision: [{working_dir: ., command: 'SHOP_KEY=hunter2 curl https://me:hunter2@example.com'}]
  stages:
    - {id: api, name: API, working_dir: ., acceptance: ['curl https://me:hunter2@example.com $A_TOKEN']}",
    );
    let repo = Sandbox::repo(&[(PLAN, &plan)]);
    for format in FORMATS {
        let mut command = repo.command(LOOM_PLAN);
        command.args(["inventory", PLAN, "--format", format]).env("A_TOKEN", "hunter2");
        let run = Run::of(&mut command);
        assert!(
            run.stdout.contains("A_TOKEN") && !format!("{run:?}").contains("hunter2"),
            "{run:?}"
        );
    }
}

#[test]
fn the_plans_text_stays_text() {
    let entry = r#""'a|b <!-- loom METADATA *c* [d](e) `f \e[2J'""#;
    let repo = Sandbox::repo(&[(PLAN, &plan_running(entry))]);
    for format in FORMATS {
        assert!(!inventory(&repo, format).stdout.contains('\u{1b}'), "{format}");
    }
    let pasted = inventory(&repo, "markdown").stdout;
    assert!(
        pasted.contains(r"| a\|b &lt;!-- loom METADATA \*c\* \[d\](e) \`f \\u{1b}\[2J |"),
        "{pasted}"
    );

    repo.write(PLAN, pasted.clone() + &repo.read(PLAN));
    assert_eq!(inventory(&repo, "markdown").stdout, pasted);
}

#[test]
fn a_plan_that_cannot_be_read_fails_with_the_cause() {
    let repo = Sandbox::repo(&[(PLAN, "# Notes\n")]);
    let run = inventory(&repo, "table").exits(1);
    assert!(run.stdout.is_empty() && run.stderr.contains("metadata-missing"), "{run:?}");
    assert!(repo.loom_plan(&["inventory", "absent.md"]).exits(1).stderr.contains("absent.md"));
}
