//! The needs of the work itself, and of the repository.

use super::{GO_MODULE, Shop};
use crate::inventory::{Inventory, Kind, Status};

fn missing_hosts(shop: &Shop, stage: &str) -> Vec<String> {
    let needs = shop.inventory("", stage).stages.remove(0).needs.into_iter();
    needs
        .filter(|it| it.kind == Kind::Network && it.status == Status::Missing)
        .map(|it| it.name)
        .collect()
}

#[test]
fn a_description_implies_the_fetches_of_its_commands() {
    let shop = Shop::new(&[
        ("web/package.json", "{}"),
        ("web/.npmrc", "registry=https://web.example.com"),
    ]);
    for (description, hosts) in [
        ("Run `cargo add toml` first.", &["crates.example.com"][..]),
        ("Use bun add zod, then uv add rich.", &["npm.example.com", "pypi.example.com"]),
        ("Run `cd web && npm install zod`.", &["web.example.com"]),
        ("Add it with go get example.com/tax.", &["proxy.golang.org"]),
        ("Add it with `go get`.", &["proxy.golang.org"]),
        ("Then go get the rate from the config.", &[]),
        ("Do not run `cargo add`.", &[]),
        ("Run `cargo add --path ../tax`.", &[]),
    ] {
        assert_eq!(
            missing_hosts(&shop, &format!("description: '{description}'")),
            hosts,
            "{description}"
        );
    }
}

#[test]
fn a_description_can_ask_for_a_secret() {
    let needs =
        Shop::new(&[]).needs(Kind::Credential, "", "description: Call it with $MAPS_TOKEN.");
    assert_eq!(needs, ["implementation MAPS_TOKEN needs-person"]);
}

#[test]
fn a_manifest_among_the_files_implies_its_registry() {
    let shop = Shop::new(&[
        ("web/package.json", "{}"),
        ("web/.npmrc", "registry=https://web.example.com"),
    ]);
    for (files, hosts) in [
        ("[Cargo.toml]", &["crates.example.com"][..]),
        ("['**/pyproject.toml', api/go.mod]", &["pypi.example.com", "proxy.golang.org"]),
        ("[web/package.json]", &["web.example.com"]),
        ("['web/**', my-package.json]", &[]),
    ] {
        assert_eq!(missing_hosts(&shop, &format!("files: {files}")), hosts, "{files}");
    }
}

#[test]
fn a_dependency_may_download_binaries() {
    let manifest = r#"{"devDependencies": {"@playwright/test": "1", "prisma": "6"}}"#;
    let shop = Shop::new(&[("web/package.json", manifest), ("web/package-lock.json", "{}")]);
    assert_eq!(missing_hosts(&shop, ""), ["cdn.playwright.dev", "binaries.prisma.sh"]);
    assert_eq!(missing_hosts(&shop, "files: ['api/**']"), [""; 0]);

    let blocks = shop.inventory("", "").blocks;
    assert!(blocks.find("npm ci").unwrap() < blocks.find("npx playwright install").unwrap());
    assert!(blocks.contains("allowed_domains: []"), "{blocks}");

    let with_scripts =
        shop.needs(Kind::Network, "provision: [{working_dir: web, command: npm ci}]", "");
    assert!(with_scripts.contains(&"implementation binaries.prisma.sh provisioned".to_owned()));
    assert!(with_scripts.contains(&"implementation cdn.playwright.dev missing".to_owned()));
}

