//! What must hold for every rule.

use std::collections::HashSet;
use std::sync::Arc;

use super::testing::RuleTest;
use super::{GROUPS, Rule, names};
use crate::testing::with_labels;
use crate::{Finding, Place, SourceFile};

#[test]
fn ids_and_group_names_are_unique() {
    assert_eq!(names().count(), names().collect::<HashSet<_>>().len());
}

#[test]
fn every_rule_is_documented() {
    for rule in Rule::all() {
        assert!(!rule.summary.is_empty() && !rule.summary.ends_with('.'), "{rule:?}");
        assert!(rule.explanation.ends_with('.'), "{rule:?}");
    }
}

#[test]
fn bad_examples_fire_and_their_fixes_mend_them() {
    for group in GROUPS {
        let reports: Vec<_> = group.rules.iter().map(bad_example).collect();
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(group.name, reports.join("\n"));
        });
    }
}

/// Checks the rule's bad example, and gives all that is said of it.
fn bad_example(rule: &Rule) -> String {
    let test = RuleTest::of(rule.id, rule.bad);
    let findings = test.findings();
    assert!(!findings.is_empty(), "{rule:?} is quiet on its bad example");
    assert!(findings.iter().all(|finding| finding.severity >= rule.severity), "{rule:?}");
    assert_eq!(findings.iter().any(|finding| finding.fix.is_some()), rule.fixable, "{rule:?}");
    if rule.fixable {
        let fixed = test.fixed();
        let (left, text) = (&fixed.findings, fixed.file.text());
        assert!(left.is_empty(), "{rule:?} leaves {left:#?}\n{text}");
    }
    let report: String = findings.iter().map(|finding| describe(finding, &test.file)).collect();
    with_labels(&report).replace(test.folder.path(".").to_str().unwrap(), "@repo@")
}

fn describe(finding: &Finding, plan: &Arc<SourceFile>) -> String {
    let located = |place: &Place| {
        let name = place.file.path().file_name().unwrap().display();
        let start = place.file.position(place.span.start);
        format!("{name}:{}:{} {:?}", start.line, start.column, place.text())
    };
    let mut lines = vec![
        format!("{}[{}]: {}", finding.severity, finding.rule.id, finding.message),
        format!("at {}", located(&plan.place(finding.span))),
    ];
    for (name, list) in [("stages", &finding.stages), ("hosts", &finding.hosts)] {
        lines.extend((!list.is_empty()).then(|| format!("{name}: {}", list.join(", "))));
    }
    for related in &finding.related {
        lines.push(format!("see {}: {}", located(&related.place), related.message));
    }
    lines.extend(finding.help.iter().map(|help| format!("help: {help}")));
    if let Some(fix) = &finding.fix {
        lines.push(format!("fix ({:?}): {}", fix.safety, fix.title));
        for edit in &fix.edits {
            lines.push(format!("  {} -> {:?}", located(&plan.place(edit.span)), edit.text));
        }
    }
    lines.join("\n  ") + "\n"
}

#[test]
fn good_examples_are_quiet_and_readable() {
    for rule in Rule::all() {
        let mut findings = RuleTest::of("", rule.good).findings();
        findings.retain(|finding| {
            let found = finding.rule;
            found.id == rule.id
                || found.reads_the_file()
                || super::schema::KEY_RULES.contains(&found.id)
        });
        assert!(findings.is_empty(), "the good example of {rule:?} has {findings:#?}");
    }
}
