use crate::rules::Example;
use crate::rules::testing::RuleTest;

const PROJECT: Example = Example::NONE.with_files(&[
    (
        "package.json",
        r#"{"scripts": {"lint:css": "publint"}, "devDependencies": {"publint": "1", "sh": "1"}}"#,
    ),
    ("ui/package.json", r#"{"scripts": {"test": "true"}}"#),
]);

#[test]
fn a_script_is_looked_for_in_the_nearest_package() {
    let cases = RuleTest::of("script-not-found", PROJECT);
    cases.marks("npm test", &["test"]);
    cases.marks("cd ui && pnpm run lint:css", &["lint:css"]);
    cases.fixes("npm run lint:cs", "npm run lint:css");
    cases.allows(&[
        "npm --prefix ui test", "npm run build --if-present", "npm run build --workspaces",
        "npm run $TASK", "npm run build || true", "cd new && npm run build", "yarn publint",
    ]);
}

#[test]
fn a_stage_may_add_the_script() {
    let cases = RuleTest::of("script-not-found", PROJECT);
    for promise in ["files: [package.json]", "description: Add a smoke script."] {
        assert!(cases.marked(&format!("{promise}\nacceptance: [npm run smoke]")).is_empty());
    }
}

#[test]
fn only_a_package_manager_finds_a_dependency_by_name() {
    let cases = RuleTest::of("tool-not-on-path", PROJECT);
    cases.marks("cd ui && publint --strict", &["publint"]);
    cases.allows(&[
        "npx publint",
        "pnpm exec publint",
        "npm run lint:css",
        "export PATH=node_modules/.bin:$PATH; publint",
        "PATH=node_modules/.bin:$PATH; publint",
        "command -v publint && publint",
        "sh a.sh",
    ]);
    let global = "provision: [{working_dir: ., command: npm install -g publint}]";
    assert!(cases.marked_in(global, "acceptance: [publint]").is_empty());
}
