use std::process::Command;

use crate::Severity::{Error, Warning};
use crate::rules::Example;
use crate::rules::testing::RuleTest;

fn cases() -> RuleTest {
    RuleTest::of("invalid-invocation", Example::NONE)
}

#[test]
fn what_is_called_invalid_is_refused_by_the_real_tool() {
    let cases = cases();
    cases.folder.write("f", "a\n");
    for (command, marked) in [
        ("grep -q", "grep -q"),
        ("grep -q --backend f", "--backend"),
        ("grep -rg '*.rs' a .", "-rg"),
        ("grep -EF a f", "-EF"),
        ("grep a f -m", "-m"),
        ("grep -q a .", "grep"),
        ("[ -f f", "[ -f f"),
        ("[ -f f]", "[ -f f]"),
        ("[-f f ]", "[-f"),
        ("test -q f", "-q"),
        ("test -f f g", "g"),
        ("test -f f -f g", "g"),
        ("test a -eq 1", "a"),
        ("git status --exit-code", "--exit-code"),
        ("git diff --no-pager", "--no-pager"),
        ("git stauts", "stauts"),
        ("timeout make check", "make"),
        ("find . -exec cat {}", "-exec"),
        ("cp f", "cp f"),
    ] {
        cases.marks(command, &[marked]);
        let output = Command::new("sh")
            .args(["-c", command])
            .current_dir(cases.folder.path("."))
            .output()
            .unwrap();
        assert!(!output.status.success() && !output.stderr.is_empty(), "{command}");
    }
}

#[test]
fn cargo_slips_are_mended() {
    let cases = cases();
    cases.fixes("cargo test --lib a b c", "cargo test --lib a -- b c");
    cases.fixes("cargo +nightly t a --nocapture", "cargo +nightly t a -- --nocapture");
    cases.fixes(
        "cargo clippy --all-targets -D warnings",
        "cargo clippy --all-targets -- -D warnings",
    );
    cases.fixes("cargo build --all-target", "cargo build --all-targets");
    cases.fixes("cargo tset", "cargo test");
    cases.fixes("cargo test --exclude a", "cargo test --workspace --exclude a");
    cases.marks("cargo test a b --lib", &["b"]);
    cases.marks("cargo test --doc --all-targets", &["--doc"]);
    cases.marks("cargo test -- --release", &["--release"]);
    cases.marks("cargo fmt --workspace", &["--workspace"]);
    cases.marks("cargo check api", &["api"]);
    cases.marks("cargo test --test", &["--test"]);
}

#[test]
fn other_tools_slips_are_found() {
    let cases = cases();
    cases.fixes("npm lint", "npm run lint");
    cases.fixes("go tset ./...", "go test ./...");
    cases.fixes("go test -timeout 30 ./...", "go test -timeout 30s ./...");
    cases.fixes("rg -qE 'a|b' f", "rg -q 'a|b' f");
    cases.marks("go vet ./... -tags x", &["-tags"]);
    cases.marks("rg --include='*.rs' a", &["--include='*.rs'"]);
    cases.marks("loom init", &["loom init"]);
    cases.marks("loom plan verify a.md b.md", &["b.md"]);
}

#[test]
fn sound_command_lines_are_left_alone() {
    cases().allows(&[
        "cargo test -p a --features 'x y' --test b c -- d e --exact",
        "cargo test $A $B",
        "cargo nextest run a b",
        "cargo test --new-option value a",
        "cargo run a --relese --lib",
        "cargo clippy --fix --allow-dirty --no-deps -- -D warnings",
        "cargo fmt --all -- --check",
        "cargo deny check",
        "cargo test --help",
        "go test ./... -run A -count=1 -race",
        "go build -o ./bin/a -v ./cmd/a",
        "go mod tidy",
        "npm t",
        "npm runScript a",
        "npm -w a test",
        "git -C a diff --quiet",
        "git lfs pull",
        "git diff -- --short",
        "grep -3 --colour --inc=a b",
        "rg --files",
        "rg -E utf-16 a",
        "rg --no-heading -g '!a' -tpy b",
        "cat f | grep -c ''",
        r#"[ ! -f a -a "$X" = b ]"#,
        r#"test "$(cat f)" -ge 1"#,
        "test a == b",
        "[[ -f a ]]",
        "test -f *.md",
        r#"test ! "$X""#,
        "test -n \"$X\"",
        r"find . -exec cat {} \;",
        "timeout 5m make",
        "cp a* ",
        "diff - f",
        "loom plan verify --strict a.md",
        "./loom init",
    ]);
}

#[test]
fn a_check_may_expect_the_refusal() {
    assert_eq!(cases().severities("acceptance: [{command: loom init, exit_code: 2}]"), []);
}

#[test]
fn loom_subcommands_are_walked() {
    let cases = RuleTest::of("unknown-loom-subcommand", Example::NONE);
    cases.marks("loom memory dump", &["dump"]);
    cases.marks("loom stage output", &["loom stage output"]);
    cases.allows(&[
        "loom plan", "loom --version", "loom stage help", "loom status x", "loom stage $X",
    ]);
    assert_eq!(cases.severities("acceptance: [loom dump]"), [Error]);
    assert_eq!(cases.severities("files: [loom/src/**]\nacceptance: [loom dump]"), [Warning]);
}
