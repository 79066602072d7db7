use crate::Severity;
use crate::rules::Example;
use crate::rules::testing::Staged;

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

fn provisioned(example: Example, folder: &str, command: &str) -> Staged {
    let entry = serde_json::json!([{"working_dir": folder, "command": command}]);
    example.staged().with_plan(&format!("provision: {entry}"), "")
}

fn uncovered(staged: &Staged) -> Vec<String> {
    let findings = staged.findings("js-package-unprovisioned");
    let related = findings.iter().flat_map(|finding| &finding.related);
    related
        .map(|it| it.place.file.path().parent().unwrap().file_name().unwrap().display().to_string())
        .collect()
}

#[test]
fn an_entry_covers_what_it_really_installs() {
    for (folder, command, left) in [
        (".", "npm ci", &[][..]),
        ("packages/a", "npm ci", &["b"]),
        (".", "npm ci -w b", &["a"]),
        ("packages/a", "yarn install --frozen-lockfile", &[]),
        (".", "pnpm install --frozen-lockfile", &["a", "b"]),
        (".", "npm ci --omit=dev", &["a", "b"]),
        (".", "NODE_ENV=production npm ci --include=dev", &[]),
        (".", "npm install --package-lock-only", &["a", "b"]),
        (".", "npm install -g vitest", &["a", "b"]),
        (".", "echo npm ci", &["a", "b"]),
    ] {
        assert_eq!(
            uncovered(&provisioned(WORKSPACE, folder, command)),
            left,
            "{command} in {folder}"
        );
    }
}

#[test]
fn a_workspace_gets_one_entry_at_its_top_that_suits_both_targets() {
    let staged = WORKSPACE.confined().staged();
    assert_eq!(staged.findings("js-package-unprovisioned").len(), 1);
    let fixed = staged.fixed("provision");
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
    let finding = example.staged().findings("js-package-unprovisioned").remove(0);
    assert!(finding.fix.unwrap().title.ends_with("`pnpm install --frozen-lockfile`"));
    assert!(finding.help.unwrap().contains("committed `.npmrc`"));
    assert!(example.confined().staged().findings("js-package-unprovisioned")[0].fix.is_none());
}

#[test]
fn an_entry_that_cannot_be_read_leaves_only_a_warning() {
    let findings = provisioned(WEB, "web", "$TOOL install").findings("js-package-unprovisioned");
    assert_eq!(findings[0].severity, Severity::Warning);
}

#[test]
fn a_mistyped_folder_is_mended_instead_of_doubled() {
    let fixed = provisioned(WEB, "wbe", "bun install").fixed("js-package-unprovisioned");
    assert_eq!(fixed.findings.len(), 1);
    assert_eq!(
        provisioned(WEB, "wbe", "bun install")
            .fixed("provision")
            .file
            .text()
            .matches("bun install")
            .count(),
        1
    );
}

#[test]
fn hardening_follows_looms_own_reading() {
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
        let findings = provisioned(WEB.confined(), "web", &command.replace('G', guard))
            .findings("unhardened-install");
        assert_eq!(findings.first().map(|finding| finding.severity), severity, "{command}");
    }
    assert!(provisioned(WEB, "web", "npm run ci").findings("unhardened-install").is_empty());
    assert_eq!(
        provisioned(WEB, "web", "bun install").findings("unhardened-install")[0].severity,
        Severity::Hint
    );
}

#[test]
fn only_output_that_shows_in_git_status_is_dirt() {
    for (command, dirty) in [
        ("npm install", Some("web/package-lock.json")),
        ("date > stamp", Some("web/stamp")),
        ("python3 -m venv env", Some("web/env/")),
        ("uv venv env", None),
        ("date > node_modules/stamp 2>/dev/null", None),
        ("date > stamp && rm stamp", None),
    ] {
        let findings = provisioned(WEB, "web", command).findings("provision-dirties-worktree");
        assert_eq!(
            findings.first().and_then(|it| it.message.split('`').nth(3)),
            dirty,
            "{command}"
        );
    }
}

#[test]
fn a_knowledge_stage_gets_no_provision() {
    let plan = "provision: [{working_dir: web, command: bun install --frozen-lockfile}]";
    let stage = |kind: &str| {
        format!("stage_type: {kind}\nworking_dir: web\nacceptance: [bunx vitest, npm test]")
    };
    let standard = WEB.staged().with_plan(plan, &stage("standard"));
    assert!(
        standard.marked("registry-unreachable").is_empty()
            && standard.marked("tool-not-provisioned").is_empty()
    );
    let knowledge = WEB.staged().with_plan(plan, &stage("knowledge"));
    assert_eq!(knowledge.marked("registry-unreachable"), ["bunx vitest"]);
    assert_eq!(knowledge.marked("tool-not-provisioned"), ["npm test"]);
}
