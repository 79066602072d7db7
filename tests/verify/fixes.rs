//! `--fix`, `--diff` and `--unsafe-fixes`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::{LOOM_PLAN, PLAN, Run, plan_running, shop};

const FETCH: &str = "go mod download";

#[test]
fn a_fix_names_what_it_grants_and_a_second_run_changes_nothing() {
    let repo = shop(FETCH, &[]);
    let grant = format!("fixed {PLAN}: Allow proxy.golang.org\n");
    repo.loom_plan(&["verify", "--fix"]).exits(0).prints(&grant);
    let fixed = repo.read(PLAN);
    assert!(!repo.loom_plan(&["verify", "--fix"]).exits(0).stdout.contains("fixed"));
    assert_eq!(repo.read(PLAN), fixed);
    assert_eq!(repo.git(&["status", "--porcelain"]).stdout, format!(" M {PLAN}\n"));
}

#[test]
fn a_host_that_is_listed_as_an_address_is_mended_in_place() {
    let listing = |host: &str| {
        let sandbox = format!(
            "  sandbox: {{network: {{allowed_domains: [{host}, a.example.com]}}}}\n  stages:"
        );
        plan_running(FETCH).replace("  stages:", &sandbox)
    };
    let repo = shop(FETCH, &[]);
    repo.write(PLAN, listing("https://proxy.golang.org/"));
    repo.loom_plan(&["verify", "--fix"]).exits(0);
    assert_eq!(repo.read(PLAN), listing("proxy.golang.org"));
}

#[test]
fn grants_stay_out_of_a_report_that_a_program_reads() {
    let run = shop(FETCH, &[]).loom_plan(&["verify", "--fix", "--format=json"]);
    assert_eq!(run.exits(0).tells("Allow proxy.golang.org").json()["plans"][0]["passes"], true);
}

#[test]
fn a_fix_keeps_the_mode_and_the_link() {
    let repo = shop(FETCH, &[]);
    fs::set_permissions(repo.path(PLAN), Permissions::from_mode(0o640)).unwrap();
    repo.link("current.md", PLAN);
    repo.loom_plan(&["verify", "--fix", "current.md"]).exits(0);
    assert!(repo.path("current.md").is_symlink() && repo.read(PLAN).contains("proxy.golang.org"));
    assert_eq!(repo.path(PLAN).metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn what_cannot_be_written_is_left_alone() {
    let repo = shop(FETCH, &[]);
    fs::set_permissions(repo.path(PLAN), Permissions::from_mode(0o444)).unwrap();
    repo.loom_plan(&["verify", "--fix"]).exits(2).tells("is left as it was: it is read-only");
    assert_eq!(repo.read(PLAN), plan_running(FETCH));
    repo.loom_plan(&["verify", "--fix", "-"]).exits(2).tells("use --diff");
}

#[test]
fn the_diff_writes_nothing_and_gives_what_the_fix_gives() {
    let bare = "loom:\n  version: 2\n  stages: [{id: a, acceptance: [go mod download]}]";
    let windows = format!("\u{feff}{}", plan_running(FETCH).replace('\n', "\r\n"));
    for (path, text) in [("my plan.md", &*windows), ("./bare.yaml", bare)] {
        let repo = shop(FETCH, &[(path, text)]);
        let diff = repo.loom_plan(&["verify", "--diff", path]).exits(1).tells("would fix").stdout;
        assert_eq!(repo.read(path), text);
        Run::with_input(repo.command("git").arg("apply"), diff.as_bytes()).exits(0);
        let patched = repo.read(path);
        repo.write(path, text);
        repo.loom_plan(&["verify", "--fix", path]).exits(0);
        assert_eq!(repo.read(path), patched);
    }
}

#[test]
fn a_fix_that_changes_a_check_must_be_asked_for() {
    let repo = shop("make test || true", &[]);
    let fix = ["verify", "--select=masked-exit-status", "--fix"];
    repo.loom_plan(&fix).exits(1).prints("(--fix --unsafe-fixes)");
    repo.loom_plan(&[&fix[..], &["--unsafe-fixes"]].concat()).exits(0);
    assert_eq!(repo.read(PLAN), plan_running("make test"));
    repo.loom_plan(&["verify", "--unsafe-fixes"]).exits(2);
}

#[test]
fn fixing_a_started_plan_says_that_loom_has_its_own_copy() {
    for (name, is_started) in [("IN_PROGRESS-", true), ("DONE-", true), ("", false)] {
        let path = format!("{name}PLAN-cart.md");
        let repo = shop("make", &[(&path, &plan_running(FETCH))]);
        let run = repo.loom_plan(&["verify", "--fix", &path]).exits(0);
        assert_eq!(run.stdout.contains("uses its own copy"), is_started);
    }
}

#[test]
fn one_diff_applies_wherever_it_was_made() {
    let repo = shop(FETCH, &[("src/main.go", "")]);
    let in_folder = |folder: &str, program: &str| {
        let mut command = repo.command(program);
        command.current_dir(repo.path(folder));
        command
    };
    for (made_in, applied_in) in [("doc", "doc"), ("doc/plans", ""), ("", "doc"), ("src", "")] {
        let run = Run::of(in_folder(made_in, LOOM_PLAN).args(["verify", "--diff"]));
        assert_eq!(run.stderr.contains("run it in the repository's top folder"), made_in == "src");
        Run::with_input(in_folder(applied_in, "git").arg("apply"), run.stdout.as_bytes()).exits(0);
        repo.loom_plan(&["verify"]).exits(0);
        repo.git(&["checkout", "."]);
    }
}
