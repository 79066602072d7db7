use crate::Severity;
use crate::rules::Example;
use crate::rules::testing::RuleTest;

#[test]
fn a_plans_setting_is_one_finding_for_the_stages_that_inherit_it() {
    let example = Example::plan(
        "sandbox: {enabled: false, allow_unsandboxed_escape: true}
stages:
  - {id: a, sandbox: &closed {allow_unsandboxed_escape: false}}
  - {id: b, sandbox: {enabled: true, allow_unsandboxed_escape: false}}
  - {id: c, sandbox: *closed}",
    );
    let findings = RuleTest::of("unconfined-sandbox", example).findings();
    let found: Vec<_> = findings.iter().map(|it| (it.severity, it.stages.join(" "))).collect();
    assert_eq!(found, [(Severity::Error, "a c".into()), (Severity::Warning, String::new())]);
}

#[test]
fn each_grant_has_at_most_one_fault() {
    let example = Example::stage(
        "sandbox:
  filesystem:
    allow_write: [//tmp/*, /var/tmp/none, /tmpfs-none, /, out, out/**, ../x, $CACHE, .work]",
    );
    let test = RuleTest::of("", example);
    assert_eq!(test.with_rules("temp-write-grant").marked(), ["//tmp/*", "/var/tmp/none"]);
    assert_eq!(test.with_rules("absent-write-grant").marked(), ["/tmpfs-none"]);
    assert_eq!(test.with_rules("in-tree-write-grant").marked(), ["out"]);
}

#[test]
fn removing_entries_keeps_the_others_and_the_comments() {
    let stage = |list: &str| format!("sandbox:\n  filesystem:\n    allow_write:{list}");
    for (before, after) in [
        (" [a, /, b, c,]", " [/,]"),
        (" [a,] # why", " [] # why"),
        ("\n      - a\n      - b # why\n      - /", "\n      # why\n      - /"),
    ] {
        let cases = RuleTest::of("in-tree-write-grant", Example::NONE);
        let fixed = cases.with_stage(&stage(before)).fixed();
        assert_eq!(fixed.file.text(), cases.with_stage(&stage(after)).file.text());
    }
}
