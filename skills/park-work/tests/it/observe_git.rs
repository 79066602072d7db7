//! `observe`, on real git repositories.

use serde_json::{Value, json};

use crate::support::documents::{COMMITS, RESUME, TREE, VCS_STATE, check};
use crate::support::sandbox::{Sandbox, assert_finds, fold};
use crate::support::{BINARY, answer};

#[track_caller]
fn assert_found_after(script: &str, findings: Value) {
    assert_finds(&Sandbox::git_after(script).observe(&[]), findings);
}

#[test]
fn pushed_work_is_eligible_from_any_folder() {
    // A newer time on an unchanged file tempts git to rewrite its index.
    let sandbox = Sandbox::git_after("mkdir -p a/b; touch -t 203001010000 file");
    let mut observed = sandbox.observe(&["a/b"]);
    assert_finds(&observed, json!([]));
    assert_eq!(observed["repository"]["head"], sandbox.sh("git rev-parse HEAD"));

    let binding = answer("bind-repository", &observed["binding_input"]);
    assert_eq!(check(&mut observed, "repository_resolved")["evidence"]["binding"], binding);

    let report = sandbox.report(&[]);
    assert!(report.contains("Everything is committed, and pushed"), "{report}");
    assert!(!format!("{report}{observed}").contains("safe_to_close"));
}

#[test]
fn uncommitted_and_untracked_work_is_found_whatever_the_settings() {
    assert_found_after(
        "git config status.showUntrackedFiles no; git mv file 'é file'; touch 'new\nline'",
        json!([
            {"kind": "uncommitted", "path": "file"},
            {"kind": "uncommitted", "path": "é file"},
            {"kind": "untracked", "path": "new\nline"},
        ]),
    );
}

#[test]
fn edits_that_the_index_overlooks_are_found() {
    for flag in ["assume-unchanged", "skip-worktree"] {
        let sandbox = Sandbox::git_after(&format!("git update-index --{flag} file"));
        assert_finds(&sandbox.observe(&[]), json!([]));
        sandbox.sh("echo two > file");
        assert_finds(&sandbox.observe(&[]), json!([{"kind": "uncommitted", "path": "file"}]));
    }
}

#[test]
fn a_sparse_checkout_is_not_a_deletion() {
    assert_found_after("git sparse-checkout set --no-cone other; test ! -e file", json!([]));
}

#[test]
fn unpushed_commits_are_counted() {
    assert_found_after(
        "git commit --allow-empty -m two; git commit --allow-empty -m three",
        json!([{"kind": "unpushed", "commits": 2}]),
    );
    assert_found_after("git commit --allow-empty -m two; git push; git reset HEAD~", json!([]));
}

#[test]
fn a_branch_needs_no_upstream_while_a_remote_has_its_commits() {
    for script in [
        "git switch -c topic",
        "git switch -c topic --track main",
        "git switch -c topic; git push -u origin topic; git push origin :topic",
    ] {
        let sandbox = Sandbox::git_after(script);
        assert_finds(&sandbox.observe(&[]), json!([]));
        sandbox.sh("git commit --allow-empty -m two");
        let expected = json!([{"kind": "no_upstream", "branch": "topic", "commits": 1}]);
        assert_finds(&sandbox.observe(&[]), expected);
        sandbox
            .sh("git init --bare ~/fork.git; git remote add fork ~/fork.git; git push fork topic");
        assert_finds(&sandbox.observe(&[]), json!([]));
    }
}

#[test]
fn only_a_remote_that_outlives_the_checkout_counts() {
    for script in [
        "git remote add self .; git fetch self",
        "git init --bare .git/copy; git remote add copy file://$PWD/.git/copy; git push copy main",
        "git init --bare ~/gone; git remote add gone ~/gone; git push gone main; rm -rf ~/gone",
        "git update-ref refs/remotes/unheard-of/main HEAD",
        "git tag mine; git fetch . tag mine",
        "git push origin HEAD:topic; git fetch; git push origin :topic",
        "git replace origin/main $(git commit-tree -p HEAD -m graft HEAD^{tree})",
    ] {
        let script = format!("git commit --allow-empty -m two; {script}");
        assert_found_after(&script, json!([{"kind": "unpushed", "commits": 1}]));
    }
}

