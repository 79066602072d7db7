//! Each answer is checked by a real commit in a real worktree.

use std::os::unix::fs::symlink;

use super::*;
use crate::Repo;
use crate::testing::TestRepo;

/// A hook that leaves its own name in the git folder.
fn hook(name: &str) -> String {
    format!("#!/bin/sh\necho {name} > \"$(git rev-parse --git-common-dir)/ran\"\n")
}

fn with_hooks(config: &[(&str, &str)]) -> TestRepo {
    let files =
        TestRepo::new(&[(".githooks/pre-commit", &hook("tracked")), (".gitignore", "ignored\n")]);
    for name in [".git/hooks", "untracked", "ignored"] {
        files.write(&format!("{name}/pre-commit"), &hook(name));
    }
    files.write(".git/included", "[core]\nhooksPath = .githooks\n");
    for (key, value) in config {
        let top = files.path(".").display().to_string();
        files.git(&["config", &key.replace("TOP", &top), &value.replace("TOP", &top)]);
    }
    files
}

#[track_caller]
fn check(files: &TestRepo, expected: Option<HookState>) {
    let repo = files.open();
    let repo = Reader::new(&repo);
    let found = repo.hook(&repo.hooks_folder(Checkout::Worktree, None).unwrap(), "pre-commit");
    assert_eq!(found.as_ref().map(|hook| hook.state), expected);

    files.git(&["worktree", "add", "-q", "-b", STAGE_BRANCH, STAGE_WORKTREE]);
    files.git(&["-C", STAGE_WORKTREE, "commit", "-q", "--allow-empty", "-m", "work"]);
    let ran = std::fs::read_to_string(files.path(".git/ran")).ok().map(|name| hook(name.trim()));
    let running = found.filter(|hook| hook.state == HookState::Runs);
    assert_eq!(running.map(|hook| repo.read(&hook.file).unwrap().text().to_owned()), ran);
}

#[test]
fn the_hooks_path_is_resolved_from_the_worktree() {
    check(&with_hooks(&[]), Some(HookState::Runs));
    for (path, state) in [
        ("./.githooks/", Some(HookState::Runs)),
        ("untracked", Some(HookState::NotCommitted)),
        ("ignored", Some(HookState::Absent)),
        (".git/hooks", Some(HookState::Absent)),
        ("../../ignored", Some(HookState::Runs)),
        ("TOP/ignored", Some(HookState::Runs)),
        ("/dev/null", None),
    ] {
        check(&with_hooks(&[("core.hooksPath", path)]), state);
    }
}

#[test]
fn conditional_includes_are_judged_for_the_stage() {
    for condition in
        ["onbranch:main", "onbranch:loom/", "gitdir:TOP/", "gitdir:TOP/.git", "gitdir/i:WORKTREES/"]
    {
        let key = format!("includeIf.{condition}.path");
        check(&with_hooks(&[(&key, "included")]), Some(HookState::Runs));
    }
}

#[test]
fn the_committed_mode_decides() {
    let files = with_hooks(&[("core.hooksPath", ".githooks")]);
    files.git(&["update-index", "--chmod=-x", ".githooks/pre-commit"]);
    files.git(&["commit", "-q", "--no-verify", "-m", "mode"]);
    check(&files, Some(HookState::NotExecutable));
}

#[test]
fn a_committed_link_runs_its_target() {
    let files = with_hooks(&[("core.hooksPath", "linked")]);
    symlink(".githooks", files.path("linked")).unwrap();
    files.git(&["add", "linked"]);
    files.git(&["commit", "-q", "--no-verify", "-m", "link"]);
    check(&files, Some(HookState::Runs));
}

#[test]
fn a_linked_worktree_reads_a_hook_that_links_into_the_main_checkout() {
    let files = TestRepo::new(&[("check", &hook("linked"))]);
    symlink("../../check", files.path(".git/hooks/pre-commit")).unwrap();
    files.git(&["worktree", "add", "-q", "other"]);
    let repo = Repo::open(files.path("other"));
    let repo = Reader::new(&repo);
    let found = repo.hook(&repo.hooks_folder(Checkout::Worktree, None).unwrap(), "pre-commit");
    assert_eq!(repo.read(&found.unwrap().file).unwrap().text(), hook("linked"));
}

#[test]
fn husky_runs_only_where_its_launchers_are() {
    let files = TestRepo::new(&[(".husky/pre-commit", "true")]);
    files.write(".husky/_/.gitignore", "*");
    files.write(".husky/_/pre-commit", "#!/bin/sh");
    let repo = files.open();
    let repo = Reader::new(&repo);
    let state = |checkout, is_recreated| {
        let folder = repo.hooks_folder(checkout, Some(Path::new(".husky/_"))).unwrap();
        repo.hook(&HooksFolder { is_recreated, ..folder }, "pre-commit").unwrap().state
    };
    assert_eq!(state(Checkout::Worktree, false), HookState::Absent);
    assert_eq!(state(Checkout::Worktree, true), HookState::Runs);
    assert_eq!(state(Checkout::Main, false), HookState::Runs);
}
