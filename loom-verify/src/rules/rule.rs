use std::fmt;

use super::{Example, Findings, GROUPS, Group};
use crate::analysis::Analysis;
use crate::{Config, Severity};

/// One kind of finding.
pub struct Rule {
    pub(super) id: &'static str,
    /// The gravest that it reports. A finding may lower it.
    pub(super) severity: Severity,
    /// Whether its errors are warnings in a version 1 plan, as loom's are.
    pub(super) lenient_in_version_1: bool,
    /// Whether its findings follow from where a stage's commands start, so that a `working_dir`
    /// which is left out or wrong would set them off.
    pub(super) rests_on_working_dir: bool,
    pub(super) fixable: bool,
    /// Whether the `confined` target can add errors to it, which `target-unset` then names.
    pub(super) depends_on_target: bool,
    /// One line, without a full stop.
    pub(super) summary: &'static str,
    /// Markdown: why it matters, and what it leaves alone.
    pub(super) explanation: &'static str,
    pub(super) bad: Example,
    pub(super) good: Example,
    pub(super) check: fn(&Analysis<'_>, &mut Findings),
}

impl Rule {
    /// What a rule's definition starts from.
    pub(super) const ERROR: Self = Self {
        id: "",
        severity: Severity::Error,
        lenient_in_version_1: false,
        rests_on_working_dir: false,
        fixable: false,
        depends_on_target: false,
        summary: "",
        explanation: "",
        bad: Example::NONE,
        good: Example::NONE,
        check: |_, _| {},
    };
    pub(super) const WARNING: Self = Self { severity: Severity::Warning, ..Self::ERROR };
    pub(super) const HINT: Self = Self { severity: Severity::Hint, ..Self::ERROR };

    /// Every rule, group by group.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        GROUPS.iter().flat_map(|group| group.rules)
    }

    /// The rule with this id.
    pub fn find(id: &str) -> Option<&'static Self> {
        Self::all().find(|rule| rule.id == id)
    }

    /// Its name in reports, in the config and in ignore comments.
    pub fn id(&self) -> &'static str {
        self.id
    }

    /// The name of its group.
    pub fn group(&self) -> &'static str {
        let has_it = |group: &&Group| group.rules.iter().any(|rule| rule.id == self.id);
        GROUPS.iter().find(has_it).map_or("", |group| group.name)
    }

    /// The gravest severity that it reports by default.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What it finds, in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Whether some of its findings come with a fix.
    pub fn is_fixable(&self) -> bool {
        self.fixable
    }

    /// Why it matters, with a bad and a good example, as Markdown.
    pub fn documentation(&self) -> String {
        let leniency =
            if self.lenient_in_version_1 { "\n\nIn a version 1 plan it is a warning." } else { "" };
        let (bad, good) =
            (self.bad.markdown("Bad", None), self.good.markdown("Good", Some(&self.bad)));
        format!("{}{leniency}\n\n{bad}\n{good}", self.explanation)
    }

    pub(super) fn runs_under(&self, config: &Config) -> bool {
        let is_selected = config.selected.as_ref().is_none_or(|ids| ids.contains(self.id));
        // A selected rule's silence means nothing unless what was left unread is reported too.
        let reports_gaps = self.reads_the_file() || self.id == super::meta::NOT_CHECKED.id;
        (is_selected || reports_gaps) && !config.ignored.contains(self.id)
    }

    /// Without these rules, a plan that cannot be read would pass.
    pub(crate) fn reads_the_file(&self) -> bool {
        super::document::RULES.iter().any(|rule| rule.id == self.id)
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.id)
    }
}
