//! What `observe` lists beside the work that is being parked.

use serde_json::{Value, json};

use crate::support::documents::{TREE, check};
use crate::support::sandbox::{Sandbox, assert_finds};

fn every_backend() -> impl Iterator<Item = Sandbox> {
    [Some(Sandbox::git()), Sandbox::jj(false), Sandbox::jj(true)].into_iter().flatten()
}

/// Just these are listed, and they do not stop a park.
#[track_caller]
fn assert_lists(sandbox: &Sandbox, expected: Value) {
    let observed = sandbox.observe(&[]);
    assert_finds(&observed, json!([]));
    assert_eq!(observed["local_only"], expected);
}

fn ignored(paths: &[&str]) -> Value {
    paths.iter().map(|path| json!({"kind": "ignored", "path": path})).collect()
}

#[test]
fn a_pushed_checkout_lists_nothing() {
    for sandbox in every_backend() {
        assert_lists(&sandbox, json!([]));
    }
}

#[test]
fn stashes_are_listed_under_git_and_jj() {
    for sandbox in [Some(Sandbox::git()), Sandbox::jj(true)].into_iter().flatten() {
        sandbox.sh("for n in 1 2; do echo $n > file; git stash store -m $n $(git stash create)
                    git checkout file; done");
        let stash = |n, message| json!({"kind": "stash", "name": n, "message": message});
        assert_lists(&sandbox, json!([stash("stash@{0}", "2"), stash("stash@{1}", "1")]));
    }
}

#[test]
fn branches_and_tags_are_listed_only_for_commits_that_no_remote_has() {
    let sandbox = Sandbox::git_after(
        "git branch merged; git tag released
         git switch -c shared; git commit --allow-empty -m shared; git push origin shared:renamed
         git switch -c side; git commit --allow-empty -m a; git commit --allow-empty -m b
         git switch --detach main; git commit --allow-empty -m c; git tag -am idea idea
         git switch main",
    );
    let side = json!({"kind": "unpushed_branch", "branch": "side", "commits": 2});
    assert_lists(&sandbox, json!([side, {"kind": "unpushed_tag", "tag": "idea"}]));
}

#[test]
fn jj_bookmarks_and_nameless_heads_are_listed_once() {
    for sandbox in [false, true].into_iter().filter_map(Sandbox::jj) {
        sandbox.sh("touch a; jj bookmark create side; jj new main; touch b; jj status");
        let nameless = sandbox.sh("jj log -r @ --no-graph -T change_id; jj new main");
        let branch = |name: &str| json!({"kind": "unpushed_branch", "branch": name, "commits": 1});
        assert_lists(&sandbox, json!([branch(&nameless), branch("side")]));
    }
}

#[test]
fn a_git_branch_that_jj_has_not_imported_is_listed() {
    let Some(sandbox) = Sandbox::jj(true) else { return };
    sandbox.sh("git branch side $(git commit-tree -p HEAD -m work HEAD^{tree})");
    assert_lists(&sandbox, json!([{"kind": "unpushed_branch", "branch": "side", "commits": 1}]));
}

#[test]
fn other_worktrees_are_listed_if_they_hold_work() {
    let sandbox = Sandbox::git_after(
        "echo .trees > .git/info/exclude; git config status.showUntrackedFiles no
         for name in clean dirty detached gone; do git worktree add --detach .trees/$name; done
         touch .trees/dirty/new; git -C .trees/detached commit --allow-empty -m work
         rm -r .trees/gone",
    );
    let path = |name| sandbox.path("work/.trees").join(name);
    assert_lists(
        &sandbox,
        json!([
            {"kind": "unpushed_worktree", "path": path("detached"), "commits": 1},
            {"kind": "dirty_worktree", "path": path("dirty")},
        ]),
    );
}

#[test]
fn other_jj_workspaces_are_listed_if_they_hold_work() {
    for sandbox in [false, true].into_iter().filter_map(Sandbox::jj) {
        sandbox.sh("jj workspace add ../clean; jj workspace add '../dirty one'
                    echo two > '../dirty one/file'");
        assert_lists(
            &sandbox,
            json!([{"kind": "dirty_worktree", "path": sandbox.path("dirty one")}]),
        );
    }
}

#[test]
fn a_worktree_that_cannot_be_read_is_listed_as_unknown() {
    let sandbox = Sandbox::git_after(
        "git worktree add ../linked; echo garbage > .git/worktrees/linked/index",
    );
    let observed = sandbox.observe(&[]);
    assert_finds(&observed, json!([]));
    assert_eq!(observed["local_only"][0]["kind"], "unknown");
}

#[test]
fn ignored_files_are_listed_unless_they_are_build_output() {
    for sandbox in every_backend() {
        sandbox.sh(
            "mkdir -p ~/.config/git notes empty node_modules/a env objects cache src/__pycache__
             printf '%s\\n' .env notes empty node_modules env objects __pycache__ '*.o' dist \\
                 > ~/.config/git/ignore
             touch .env notes/idea.md node_modules/a/index.js env/pyvenv.cfg objects/a.o main.o
             touch src/__pycache__/a cache/CACHEDIR.TAG cache/entry; echo '*' > cache/.gitignore
             git init dist",
        );
        assert_lists(&sandbox, ignored(&[".env", "dist/", "notes/"]));
    }
}

#[test]
fn a_tracked_folder_is_not_build_output_by_its_name() {
    let sandbox = Sandbox::git_after(
        "mkdir build; echo '*.key' > build/.gitignore; git add build; git commit -m build; git push
         touch build/signing.key",
    );
    assert_lists(&sandbox, ignored(&["build/signing.key"]));
}

#[test]
fn ignored_files_in_a_submodule_are_listed() {
    let sandbox = Sandbox::git_after(
        "git submodule add ~/origin.git lib; git commit -m lib; git push
         echo .env > .git/modules/lib/info/exclude; touch lib/.env",
    );
    let finding = ignored(&[".env"])[0].take();
    assert_lists(&sandbox, json!([{"kind": "nested", "path": "lib", "finding": finding}]));
}

#[test]
fn the_report_names_them_and_the_receipt_only_counts_them() {
    let sandbox = Sandbox::git_after(
        "echo two > file; git stash -m idea; echo .env > .git/info/exclude; touch .env",
    );
    let expected = "
The current work is committed, and pushed as of the last fetch.

Also only on this disk:
  stash: stash@{0} (On main: idea)
  ignored: .env
";
    let report = sandbox.report(&[]);
    assert!(report.contains(expected), "{report}");

    let mut observed = sandbox.observe(&[]);
    assert!(!observed["checks"].to_string().contains(".env"));
    let detail = check(&mut observed, TREE)["evidence"]["detail"].take();
    assert!(detail.as_str().unwrap().contains("not preserved: 2 more"), "{detail}");
}
