//! Flags, the variable and the config, and which of them wins.

use crate::support::{LOOM_PLAN, PLAN, Run, shop};

const CONFIG: &str = "loom-plan.toml";

#[test]
fn a_warning_fails_only_a_strict_run_and_a_hint_never_does() {
    for (severity, strict_code) in [("warning", 1), ("hint", 0)] {
        let config = format!("select = ['network']\nseverity.registry-unreachable = '{severity}'");
        let repo = shop("go mod download", &[(CONFIG, &config)]);
        repo.loom_plan(&["verify"]).exits(0);
        repo.loom_plan(&["verify", "--strict"]).exits(strict_code);
    }
}

#[test]
fn the_flag_beats_the_variable_which_beats_the_config() {
    let repo = shop("make", &[(CONFIG, "select = []\ntarget = 'confined'")]);
    repo.loom_plan(&["verify"]).prints("for the confined target");
    let mut command = repo.command(LOOM_PLAN);
    command.arg("verify").env("LOOM_PLAN_TARGET", "sandbox");
    Run::of(&mut command).prints("for the sandbox target");
    Run::of(command.arg("--target=confined")).prints("for the confined target");
}

#[test]
fn rules_are_chosen_by_id_or_by_group() {
    let repo = shop("go mod download", &[]);
    repo.loom_plan(&["verify", "--select=hooks,meta"]).exits(0);
    repo.loom_plan(&["verify", "--select=hooks", "--select=registry-unreachable"]).exits(1);
    repo.loom_plan(&["verify", "--ignore=network"]).exits(0);
    repo.loom_plan(&["verify", "--ignore=netwrok"]).exits(2).tells("did you mean `network`?");
}

#[test]
fn what_was_left_unread_is_reported_whatever_is_selected() {
    let repo = shop("npm run lint", &[("package.json", r#"{"scripts": {"lint": "npx knip"}"#)]);
    repo.loom_plan(&["verify", "--strict", "--select=network"]).exits(1).prints("[not-checked]");
    repo.loom_plan(&["verify", "--strict", "--select=network", "--ignore=not-checked"]).exits(0);
}

#[test]
fn a_bad_config_stops_the_run_and_names_the_line() {
    let repo = shop("make", &[(CONFIG, "\ntraget = 'confined'")]);
    let run = repo.loom_plan(&["verify", PLAN]).exits(2).tells("loom-plan.toml: line 2");
    assert_eq!(run.stdout, "");
    repo.link(CONFIG, CONFIG);
    repo.loom_plan(&["verify", PLAN]).exits(2).tells("loom-plan.toml: it cannot be read");
}

#[test]
fn a_deleted_config_means_the_defaults() {
    let repo = shop("make", &[(CONFIG, "target = 'confined'")]);
    std::fs::remove_file(repo.path(CONFIG)).unwrap();
    repo.loom_plan(&["verify", "--select=network"]).exits(0).prints("for the sandbox target");
}

#[test]
fn an_unknown_hook_manager_is_refused_with_the_known_ones() {
    let repo = shop("make", &[(CONFIG, "hook-manager = 'husky'")]);
    repo.loom_plan(&["verify", PLAN]).exits(2).tells("`lefthook`");
}

#[test]
fn a_hooks_path_outside_the_repository_is_refused() {
    for setting in ["hooks-path = '../hooks'", "hooks-path = ''"] {
        let repo = shop("make", &[(CONFIG, setting)]);
        repo.loom_plan(&["verify", PLAN]).exits(2).tells("inside the repository");
    }
}
