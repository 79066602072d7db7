//! What the verifier reports.

use std::sync::Arc;

use crate::document::Node;
use crate::{Fix, MaskedText, Place, Rule, Severity, SourceFile, Span, Target};

/// One cause of trouble, with all the stages that it affects.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The rule that found it.
    pub rule: &'static Rule,
    /// After the config's overrides.
    pub severity: Severity,
    /// What will happen.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Where it is in the plan's file.
    pub span: Span,
    /// The id of the stage that `span` lies in. There is none for a finding about the whole plan.
    pub enclosing_stage: Option<String>,
    /// The ids of the stages that it affects, in the plan's order.
    pub stages: Vec<String>,
    /// The hosts that are needed and not allowed.
    pub hosts: Vec<String>,
    /// Other places that explain it, in the plan or in the repository.
    pub related: Vec<Related>,
    /// Edits to the plan that mend it.
    pub fix: Option<Fix>,
}

/// A place that helps to explain a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Related {
    /// What happens there.
    pub message: String,
    /// Where.
    pub place: Place,
}

/// All that was found in one plan.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The plan.
    pub file: Arc<SourceFile>,
    /// The target that it was judged for.
    pub target: Target,
    /// What shows that target to be the right one, as a clause, if none was chosen.
    pub target_proof: Option<String>,
    /// The gravest first, and by place within a severity.
    pub findings: Vec<Finding>,
    /// What was skipped, and why.
    pub notes: Vec<String>,
    pub(crate) yaml: Option<Node>,
}

impl Report {
    /// The plan's text, to take excerpts from.
    pub fn masked_plan(&self) -> MaskedText<'_> {
        MaskedText::new(&self.file, self.yaml.as_ref())
    }

    /// How many findings have this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// Whether there is no error and, if `strict`, no warning either.
    pub fn passes(&self, strict: bool) -> bool {
        self.count(Severity::Error) == 0 && !(strict && self.count(Severity::Warning) > 0)
    }
}
