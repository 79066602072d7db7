//! Following the scripts of a repository.

use super::*;
use crate::testing::TestRepo;

const TASKS: &str = "#!/usr/bin/env bash\ncase $1 in lint) get lint;; install) get install;; esac";

#[test]
fn scripts_are_followed_however_they_are_started() {
    let files = TestRepo::new(&[
        ("tools/tasks.sh", TASKS),
        ("tools/plain", "get plain"),
        ("tools/tool.py", "#!/usr/bin/env python3\nget"),
        ("tools/binary", "\0\nget"),
        ("tools/lib.sh", "R=get; f() { $R f; }; return; get never"),
        ("node_modules/.bin/tool", "#!/bin/sh\nget"),
        ("steps/1.sh", "get 1"),
        ("steps/2.sh", "get 2"),
    ]);
    let repo = files.open();
    let rows = [
        ("tools/tasks.sh lint", "get lint"),
        ("cd tools && bash -e tasks.sh install", "get install"),
        ("env tools/tasks.sh \"$X\"", "get lint; get install"),
        ("PATH=$PWD/tools:$PATH tasks.sh lint", "get lint"),
        (
            "./tools/plain; sh < tools/plain; cat tools/plain | sh",
            "get plain; get plain; get plain",
        ),
        (". tools/lib.sh; f; $R a", "get f; get a"),
        ("for step in steps/*.sh; do sh \"$step\"; done", "get 1; get 2"),
        (
            "tools/tool.py; tools/binary; node_modules/.bin/tool; sh -n tools/plain; cat tools/plain",
            "",
        ),
    ];
    check(&rows, |command| lines(&traced_in(&repo, command)));
}

#[test]
fn a_script_finds_its_neighbours() {
    let folders = [
        "$(dirname \"$0\")",
        "${0%/*}",
        "$(cd -- \"$(dirname -- \"${BASH_SOURCE[0]}\")\" &>/dev/null && pwd -P)",
        "$(CDPATH= cd \"$(dirname \"${BASH_SOURCE[0]:-$0}\")/..\"; pwd)/tools",
        "$(dirname \"$(readlink -f \"$0\")\")",
        "$(realpath tools)",
        "$(git rev-parse --show-toplevel 2>/dev/null || pwd)/tools",
    ];
    let files = TestRepo::new(&[("tools/b.sh", "get")]);
    for folder in folders {
        files.write("tools/a.sh", &format!("here=\"{folder}\"\ncd /\n. \"$here/b.sh\""));
        assert_eq!(lines(&traced_in(&files.open(), "bash tools/a.sh")), "get", "{folder}");
    }
}

#[test]
fn the_trail_leads_from_the_first_script() {
    let files =
        TestRepo::new(&[("a.sh", "x; sh b.sh"), ("b.sh", "get"), ("lib.sh", "f() { get; }")]);
    let repo = files.open();
    let trail = |command: &str| {
        let trace = traced_in(&repo, command);
        let get = gets(&trace).next().unwrap();
        let steps = get.trail.iter().map(|it| format!("{} > {} ", it.place.text(), it.callee));
        steps.chain([format!("{:?}", get.failure)]).collect()
    };
    let rows = [
        ("y && ./a.sh 1 || true", "./a.sh 1 > `a.sh` sh b.sh > `b.sh` Excused"),
        (". ./lib.sh; f 1", "f 1 > the function `f` Noticed"),
    ];
    check(&rows, trail);
}

#[test]
fn a_cycle_ends_quietly() {
    let files = TestRepo::new(&[("a.sh", "./b.sh; . ./a.sh; get"), ("b.sh", "./a.sh")]);
    let trace = traced_in(&files.open(), "./a.sh");
    assert_eq!((lines(&trace).as_str(), trace.untraced.len()), ("get", 0));
}
