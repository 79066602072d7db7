//! Runs an [`Example`] in a real repository: a rule's own, or a table of commands for one rule.
//!
//! A test of whole plans is a case under `tests/cases`.

use std::sync::Arc;

use super::Example;
use crate::testing::{TestRepo, plan_yaml};
use crate::{Config, Finding, Repo, Report, Safety, SourceFile};

const PLAN_PATH: &str = "doc/plans/PLAN-example.md";

pub(super) struct Staged {
    pub(super) folder: TestRepo,
    pub(super) file: Arc<SourceFile>,
    pub(super) config: Config,
}

impl Example {
    pub(super) fn staged(&self) -> Staged {
        let bytes = self.bytes.map_or_else(|| self.text().into_bytes(), |(_, bytes)| bytes());
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let mut files =
            vec![(".gitignore", "node_modules/\n.venv/\ntarget/\n"), (PLAN_PATH, &text)];
        files.extend(self.committed);
        let folder = TestRepo::new(&files);
        self.untracked.iter().for_each(|(path, text)| folder.write(path, text));
        self.git_config.iter().for_each(|(key, value)| folder.git(&["config", key, value]));
        let file = SourceFile::from_bytes(folder.path(PLAN_PATH), bytes);
        let mut config = Config::default();
        self.target.into_iter().for_each(|target| config.set_target(target));
        Staged { folder, file, config }
    }

    fn text(&self) -> String {
        if self.document.is_empty() {
            plan_text(self.plan, self.stage)
        } else {
            self.document.to_owned()
        }
    }
}

fn plan_text(plan: &str, stage: &str) -> String {
    let yaml = plan_yaml(plan, stage);
    format!(
        "# Plan: Example\n\n<!-- loom METADATA -->\n\n```yaml\n{yaml}```\n\n<!-- END loom METADATA -->\n"
    )
}

impl Staged {
    /// For tests whose text is not `'static`.
    pub(super) fn with_plan(self, plan: &str, stage: &str) -> Self {
        Self { file: SourceFile::new(self.file.path(), plan_text(plan, stage)), ..self }
    }

    pub(super) fn repo(&self) -> Repo {
        self.folder.open()
    }

    pub(super) fn report(&self) -> Report {
        crate::verify(&self.file, &self.repo(), &self.config)
    }

    pub(super) fn findings(&self, rule: &str) -> Vec<Finding> {
        self.report().findings.into_iter().filter(|finding| finding.rule.id() == rule).collect()
    }

    /// The text under each finding of `rule`.
    pub(super) fn marked(&self, rule: &str) -> Vec<String> {
        self.findings(rule).iter().map(|finding| self.file.slice(finding.span).to_owned()).collect()
    }

    /// The plan after all fixes of `rule`.
    pub(super) fn fixed(&self, rule: &str) -> Report {
        let mut config = self.config.clone();
        config.select(&[rule]).unwrap();
        crate::fix(&self.file, &self.repo(), &config, Safety::Unsafe).report
    }
}

/// Tries many small plans against one rule, in one repository.
pub(super) struct RuleTest {
    rule: &'static str,
    staged: Staged,
    repo: Repo,
}

impl RuleTest {
    pub(super) fn of(rule: &'static str, files: Example) -> Self {
        let staged = files.staged();
        Self { rule, repo: staged.repo(), staged }
    }

    pub(super) fn top(&self) -> std::path::PathBuf {
        self.staged.folder.path(".")
    }

    /// Call it before the first plan: the repository is read once.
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
        let (text, _) = crate::edit::apply(report.file.text(), fixes);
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
