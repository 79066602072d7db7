mod hazards;
mod invocations;
mod paths;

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
        assert!(cases.severities(&format!("{promise}\nacceptance: [npm run smoke]")).is_empty());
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
    assert!(cases.with_plan(global, "acceptance: [publint]").marked().is_empty());
}

#[test]
fn a_pattern_is_read_in_its_own_dialect() {
    let cases = RuleTest::of("search-regex-invalid", Example::NONE);
    cases.marks("grep -E 'pay(' f", &["'pay('"]);
    cases.marks(r"grep -e ok -e 'a\(' f", &[r"'a\('"]);
    cases.fixes("rg 'a(?!b)' f", "rg -P 'a(?!b)' f");
    cases.fixes(r"rg 'a\nb' f", r"rg -U 'a\nb' f");
    cases.fixes("rg 'Blocks {' f", "rg -F 'Blocks {' f");
    cases.allows(&[
        r"grep -E '(ab)\1' f", "grep -E 'fn a) {' f", "grep 'pay(' f", r#"rg -q "${STAGE_ID}" f"#,
        r#"rg "$X(" f"#, "rg -P 'a(?!b)' f", "fgrep '[' f", "rg -g '*(' a", r"rg '[^\n]' f",
    ]);
}

#[test]
fn a_quoted_dash_is_an_option_all_the_same() {
    let cases = RuleTest::of("pattern-read-as-flag", Example::NONE);
    cases.fixes(r#"rg -qF "--field wiring" a.md"#, r#"rg -qF -e "--field wiring" a.md"#);
    cases.fixes("grep -q '->' a.c", "grep -q -e '->' a.c");
    cases.fixes("grep -q '--color=auto' a.md", "grep -q -e '--color=auto' a.md");
    cases.allows(&[
        "grep -- '-x' f", "grep -e '-x' f", "grep '-' f", "rg '--glob=*.rs' x", "rg -g '-a' x",
        "rg x '-i'",
    ]);
    let rules = cases.rules_for("rg '--backend-runs' a.md");
    assert!(!rules.contains(&"invalid-invocation") && !rules.contains(&"rg-replace-flag"));
}

#[test]
fn rg_needs_no_r() {
    let cases = RuleTest::of("rg-replace-flag", Example::NONE);
    cases.fixes("rg -r cart lib", "rg cart lib");
    cases.fixes("rg -nr cart lib", "rg -n cart lib");
    cases.allows(&["grep -r cart lib", "rg -or '$1' 'v(.)' f"]);
}

#[test]
fn double_brackets_are_escaped_in_wiring_too() {
    let cases = RuleTest::of("double-bracket", Example::NONE);
    cases.fixes(r#"grep "^[[bin]]" f"#, r"grep '^\[\[bin\]\]' f");
    cases
        .allows(&["grep '[[:alpha:]]' f", "rg -F '[[bin]]' f", "grep '[[]a]' f", r"rg '\[[ab]' f"]);
    assert_eq!(
        cases
            .with_stage("wiring: [{pattern: '[[bin]]'}, {pattern: '[[a]]', literal: true}]")
            .marked(),
        ["'[[bin]]'"]
    );
}
