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
