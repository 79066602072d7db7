use crate::analysis::Analysis;
use crate::plan::Ignores;
use crate::rules::{Example, Findings, GROUPS, Rule, engine};
use crate::wording::counted;
use crate::{Severity, Target};

const LATE_PLAN: Example =
    Example::stage("acceptance:\n  - command: go mod download\n    timeout_secs: 600")
        .in_plan("sandbox:\n  network:\n    allowed_domains: [proxy.golang.org]");

/// The groups whose findings depend on the target.
const ENVIRONMENT_GROUPS: [&str; 3] = ["network", "hooks", "provision"];

pub(super) const TARGET_UNSET: Rule = Rule {
    id: "target-unset",
    summary: "The plan looks written for a loom that confines its checks, and would fail there",
    explanation: "`timeout_secs`, a contract's `cwd` and `consumer_deferred` came late, at about the \
        time that loom took the network away from checks. If no target was chosen and `confined` \
        would add errors, say which loom will run the plan.",
    bad: LATE_PLAN,
    good: Example { target: Some(Target::Sandbox), ..LATE_PLAN },
    check: target_unset,
    ..Rule::WARNING
};

fn target_unset(analysis: &Analysis<'_>, findings: &mut Findings) {
    let late_key = analysis.plan.validation.restricted.iter().find(|(key, _)| key.is_late);
    let (None, Some((key, entry))) = (analysis.config.target, late_key) else { return };
    let added = errors(&analysis.under(Target::Confined)).saturating_sub(errors(analysis));
    if added > 0 {
        let message = format!(
            "only a late loom takes `{}`, and if that loom confines its checks the plan has {}",
            key.name,
            counted(added, "more error"),
        );
        findings.add(entry.key.span, message).help(
            "choose `sandbox` or `confined` with `--target`, `target` in `loom-plan.toml` or `LOOM_PLAN_TARGET`",
        );
    }
}

/// Only the rules about a stage's environment depend on the target.
fn errors(analysis: &Analysis<'_>) -> usize {
    let mut ignores = Ignores::of(analysis.plan);
    let rules = GROUPS
        .iter()
        .filter(|group| ENVIRONMENT_GROUPS.contains(&group.name))
        .flat_map(|group| group.rules);
    let findings = rules
        .filter(|rule| rule.id != TARGET_UNSET.id)
        .flat_map(|rule| engine::run(rule, analysis, &mut ignores));
    findings.filter(|finding| finding.severity == Severity::Error).count()
}
