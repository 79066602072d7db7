//! Which plans a command line means.

use serde_json::json;

use crate::support::{LOOM_PLAN, PLAN, Run, Sandbox, plan_running, shop};

fn paths(run: &Run) -> Vec<String> {
    let plans = run.json()["plans"].as_array().unwrap().clone();
    plans.iter().map(|plan| plan["path"].as_str().unwrap().to_owned()).collect()
}

fn shelf() -> Sandbox {
    let plan = plan_running("make");
    shop(
        "make",
        &[
            ("doc/plans/DONE-PLAN-old.md", &plan),
            ("doc/plans/archive/PLAN-older.md", &plan),
            ("doc/plans/cart/IN_PROGRESS-PLAN-cart.md", &plan),
            ("doc/plans/README.md", "Plans start with `<!-- loom METADATA -->`.\n"),
            ("doc/plans/bare.yaml", "loom: {version: 2, stages: []}\n"),
            ("doc/plans/target/CACHEDIR.TAG", ""),
            ("doc/plans/target/PLAN-copy.md", &plan),
            ("doc/plans/other.yaml", "name: other\n"),
        ],
    )
}

#[test]
fn the_default_is_the_unfinished_plans() {
    let run = shelf().loom_plan(&["verify", "--format=json"]).exits(0);
    let expected = [PLAN, "doc/plans/bare.yaml", "doc/plans/cart/IN_PROGRESS-PLAN-cart.md"];
    assert_eq!(paths(&run), expected);
}

#[test]
fn check_is_another_name_for_verify() {
    let repo = shop("go mod download", &[]);
    assert_eq!(repo.loom_plan(&["check"]).exits(1).stdout, repo.loom_plan(&["verify"]).stdout);
}

#[test]
fn the_default_is_found_from_a_subfolder() {
    let repo = shop("go mod download", &[("src/main.go", "")]);
    let run = Run::of(repo.command(LOOM_PLAN).current_dir(repo.path("src")).arg("verify"));
    run.exits(1).prints("PLAN-shop.md:12:11");
}

#[test]
fn a_folder_means_all_its_plans_and_each_counts_once() {
    let repo = shelf();
    repo.link("doc/plans/loop", ".");
    let run = repo.loom_plan(&["verify", PLAN, "doc", "--format=json"]).exits(0);
    assert_eq!(paths(&run)[..2], [PLAN, "doc/plans/DONE-PLAN-old.md"]);
    assert_eq!(paths(&run).len(), 5);
}

#[test]
fn finding_no_plan_is_not_a_pass() {
    let repo = Sandbox::repo(&[("doc/notes.md", "# Notes\n")]);
    repo.loom_plan(&["verify"]).exits(2).tells("no plan under doc/plans");
    repo.loom_plan(&["verify", "doc"]).exits(2).tells("no plan in `doc`");
    repo.loom_plan(&["verify", "doc/notes.md"]).exits(1).prints("metadata-missing");
    repo.loom_plan(&["verify", "absent.md"]).exits(1).prints("does not exist");
}

#[test]
fn when_every_plan_is_finished_the_run_passes_with_an_empty_report() {
    let repo = Sandbox::repo(&[("doc/plans/DONE-PLAN-old.md", &plan_running("go mod download"))]);
    let verify = |flag| repo.loom_plan(&["verify", "--strict", flag]).exits(0).tells("is finished");
    assert_eq!(verify("--format=json").json(), json!({"version": 1, "plans": []}));
    assert_eq!(verify("--format=sarif").json()["runs"][0]["results"], json!([]));
    for flag in ["--format=human", "--format=short", "--format=github", "--fix", "--diff"] {
        assert_eq!(verify(flag).stdout, "");
    }
    repo.loom_plan(&["verify", "--select=netwrok"]).exits(2);
    repo.loom_plan(&["graph"]).exits(2).tells("is finished; name one");
}

#[test]
fn if_present_passes_over_prose_but_not_over_a_plan() {
    let repo = Sandbox::repo(&[("README.md", "")]);
    let verify = || repo.loom_plan(&["verify", "--strict", "--if-present"]);
    verify().exits(0).tells("no unfinished plan");
    repo.write("doc/plans/PLAN-ideas.md", "# Only prose\n");
    verify().exits(0).tells("`doc/plans/PLAN-ideas.md` holds no plan");
    repo.write(PLAN, plan_running("curl https://example.com"));
    verify().exits(1);
}

