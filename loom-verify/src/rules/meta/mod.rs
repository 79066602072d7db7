//! Rules about the verification itself.

mod unchecked;

use super::{Example, Findings, Rule};
use crate::analysis::Analysis;
use crate::plan::Ignores;
use crate::rules;
use crate::wording::closest;

pub(super) use unchecked::NOT_CHECKED;

/// `unused-ignore` comes last, when every comment has had its chance.
pub(super) const RULES: &[Rule] = &[NOT_CHECKED, UNUSED_IGNORE];

pub(in crate::rules) const UNUSED_IGNORE: Rule = Rule {
    id: "unused-ignore",
    summary: "An ignore comment that names no rule or hides nothing",
    explanation: "`# loom-plan: ignore[rule-id] reason`, above an entry or at the end of its line, \
        hides that rule in the entry. A stale one would hide the next real finding there.",
    bad: Example::stage(
        "acceptance:\n  - make check # loom-plan: ignore[registry-unreachable] cached",
    ),
    good: Example::stage(
        "acceptance:\n  - go mod download # loom-plan: ignore[registry-unreachable] cached",
    ),
    // The engine calls `report_unused`, as only it knows which comments were used.
    ..Rule::WARNING
};

pub(in crate::rules) fn report_unused(
    ignores: &Ignores,
    analysis: &Analysis<'_>,
    findings: &mut Findings,
) {
    for &comment in &ignores.malformed {
        findings
            .add(comment, "this comment names no rule, so it hides nothing")
            .help("write `# loom-plan: ignore[rule-id] reason`");
    }
    for (name, ignores) in &ignores.by_name {
        let named: Vec<&Rule> = rules::named(name).collect();
        // A rule that did not run, or ran blind, had no chance to be hidden.
        let had_chance = analysis.repo.root().is_some()
            && named
                .iter()
                .all(|rule| rule.runs_under(analysis.config) && rule.id() != UNUSED_IGNORE.id);
        for ignore in ignores.iter().filter(|ignore| !ignore.is_used) {
            if named.is_empty() {
                let draft =
                    findings.add(ignore.name, format!("`{name}` is no rule, so it hides nothing"));
                draft.help =
                    closest(name, rules::names()).map(|meant| format!("did you mean `{meant}`?"));
            } else if had_chance {
                findings
                    .add(ignore.name, format!("`{name}` finds nothing here"))
                    .help("remove the comment, or move it to the entry that it is meant for");
            }
        }
    }
}
