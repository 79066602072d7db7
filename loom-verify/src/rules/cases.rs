//! Table tests for a rule.

use super::Example;
use super::testing::{Staged, plan_text};
use crate::{Repo, Report, SourceFile};

/// Tries many small plans against one rule, in one repository.
pub(super) struct Cases {
    rule: &'static str,
    staged: Staged,
    repo: Repo,
}

impl Cases {
    pub(super) fn of(rule: &'static str, files: Example) -> Self {
        let staged = files.staged();
        Self { rule, repo: staged.repo(), staged }
    }

    pub(super) fn top(&self) -> std::path::PathBuf {
        self.staged.folder.path(".")
    }

    /// Call it before the first case: the repository is read once.
    pub(super) fn write(&self, path: &str, text: &str) {
        self.staged.folder.write(path, text);
    }

    #[track_caller]
    pub(super) fn marks(&self, command: &str, expected: &[&str]) {
        assert_eq!(self.marked(&criterion(command)), expected, "{command}");
    }

    #[track_caller]
    pub(super) fn allows(&self, commands: &[&str]) {
        let fires = |command: &&&str| !self.marked(&criterion(command)).is_empty();
        assert_eq!(commands.iter().filter(fires).collect::<Vec<_>>(), [&""; 0]);
    }

    #[track_caller]
    pub(super) fn fixes(&self, command: &str, expected: &str) {
        self.fixes_stage(&criterion(command), &criterion(expected));
    }

    #[track_caller]
    pub(super) fn fixes_stage(&self, stage: &str, expected: &str) {
        let report = self.report("", stage);
        let fixes = report.findings.iter().filter_map(|finding| finding.fix.as_ref());
        assert!(!report.findings.is_empty(), "{stage}");
        let (text, _) = crate::fix::apply(report.file.text(), fixes);
        assert_eq!(text, plan_text("", expected));
    }

    pub(super) fn marked(&self, stage: &str) -> Vec<String> {
        self.marked_in("", stage)
    }

    pub(super) fn marked_in(&self, plan: &str, stage: &str) -> Vec<String> {
        let report = self.report(plan, stage);
        report.findings.iter().map(|finding| report.file.slice(finding.span).to_owned()).collect()
    }

    pub(super) fn severities(&self, stage: &str) -> Vec<crate::Severity> {
        self.report("", stage).findings.iter().map(|finding| finding.severity).collect()
    }

    /// The rule of every finding, whichever rule is being tried.
    pub(super) fn rules_for(&self, command: &str) -> Vec<&'static str> {
        let findings = self.whole_report("", &criterion(command)).findings;
        findings.iter().map(|finding| finding.rule.id()).collect()
    }

    fn report(&self, plan: &str, stage: &str) -> Report {
        let mut report = self.whole_report(plan, stage);
        report.findings.retain(|finding| finding.rule.id() == self.rule);
        report
    }

    fn whole_report(&self, plan: &str, stage: &str) -> Report {
        let file = SourceFile::new(self.staged.file.path(), plan_text(plan, stage));
        crate::verify(&file, &self.repo, &self.staged.config)
    }
}

fn criterion(command: &str) -> String {
    format!("acceptance:\n  - |\n    {}", command.replace('\n', "\n    "))
}