#[test]
fn no_entry_downloads_without_an_install_before_it() {
    let manifest = ("package.json", r#"{"devDependencies": {"@playwright/test": "1"}}"#);
    let shop = Shop::new(&[manifest, (".npmrc", "")]).under(crate::Target::Confined);
    let blocks = shop.inventory("", "").blocks;
    assert!(!blocks.contains("provision") && blocks.contains("- cdn.playwright.dev"), "{blocks}");

    let untested = Shop::new(&[("package.json", r#"{"dependencies": {"puppeteer": "23"}}"#)]);
    let blocks = untested.inventory("", "").blocks;
    assert!(blocks.find("npm install").unwrap() < blocks.find("npx puppeteer").unwrap());
}

#[test]
fn a_submodule_is_missing_until_it_is_checked_out() {
    let shop = Shop::new(&[(".gitmodules", "[submodule \"a\"]\n\tpath = libs/a\n\turl = ../a\n")]);
    assert_eq!(shop.needs(Kind::Path, "", ""), ["checkout libs/a unknown"]);
    let shop = shop.under(crate::Target::Sandbox);
    for (command, status) in [
        ("ls", "missing"),
        ("git submodule update --init libs/b", "missing"),
        ("git submodule update --init --depth 1 libs", "provisioned"),
    ] {
        let plan = format!("provision: [{{working_dir: ., command: {command}}}]");
        assert_eq!(shop.needs(Kind::Path, &plan, ""), [format!("checkout libs/a {status}")]);
    }
}

#[test]
fn selected_tests_may_meet_a_cold_cache() {
    let shop = Shop::new(&[GO_MODULE, ("tax_test.go", "")]);
    assert!(
        shop.needs(Kind::Network, "", "")
            .contains(&"impact_tests proxy.golang.org unknown".to_owned())
    );
    assert!(shop.inventory("", "").blocks.contains("command: go mod download"));
}

#[test]
fn in_version_1_the_agents_own_install_keeps_its_registry() {
    let shop = Shop::new(&super::WEB);
    let text = shop
        .plan("", "acceptance: [cd web && npm test]")
        .text()
        .replace("version: 2", "version: 1");
    let plan = crate::SourceFile::new(shop.files.path("PLAN-shop.yaml"), text);
    let blocks = Inventory::of(&plan, &shop.files.open(), &shop.config).blocks;
    assert!(blocks.contains("- npm.example.com") && !blocks.contains("provision"), "{blocks}");
}

#[test]
fn a_workspace_is_one_row() {
    let member = r#"{"scripts": {"test": "vitest"}, "devDependencies": {"vitest": "3"}}"#;
    let shop = Shop::new(&[
        ("package.json", r#"{"workspaces": ["p/*"]}"#),
        ("p/a/package.json", member),
        ("p/a/a.test.js", ""),
        ("p/b/package.json", member),
        ("p/b/b.test.js", ""),
    ]);
    assert_eq!(shop.needs(Kind::Install, "", ""), ["impact_tests . missing"]);
}

#[test]
fn servers_are_told_from_compose_files_and_env_examples() {
    let compose = "services:\n  db: {image: 'postgres:17'}\n  admin: {image: mongo-express}\n";
    let env =
        "DB_CONNECTION=sqlite\nREDIS_HOST=localhost\nQUEUE_URL=amqp://localhost\n# URL=mysql://a\n";
    let shop = Shop::new(&[
        ("compose.yaml", compose),
        (".env.example", env),
        ("examples/a/.env.example", "URL=redis://a"),
    ]);
    assert_eq!(
        shop.needs(Kind::Service, "", ""),
        ["impact_tests RabbitMQ unknown", "impact_tests PostgreSQL unknown"]
    );
}

#[test]
fn a_file_that_cannot_be_read_is_asked_about() {
    let questions = Shop::new(&[("compose.yaml", "services: [")]).inventory("", "").questions;
    assert_eq!(questions.len(), 1);
    assert!(questions[0].starts_with("`compose.yaml` cannot be parsed"), "{questions:?}");
}

#[test]
fn a_domain_stays_where_a_fetch_cannot_be_seen() {
    let plan = "sandbox: {network: {allowed_domains: [a.example.com]}}";
    let blocks = Shop::new(&[]).inventory(plan, "acceptance: ['curl \"$URL\"']").blocks;
    assert!(blocks.contains("- a.example.com"), "{blocks}");
}
