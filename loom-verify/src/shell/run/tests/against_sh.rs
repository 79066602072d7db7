//! Generated commands, traced and then run by a real `sh` with a stub for `get`.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::testing::{TestRepo, seeded};

/// Notes its first argument, and fails if the bit of that number is set in `$FAILING`.
const STUB: &str = "#!/bin/sh\necho \"$1\" >> \"$LOG\"\nexit $((FAILING >> $1 % 30 & 1))\n";

/// Each `#` becomes a number of its own.
const LEAVES: &[&str] = &[
    "get #", "get # 2>&1", "2>/dev/null \\get #", "A=1 'get' #", "env -u B timeout 9 get #",
    "command get #", "exec get #", "R=get; $R #", "${UNSET:-get} #", "echo get #",
    "echo 'get #' | sh", "echo \"`get #`\"", "echo # | xargs get", "v=$(get #)", "true", "false",
    "exit 0", "exit 1", "exit", "set -e", "v=1", "[ \"$v\" = 1 ]", "test $? -eq 0",
];

/// `@` and `%` stand for commands, and `~` for the first of them in quotes.
const FORMS: &[&str] = &[
    "@; %",
    "@\n%",
    "@ && %",
    "@ || %",
    "{ @; } >/dev/null | { %; }",
    "{ @; } | tail -n 1; %",
    "! { @; }",
    "(@) && %",
    "( @ ); %",
    "if @; then %; fi",
    "if ! { @; }; then :; else %; fi",
    "for x in a b; do @; done",
    "while @; do %; break; done",
    "case a in b) @;; a|c) %;; esac",
    "f#() { @; }; %",
    "g() { @; }; g || %",
    "v=$( @ ); %",
    "echo \"$( @ )\"; %",
    "sh -c ~ && %",
    "eval ~",
    "{ cat <<E; } && %\n$(get #)\nget #\nE\n:",
];

fn commands(leaves: Vec<&'static str>) -> impl Strategy<Value = String> {
    let grown = select(leaves).prop_map(str::to_owned).prop_recursive(3, 8, 2, |inner| {
        (select(FORMS), inner.clone(), inner).prop_map(|(form, one, other)| {
            let fill = |letter| match letter {
                '@' => one.clone(),
                '%' if form.contains("<<") => "get #".to_owned(),
                '%' => other.clone(),
                '~' => format!("'{}'", one.replace('\'', "'\\''")),
                letter => letter.to_string(),
            };
            form.chars().map(fill).collect()
        })
    });
    grown.prop_map(|command| {
        let mut parts = command.split('#');
        let first = parts.next().unwrap().to_owned();
        (1..).zip(parts).fold(first, |text, (number, part)| format!("{text}{number}{part}"))
    })
}

/// Whether `command` succeeds, and the numbers that the stub was run with.
fn really(command: &str, failing: u32, folder: &TestRepo) -> (bool, BTreeSet<String>) {
    folder.write("log", "");
    let output = std::process::Command::new("sh")
        .args(["-c", command])
        .current_dir(folder.path("."))
        .env_clear()
        .env("PATH", format!("{}:/usr/bin:/bin", folder.path("bin").display()))
        .env("LOG", folder.path("log"))
        .env("FAILING", failing.to_string())
        .output()
        .unwrap();
    let log = std::fs::read_to_string(folder.path("log")).unwrap();
    (output.status.success(), log.lines().map(str::to_owned).collect())
}

fn numbers(trace: &Trace) -> BTreeSet<String> {
    gets(trace).map(|get| get.args()[0].text.to_string()).collect()
}

#[test]
fn all_that_sh_runs_is_traced() {
    let folder = TestRepo::new(&[("bin/get", STUB)]);
    proptest!(seeded(150), |(command in commands(LEAVES.to_vec()), failing: u32)| {
        let (_, run) = really(&command, failing, &folder);
        prop_assert!(run.is_subset(&numbers(&traced(&command))), "sh ran {run:?}");
    });
}

/// With no test of a variable, each traced call is reached by some choice of statuses.
#[test]
fn all_that_is_traced_can_be_run_by_sh() {
    let folder = TestRepo::new(&[("bin/get", STUB)]);
    let is_exact = |leaf: &&str| {
        !["[", "test", "set", "exit", "timeout", "xargs"].iter().any(|it| leaf.contains(it))
    };
    let leaves = LEAVES.iter().copied().filter(is_exact).collect();
    let short = commands(leaves).prop_filter("few calls", |command| !command.contains('5'));
    proptest!(seeded(60), |(command in short)| {
        let traced = numbers(&traced(&command));
        let mut run = BTreeSet::new();
        for failing in (0..32).step_by(2) {
            if run != traced || failing == 0 {
                run.extend(really(&command, failing, &folder).1);
            }
        }
        prop_assert_eq!(run, traced);
    });
}

#[test]
fn getopts_reads_a_command_line_as_sh_does() {
    let folder = TestRepo::new(&[("bin/get", "#!/bin/sh\necho \"$1\" >> \"$LOG\"\n")]);
    let words = select(&["-a", "-b", "-ab", "-c", "-cx", "-acb", "-z", "--", "-", "x"][..]);
    proptest!(seeded(60), |(words in prop::collection::vec(words, 0..5))| {
        let command = format!(
            "set -- {} y; while getopts abc: o; do case $o in c) get \"c=$OPTARG\";; \
             *) get \"o=$o\";; esac; done; shift $((OPTIND - 1)); get \"rest=$*\"",
            words.join(" ")
        );
        prop_assert_eq!(numbers(&traced(&command)), really(&command, 0, &folder).1);
    });
}

#[test]
fn a_command_that_is_said_not_to_fail_never_does() {
    let folder = TestRepo::new(&[("bin/get", STUB)]);
    let blind = commands(LEAVES.to_vec())
        .prop_filter("can fail", |command| traced(command).review.cannot_fail.is_some());
    proptest!(seeded(100), |(command in blind, some: u32)| {
        for failing in [0, u32::MAX, some, !some] {
            prop_assert!(really(&command, failing, &folder).0, "fails with {failing:b}");
        }
    });
}
