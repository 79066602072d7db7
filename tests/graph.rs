//! `loom-plan graph`.

use crate::support::{PLAN, Run, Sandbox, markdown};

fn graph(first_waits_for: &str, format: &str) -> Run {
    let plan = markdown(&format!(
        "loom:
  version: 2
  stages:
    - {{id: web, name: Web, working_dir: ., dependencies: [{first_waits_for}]}}
    - {{id: api, name: 'A \"b\" <c>', working_dir: .}}
    - {{id: end, name: Integration verify, working_dir: ., dependencies: [api, web]}}"
    ));
    Sandbox::folder(&[(PLAN, &plan)]).loom_plan(&["graph", PLAN, "--format", format])
}

#[test]
fn stages_are_listed_by_level() {
    let expected = "Level 0
  api  A \"b\" <c>
  web  Web
Level 1
  end  Integration verify (integration-verify)  <- api, web
";
    assert_eq!(graph("", "text").exits(0).stdout, expected);
}

#[test]
fn mermaid_gets_no_syntax_from_the_plan() {
    let expected = r#"flowchart TD
    s0["api<br>A #34;b#34; #60;c#62;"]
    s1["web<br>Web"]
    s2["end<br>Integration verify"]
    s0 --> s2
    s1 --> s2
"#;
    assert_eq!(graph("", "mermaid").exits(0).stdout, expected);
}

#[test]
fn a_cycle_is_drawn_and_reported() {
    graph("end", "text").exits(1).prints("Blocked by a cycle\n  end").tells("dependency-cycle");
}
