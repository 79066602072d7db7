//! The inventory and `verify` find the same gaps, and the suggested blocks close them.

use std::collections::HashSet;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::{GO_MODULE, Shop, WEB};
use crate::analysis::GapKind;
use crate::inventory::need::{Phase, WAIVED};
use crate::inventory::{Inventory, Kind, Status};
use crate::testing::seeded;
use crate::{Repo, Target, verify};

const COMMANDS: &[&str] = &[
    "go mod download",
    "go test ./...",
    "go mod download || true",
    "npx knip",
    "cd web && npx eslint .",
    "web/node_modules/.bin/eslint .",
    "cd web && npm ci && npx vitest run",
    "cargo audit",
    "uvx ruff check",
    "curl -fsS https://status.example.com",
    "make lint",
];
const DOMAINS: &[&str] = &["proxy.golang.org", "npm.example.com", "'*.example.com'", "github.com"];
const ENTRIES: &[&str] =
    &["{working_dir: web, command: npm ci}", "{working_dir: ., command: go mod download}"];
const CHECKS: &[&str] = &[
    "acceptance: [{command: '%'}]",
    "before_stage: [{command: '%'}]",
    "after_stage: [{command: '%'}]",
    "wiring_tests: [{name: a, command: '%'}]",
    "dead_code_check: {command: '%'}",
];
const EXTRAS: &[&str] = &[
    "",
    "stage_type: knowledge",
    "sandbox: {network: {allowed_domains: [github.com]}}",
    "sandbox: {command_confinement: inherit}",
];

const INSTALL: &str = "an install";

fn lacks(finding: &crate::Finding) -> impl Iterator<Item = &str> {
    let kinds = [GapKind::Packages, GapKind::Install, GapKind::EarlyInstall];
    let is_install =
        kinds.map(GapKind::id).contains(&finding.rule.id()) && !finding.stages.is_empty();
    finding.hosts.iter().map(String::as_str).chain(is_install.then_some(INSTALL))
}

fn shop() -> Shop {
    let files = [WEB[0], WEB[1], GO_MODULE, ("Makefile", "lint:\n\tgo run example.com/lint@v1\n")];
    Shop::new(&files).with_hook("pre-commit", "bunx prettier --check .")
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn both_find_the_same_gaps(
        commands in [select(COMMANDS), select(COMMANDS)],
        checks in subsequence(CHECKS, 2),
        domains in subsequence(DOMAINS, 0..=3),
        entries in subsequence(ENTRIES, 0..=2),
        extra in select(EXTRAS),
        target in select(&[Target::Sandbox, Target::Confined][..]),
    ) {
        thread_local!(static SHOP: LazyLock<(Shop, Repo)> = LazyLock::new(|| {
            let shop = shop();
            let repo = shop.files.open();
            (shop, repo)
        }));
        let (domains, entries) = (domains.join(", "), entries.join(", "));
        let keys = format!("sandbox: {{network: {{allowed_domains: [{domains}]}}}}\nprovision: [{entries}]");
        let checks = checks.iter().zip(commands).map(|(check, command)| check.replace('%', command) + "\n");
        let stage = checks.collect::<String>() + extra;
        let (inventory, report) = SHOP.with(|it| {
            let (plan, mut config) = (it.0.plan(&keys, &stage), it.0.config.clone());
            config.set_target(target);
            (Inventory::of(&plan, &it.1, &config), verify(&plan, &it.1, &config))
        });

        let needs = &inventory.stages[0].needs;
        let missing = needs.iter().filter(|it| it.status == Status::Missing && it.phase != Phase::Implementation);
        let listed: HashSet<&str> = missing.map(|it| if it.kind == Kind::Install { INSTALL } else { &it.name }).collect();
        let findings = report.findings.iter().filter(|it| it.rule.id() != "stage-network-drops-domains");
        let reported: HashSet<&str> = findings.flat_map(lacks).collect();
        prop_assert!(needs.iter().all(|need| !need.reason.contains(WAIVED)), "{needs:#?}");
        prop_assert_eq!(listed, reported);
    }
}

#[test]
fn what_verify_is_told_to_ignore_is_not_missing() {
    let stage = "acceptance:\n  - go mod download # loom-plan: ignore[registry-unreachable] cached";
    let needs = Shop::new(&[]).needs(Kind::Network, "", stage);
    assert!(needs.contains(&"acceptance proxy.golang.org unknown".to_owned()), "{needs:?}");
}

#[test]
fn the_blocks_close_every_gap_with_the_fewest_domains() {
    let (shop, stage) = (shop(), "acceptance: [go test ./..., cd web && npx eslint .]");
    let blocks = shop.inventory("", stage).blocks;
    assert_eq!(
        blocks,
        "loom:
  sandbox:
    network:
      allowed_domains:
        - npm.example.com
  provision:
    - working_dir: .
      command: go mod download
    - working_dir: web
      command: test ! -e .npmrc && test ! -L .npmrc && npm ci --ignore-scripts
"
    );
    let pasted = blocks.replace("\n  ", "\n").replace("loom:\n", "");
    let amended = shop.under(Target::Confined).inventory(&pasted, stage);
    assert_eq!((amended.count(Status::Missing), amended.blocks), (0, blocks));
}

#[test]
fn a_stage_with_its_own_table_gets_its_own_block() {
    let stage = "acceptance: [curl https://a.example.com]
sandbox: {network: {allowed_domains: [b.example.com, '*.a.example.com'], allow_local_binding: true}}";
    let inventory = Shop::new(&[]).inventory("", stage);
    let own = "- id: work\n      sandbox:\n        network:\n          allowed_domains:\n            - a.example.com\n          allow_local_binding: true\n";
    assert!(inventory.blocks.ends_with(own), "{}", inventory.blocks);
    assert_eq!(inventory.unused_domains, ["b.example.com", "*.a.example.com"]);
}
