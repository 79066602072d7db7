//! In which pass loom's verifier makes each kind of finding, and where its report files it.

use crate::Severity;

const LOAD: &[&str] = &[
    "file-unreadable", "file-too-large", "metadata-missing", "yaml-invalid", "unknown-key",
    "invalid-value", "missing-key",
];

const SCHEMA: &[&str] = &[
    "unsupported-version", "no-stages", "duplicate-stage-id", "invalid-stage-id",
    "empty-stage-name", "invalid-implementers", "unsafe-path", "invalid-dependency-id",
    "unknown-dependency", "self-dependency", "dependency-cycle", "invalid-criterion",
    "timeout-out-of-range", "too-many-artifacts", "invalid-wiring", "invalid-stage-check",
    "no-verification", "unwired-leaf", "bug-fix-mismatch", "incomplete-regression-test",
    "ceiling-too-low", "retired-context-budget", "invalid-skill-list", "invalid-sandbox-glob",
    "invalid-domain", "excluded-commands", "needs-version-2", "contract-required",
    "contract-not-allowed", "invalid-contract-id", "blank-contract-field", "invalid-contract-cwd",
    "unsafe-v2-path", "invalid-reachable", "invalid-provision-entry", "unhardened-install",
    "masked-exit-status", "home-from-expansion", "bare-mktemp-dir",
];

const NOTES: &[&str] = &["input-uncommitted", "all-sockets-granted"];
const KNOWLEDGE: &[&str] = &["no-knowledge-stage"];
const SANDBOX: &[&str] = &["redundant-state-deny", "ignored-knowledge-deny"];
const BASELINE: &[&str] = &["already-green", "operand-untracked"];

/// loom files these under no stage, even when their cause is written in one.
const PLAN_WIDE: &[&str] =
    &["duplicate-stage-id", "dependency-cycle", "distill-count", "input-invalid", "input-missing"];

/// A pass whose errors cut loom's verification short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Reads the file and its YAML. loom stops at the first error.
    Load,
    /// Checks each value. After an error here loom computes no levels.
    Schema,
}

impl Pass {
    /// The ids of the rules that it covers.
    pub fn rules(self) -> &'static [&'static str] {
        match self {
            Self::Load => LOAD,
            Self::Schema => SCHEMA,
        }
    }

    pub(crate) fn fails_on(self, rule: &str, severity: Severity) -> bool {
        severity == Severity::Error && self.rules().contains(&rule)
    }
}

/// A list in loom's report.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bucket {
    Errors,
    Structural,
    Knowledge,
    Sandbox,
    Baseline,
    Notes,
}

impl Bucket {
    /// A hint is a note, since neither ever fails a run.
    pub(crate) fn of(id: &str, severity: Severity) -> Self {
        match severity {
            Severity::Error => Self::Errors,
            Severity::Hint => Self::Notes,
            Severity::Warning if NOTES.contains(&id) => Self::Notes,
            Severity::Warning if KNOWLEDGE.contains(&id) => Self::Knowledge,
            Severity::Warning if SANDBOX.contains(&id) => Self::Sandbox,
            Severity::Warning if BASELINE.contains(&id) => Self::Baseline,
            Severity::Warning => Self::Structural,
        }
    }
}

pub(crate) fn is_plan_wide(rule: &str) -> bool {
    PLAN_WIDE.contains(&rule)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rule;

    #[test]
    fn every_listed_rule_exists() {
        let listed = [LOAD, SCHEMA, NOTES, KNOWLEDGE, SANDBOX, BASELINE, PLAN_WIDE].concat();
        let unknown = Vec::from_iter(listed.into_iter().filter(|id| Rule::find(id).is_none()));
        assert_eq!(unknown, [""; 0]);
    }
}
