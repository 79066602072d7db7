use crate::rules::Example;
use crate::rules::testing::RuleTest;

#[test]
fn briefs_are_followed_from_the_bundle_and_through_globs() {
    let example =
        Example::stage("description: See `doc/plans/shop/briefs/*.md`#top.").with_files(&[
            (
                "doc/plans/briefs/example/a.md",
                "doc/plans/briefs/example/a.md, doc/plans/briefs/x.md",
            ),
            ("doc/plans/shop/briefs/b.md", "[y](../../doc/plans/briefs/y.md)"),
        ]);
    let findings = RuleTest::of("input-missing", example).findings();
    let named: Vec<&str> = findings.iter().map(|it| it.related[0].place.text()).collect();
    assert_eq!(named, ["doc/plans/briefs/x.md", "doc/plans/briefs/y.md"]);
}

#[test]
fn a_placeholder_or_a_brief_to_be_written_is_not_missing() {
    let example = Example::stage(
        "artifacts: [doc/plans/briefs/out/*.md]
description: |
  Briefs are in doc/plans/briefs/ as doc/plans/briefs/<stage>.md. Fill doc/plans/briefs/out/a.md.
  Write your notes to `doc/plans/briefs/notes.md`. Write it according to doc/plans/briefs/typo.md.",
    );
    assert_eq!(RuleTest::of("input-missing", example).marked(), ["doc/plans/briefs/typo.md"]);
}

#[test]
fn a_link_and_a_malformed_glob_are_invalid() {
    let example = Example::stage("description: doc/plans/briefs/link.md doc/plans/briefs/a**");
    let test = RuleTest::of("input-invalid", example.with_files(&[("doc/plans/briefs/a.md", "")]));
    std::os::unix::fs::symlink("a.md", test.folder.path("doc/plans/briefs/link.md")).unwrap();
    assert_eq!(test.marked(), ["doc/plans/briefs/link.md", "doc/plans/briefs/a**"]);
}

#[test]
fn an_edited_brief_is_uncommitted_but_other_line_ends_are_not() {
    const BRIEF: &str = "doc/plans/briefs/example/a.md";
    let test = RuleTest::of("input-uncommitted", Example::NONE.with_files(&[(BRIEF, "one\n")]));
    for (text, findings) in [("one\r\n", 0), ("two\n", 1)] {
        test.folder.write(BRIEF, text);
        assert_eq!(test.findings().len(), findings);
    }
}
