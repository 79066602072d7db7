//! Odd, broken and hostile checkouts: no hang, no silent pass, and nothing run.

use std::fs;

use super::MAKEFILE;
use crate::support::{LOOM_PLAN, PLAN, Run, Sandbox, shop};

const SCRIPT: &str = "scripts/test.sh";

fn scripted() -> Sandbox {
    shop("./scripts/test.sh", &[(SCRIPT, "#!/bin/sh\ntest -s out\n")])
}

fn strictly(repo: &Sandbox) -> Run {
    repo.loom_plan(&["verify", PLAN, "--strict"])
}

fn make_fifo(repo: &Sandbox, path: &str) {
    fs::remove_file(repo.path(path)).ok();
    Run::of(repo.command("mkfifo").arg(path)).exits(0);
}

#[test]
fn a_fifo_is_named_and_never_opened() {
    for (path, code) in [(SCRIPT, 1), (PLAN, 1), (".gitignore", 1), ("loom-plan.toml", 2)] {
        let repo = scripted();
        make_fifo(&repo, path);
        let run = strictly(&repo).exits(code);
        assert!((run.stdout + &run.stderr).contains("is not a regular file"), "{path}");
    }
}

#[test]
fn a_symlink_loop_is_named() {
    let repo = scripted();
    strictly(&repo).exits(0);
    repo.link(SCRIPT, "test.sh");
    strictly(&repo).exits(1).prints("`scripts/test.sh` cannot be read");
    repo.link(PLAN, "PLAN-shop.md");
    repo.loom_plan(&["verify"]).exits(1).prints("the plan cannot be read");
}

#[test]
fn a_link_out_of_the_repository_is_not_followed() {
    let repo = scripted();
    repo.write("../private.sh", "#!/bin/sh\ncurl private.example.com\n");
    repo.link(SCRIPT, "../../private.sh");
    let run = strictly(&repo).exits(1).prints("links to a file outside the repository");
    assert!(!run.stdout.contains("private.example.com"));
}

#[test]
fn a_sparse_checkout_says_what_it_lacks() {
    let repo = scripted();
    repo.git(&["sparse-checkout", "set", "doc"]);
    strictly(&repo).exits(1).prints("`scripts/test.sh` is committed but not checked out");
}

#[test]
fn a_file_with_a_merge_conflict_is_named() {
    let conflict = "#!/bin/sh\n<<<<<<< HEAD\ntrue\n=======\nfalse\n>>>>>>> b\n";
    for (entry, path) in
        [("./scripts/test.sh", SCRIPT), ("make", "Makefile"), ("npm t", "package.json")]
    {
        let run = strictly(&shop(entry, &[(path, conflict)]));
        run.exits(1).prints(&format!("`{path}` has a merge conflict on line 2"));
    }
}

#[test]
fn a_git_that_is_missing_or_refuses_is_named_and_the_rest_is_checked() {
    let repo = shop("make deps", &[MAKEFILE]);
    for (variable, value, cause) in [
        ("PATH", "", "git could not be started"),
        ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1", "dubious ownership"),
    ] {
        let run = Run::of(repo.command(LOOM_PLAN).arg("verify").env(variable, value));
        run.exits(1).prints(cause).prints("registry-unreachable");
    }
}

#[test]
fn it_works_from_a_hook_in_a_linked_worktree() {
    let repo = shop("make deps", &[MAKEFILE]);
    let expected = repo.verify_as("short").stdout;
    repo.git(&["worktree", "add", "--quiet", "../linked"]);
    let hook = format!(
        "#!/bin/sh\ntest \"$GIT_DIR\" && test \"$GIT_INDEX_FILE\" || exit 0\n\
         exec '{LOOM_PLAN}' verify --format short\n"
    );
    repo.write(".git/hooks/pre-commit", hook);
    let commit = ["-C", "../linked", "commit", "--all", "--allow-empty", "--message=Work"];
    assert_eq!(Run::of(repo.command("git").args(commit)).exits(1).stderr, expected);
}

#[test]
fn another_repositorys_variables_are_disregarded() {
    let (repo, other) = (scripted(), Sandbox::repo(&[]));
    fs::remove_file(repo.path(SCRIPT)).unwrap();
    let mut command = repo.command(LOOM_PLAN);
    command.env("GIT_DIR", other.path(".git")).env("GIT_INDEX_FILE", other.path(".git/index"));
    Run::of(command.arg("verify")).prints("is committed but not checked out");
}

#[test]
fn a_hostile_checkout_gets_nothing_run() {
    let repo = shop("make; just; npm test; ./trap; echo $(./trap); go mod download", &[]);
    let trap = repo.path("trap").display().to_string();
    let script = format!("#!/bin/sh\ntouch '{}'\n", repo.path("../ran").display());
    repo.write("trap", &script);
    repo.write("Makefile", "X := $(shell ./trap)\nall:\n\t./trap $(X)\n");
    repo.write("justfile", "x := `./trap`\nall:\n  ./trap {{x}}\n");
    repo.write("package.json", r#"{"scripts": {"test": "./trap"}}"#);
    repo.write(".gitattributes", "* filter=trap diff=trap\n");
    repo.commit();
    for hook in ["pre-commit", "post-checkout", "post-index-change", "reference-transaction"] {
        repo.write(&format!(".git/hooks/{hook}"), &script);
    }
    let keys = "core.fsmonitor core.pager core.sshCommand diff.external diff.trap.textconv \
                filter.trap.clean filter.trap.smudge pager.ls-files";
    keys.split(' ').for_each(|key| drop(repo.git(&["config", key, &trap])));
    repo.write("loom-plan.toml", "");

    repo.loom_plan(&["verify", "--fix"]).prints("Allow proxy.golang.org");
    assert!(!repo.path("../ran").exists());
    repo.git(&["status"]);
    assert!(repo.path("../ran").exists(), "the traps were not set");
}
