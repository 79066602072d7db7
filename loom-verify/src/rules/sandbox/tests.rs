use crate::Severity;
use crate::rules::Example;

#[test]
fn a_plans_setting_is_one_finding_for_the_stages_that_inherit_it() {
    let example = Example::plan(
        "sandbox: {enabled: false, allow_unsandboxed_escape: true}
stages:
  - {id: a, sandbox: &closed {allow_unsandboxed_escape: false}}
  - {id: b, sandbox: {enabled: true, allow_unsandboxed_escape: false}}
  - {id: c, sandbox: *closed}",
    );
    let findings = example.staged().findings("unconfined-sandbox");
    let found: Vec<_> = findings.iter().map(|it| (it.severity, it.stages.join(" "))).collect();
    assert_eq!(found, [(Severity::Error, "a c".into()), (Severity::Warning, String::new())]);
}

#[test]
fn each_grant_has_at_most_one_fault() {
    let staged = Example::stage(
        "sandbox:
  filesystem:
    allow_write: [//tmp/*, /var/tmp/none, /tmpfs-none, /, out, out/**, ../x, $CACHE, .work]",
    )
    .staged();
    assert_eq!(staged.marked("temp-write-grant"), ["//tmp/*", "/var/tmp/none"]);
    assert_eq!(staged.marked("absent-write-grant"), ["/tmpfs-none"]);
    assert_eq!(staged.marked("in-tree-write-grant"), ["out"]);
}

#[test]
fn removing_entries_keeps_the_others_and_the_comments() {
    let stage = |list: &str| format!("sandbox:\n  filesystem:\n    allow_write:{list}");
    for (before, after) in [
        (" [a, /, b, c,]", " [/,]"),
        (" [a,] # why", " [] # why"),
        ("\n      - a\n      - b # why\n      - /", "\n      # why\n      - /"),
    ] {
        let staged = Example::NONE.staged().with_plan("", &stage(before));
        let fixed = staged.fixed("in-tree-write-grant");
        assert_eq!(fixed.file.text(), staged.with_plan("", &stage(after)).file.text());
    }
}
