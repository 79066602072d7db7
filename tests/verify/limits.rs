//! Plans that are built to use up the memory: each gets an answer under a cap, and says what it left.

use crate::support::{LOOM_PLAN, PLAN, Run, Sandbox, plan_running, shop};

fn under_a_cap(repo: &Sandbox) -> Run {
    within_megabytes(repo, 512, "short")
}

fn within_megabytes(repo: &Sandbox, cap: usize, format: &str) -> Run {
    let script = format!(r#"ulimit -v {} && exec "$0" verify --strict "$@""#, cap << 10);
    Run::of(repo.command("sh").args(["-c", &script, LOOM_PLAN, PLAN, "--format", format])).exits(1)
}

/// A fifth of the 20,000 that must fit in 512 MB, which the benchmarks run.
#[test]
fn thousands_of_faulty_commands_are_reported_as_json_and_as_sarif() {
    let commands = Vec::from_iter((0..4000).map(|n| format!("npx t{n} | tail")));
    let repo = Sandbox::repo(&[(PLAN, &plan_running(&commands.join("\n        - ")))]);
    for (format, key) in [("json", "rule"), ("sarif", "ruleId")] {
        let report = within_megabytes(&repo, 128, format).stdout;
        assert_eq!(report.matches(&format!(r#""{key}": "check-cannot-fail""#)).count(), 4000);
        assert!(report.ends_with("]\n}\n"), "{format}");
    }
}

#[test]
fn a_script_of_too_many_words_is_left_unread() {
    let repo = shop("sh long.sh", &[("long.sh", &"a|".repeat(400_000))]);
    under_a_cap(&repo).prints("it has more than 250000 words and operators");
}

#[test]
fn scripts_that_are_too_long_together_are_left_unread() {
    let script = format!("f() {{ {} }}", "a;".repeat(100_000));
    let repo = shop("sh 1; sh 2; sh 3", &["1", "2", "3"].map(|name| (name, &*script)));
    under_a_cap(&repo).prints("`3` was left out");
}

#[test]
fn a_plan_of_too_many_values_is_left_unread() {
    let repo = shop(&format!("[{}]", "a,".repeat(400_000)), &[]);
    under_a_cap(&repo).prints("it has more than 150000 values");
}

#[test]
fn commands_that_together_cost_too_much_are_named_once() {
    let costly =
        "for a in 1 2 3 4 5 6 7 8; do ".repeat(6) + "b=$a; " + &"done; ".repeat(6) + "make";
    let plan = plan_running(&costly);
    let line = plan.lines().find(|line| line.contains(&costly)).unwrap();
    let repo = Sandbox::repo(&[(PLAN, &plan.replace(line, &[line; 100].join("\n")))]);
    let report = under_a_cap(&repo).stdout;
    assert_eq!(
        report.matches("this command and all later ones were not checked").count(),
        1,
        "{report}"
    );
    assert!(!report.contains("iv-without-full-suite"), "{report}");
}

const FETCH: &str = "curl -f https://status.example.com";

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

#[track_caller]
fn is_followed_to_its_end(command: &str, name: &str, text: String) {
    let report = under_a_cap(&shop(command, &[(name, &text)])).stdout;
    assert!(report.contains("status.example.com") && !report.contains("not-checked"), "{report}");
}

#[test]
fn a_makefile_of_nearly_a_mebibyte_is_followed() {
    let appends = lines(12_000, |n| format!("OBJS += src/file{n}.o"));
    let rules = lines(12_000, |n| format!("src/file{n}.o: src/file{n}.c $(HEADERS)"));
    let goal = format!("lint: $(filter-out $(OBJS:.o=.a),$(OBJS))\n\t{FETCH}\n");
    is_followed_to_its_end("make lint", "Makefile", appends + &rules + &goal);
}

#[test]
fn hundreds_of_rules_may_name_a_long_list() {
    let headers = lines(500, |n| format!("HEADERS += $(srcdir)/Include/internal/header{n}.h"));
    let rules = lines(800, |n| format!("file{n}.o: $(HEADERS)"));
    is_followed_to_its_end(
        "make",
        "Makefile",
        format!("{headers}all: file1.o\n\t{FETCH}\n{rules}"),
    );
}

#[test]
fn a_shell_library_of_nearly_a_mebibyte_is_followed() {
    let library = lines(14_000, |n| {
        format!("step_{n}() {{\n  echo \"this is step number {n} of $total\" >&2\n}}")
    });
    is_followed_to_its_end("sh lib.sh", "lib.sh", library + FETCH);
}

#[test]
fn thousands_of_conditional_assignments_are_followed() {
    let settings = lines(3000, |n| format!("if [ -f f{n} ]; then export V{n}=a; fi"));
    is_followed_to_its_end("sh a.sh", "a.sh", format!("set -e\n{settings}{FETCH}"));
}

#[test]
fn a_loop_over_hundreds_of_scripts_is_followed() {
    let repo = shop(r#"for f in checks/*; do sh "$f" || exit 1; done"#, &[]);
    for n in 0..200 {
        repo.write(&format!("checks/{n}.sh"), if n == 99 { FETCH } else { "true" });
    }
    repo.commit();
    under_a_cap(&repo).prints("status.example.com");
}

#[test]
fn a_long_hook_is_cut_short_for_thousands_of_stages() {
    let stages = lines(3000, |n| {
        format!("    - {{id: s{n}, name: S, working_dir: ., acceptance: [test -s a]}}")
    });
    let plan = plan_running("make").replacen("  stages:\n", &format!("  stages:\n{stages}"), 1);
    let hook = lines(1000, |n| format!("curl -f https://h{n}.example.com"));
    let repo = Sandbox::repo(&[(PLAN, &plan)]);
    repo.write(".git/hooks/pre-commit", format!("#!/bin/sh\n{hook}"));
    under_a_cap(&repo).prints("h0.example.com").prints("which is too many for 300");
}
