use crate::Severity::{self, Error, Warning};
use crate::rules::Example;
use crate::rules::testing::RuleTest;

const PROJECT: Example = Example::NONE.with_files(&[
    (
        "Makefile",
        "test:\n\tcargo test\nquick:\n\tcargo test cart\nlint:\n\tcargo clippy\ne2e:\n\t./drive\n",
    ),
    ("ci.sh", "#!/bin/sh\npytest\n"),
    ("a/Cargo.toml", "[package]"),
    ("b/Cargo.toml", "[package]"),
    ("api/cart/cart_test.go", ""),
    ("ui/package.json", r#"{"scripts": {"test": "vitest run", "lint": "eslint ."}}"#),
]);

fn assert_in_iv(rule: &'static str, expected: &[Severity], lists: &[&str]) {
    let cases = RuleTest::of(rule, PROJECT);
    for criteria in lists {
        let stage = format!("id: integration-verify\nacceptance: [{criteria}]");
        assert_eq!(cases.severities(&stage), expected, "{criteria}");
    }
}

#[test]
fn a_full_run_is_seen_in_any_form() {
    assert_in_iv(
        "iv-without-full-suite",
        &[],
        &[
            "make test",
            "make e2e",
            "./ci.sh",
            "timeout 900 go test -race ./...",
            "pytest tests/",
            "pytest -n 4",
            "uv run python -m pytest -p no:cacheprovider",
            "cd ui && npm test",
            "tox",
            "deno test",
            "cargo +stable test --workspace -- --test-threads 1",
            "cargo nextest run",
            "cargo test -p a, cargo test -p b",
            "./gradlew :app:test",
            "mvn -q verify",
            "node --test",
            "python -m unittest discover",
            "bundle exec rspec",
            "php vendor/bin/phpunit",
            "dotnet test a.sln",
            "ctest --test-dir build",
            "swift test",
            "mix test",
            "sbt test",
            "flutter test",
            "bun test",
            "npx mocha",
        ],
    );
}

#[test]
fn a_filtered_run_or_none_is_an_error() {
    assert_in_iv(
        "iv-without-full-suite",
        &[Error],
        &[
            "", "make lint", "make quick", "test -f a", "cd ui && npm run lint",
            "cd ui && npm test -- cart", "npx jest cart", "cargo test --lib",
            "cargo test -- --skip slow", "go test -run A ./...", "go test ./cart",
            "pytest -k cart", "mvn test -Dtest=A", "gradle test --tests A", "cargo build --tests",
        ],
    );
}

#[test]
fn a_run_of_nothing_or_of_one_package_is_a_warning() {
    assert_in_iv(
        "iv-without-full-suite",
        &[Warning],
        &[
            "cargo test --no-run", "cargo test -- --list", "mvn verify -DskipTests",
            "pytest --collect-only", "gradle build -x test", "cargo test -p a",
            "cd api && go test",
        ],
    );
}

#[test]
fn a_full_run_elsewhere_is_found_from_its_own_folder() {
    let cases = RuleTest::of("full-suite-outside-iv", PROJECT);
    cases.marks("cargo test -- --skip slow", &["cargo test -- --skip slow"]);
    cases.allows(&[
        "cargo test -p a", "cargo test --no-run", "npm test", "make test", "pytest tests/unit",
    ]);
    assert_eq!(
        cases.with_stage("working_dir: ui\nacceptance: [npm test, npm test -- cart]").marked(),
        ["npm test"]
    );
}

#[test]
fn a_filtered_run_is_redundant_only_if_it_is_the_same_build() {
    assert_in_iv("redundant-filtered-run", &[Severity::Hint], &["npx jest --ci, npx jest cart"]);
    assert_in_iv(
        "redundant-filtered-run",
        &[],
        &[
            "cargo test -- --skip a, cargo test a",
            "cargo test, cargo test a -- --ignored",
            "cargo test, A=1 cargo test a",
            "cargo test --all-features, cargo test a",
            "cargo test, cargo test --benches",
            "pytest, pytest -x a.py",
            "cargo test, cargo test a | grep ok",
        ],
    );
}
