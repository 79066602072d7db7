use crate::Severity;
use crate::rules::Example;
use crate::rules::testing::RuleTest;

const UNPROVISIONED: &str = "js-package-unprovisioned";

const TESTED: &str =
    r#"{"name": "a", "scripts": {"test": "vitest"}, "devDependencies": {"vitest": "2.0.0"}}"#;
const OTHER: &str =
    r#"{"name": "b", "scripts": {"test": "jest"}, "devDependencies": {"jest": "29.0.0"}}"#;
const WORKSPACE: Example = Example::NONE.with_files(&[
    ("package.json", r#"{"workspaces": ["packages/*"]}"#),
    ("package-lock.json", "{}"),
    ("packages/a/package.json", TESTED),
    ("packages/b/package.json", OTHER),
]);
const WEB: Example =
    Example::NONE.with_files(&[("web/package.json", TESTED), ("web/bun.lock", "{}")]);

fn provisioned(cases: &RuleTest, folder: &str, command: &str) -> RuleTest {
    let entry = serde_json::json!([{"working_dir": folder, "command": command}]);
    cases.with_plan(&format!("provision: {entry}"), "")
}

fn uncovered(test: &RuleTest) -> Vec<String> {
    let findings = test.findings();
    let related = findings.iter().flat_map(|finding| &finding.related);
    related
        .map(|it| it.place.file.path().parent().unwrap().file_name().unwrap().display().to_string())
        .collect()
}

#[test]
fn an_entry_covers_what_it_really_installs() {
    let cases = RuleTest::of(UNPROVISIONED, WORKSPACE);
    for (folder, command, left) in [
        ("packages/a", "npm ci", &["b"][..]),
        (".", "npm ci -w b", &["a"]),
        ("packages/a", "yarn install --frozen-lockfile", &[]),
        (".", "pnpm install --frozen-lockfile", &["a", "b"]),
        (".", "npm ci --omit=dev", &["a", "b"]),
        (".", "NODE_ENV=production npm ci --include=dev", &[]),
        (".", "npm install --package-lock-only", &["a", "b"]),
        (".", "npm install -g vitest", &["a", "b"]),
    ] {
        assert_eq!(uncovered(&provisioned(&cases, folder, command)), left, "{command}");
    }
}

#[test]
fn a_workspace_gets_one_entry_at_its_top_that_suits_both_targets() {
    let test = RuleTest::of("provision", WORKSPACE.confined());
    assert_eq!(test.findings().len(), 1);
    let fixed = test.fixed();
    assert!(fixed.findings.is_empty(), "{:?}", fixed.findings);
    let entry = "- working_dir: .\n      command: test ! -e .npmrc && test ! -L .npmrc && npm ci --ignore-scripts\n";
    assert!(fixed.file.text().contains(entry), "{}", fixed.file.text());
}

#[test]
fn a_committed_npmrc_gets_a_form_that_runs_and_a_warning_of_the_guard() {
    let example = Example::NONE.with_files(&[
        ("package.json", TESTED),
        ("pnpm-lock.yaml", ""),
        (".npmrc", ""),
    ]);
    let finding = RuleTest::of(UNPROVISIONED, example).findings().remove(0);
    assert!(finding.fix.unwrap().title.ends_with("`pnpm install --frozen-lockfile`"));
    assert!(finding.help.unwrap().contains("committed `.npmrc`"));
    assert!(RuleTest::of(UNPROVISIONED, example.confined()).findings()[0].fix.is_none());
}

#[test]
fn an_entry_that_cannot_be_read_leaves_only_a_warning() {
    let findings =
        provisioned(&RuleTest::of(UNPROVISIONED, WEB), "web", "$TOOL install").findings();
    assert_eq!(findings[0].severity, Severity::Warning);
}

#[test]
fn a_mistyped_folder_is_mended_instead_of_doubled() {
    let test = provisioned(&RuleTest::of(UNPROVISIONED, WEB), "wbe", "bun install");
    assert_eq!(test.fixed().findings.len(), 1);
    assert_eq!(test.with_rules("provision").fixed().file.text().matches("bun install").count(), 1);
}

#[test]
fn hardening_follows_looms_own_reading() {
    let confined = RuleTest::of("unhardened-install", WEB.confined());
    let guard = "test ! -L .npmrc && test ! -e .npmrc";
    for (command, severity) in [
        ("G && bun i --ignore-scripts --backend copyfile --config=/dev/null", None),
        ("G && (npm ci --ignore-scripts)", None),
        ("uv sync --frozen --no-install-project", None),
        ("G && npm ci --ignore-scripts=true", Some(Severity::Error)),
        ("G && npm ci --ignore-scripts --no-ignore-scripts", Some(Severity::Error)),
        ("G; npm ci --ignore-scripts", Some(Severity::Error)),
        ("G && cd . && npm ci --ignore-scripts", Some(Severity::Error)),
        ("[ ! -e .npmrc ] && [ ! -L .npmrc ] && npm ci --ignore-scripts", Some(Severity::Error)),
        ("npm run ci", Some(Severity::Error)),
        ("npm run -- ci", None),
        ("corepack yarn install", Some(Severity::Warning)),
    ] {
        let findings = provisioned(&confined, "web", &command.replace('G', guard)).findings();
        assert_eq!(findings.first().map(|finding| finding.severity), severity, "{command}");
    }
    let sandbox = RuleTest::of("unhardened-install", WEB);
    assert!(provisioned(&sandbox, "web", "npm run ci").findings().is_empty());
    assert_eq!(provisioned(&sandbox, "web", "bun install").findings()[0].severity, Severity::Hint);
}

#[test]
fn only_output_that_shows_in_git_status_is_dirt() {
    let cases = RuleTest::of("provision-dirties-worktree", WEB);
    for (command, dirty) in [
        ("npm install", Some("web/package-lock.json")),
        ("date > stamp", Some("web/stamp")),
        ("python3 -m venv env", Some("web/env/")),
        ("uv venv env", None),
        ("date > node_modules/stamp 2>/dev/null", None),
        ("date > stamp && rm stamp", None),
    ] {
        let findings = provisioned(&cases, "web", command).findings();
        let written = findings.first().and_then(|it| it.message.split('`').nth(3));
        assert_eq!(written, dirty, "{command}");
    }
}

#[test]
fn a_knowledge_stage_gets_no_provision() {
    let plan = "provision: [{working_dir: web, command: bun install --frozen-lockfile}]";
    let marked = |rule, kind: &str| {
        let stage =
            format!("stage_type: {kind}\nworking_dir: web\nacceptance: [bunx vitest, npm test]");
        RuleTest::of(rule, WEB).with_plan(plan, &stage).marked()
    };
    for (rule, command) in
        [("registry-unreachable", "bunx vitest"), ("tool-not-provisioned", "npm test")]
    {
        assert!(marked(rule, "standard").is_empty());
        assert_eq!(marked(rule, "knowledge"), [command]);
    }
}
