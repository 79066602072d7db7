//! `observe`, on checkouts with submodules and other repositories inside.

use serde_json::{Value, json};

use crate::support::documents::TREE;
use crate::support::sandbox::{Sandbox, assert_finds, fold, has_jj};

/// Gives the checkout the submodule `lib`, which has the submodule `deep`. All is pushed.
const SUBMODULES: &str = "
    for name in deep lib; do
        git init --bare ~/$name.git; git clone ~/$name.git ~/$name
        (cd ~/$name; echo $name > file; test $name = deep || git submodule add ~/deep.git deep
         git add .; git commit -m one; git push)
    done
    git submodule add ~/lib.git lib; git commit -m lib; git push
    git submodule update --init --recursive";

/// Commits in `lib`, and pushes only the pointer to that commit.
const BUMP: &str = "git -C lib commit --allow-empty -m work; git commit -am bump; git push";

fn after(script: &str) -> Sandbox {
    Sandbox::git_after(&format!("{SUBMODULES}\n{script}"))
}

fn inside(path: &str, finding: Value) -> Value {
    json!({"kind": "nested", "path": path, "finding": finding})
}

fn unpushed(path: &str) -> Value {
    inside(path, json!({"kind": "unpushed", "commits": 1}))
}

/// `script` must put `finding` at risk, under git and under jj, beyond the reach of a checkpoint.
#[track_caller]
fn assert_at_risk(script: &str, finding: &Value) {
    let sandbox = after(script);
    let check = || {
        let observed = sandbox.observe(&["--can-checkpoint"]);
        let findings = observed["findings"].as_array().unwrap();
        assert!(findings.contains(finding), "{script}: {findings:#?}");
        assert_eq!(fold(&observed)["action"], json!(null), "{script}");
    };
    check();
    if has_jj() {
        sandbox.sh("jj git init --colocate");
        check();
    }
}

#[test]
fn pushed_submodules_are_safe_whether_or_not_they_are_checked_out() {
    let sandbox = after("git worktree add -b topic ../linked");
    for folder in [".", "../linked"] {
        let observed = sandbox.observe(&[folder]);
        assert_finds(&observed, json!([]));
        assert_eq!(observed["local_only"], json!([]));
    }
    if has_jj() {
        sandbox.sh("jj git init --colocate; jj workspace add ../second");
        assert_finds(&sandbox.observe(&[]), json!([]));
        assert_finds(&sandbox.observe(&["../second"]), json!([]));
    }
}

#[test]
fn an_unpushed_commit_is_found_until_it_is_pushed() {
    let sandbox = after(BUMP);
    assert_finds(&sandbox.observe(&[]), json!([unpushed("lib")]));
    assert!(sandbox.report(&[]).contains("At risk:\n  in lib: unpushed: 1 commit\n"));
    let head = sandbox.sh("git rev-parse HEAD");
    assert_finds(&sandbox.observe(&["--checkpoint", &head]), json!([unpushed("lib")]));

    sandbox.sh("git -C lib push");
    assert_finds(&sandbox.observe(&[]), json!([]));
}

#[test]
fn an_unpushed_commit_is_found_at_any_depth() {
    assert_at_risk(
        "git -C lib/deep commit --allow-empty -m work; git -C lib commit -am bump; git -C lib push
         git commit -am bump; git push",
        &unpushed("lib/deep"),
    );
}

#[test]
fn a_linked_worktree_has_submodules_of_its_own() {
    let sandbox = after(&format!(
        "git worktree add -b topic ../linked; cd ../linked; git push -u origin topic
         git submodule update --init; {BUMP}"
    ));
    assert_finds(&sandbox.observe(&["../linked"]), json!([unpushed("lib")]));

    let main = sandbox.observe(&[]);
    assert_finds(&main, json!([]));
    let linked = json!({"kind": "dirty_worktree", "path": sandbox.path("linked")});
    assert_eq!(main["local_only"], json!([linked]));
}

#[test]
fn files_are_found_whatever_the_settings() {
    let blind = "git config --global status.showUntrackedFiles no
        git config --global diff.ignoreSubmodules all; git config submodule.lib.ignore all
        git -C lib config submodule.deep.ignore all; cd lib/deep";
    for (script, kind, path) in [
        ("touch new", "untracked", "new"),
        ("echo two > file", "uncommitted", "file"),
        ("git update-index --assume-unchanged file; echo two > file", "uncommitted", "file"),
        ("git update-index --skip-worktree file; echo two > file", "uncommitted", "file"),
    ] {
        let finding = inside("lib/deep", json!({"kind": kind, "path": path}));
        assert_at_risk(&format!("{blind}; {script}"), &finding);
    }
}

#[test]
fn side_work_in_a_submodule_is_at_risk() {
    for (script, finding) in [
        (
            "echo two > file; git stash -m idea",
            json!({"kind": "stash", "name": "stash@{0}", "message": "On main: idea"}),
        ),
        (
            "git switch -c side; git commit --allow-empty -m work; git switch main",
            json!({"kind": "unpushed_branch", "branch": "side", "commits": 1}),
        ),
        ("git bisect start", json!({"kind": "unfinished_operation", "operation": "bisect"})),
    ] {
        assert_at_risk(&format!("cd lib; {script}"), &inside("lib", finding));
    }
}

