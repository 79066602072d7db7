//! `observe`, on real jj workspaces, both with and without a colocated git checkout.

use serde_json::json;

use crate::support::documents::{RESUME, VCS_STATE, check};
use crate::support::sandbox::{Sandbox, assert_finds, fold};

fn workspaces() -> impl Iterator<Item = Sandbox> {
    [false, true].into_iter().filter_map(Sandbox::jj)
}

fn change_id(sandbox: &Sandbox, revision: &str) -> String {
    sandbox.sh(&format!("jj log -r {revision} --no-graph -T change_id"))
}

#[test]
fn a_pushed_bookmark_under_a_blank_commit_is_eligible() {
    for sandbox in workspaces() {
        let observed = sandbox.observe(&[]);
        assert_finds(&observed, json!([]));
        assert_eq!(observed["binding_error"], json!(null));
        let (path, head) = (sandbox.path("work"), change_id(&sandbox, "main"));
        assert_eq!(
            observed["repository"],
            json!({"path": path, "vcs": "jj", "branch": "main", "head": head})
        );
    }
}

#[test]
fn edits_are_found_without_taking_a_snapshot() {
    for sandbox in workspaces() {
        sandbox.sh("echo two > file; touch new");
        let edits =
            json!([{"kind": "uncommitted", "path": "file"}, {"kind": "untracked", "path": "new"}]);
        assert_finds(&sandbox.observe(&[]), edits);

        sandbox.sh("jj status");
        assert_finds(&sandbox.observe(&[]), json!([{"kind": "unpushed", "commits": 1}]));
        assert_eq!(fold(&sandbox.observe(&["--can-checkpoint"]))["action"], "checkpoint");
    }
}

#[test]
fn a_checkpoint_resumes_from_its_full_change_id() {
    for sandbox in workspaces() {
        sandbox.sh("echo two > file; jj commit -m checkpoint");
        let id = change_id(&sandbox, "@-");
        let mut observed = sandbox.observe(&["--checkpoint", &id[..8]]);
        assert_finds(&observed, json!([]));
        let target = json!({"kind": "checkpoint", "value": id, "resolved_head": id});
        assert_eq!(check(&mut observed, RESUME)["evidence"]["target"], target);

        let missing = json!([{"kind": "wrong_checkpoint", "checkpoint": "kkkkkkkk"}]);
        assert_finds(&sandbox.observe(&["--checkpoint", "kkkkkkkk"]), missing);
    }
}

#[test]
fn conflicts_are_found_in_the_working_copy_and_below_it() {
    for sandbox in workspaces() {
        sandbox.sh(
            "echo a > 'a b'; jj bookmark create side; jj new main; echo b > 'a b'; jj new @ side",
        );
        let merge = change_id(&sandbox, "@");
        let unpushed = |commits| json!({"kind": "unpushed", "commits": commits});
        assert_finds(
            &sandbox.observe(&[]),
            json!([{"kind": "conflict", "path": "a b"}, {"kind": "uncommitted", "path": "a b"}, unpushed(3)]),
        );

        sandbox.sh("jj new; echo c > 'a b'; jj status");
        let below = json!({"kind": "conflict", "path": format!("change {merge}")});
        assert_finds(&sandbox.observe(&[]), json!([below, unpushed(4)]));
    }
}

#[test]
fn a_second_workspace_is_judged_alone() {
    for sandbox in workspaces() {
        sandbox.sh("jj workspace add ../second; touch ../second/new");
        assert_finds(
            &sandbox.observe(&["../second"]),
            json!([{"kind": "untracked", "path": "new"}]),
        );
        assert_finds(&sandbox.observe(&[]), json!([]));
    }
}

#[test]
fn a_sparse_workspace_is_not_a_deletion() {
    for sandbox in workspaces() {
        sandbox.sh(
            "mkdir in; touch in/a; jj commit -m in; jj bookmark set main -r @-; jj git push --all
             jj sparse set --clear --add in; test ! -e file",
        );
        assert_finds(&sandbox.observe(&[]), json!([]));
        sandbox.sh("echo two > file; rm in/a");
        let edits = ["file", "in/a"].map(|path| json!({"kind": "uncommitted", "path": path}));
        assert_finds(&sandbox.observe(&["in"]), json!(edits));
    }
}

#[test]
fn a_remote_inside_the_workspace_does_not_count() {
    for sandbox in workspaces() {
        sandbox.sh("git init --bare .jj/copy; jj git remote add copy $PWD/.jj/copy
             echo two > file; jj commit -m two; jj git push --remote copy --named topic=@-");
        assert_finds(&sandbox.observe(&[]), json!([{"kind": "unpushed", "commits": 1}]));
    }
}

#[test]
fn a_workspace_without_work_has_no_commit() {
    for sandbox in workspaces() {
        sandbox.sh("jj new 'root()'");
        assert_finds(&sandbox.observe(&[]), json!([{"kind": "no_commit"}]));
    }
}

#[test]
fn git_is_consulted_in_a_colocated_workspace() {
    let Some(sandbox) = Sandbox::jj(true) else { return };
    sandbox.sh("git revert --no-commit HEAD");
    let mut observed = sandbox.observe(&[]);
    assert_eq!(check(&mut observed, VCS_STATE)["evidence"]["operations"], json!(["revert"]));
    assert_eq!(sandbox.observe(&["--vcs", "git"])["repository"]["vcs"], "git");
}
