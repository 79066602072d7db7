//! What must hold for every rule.

use std::collections::HashSet;

use super::{Rule, names};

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
    for rule in Rule::all() {
        let staged = rule.bad.staged();
        let findings = staged.findings(rule.id);
        assert!(!findings.is_empty(), "{rule:?} is quiet on its bad example");
        assert!(findings.iter().all(|finding| finding.severity >= rule.severity), "{rule:?}");
        assert_eq!(findings.iter().any(|finding| finding.fix.is_some()), rule.fixable, "{rule:?}");
        if rule.fixable {
            let fixed = staged.fixed(rule.id);
            assert!(
                fixed.findings.is_empty(),
                "{rule:?} leaves {:#?}\n{}",
                fixed.findings,
                fixed.file.text()
            );
        }
    }
}

#[test]
fn good_examples_are_quiet_and_readable() {
    for rule in Rule::all() {
        let mut findings = rule.good.staged().report().findings;
        findings.retain(|finding| {
            let found = finding.rule;
            found.id == rule.id
                || found.reads_the_file()
                || super::schema::KEY_RULES.contains(&found.id)
        });
        assert!(findings.is_empty(), "the good example of {rule:?} has {findings:#?}");
    }
}
