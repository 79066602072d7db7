//! What the product says about itself: the subcommands that list and explain, and `docs/rules.md`.

use std::fs;

use loom_verify::{Config, Rule};
use serde_json::json;

use crate::support::{Run, Sandbox};

const RULES_PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/rules.md");
const INTRODUCTION: &str = "# Rules

<!-- Generated from the rules' source by `UPDATE_GENERATED=1 cargo test rules_page`. -->

`loom-plan explain RULE` prints an entry of this page. The severity is the gravest that a rule \
reports by default; [the configuration](configuration.md) can change it. Examples show only the \
keys that matter.
";

fn rules_page() -> String {
    let rules: Vec<&Rule> = Rule::all().collect();
    let mut page = INTRODUCTION.to_owned();
    page.push_str("\n| Rule | Group | Severity | Fix | Finds |\n| --- | --- | --- | --- | --- |\n");
    page.extend(Rule::all().map(row));
    for group in rules.chunk_by(|a, b| a.group() == b.group()) {
        page.push_str(&format!("\n## Group `{}`\n", group[0].group()));
        page.extend(group.iter().copied().map(section));
    }
    page
}

fn row(rule: &Rule) -> String {
    let (id, fix) = (rule.id(), if rule.is_fixable() { "yes" } else { "" });
    let summary = rule.summary().replace('|', "\\|");
    format!("| [`{id}`](#{id}) | {} | {} | {fix} | {summary} |\n", rule.group(), rule.severity())
}

fn section(rule: &Rule) -> String {
    format!("\n### {}\n\n{}.\n\n{}\n", rule.id(), rule.summary(), rule.documentation().trim_end())
}

#[test]
fn the_rules_page_is_current() {
    if std::env::var_os("UPDATE_GENERATED").is_some_and(|value| value == "1") {
        fs::write(RULES_PAGE, rules_page()).unwrap();
    }
    let is_current = fs::read_to_string(RULES_PAGE).is_ok_and(|page| page == rules_page());
    assert!(is_current, "docs/rules.md is stale: run `UPDATE_GENERATED=1 cargo test rules_page`");
}

#[test]
fn rules_are_listed_and_explained() {
    let (folder, rule) = (Sandbox::folder(&[]), Rule::find("registry-unreachable").unwrap());
    let listed = folder.loom_plan(&["rules", "--format=json"]).exits(0).json();
    let entry = json!({
        "id": rule.id(), "group": "network", "severity": "error",
        "summary": rule.summary(), "fixable": true,
    });
    assert!(listed.as_array().unwrap().contains(&entry));
    folder.loom_plan(&["rules"]).exits(0).prints(rule.summary());
    folder.loom_plan(&["explain", rule.id()]).exits(0).prints(&rule.documentation());
    folder.loom_plan(&["explain", "network"]).exits(0).prints(rule.id());
    folder.loom_plan(&["explain", "registry-unreachble"]).exits(2).tells(rule.id());
}

#[test]
fn a_half_remembered_rule_gets_the_names_near_it() {
    let explain = |name| Sandbox::folder(&[]).loom_plan(&["explain", name]).exits(2);
    explain("unreachable").tells("`registry-unreachable`").tells("`network-unreachable`");
    explain("Unreachable_Registry").tells("did you mean `registry-unreachable`?");
    explain("unprov").tells("`js-package-unprovisioned`");
    for name in ["zebra", "", "-"] {
        explain(name).tells("`loom-plan rules` lists them");
    }
}

#[test]
fn registries_follow_the_config() {
    let repo = Sandbox::repo(&[("loom-plan.toml", "registries.go = 'https://go.example.com/a'")]);
    let listed = repo.loom_plan(&["registries", "--format=json"]).exits(0).json();
    let (_, npm) = Config::default().registries().iter().find(|(name, _)| *name == "npm").unwrap();
    assert_eq!((&listed["go"], &listed["npm"]), (&json!(["go.example.com"]), &json!(npm)));
    repo.loom_plan(&["registries"]).exits(0).prints(" go.example.com\n");
}

#[test]
fn bash_completes_a_flag() {
    let folder = Sandbox::folder(&[]);
    let script = folder.loom_plan(&["completions", "bash"]).exits(0).stdout
        + "COMP_WORDS=(loom-plan verify --uns) COMP_CWORD=2
           $(complete -p loom-plan | grep -o '_loom[^ ]*') loom-plan --uns verify; echo $COMPREPLY";
    let run = Run::with_input(&mut folder.command("bash"), script.as_bytes());
    assert_eq!(run.stdout, "--unsafe-fixes\n", "{}", run.stderr);
}