#[test]
fn a_file_that_is_only_named_as_a_plan_gets_a_warning() {
    for name in ["doc/plans/PLAN-b.md", "doc/plans/IN_PROGRESS-PLAN-b.yaml"] {
        for text in ["", "# Only prose\n"] {
            let repo = shop("make", &[(name, text)]);
            repo.write("loom-plan.toml", "select = ['missing-key']");
            repo.loom_plan(&["verify", name]).exits(1);
            repo.loom_plan(&["verify"]).exits(0).prints(name).prints("out of its name");
            repo.loom_plan(&["verify", "--strict", "doc"]).exits(1);
        }
    }
    let prose = [("doc/plans/REVIEW-PLAN-shop.md", "# Review\n"), ("doc/plans/DONE-PLAN-a.md", "")];
    assert_eq!(paths(&shop("make", &prose).loom_plan(&["verify", "doc", "--format=json"])), [PLAN]);
}

#[test]
fn a_plan_is_found_wherever_its_marker_is_not_quoted() {
    for before in ["<details>\n", "<details><summary>Stages</summary>\n  ", "The stages: "] {
        let plan = plan_running("go mod download").replacen("<!--", &format!("{before}<!--"), 1);
        let run = shop("make", &[("doc/plans/rollout.md", &plan)]).loom_plan(&["verify"]);
        run.exits(1).prints("rollout.md").prints("registry-unreachable");
    }
}

#[test]
fn graph_and_inventory_need_no_path_while_one_plan_is_unfinished() {
    let done = plan_running("make");
    let repo = shop("curl https://example.com", &[("doc/plans/DONE-PLAN-old.md", &done)]);
    for command in ["graph", "inventory"] {
        assert_eq!(repo.loom_plan(&[command]).stdout, repo.loom_plan(&[command, PLAN]).stdout);
    }
    let elsewhere = Sandbox::folder(&[("plans/a.md", &done)]);
    elsewhere
        .loom_plan(&["graph", "--root", repo.path("").to_str().unwrap()])
        .exits(0)
        .prints("api");
    elsewhere.loom_plan(&["graph", "plans"]).exits(0).prints("api");

    repo.write("doc/plans/PLAN-cart.md", done);
    for command in ["graph", "inventory"] {
        repo.loom_plan(&[command]).exits(2).tells("doc/plans/PLAN-cart.md").tells(PLAN);
    }
}

#[test]
fn standard_input_is_judged_in_the_current_repository() {
    let repo = shop("make", &[super::MAKEFILE]);
    let mut command = repo.command(LOOM_PLAN);
    command.args(["verify", "-", "--format=short"]);
    let run = Run::with_input(&mut command, plan_running("make deps").as_bytes());
    run.exits(1).prints("<stdin>:12:11: error[registry-unreachable]");
}

#[test]
fn many_plans_keep_their_order_and_share_one_listing() {
    let repo = shop("make", &[]);
    let names: Vec<String> = (0..24).rev().map(|n| format!("PLAN-{n}.md")).collect();
    names.iter().for_each(|name| repo.write(name, plan_running("go mod download")));
    let mut command = repo.command(LOOM_PLAN);
    command.args(["verify", "--format=json"]).args(&names).env("GIT_TRACE", repo.path("../trace"));
    assert_eq!(paths(&Run::of(&mut command).exits(1)), names);
    assert_eq!(repo.read("../trace").matches("git cat-file").count(), 1);
}

#[test]
fn each_plan_is_judged_in_its_own_repository() {
    let (here, there) = (shop("make deps", &[]), shop("make deps", &[super::MAKEFILE]));
    let other = there.path(PLAN);
    let run = here.loom_plan(&["verify", PLAN, other.to_str().unwrap(), "--format=json"]).exits(1);
    let passes = [0, 1].map(|index| run.json()["plans"][index]["passes"].clone());
    assert_eq!(passes, [json!(true), json!(false)]);
}

#[test]
fn outside_a_repository_one_note_says_what_was_skipped() {
    let plan = plan_running("make deps");
    let folder = Sandbox::folder(&[("a.md", &plan), ("b.md", &plan)]);
    let run = folder.loom_plan(&["verify", ".", "--select=network"]).exits(0);
    assert_eq!(run.stdout.matches("in no git repository").count(), 1);

    let repo = shop("make", &[super::MAKEFILE]);
    let root = repo.path("");
    folder.loom_plan(&["verify", "a.md", "--root", root.to_str().unwrap()]).exits(1);
    folder.loom_plan(&["verify", "a.md", "--root=absent"]).exits(2).tells("`absent` is no folder");
}
