//! The needs of checks, provision entries and hooks.

use super::{GO_MODULE, GO_PROXY, Shop, WEB};
use crate::Target;
use crate::inventory::Kind;

#[test]
fn a_host_is_judged_in_each_phase() {
    let shop = Shop::new(&[GO_MODULE, ("tax_test.go", "")])
        .with_hook("post-checkout", "curl https://assets.example.com")
        .with_hook("pre-commit", "npx knip");
    let plan = "provision: [{working_dir: ., command: go mod download}]";
    let stage = "before_stage: [{command: 'curl https://up.example.com'}]
acceptance: [go test ./...]
after_stage: [{command: cargo audit}]";
    assert_eq!(
        shop.needs(Kind::Network, plan, stage),
        [
            "checkout assets.example.com allowed",
            "before_stage up.example.com allowed",
            "provision proxy.golang.org provisioned",
            "commit_hook npm.example.com missing",
            "acceptance proxy.golang.org provisioned",
            "impact_tests proxy.golang.org provisioned",
            "after_stage github.com missing",
        ]
    );
}

#[test]
fn no_domain_helps_a_confined_check() {
    let inventory = Shop::new(&[])
        .under(Target::Confined)
        .inventory(GO_PROXY, "acceptance: [go get example.com/a]");
    assert!(inventory.blocks.contains("allowed_domains: []"));
    assert!(inventory.questions[0].starts_with("No domain list can give `go get` its hosts"));
}

#[test]
fn an_install_is_missing_until_an_entry_makes_it() {
    let (shop, stage) = (Shop::new(&WEB), "acceptance: [web/node_modules/.bin/eslint .]");
    assert_eq!(
        shop.needs(Kind::Install, "", stage),
        ["acceptance web missing", "impact_tests web missing"]
    );
    assert_eq!(
        shop.needs(Kind::Install, "provision: [{working_dir: web, command: npm ci}]", stage),
        ["acceptance web provisioned", "impact_tests web provisioned"]
    );
}

#[test]
fn credentials_are_listed_by_name() {
    let shop = Shop::new(&[(".npmrc", "//npm.example.com/:_authToken=${NPM_TOKEN}\n")]);
    let stage = r#"acceptance:
  - ./check --key "$STRIPE_API_KEY" "${SENTRY_DSN:-}" "$HOME" "$MAX_TOKENS"
  - OWN_TOKEN=abc; ./check "$OWN_TOKEN"
  - gh pr list && aws --version && npx knip"#;
    assert_eq!(
        shop.needs(Kind::Credential, "", stage),
        [
            "acceptance STRIPE_API_KEY needs-person",
            "acceptance gh needs-person",
            "acceptance NPM_TOKEN needs-person",
            "acceptance SENTRY_DSN unknown",
        ]
    );
}

#[test]
fn no_value_of_a_secret_is_kept() {
    let plan = "provision:
  - {working_dir: ., command: 'export DEPLOY_KEY=hunter; curl https://me:hunter@example.com'}";
    let stage = "acceptance: ['A_TOKEN=hunter; mytool $A_TOKEN; apt-get install $A_TOKEN']";
    let inventory = format!("{:?}", Shop::new(&[]).inventory(plan, stage));
    assert!(inventory.contains("DEPLOY_KEY=***") && !inventory.contains("hunter"), "{inventory}");
}

#[test]
fn host_tools_are_looked_for_on_the_path() {
    let stage = r#"acceptance:
  - cargo fmt && test -f a && ./own-script && no-such-tool
  - if command -v optional-tool; then optional-tool; fi
  - $LINTER run
  - npx knip-like-tool
  - docker run a"#;
    let mut needs = Shop::new(&[]).needs(Kind::HostTool, "", stage);
    needs.retain(|need| !need.contains("npx"));
    assert_eq!(
        needs,
        [
            "acceptance no-such-tool needs-person",
            "acceptance docker needs-person",
            "acceptance optional-tool unknown",
            "acceptance $LINTER unknown",
            "acceptance cargo allowed",
        ]
    );
}

#[test]
fn system_packages_need_a_person() {
    let plan = "provision: [{working_dir: ., command: sudo apt-get install -y libpq-dev}]";
    let inventory = Shop::new(&[]).inventory(plan, "");
    assert!(inventory.questions.iter().any(|it| it.contains("system package `libpq-dev`")));
}

#[test]
fn an_offline_audit_needs_the_hosts_database() {
    let (shop, stage) = (Shop::new(&[]), "acceptance: [cargo audit --no-fetch]");
    assert_eq!(shop.needs(Kind::Network, "", stage), [""; 0]);
    assert!(shop.needs(Kind::Path, "", stage)[0].starts_with("acceptance ~/.cargo/advisory-db"));
}

#[test]
fn writes_outside_the_worktree_are_held_against_the_grants() {
    let plan = "sandbox: {filesystem: {allow_write: ['~/.cache/shop/**']}}";
    let stage = "acceptance: [cp a ~/.cache/shop/a, 'cp a $HOME/b', 'ls > /dev/null', 'ls > /tmp/c', touch d ~/.cache/shop/e]";
    assert_eq!(
        Shop::new(&[]).needs(Kind::Path, plan, stage),
        [
            "acceptance $HOME/b missing", "acceptance /tmp/c missing",
            "acceptance ~/.cache/shop/e missing", "acceptance ~/.cache/shop/a allowed"
        ]
    );
}

#[test]
fn yarn_may_ask_an_alias_unless_it_is_given_a_registry() {
    let mut shop = Shop::new(&[]);
    shop.config = crate::Config::default();
    let asks = |command: &str| {
        let inventory = shop.inventory("", &format!("acceptance: ['{command}']"));
        inventory.stages[0].needs.iter().any(|need| need.reason.contains("Yarn's alias"))
    };
    assert!(asks("yarn install"));
    assert!(!asks("yarn install --registry https://npm.example.com") && !asks("npm install"));
}

#[test]
fn only_secrets_are_masked_in_the_blocks_and_the_unused_domains() {
    let plan = "sandbox: {network: {allowed_domains: ['https://me:hunter@example.com']}}
provision: [{working_dir: ., command: make gen_auth deps}]";
    let inventory = Shop::new(&[]).inventory(plan, "");
    assert_eq!(inventory.unused_domains, ["https://**:******@example.com"]);
    assert!(inventory.blocks.contains("command: make gen_auth deps\n"), "{}", inventory.blocks);
}
