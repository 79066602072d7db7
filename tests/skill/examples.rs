//! Every example verifies, and every command runs.

use std::path::Path;

use pulldown_cmark::{Event, Parser};
use serde_yaml::Value;

use super::{PAGES, fences, fences_in, read};
use crate::support::{LOOM_PLAN, Run, Sandbox, markdown};

const PLAN: &str = "doc/plans/PLAN-add-vat.md";
const PACKAGE: &str = r#"{"scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "3"}}"#;
/// The repository of the main example.
const SHOP: &[(&str, &str)] = &[
    (".gitignore", "node_modules/\n.venv/\n"),
    (".githooks/pre-commit", "#!/bin/sh\ngo run example.com/lint@v1.0.0\n"),
    ("loom-plan.toml", "hooks-path = \".githooks\"\n"),
    ("doc/loom/knowledge/layout.md", "# Layout\n"),
    ("api/go.mod", "module example.com/shop\nrequire example.com/money v1.0.0\n"),
    ("api/order.go", "package main\n\nfunc Total(net int) int { return net }\n"),
    ("web/package.json", PACKAGE),
    ("web/package-lock.json", "{}"),
];
/// The other names in the skill that look like a rule's.
const NOT_RULES: &[&str] = &[
    "cargo-test", "dispute-findings", "go-test", "integration-verify", "knowledge-distill",
    "loom-plan", "needs-person", "post-checkout",
];

fn main_example() -> String {
    fences("markdown").remove(0)
}

#[track_caller]
fn assert_passes(plan: &str) {
    let repo = Sandbox::repo(&[SHOP, &[(PLAN, plan)]].concat());
    for target in ["sandbox", "confined"] {
        let run = repo.loom_plan(&["verify", PLAN, "--strict", "--hints", "--target", target]);
        assert_eq!(run.code, 0, "{target}\n{}\n{plan}", run.stdout);
        assert!(!run.stdout.contains("refused-by-loom"), "{target}\n{}", run.stdout);
    }
}

/// Lays an example's keys over a plan. Stages are matched by id.
fn overlay(plan: &mut Value, example: Value) {
    match (plan, example) {
        (Value::Mapping(plan), Value::Mapping(example)) => {
            for (key, value) in example {
                overlay(plan.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Sequence(items), Value::Sequence(given)) if given[0].get("id").is_some() => {
            for item in given {
                overlay(items.iter_mut().find(|it| it["id"] == item["id"]).unwrap(), item);
            }
        }
        (plan, example) => *plan = example,
    }
}

#[test]
fn every_whole_plan_passes_under_both_targets() {
    let plans = fences("markdown");
    assert!(!plans.is_empty());
    plans.iter().for_each(|plan| assert_passes(plan));
}

#[test]
fn every_yaml_example_passes_as_a_part_of_the_main_one() {
    let whole: Value = serde_yaml::from_str(&fences_in(&main_example(), "yaml")[0]).unwrap();
    let examples = fences("yaml");
    assert!(examples.iter().any(|example| example.contains("provision:")));
    for example in examples {
        let mut plan = whole.clone();
        overlay(&mut plan, serde_yaml::from_str(&example).unwrap());
        assert_passes(&markdown(&serde_yaml::to_string(&plan).unwrap()));
    }
}

#[track_caller]
fn shell(repo: &Sandbox, line: &str) {
    let path = format!("{}:{}", Path::new(LOOM_PLAN).parent().unwrap().display(), env!("PATH"));
    let run = Run::of(repo.command("sh").args(["-c", line]).env("PATH", path));
    assert_eq!(run.code, 0, "{line}\n{}{}", run.stdout, run.stderr);
}

/// `loom` is another project's program.
#[test]
fn every_command_runs_in_order() {
    let (repo, script) = (Sandbox::repo(SHOP), fences("sh").concat());
    assert!(script.starts_with("loom-plan new"));
    for line in script.lines().filter(|line| !line.starts_with("loom ")) {
        shell(&repo, line);
        assert!(repo.path(PLAN).exists());
        repo.write(PLAN, main_example());
    }
}

#[test]
fn every_rule_that_the_prose_names_exists() {
    let repo = Sandbox::folder(&[]);
    let is_rule_like = |code: &str| {
        code.starts_with(|it: char| it.is_ascii_lowercase())
            && code.contains('-')
            && code.chars().all(|it| it.is_ascii_lowercase() || it == '-')
    };
    for page in PAGES.map(read) {
        for event in Parser::new(&page) {
            if let Event::Code(code) = event
                && is_rule_like(&code)
                && !NOT_RULES.contains(&&*code)
            {
                repo.loom_plan(&["explain", &code]).exits(0);
            }
        }
    }
}

#[test]
fn every_command_that_the_prose_names_exists() {
    let repo = Sandbox::folder(&[]);
    for page in PAGES.map(read) {
        for event in Parser::new(&page) {
            match event {
                Event::Code(code) if code.starts_with("loom-plan ") => {
                    shell(&repo, &format!("{code} --help"))
                }
                _ => {}
            }
        }
    }
}
