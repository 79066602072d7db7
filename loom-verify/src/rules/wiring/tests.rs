use crate::Severity::{self, Error, Warning};
use crate::rules::Example;
use crate::rules::testing::RuleTest;

fn severities(rule: &'static str, source: &str, rows: &[(&str, Option<Severity>)]) {
    let cases = RuleTest::of(rule, Example::NONE);
    for (pattern, expected) in rows {
        let stage = format!("wiring: [{{source: {source}, pattern: '{pattern}', description: d}}]");
        assert_eq!(cases.severities(&stage), expected.as_slice(), "{pattern}");
    }
}

#[test]
fn definitions_are_told_from_uses() {
    let cases = [
        (r"^\s*pub\(crate\)\s+async fn pay", Some(Error)),
        ("export default class Cart", Some(Error)),
        ("fn (pay|refund)", Some(Error)),
        (r"\bdef charge", Some(Warning)),
        ("(?m)^func Charge", Some(Warning)),
        ("public final class Cart", Some(Warning)),
        ("impl Route for Cart", None),
        (r"fn pay|pay\(\)", None),
        ("impl<T> Cart", None),
        ("class=cart", None),
        ("type = \"module\"", None),
        ("const app = mount", None),
    ];
    severities("wiring-matches-definition", "app.src", &cases);
    severities("wiring-matches-definition", "README.md", &[("class diagram", None)]);
}

#[test]
fn a_pattern_is_either_invalid_or_too_big() {
    severities("invalid-wiring", "a", &[(r"\w{100}", None), (r"\w{900}", Some(Error))]);
    severities("wiring-regex-too-big", "a", &[(r"\w{900}", None), (r"\w{8}", None), ("(", None)]);
}

#[test]
fn a_literal_pattern_need_not_compile() {
    let example = Example::stage("wiring: [{source: a, pattern: 'pay(', literal: true}]");
    assert!(RuleTest::of("invalid-wiring", example).marked().is_empty());
}