#[test]
fn a_fetched_commit_that_was_pruned_is_passed_over() {
    assert_found_after(
        "git tag old $(git commit-tree -m old HEAD^{tree}); git push origin old; git fetch --tags
         git tag -d old; git prune; git commit --allow-empty -m two",
        json!([{"kind": "unpushed", "commits": 1}]),
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_new_file_that_differs_only_in_case_is_found() {
    assert_found_after(
        "git config core.ignoreCase true; touch FILE",
        json!([{"kind": "untracked", "path": "FILE"}]),
    );
}

#[test]
fn an_edit_that_keeps_the_size_and_time_is_found() {
    assert_found_after(
        "git config core.trustctime false; git config core.checkStat minimal
         touch -t 202001010000 file; git update-index --refresh
         echo two > new; touch -r file new; mv new file",
        json!([{"kind": "uncommitted", "path": "file"}]),
    );
}

#[test]
fn a_checkpoint_that_only_the_worktree_holds_is_not_preserved() {
    let sandbox = Sandbox::git_after("git switch --detach; git commit --allow-empty -m checkpoint");
    let checkpoint = ["--checkpoint", &sandbox.sh("git rev-parse HEAD")];
    assert_finds(&sandbox.observe(&checkpoint), json!([{"kind": "detached_head"}]));
    sandbox.sh("git branch keep");
    assert_finds(&sandbox.observe(&checkpoint), json!([]));
}

#[test]
fn a_detached_head_earns_no_checkpoint() {
    let observed = Sandbox::git_after("git switch --detach").observe(&["--can-checkpoint"]);
    assert_finds(&observed, json!([{"kind": "detached_head"}]));
    assert_eq!(fold(&observed)["action"], json!(null));
}

#[test]
fn a_tag_that_shadows_the_branch_fails_the_resume_check() {
    let observed =
        Sandbox::git_after("git tag main; git commit --allow-empty -m two; git push origin HEAD")
            .observe(&[]);
    assert_finds(&observed, json!([{"kind": "ambiguous_branch", "branch": "main"}]));
    assert_eq!(fold(&observed)["reasons"], json!([format!("{RESUME}=fail")]));
}

#[test]
fn a_repository_without_commits_is_unpreserved() {
    assert_found_after(
        "rm -rf .git; git init",
        json!([{"kind": "untracked", "path": "file"}, {"kind": "no_commit"}]),
    );
}

/// Leaves a linked worktree, `../linked`, whose `file` conflicts with the one on `main`.
const DIVERGED: &str = "git worktree add -b topic ../linked
    echo main > file; git commit -am main; git commit --allow-empty -m more; git push
    cd ../linked; echo topic > file; git commit -am topic; echo again > file; git commit -am again";

#[test]
fn unfinished_operations_are_found_in_their_own_worktree() {
    for (command, operation) in [
        ("merge main", "merge"),
        ("rebase main", "rebase"),
        ("rebase --apply main", "rebase"),
        ("cherry-pick main~", "cherry-pick"),
        ("revert HEAD~", "revert"),
    ] {
        let sandbox = Sandbox::git_after(&format!("{DIVERGED}; ! git {command}"));
        let mut observed = sandbox.observe(&["../linked"]);
        assert_eq!(observed["binding_error"], json!(null));
        assert_eq!(fold(&observed)["reasons"][0], format!("{VCS_STATE}=fail"));
        let evidence = &check(&mut observed, VCS_STATE)["evidence"];
        assert_eq!(evidence["operations"], json!([operation]), "{command}");
        assert_eq!(evidence["conflicts"], json!(["file"]), "{command}");

        assert_finds(&sandbox.observe(&[]), json!([]));
    }
}

#[test]
fn a_series_is_unfinished_between_its_commits() {
    let script = format!("{DIVERGED}; git cherry-pick main~ main || git commit -am resolved");
    let mut observed = Sandbox::git_after(&script).observe(&["../linked"]);
    assert_eq!(check(&mut observed, VCS_STATE)["evidence"]["operations"], json!(["cherry-pick"]));
}

#[test]
fn a_checkpoint_must_be_the_head_and_cover_the_tree() {
    let sandbox = Sandbox::git_after("git commit --allow-empty -m checkpoint");
    let (old, new) = (sandbox.sh("git rev-parse HEAD~"), sandbox.sh("git rev-parse --short HEAD"));
    assert_finds(&sandbox.observe(&["--checkpoint", &new]), json!([]));
    for wrong in [&old, "0000000"] {
        let expected = json!([{"kind": "wrong_checkpoint", "checkpoint": wrong}]);
        assert_finds(&sandbox.observe(&["--checkpoint", wrong]), expected);
    }
    sandbox.sh("touch late");
    let expected = json!([{"kind": "untracked", "path": "late"}]);
    assert_finds(&sandbox.observe(&["--checkpoint", &new]), expected);
}

#[test]
fn credentials_never_reach_the_output() {
    let sandbox =
        Sandbox::git_after("git remote set-url origin https://me:hunter2@example.com/kiln.git");
    let registrations = json!([{"name": "kiln", "url": "https://example.com/kiln?key=hunter2"}]);
    let observed = sandbox.observe_with(&[], &registrations);
    assert_eq!(observed["binding_error"], json!(null));
    assert!(!observed.to_string().contains("hunter2"));

    sandbox.sh("git remote set-url origin helper::https://me:hunter2@example.com/kiln.git");
    let observed = sandbox.observe_with(&[], &registrations);
    assert!(observed["binding_error"].as_str().unwrap().starts_with("origin's URL must"));
    assert!(!observed.to_string().contains("hunter2"));
}

#[test]
fn a_failed_read_is_unknown_and_earns_no_checkpoint() {
    let sandbox = Sandbox::git_after("echo garbage > .git/index");
    let reasons = [VCS_STATE, TREE].map(|name| format!("{name}=unknown"));
    assert_eq!(fold(&sandbox.observe(&["--can-checkpoint"]))["reasons"], json!(reasons));
    assert!(sandbox.report(&[]).contains("Could not tell:"));
}

#[test]
fn a_damaged_checkout_is_not_taken_for_the_one_around_it() {
    let sandbox = Sandbox::git_after("mkdir -p inner/.git; echo inner > .git/info/exclude");
    let reasons = [VCS_STATE, COMMITS, TREE, RESUME].map(|name| format!("{name}=unknown"));
    assert_eq!(fold(&sandbox.observe(&["inner"]))["reasons"], json!(reasons));
}

#[test]
fn a_missing_git_is_named_once() {
    let report = Sandbox::git().sh(&format!("PATH=/none '{BINARY}' observe || test $? = 1"));
    assert_eq!(report.matches("unknown: cannot run git").count(), 1, "{report}");
}

#[test]
fn the_environment_cannot_redirect_git() {
    let script = format!("GIT_DIR=~/origin.git GIT_INDEX_FILE=/none '{BINARY}' observe");
    assert!(Sandbox::git().sh(&script).contains("Everything is committed"));
}

#[test]
fn the_report_lists_what_is_at_risk() {
    let sandbox =
        Sandbox::git_after("git commit --allow-empty -m two; echo two > file; touch 'a\nb\x1b[2J'");
    let (root, head) = (sandbox.path("work"), sandbox.sh("git rev-parse --short=12 HEAD"));
    let expected = format!(
        r"git checkout {}, on main, at {head}

At risk:
  uncommitted: file
  untracked: a\nb\u{{1b}}[2J
  unpushed: 1 commit

Not examined: build output, running agents.
",
        root.display()
    );
    assert_eq!(sandbox.report(&[]), expected);
}

#[test]
fn bad_usage_exits_2_and_names_the_cause() {
    let sandbox = Sandbox::git();
    let cases: [(&[&str], &str); 5] = [
        (&["missing"], "cannot open missing"),
        (&["/"], "not inside a git or jj checkout"),
        (&["--checkpoint=HEAD~"], "commit ID"),
        (
            &["--json", "--anchor=a", "--registrations=missing"],
            "--registrations missing: cannot read",
        ),
        (&["--json", "--anchor=a", "--registrations=-"], "$[0].url: this key is required"),
    ];
    for (args, message) in cases {
        let output = sandbox.run_observe(args, r#"[{"name": "kiln"}]"#);
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{output:?}");
    }
}