#[test]
fn a_commit_that_another_branch_points_at_is_found_in_the_reflog() {
    let sandbox = after(
        "git switch -c topic; git -C lib switch --detach; git -C lib commit --allow-empty -m work
         git commit -am bump; git switch main; git submodule update",
    );
    let commit = sandbox.sh("git rev-parse topic:lib");
    let pointer = json!({"kind": "unpushed_pointer", "branch": "topic", "commit": commit});
    assert_finds(&sandbox.observe(&[]), json!([inside("lib", pointer)]));
    sandbox.sh("git branch -D topic");
    assert_finds(&sandbox.observe(&[]), json!([]));
}

#[test]
fn a_commit_that_only_earlier_history_points_at_is_found() {
    let sandbox = after(&format!(
        "git -C lib switch --detach; {BUMP}; git -C lib switch main; git commit -am back; git push
         git config diff.ignoreSubmodules all"
    ));
    let commit = sandbox.sh("git rev-parse HEAD~:lib");
    let pointer = json!({"kind": "unpushed_pointer", "branch": "main", "commit": commit});
    assert_finds(&sandbox.observe(&[]), json!([inside("lib", pointer)]));
}

#[test]
fn a_submodule_that_is_no_longer_checked_out_keeps_its_commits() {
    for retire in ["git submodule deinit -f lib", "git rm lib; git commit -m gone; git push"] {
        assert_finds(&after(retire).observe(&[]), json!([]));
        assert_at_risk(&format!("{BUMP}; {retire}"), &unpushed(".git/modules/lib"));
    }
}

#[test]
fn files_in_an_uninitialised_submodule_are_found() {
    let finding = inside("lib", json!({"kind": "files_without_repository"}));
    assert_at_risk("git submodule deinit -f lib; touch lib/notes", &finding);
}

#[test]
fn an_embedded_repository_is_at_risk_before_and_after_it_is_added() {
    let embedded = inside("tool", json!({"kind": "embedded_repository"}));
    let start = "git init tool; touch tool/a; git -C tool add a; git -C tool commit -m work";
    assert_at_risk(start, &embedded);
    assert_at_risk(&format!("{start}; git add -A; git commit -m tool; git push"), &embedded);

    let without_gitmodules = format!("{start}; git add -A; git commit -m tool; git push");
    let observed = Sandbox::git_after(&without_gitmodules).observe(&[]);
    assert_finds(&observed, json!([embedded, unpushed("tool")]));
}

#[test]
fn a_repository_in_a_tracked_folder_is_found() {
    let sandbox = Sandbox::git_after(
        "mkdir -p a/b; touch a/b/c; git add a; git commit -m a; git push
         cd a; git init; git add b; git commit -m work",
    );
    assert_finds(&sandbox.observe(&[]), json!([unpushed("a")]));
}

#[test]
fn jj_changes_in_a_submodule_are_found() {
    if has_jj() {
        let sandbox =
            after("cd lib; jj git init --colocate; touch new; jj describe -m a; jj new main");
        let change = sandbox.sh("jj -R lib log --no-graph -r 'subject(exact:a)' -T change_id");
        let finding = json!({"kind": "unpushed_branch", "branch": change, "commits": 1});
        assert_finds(&sandbox.observe(&[]), json!([inside("lib", finding)]));
    }
}

#[test]
fn a_submodule_that_cannot_be_read_is_unknown() {
    for damage in [
        "rm lib/.git; mkdir lib/.git",
        "echo garbage > .git/modules/lib/index",
        "mkdir \"$(printf 'l\\377')\"; git mv lib \"$(printf 'l\\377')/lib\"; git commit -m mv; git push",
    ] {
        let observed = after(damage).observe(&["--can-checkpoint"]);
        let reasons = fold(&observed)["reasons"].take();
        assert!(
            reasons.as_array().unwrap().contains(&json!(format!("{TREE}=unknown"))),
            "{damage}"
        );
    }
}

#[test]
fn a_pin_that_no_remote_branch_leads_to_is_safe_once_fetched() {
    let shallow = after(
        "cd ~/lib; git commit --allow-empty -m newer; git push; cd ~/work
         git submodule deinit -f lib; rm -rf .git/modules/lib
         git config submodule.lib.url file://$HOME/lib.git; git submodule update --init --depth 1
         git -C lib fetch",
    );
    assert_finds(&shallow.observe(&[]), json!([]));

    let tagged = after(&format!("{BUMP}; git -C lib tag v1; git -C lib push origin v1"));
    assert_finds(&tagged.observe(&[]), json!([unpushed("lib")]));
    tagged.sh("git -C lib fetch --tags");
    assert_finds(&tagged.observe(&[]), json!([]));
}
