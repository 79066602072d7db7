use crate::rules::Example;
use crate::rules::testing::RuleTest;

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
        cases.marked("wiring: [{pattern: '[[bin]]'}, {pattern: '[[a]]', literal: true}]"),
        ["'[[bin]]'"]
    );
}
