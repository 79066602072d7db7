use crate::Severity::{Error, Warning};
use crate::rules::Example;
use crate::rules::testing::RuleTest;

const PROJECT: Example = Example::NONE
    .with_files(&[
        (".gitignore", "/gen/\n/secret.sh\n"),
        ("src/app.js", ""),
        ("service/go.mod", ""),
        ("shop/shop/a.py", ""),
        ("ui/package.json", "{}"),
    ])
    .with_untracked(&[("scripts/local.sh", ""), ("secret.sh", "")]);

fn missing_paths() -> RuleTest {
    RuleTest::of("path-not-in-worktree", PROJECT)
}

#[test]
fn scripts_and_negated_searches_need_their_paths() {
    let cases = missing_paths();
    cases.marks("bash -eu scripts/local.sh", &["scripts/local.sh"]);
    cases.marks("timeout 9 ./secret.sh", &["./secret.sh"]);
    cases.marks("cargo test && uv run python tools/x.py", &["tools/x.py"]);
    cases.marks("make check && . ./scripts/local.sh", &["./scripts/local.sh"]);
    cases.marks("! grep -q eval < lib.js", &["lib.js"]);
    cases.fixes("make && cd src && ! rg -q eval ap.js", "make && cd src && ! rg -q eval app.js");
    cases.allows(&[
        "node src/app.js", "! grep -rq eval src", "grep -q a new.txt", "! grep a src/*.ts",
        "[ -f x.sh ] && sh x.sh", "sh x.sh || true", "/usr/bin/env true", "python -m pytest",
        "sh \"$X\"/a.sh", "sh -c true",
    ]);
    assert_eq!(cases.severities("acceptance: [sh scripts/local.sh, sh x.sh]"), [Error, Warning]);
    assert_eq!(
        cases.with_stage("acceptance: [{command: rg -q a lib, exit_code: 1}]").marked(),
        ["lib"]
    );
}

#[test]
fn a_stage_creates_what_it_lists() {
    let cases = missing_paths();
    for declaration in [
        "files: [tools/**]",
        "files: [tools]",
        "files: ['**/*.sh']",
        "artifacts: [tools/new.sh]",
        "contracts: [{file: tools/new.sh}]",
        "harness: [tools/*.sh]",
        "regression_test: {file: tools/new.sh}",
        "description: Write new.sh.",
    ] {
        let stage = format!("{declaration}\nacceptance: [sh tools/new.sh]");
        assert_eq!(cases.severities(&stage), [], "{declaration}");
    }
    assert_eq!(cases.severities("files: [tools/*.py]\nacceptance: [sh tools/new.sh]"), [Warning]);
    assert_eq!(cases.severities("files: [a.sh]\nbefore_stage: [{command: sh a.sh}]"), [Error]);
    assert_eq!(cases.severities("files: [a.rs]\nbefore_stage: [{command: '! rg x a.rs'}]"), []);
}

#[test]
fn only_an_ancestor_creates_for_another_stage() {
    let plan = "stages:
  - {id: a, working_dir: src, artifacts: [new.sh]}
  - {id: b, working_dir: ., dependencies: [a]}
  - {id: c, working_dir: ., dependencies: [b], before_stage: [{command: sh src/new.sh}]}
  - {id: d, working_dir: ., acceptance: [sh ./src/new.sh]}";
    assert_eq!(missing_paths().with_plan(plan, "").marked(), ["./src/new.sh"]);
}

#[test]
fn commands_and_builds_create_paths() {
    let cases = missing_paths();
    cases.allows(&[
        "echo true > x.sh && sh x.sh", "{ echo true; } > x.sh; sh x.sh",
        "cp src/app.js x.js; node x.js", "go build -o app . && ./app", "make && bin/app",
        "./target/debug/app", "node_modules/.bin/tsc",
    ]);
    cases.marks("gen/tool", &["gen/tool"]);
    cases.marks("sh x.sh; echo true > x.sh", &["x.sh"]);
    assert_eq!(cases.severities("acceptance: [touch x.sh, sh x.sh]"), []);
    let provision = "provision: [{working_dir: ., command: touch x.sh}]";
    let stage = "acceptance: [sh x.sh]\nbefore_stage: [{command: sh ./x.sh}]";
    assert_eq!(cases.with_plan(provision, stage).marked(), ["./x.sh"]);
}

#[test]
fn a_working_dir_is_committed_or_made_by_its_stage() {
    let cases = missing_paths();
    assert_eq!(cases.severities("working_dir: scripts"), [Error]);
    assert_eq!(cases.severities("working_dir: new\nartifacts: [main.go]"), []);
    assert_eq!(cases.severities("working_dir: scripts\nstage_type: knowledge"), []);
}

#[test]
fn a_real_folder_of_the_same_name_is_not_doubled() {
    let cases = RuleTest::of("doubled-dir-in-command", PROJECT);
    let marked = |folder: &str, command: &str| {
        cases.with_stage(&format!("working_dir: {folder}\nacceptance: [{command}]")).marked()
    };
    assert_eq!(marked("src", "node ./src/app.js"), ["./src/app.js"]);
    assert_eq!(marked("src", "cd src && ls"), ["src"]);
    assert!(marked("shop", "ls shop/a.py").is_empty());
    assert!(marked("src", "cd .. && ls src/app.js").is_empty());
    assert!(marked("src", "grep src/ app.js").is_empty());
}

#[test]
fn a_path_without_its_doubled_folder_is_still_a_path() {
    let rows = [
        ("go test ./src/...", "go test ./..."),
        ("cd src && ls", "cd . && ls"),
        ("node src/app.js", "node app.js"),
    ];
    for (written, fixed) in rows {
        let stage = |command: &str| format!("working_dir: src\nacceptance: [{command}]");
        RuleTest::of("doubled-dir-in-command", PROJECT).fixes_stage(&stage(written), &stage(fixed));
    }
}

#[test]
fn a_manifest_is_looked_for_as_the_tool_does() {
    let cases = RuleTest::of("manifest-not-found", PROJECT);
    cases.marks("npm test", &["npm test"]);
    cases.marks(
        "cargo test --manifest-path a/Cargo.toml",
        &["cargo test --manifest-path a/Cargo.toml"],
    );
    cases.marks("cd src && pytest", &["pytest"]);
    cases.allows(&[
        "cd ui && npm test", "npm --prefix ui test", "go -C service vet",
        "cd service/cmd && go vet", "pytest", "cargo --version", "go run a.go",
        "cargo init && cargo test", "npx tsc",
    ]);
    assert_eq!(cases.severities("artifacts: [Cargo.toml]\nacceptance: [cargo test]"), []);
}

#[test]
fn a_rust_filter_may_name_an_inline_or_a_planned_module() {
    let files = &[("src/billing/mod.rs", "mod rounding {}"), ("src/lib.rs", "")];
    let cases = RuleTest::of("rust-filter-no-module", Example::NONE.with_files(files));
    cases.marks("cargo test -- billing:: billing::tax::", &["billing::tax::"]);
    cases.allows(&[
        "cargo test billing::rounding::up", "cargo test billing::tests::a", "cargo test ling::",
        "cargo test tax",
    ]);
    for files in ["src/billing/**", "src/billing/tax.rs", "src/billing/mod.rs"] {
        let stage = format!("files: [{files}]\nacceptance: ['cargo test billing::tax::']");
        assert_eq!(cases.severities(&stage), [], "{files}");
    }
}
