//! Everything that a person reads fits the terminal, or `COLUMNS`.

use loom_verify::Rule;
use textwrap::core::display_width;

use crate::support::{LOOM, LOOM_PLAN, PLAN, Run, Sandbox, markdown, shop};

fn at(columns: usize, repo: &Sandbox, program: &str, args: &[&str]) -> String {
    let run = Run::of(repo.command(program).args(args).env("COLUMNS", columns.to_string()));
    assert!(run.code < 2 || args.contains(&"nonsense"), "{run:?}");
    run.stdout + &run.stderr
}

/// Only a word that no line could hold may stick out.
#[track_caller]
fn assert_fits(text: &str, columns: usize) {
    assert!(!text.is_empty());
    for line in text.lines().filter(|line| display_width(line) > columns) {
        assert!(!line.trim().contains(' '), "wider than {columns}:\n{line}\n\nin:\n{text}");
    }
}

/// Long names, wide characters, tabs, control characters, a tall mark and marks far to the right.
fn crowded() -> Sandbox {
    let plan = markdown(
        r#"loom:
  version: 2
  sandbox: {network: {allowed_domains: [docs.example.com, unused.example.com]}}
  stages:
    - {id: storefront-api, name: 在庫と価格を店頭に表示するための長い名前の段階 です, working_dir: ., acceptance: [make deps]}
    - id: storefront-web
      name: The web pages of the storefront, with the cart and the checkout
      working_dir: .
      dependencies: [storefront-api]
      acceptance:
        - echo 在庫と価格を店頭に表示する && curl -f https://status.example.com/在庫と価格を店頭に表示する
        - "echo \e[2J && ./check \"$SHOP_TOKEN\" | tail"
        - |
          curl --fail --silent --show-error --location --retry 3 --output list.json \
            https://prices.example.com/a/long/way/down/to/the/list/of/all/prices.json"#,
    );
    let makefile = "deps:\n\t\t@test -d vendor || echo '\x1b\x1b\x1b fetching them' && sh a.sh\n";
    let package = r#"{"name": "web", "private": true, "scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "3"}}"#;
    Sandbox::repo(&[
        (PLAN, &plan),
        ("Makefile", makefile),
        ("a.sh", "cd . && echo 'a long way to the right of this line' && go mod download\n"),
        ("apps/storefront/web/package.json", package),
    ])
}

#[test]
fn every_report_fits() {
    let repo = crowded();
    for columns in [40, 57, 80] {
        let commands: [&[&str]; 9] = [
            &["verify", "--hints"],
            &["verify"],
            &["inventory"],
            &["graph"],
            &["rules"],
            &["registries"],
            &["--help"],
            &["explain", "network"],
            &["explain", "nonsense"],
        ];
        commands.iter().for_each(|args| assert_fits(&at(columns, &repo, LOOM_PLAN, args), columns));
        assert_fits(&at(columns, &repo, LOOM, &["plan", "verify", PLAN]), columns);
    }
    assert_fits(&at(40, &repo, LOOM_PLAN, &["verify", "--fix"]), 40);
}

#[test]
fn every_explanation_fits() {
    let folder = Sandbox::folder(&[]);
    for rule in Rule::all() {
        assert_fits(&at(60, &folder, LOOM_PLAN, &["explain", rule.id()]), 60);
    }
}

#[test]
fn what_programs_read_is_not_wrapped() {
    let repo = crowded();
    for args in [
        ["verify", "--format=short"],
        ["verify", "--format=github"],
        ["inventory", "--format=markdown"],
        ["graph", "--format=mermaid"],
    ] {
        assert!(at(40, &repo, LOOM_PLAN, &args).starts_with(&repo.loom_plan(&args).stdout));
    }
}

#[test]
fn a_command_stays_on_one_line_if_it_can() {
    let repo = shop("go mod download -x", &[]);
    for columns in 40..60 {
        let report = at(columns, &repo, LOOM_PLAN, &["verify"]);
        assert!(report.contains("`go mod download"), "{report}");
        let is_whole = |line: &str| line.matches('`').count().is_multiple_of(2);
        assert!(report.lines().all(is_whole), "{report}");
    }
}

#[test]
fn a_suggested_command_is_printed_once() {
    let package = r#"{"scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "3"}}"#;
    let repo = shop("make", &[("package.json", package), ("package-lock.json", "{}")]);
    let report = repo.loom_plan(&["verify", "--select=js-package-unprovisioned"]).exits(1).stdout;
    assert!(report.matches("npm ci").count() == 1 && report.contains("   fix: "), "{report}");
}

#[test]
fn the_inventorys_blocks_mean_the_same_when_folded() {
    let commands = [
        "test ! -e .npmrc && test ! -L .npmrc && npm ci --ignore-scripts --no-audit --no-fund",
        "echo 'a: b' - ! & * \"quoted\" # and a comment that is long enough to be folded: yes",
        "echo 'two  spaces' stay two spaces, however long the line that they stand in may be",
        "printf 'a\\ b'\n\techo the second line, which is long enough to be folded as well \\ ",
    ];
    let entries = commands.map(|it| serde_json::json!({"working_dir": ".", "command": it}));
    let repo = shop("go mod download", &[]);
    let provision = format!("version: 2\n  provision: {}", serde_json::json!(entries));
    repo.write(PLAN, repo.read(PLAN).replace("version: 2", &provision));
    let blocks = |columns| {
        let table = at(columns, &repo, LOOM_PLAN, &["inventory"]);
        let yaml = table.split("would do\n").nth(1).unwrap().split("\n\n").next().unwrap();
        serde_yaml::from_str::<serde_yaml::Value>(yaml).unwrap()
    };
    let whole = blocks(1000);
    assert_eq!(whole["loom"]["provision"][1]["command"], commands[1]);
    for columns in [40, 47, 53, 80] {
        assert_eq!(blocks(columns), whole, "at {columns} columns");
    }
}
