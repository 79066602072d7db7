use proptest::prelude::*;

use super::*;
use crate::SourceFile;
use crate::plan::Plan;

const DOMAINS: [&str; 3] = ["sandbox", "network", "allowed_domains"];

fn edited(yaml: &str, edits: impl Fn(&Plan) -> Option<Vec<Edit>>) -> String {
    let plan = Plan::read(&SourceFile::new("plan.yaml", yaml));
    apply(yaml, [Fix::safe("", edits(&plan).unwrap())].iter()).0
}

fn with_hosts(yaml: &str) -> String {
    let hosts = vec![NewValue::text("a.test"), NewValue::text("b.test")];
    edited(yaml, |plan| extend_list(plan, &plan.entry.as_ref()?.value, &DOMAINS, hosts.clone()))
}

#[test]
fn items_follow_the_style_of_their_list() {
    let plan =
        |list: &str| format!("loom:\n  sandbox:\n    network:\n      allowed_domains:{list}\n");
    for (before, after) in [
        (" []", " [a.test, b.test]"),
        (" ['x'] # why", " ['x', 'a.test', 'b.test'] # why"),
        (" [\n        x,\n      ]", " [\n        x,\n        a.test,\n        b.test,\n      ]"),
        ("\n      - \"x\" # why", "\n      - \"x\" # why\n      - \"a.test\"\n      - \"b.test\""),
        (
            " [\n        x # why\n      ]",
            " [\n        x, # why\n        a.test,\n        b.test,\n      ]",
        ),
        (
            " [\n        x # why\n        ,\n      ]",
            " [\n        x # why\n        , a.test\n        , b.test\n        ,\n      ]",
        ),
        (" [b.test]", " [b.test, a.test]"),
        (" # none", " # none\n        - a.test\n        - b.test"),
        (" ~", " [a.test, b.test]"),
    ] {
        assert_eq!(with_hosts(&plan(before)), plan(after));
    }
}

#[test]
fn missing_tables_copy_the_indentation_and_line_ends() {
    let before = "loom:\n    version: 2\n    # The work.\n    stages:\n    - id: a\n";
    let after = "loom:\n    version: 2\n    sandbox:\n        network:\n            allowed_domains:\n            \
        - a.test\n            - b.test\n    # The work.\n    stages:\n    - id: a\n";
    assert_eq!(with_hosts(before), after);
    assert_eq!(with_hosts(&before.replace('\n', "\r\n")), after.replace('\n', "\r\n"));
    assert_eq!(
        with_hosts("loom: {sandbox: {}}"),
        "loom: {sandbox: {network: {allowed_domains: [a.test, b.test]}}}"
    );
}

#[test]
fn a_new_key_goes_below_the_comments_inside_the_one_before() {
    let before = "loom:\n  ratchet_files:\n    - a\n    # - b\n  # The work.\n  stages: []\n";
    assert!(with_hosts(before).contains("    # - b\n  sandbox:\n"));
    assert!(with_hosts(before).contains("b.test\n  # The work.\n"));
}

#[test]
fn text_inside_a_string_is_escaped_for_its_style() {
    for (before, after) in [
        ("a X", r#"'a "it''s": b'"#),
        ("'a X'", r#"'a "it''s": b'"#),
        ("\"a X\"", r#""a \"it's\": b""#),
        ("|\n        a X", "|\n        a \"it's\": b"),
    ] {
        let plan = |command: &str| format!("loom:\n  provision:\n    - command: {command}\n");
        let text = plan(before);
        let at = text.find('X').unwrap();
        let replace = |plan: &Plan| {
            let command = plan.provision[0].command.as_ref()?;
            Some(vec![replace_within(command, Span::new(at, at + 1), "\"it's\": b")?])
        };
        assert_eq!(edited(&text, replace), plan(after));
    }
}

#[test]
fn colliding_fixes_wait_and_equal_items_are_added_once() {
    let item = |text: &str| Edit::append(1, text.into());
    let fixes = [
        Fix::safe("first", [item("a")]),
        Fix::safe("second", [item("a"), item("b")]),
        Fix::safe("collides", [Edit::replace(Span::new(0, 2), "")]),
    ];
    let (text, applied) = apply("[]", fixes.iter());
    assert_eq!((text.as_str(), applied.len()), ("[ab]", 2));
}

/// A plan with gaps, whose `sandbox` tables and commands are written in many ways.
fn flawed_plan() -> impl Strategy<Value = String> {
    let sandbox = || {
        prop::sample::select(vec![
            "",
            "sandbox:",
            "sandbox: {}",
            "sandbox: {network: {additional_domains: ['a.test']}} # one",
            "sandbox:\n>enabled: true # two",
            "sandbox:\n>network:\n>># three",
            "sandbox:\n>network:\n>>allow_local_binding: true",
            "sandbox:\n>network:\n>>allowed_domains:\n>>- \"a.test\" # four\n>># five",
            "sandbox:\n>network:\n>>allowed_domains: [\n>>>a.test,\n>>]",
        ])
    };
    let command = prop::sample::select(vec![
        "go mod download # six",
        "\"curl https://b.test && go get a\"",
        "|\n>>curl https://c.test\n",
        "{command: 'wget d.test'}",
    ]);
    (sandbox(), sandbox(), command, 2..5usize, any::<bool>()).prop_map(|(plan, stage, command, width, crlf)| {
        let step = " ".repeat(width);
        let nested = |text: &str, indent: &str| text.replace('>', &step).replace('\n', &format!("\n{indent}"));
        let inner = format!("{step}  ");
        let text = format!(
            "loom:\n{step}version: 1\n{step}{}\n{step}stages:\n{step}- id: a\n{inner}name: A\n{inner}{}\n\
             {inner}acceptance:\n{inner}- {}\n{inner}working_dir: .",
            nested(plan, &step),
            nested(stage, &inner),
            nested(command, &inner),
        );
        if crlf { text.replace('\n', "\r\n") } else { text }
    })
}

proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn allowing_hosts_only_inserts_and_leaves_no_gap(text in flawed_plan()) {
        let mut config = crate::Config::default();
        config.select(&["registry-unreachable", "network-unreachable", "invalid-value", "unknown-key"]).unwrap();
        let fixed = crate::fix(&SourceFile::new("plan.yaml", &text), &crate::Repo::none(), &config, Safety::Safe);
        let after = fixed.report.file.text();

        prop_assert!(fixed.report.findings.is_empty(), "{after}\n{:?}", fixed.report.findings);
        let mut remaining = after.chars();
        prop_assert!(text.chars().all(|kept| remaining.any(|it| it == kept)), "{after}");
        prop_assert!(!after.contains("\r\n") || !after.replace("\r\n", "").contains('\n'));
        prop_assert!(serde_yaml::from_str::<serde_yaml::Value>(after).is_ok(), "{after}");
    }
}
