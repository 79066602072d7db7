//! The default report.

use super::MAKEFILE;
use crate::support::{LOOM_PLAN, Run, shop};

#[test]
fn a_finding_shows_the_plan_and_the_line_that_fetches() {
    let run = shop("make deps", &[MAKEFILE]).verify_as("human").exits(1);
    let picture = "    ╭─[doc/plans/PLAN-shop.md:12:11]
 11 │       acceptance:
 12 │         - make deps
    ·           ─────────
    ├─[Makefile:2:2]
  2 │     go mod download
    ·     ───────┬───────
    ·            ╰── fetches here
    ╰────
  help: ";
    run.prints("error[registry-unreachable] in stage api\n")
        .prints(picture)
        .prints("PLAN-shop.md fails for the sandbox target: 1 error, 0 warnings; --fix mends 1\n");
}

#[test]
fn a_long_line_is_cut_around_the_finding() {
    let filler = "é".repeat(1000);
    let run = shop(&format!("echo {filler} && go mod download && echo {filler}"), &[]);
    let run = run.verify_as("human").prints("PLAN-shop.md:12:1020]");
    let mut lines = run.stdout.lines().skip_while(|line| !line.starts_with(" 12 │ …é"));
    let (source, underline) = (lines.next().unwrap(), lines.next().unwrap());
    let marked = source.chars().zip(underline.chars()).filter(|&(_, below)| below == '─');
    assert_eq!(marked.map(|(above, _)| above).collect::<String>(), "go mod download");
    assert!(source.ends_with("é…") && source.chars().count() < 200);
}

#[test]
fn findings_are_ordered_by_place_within_a_severity() {
    let repo = shop("make test | tail\n        - go mod download\n      colour: red", &[]);
    let select = "--select=check-cannot-fail,registry-unreachable,unknown-key";
    let report = repo.loom_plan(&["verify", select, "--format=short"]).exits(1).stdout;
    let lines = Vec::from_iter(report.lines().filter_map(|line| line.split(':').nth(1)));
    assert_eq!(lines, ["13", "14", "12"], "{report}");
}

#[test]
fn hints_are_folded_until_asked_for() {
    let config = ("loom-plan.toml", "select = ['network']\nseverity.network = 'hint'");
    let repo = shop("go mod download", &[config]);
    let folded = repo.loom_plan(&["verify"]).prints("1 hint (registry-unreachable); --hints");
    assert_eq!(folded.stdout.lines().count(), 2);
    repo.loom_plan(&["verify", "--hints"]).prints("hint[registry-unreachable] in stage api");
}

#[test]
fn colour_is_off_in_a_pipe_unless_forced_and_can_always_be_refused() {
    let repo = shop("go mod download", &[]);
    let is_colored = |variables: &[&str], flags: &[&str]| {
        let mut command = repo.command(LOOM_PLAN);
        command.arg("verify").args(flags).envs(variables.iter().map(|name| (name, "1")));
        Run::of(&mut command).stdout.contains('\x1b')
    };
    assert!(!is_colored(&[], &[]));
    assert!(is_colored(&["CLICOLOR_FORCE"], &[]));
    assert!(!is_colored(&["CLICOLOR_FORCE", "NO_COLOR"], &[]));
    assert!(!is_colored(&["CLICOLOR_FORCE"], &["--no-color"]));
}

/// Other systems' `script` takes other flags.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_colour_and_lines_that_fit() {
    let repo = shop("go mod download", &[]);
    let in_terminal = |flags: &str| {
        let line = format!("stty rows 24 cols 60; TERM=xterm '{LOOM_PLAN}' verify {flags}");
        Run::of(repo.command("script").args(["-qec", &line, "/dev/null"])).exits(1).stdout
    };
    assert!(in_terminal("").contains("\x1b[31m"));
    let plain = in_terminal("--no-color");
    assert!(plain.lines().all(|line| line.chars().count() <= 60));
}
