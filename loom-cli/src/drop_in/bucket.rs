//! Where loom files each kind of finding, and in which of its passes it finds it.

use loom_verify::{Finding, Severity};

/// loom stops at the first of these: it cannot load the plan.
const LOAD: &[&str] = &[
    "file-unreadable",
    "file-too-large",
    "metadata-missing",
    "yaml-invalid",
    "unknown-key",
    "invalid-value",
    "missing-key",
];

/// loom's schema pass. After an error there it computes no levels.
const SCHEMA: &[&str] = &[
    "unsupported-version",
    "no-stages",
    "duplicate-stage-id",
    "invalid-stage-id",
    "empty-stage-name",
    "invalid-implementers",
    "unsafe-path",
    "invalid-dependency-id",
    "unknown-dependency",
    "self-dependency",
    "dependency-cycle",
    "invalid-criterion",
    "timeout-out-of-range",
    "too-many-artifacts",
    "invalid-wiring",
    "invalid-stage-check",
    "no-verification",
    "unwired-leaf",
    "bug-fix-mismatch",
    "incomplete-regression-test",
    "ceiling-too-low",
    "retired-context-budget",
    "invalid-skill-list",
    "invalid-sandbox-glob",
    "invalid-domain",
    "excluded-commands",
    "needs-version-2",
    "contract-required",
    "contract-not-allowed",
    "invalid-contract-id",
    "blank-contract-field",
    "invalid-contract-cwd",
    "unsafe-v2-path",
    "invalid-reachable",
    "invalid-provision-entry",
    "unhardened-install",
    "masked-exit-status",
    "home-from-expansion",
    "bare-mktemp-dir",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bucket {
    Errors,
    Structural,
    Knowledge,
    Sandbox,
    Baseline,
    Notes,
}

impl Bucket {
    /// A hint is a note, since neither ever fails a run.
    pub(super) fn of(finding: &Finding) -> Self {
        match (finding.severity, finding.rule.id()) {
            (Severity::Error, _) => Self::Errors,
            (Severity::Hint, _) | (_, "input-uncommitted" | "all-sockets-granted") => Self::Notes,
            (_, "no-knowledge-stage") => Self::Knowledge,
            (_, "redundant-state-deny" | "ignored-knowledge-deny") => Self::Sandbox,
            (_, "already-green" | "operand-untracked") => Self::Baseline,
            _ => Self::Structural,
        }
    }
}

pub(super) fn stops_loading(finding: &Finding) -> bool {
    finding.severity == Severity::Error && LOAD.contains(&finding.rule.id())
}

pub(super) fn fails_the_schema(finding: &Finding) -> bool {
    finding.severity == Severity::Error && SCHEMA.contains(&finding.rule.id())
}
