//! Runs an [`Example`] in a real repository: a rule's own, or a table of commands for one rule.
//!
//! A test of whole plans is a case under `tests/cases`.

use std::rc::Rc;
use std::sync::Arc;

use super::Example;
use crate::testing::{TestRepo, plan_yaml};
use crate::{Config, Finding, Report, Safety, Severity, SourceFile};

const PLAN_PATH: &str = "doc/plans/PLAN-example.md";

#[derive(Clone)]
pub(super) struct RuleTest {
    /// The rule or the group whose findings count. All do if it is empty.
    rules: &'static str,
    pub(super) folder: Rc<TestRepo>,
    pub(super) file: Arc<SourceFile>,
    config: Config,
}

fn plan_text(plan: &str, stage: &str) -> String {
    let yaml = plan_yaml(plan, stage);
    format!(
        "# Plan: Example\n\n<!-- loom METADATA -->\n\n```yaml\n{yaml}```\n\n<!-- END loom METADATA -->\n"
    )
}

impl RuleTest {
    pub(super) fn of(rules: &'static str, example: Example) -> Self {
        let bytes = match (example.bytes, example.document) {
            (Some((_, bytes)), _) => bytes(),
            (None, "") => plan_text(example.plan, example.stage).into(),
            (None, document) => document.into(),
        };
        let text = String::from_utf8_lossy(&bytes);
        let usual = [(".gitignore", "node_modules/\n.venv/\ntarget/\n"), (PLAN_PATH, &text)];
        let folder = TestRepo::new(&[&usual, example.committed].concat());
        example.untracked.iter().for_each(|(path, text)| folder.write(path, text));
        example.git_config.iter().for_each(|(key, value)| folder.git(&["config", key, value]));
        let file = SourceFile::from_bytes(folder.path(PLAN_PATH), bytes);
        let mut config = Config::default();
        example.target.into_iter().for_each(|target| config.set_target(target));
        Self { rules, folder: folder.into(), file, config }
    }

    /// Another plan, in the same repository.
    pub(super) fn with_plan(&self, plan: &str, stage: &str) -> Self {
        Self { file: SourceFile::new(self.file.path(), plan_text(plan, stage)), ..self.clone() }
    }

    pub(super) fn with_stage(&self, stage: &str) -> Self {
        self.with_plan("", stage)
    }

    pub(super) fn with_rules(&self, rules: &'static str) -> Self {
        Self { rules, ..self.clone() }
    }

    pub(super) fn report(&self) -> Report {
        let mut report = crate::verify(&self.file, &self.folder.open(), &self.config);
        report.findings.retain(|it| ["", it.rule.id, it.rule.group()].contains(&self.rules));
        report
    }

    pub(super) fn findings(&self) -> Vec<Finding> {
        self.report().findings
    }

    /// The text under each finding.
    pub(super) fn marked(&self) -> Vec<String> {
        self.findings().iter().map(|finding| self.file.slice(finding.span).to_owned()).collect()
    }

    /// The plan after all fixes.
    pub(super) fn fixed(&self) -> Report {
        let mut config = self.config.clone();
        if !self.rules.is_empty() {
            config.select(&[self.rules]).unwrap();
        }
        crate::fix(&self.file, &self.folder.open(), &config, Safety::Unsafe).report
    }

    #[track_caller]
    pub(super) fn marks(&self, command: &str, expected: &[&str]) {
        assert_eq!(self.with_stage(&criterion(command)).marked(), expected, "{command}");
    }

    #[track_caller]
    pub(super) fn allows(&self, commands: &[&str]) {
        let fires = |command: &&&str| !self.with_stage(&criterion(command)).marked().is_empty();
        assert_eq!(commands.iter().filter(fires).collect::<Vec<_>>(), [&""; 0]);
    }

    #[track_caller]
    pub(super) fn fixes(&self, command: &str, expected: &str) {
        self.fixes_stage(&criterion(command), &criterion(expected));
    }

    #[track_caller]
    pub(super) fn fixes_stage(&self, stage: &str, expected: &str) {
        let report = self.with_stage(stage).report();
        let fixes = report.findings.iter().filter_map(|finding| finding.fix.as_ref());
        assert!(!report.findings.is_empty(), "{stage}");
        let (text, _) = crate::edit::apply(report.file.text(), fixes);
        assert_eq!(text, plan_text("", expected));
    }

    pub(super) fn severities(&self, stage: &str) -> Vec<Severity> {
        self.with_stage(stage).findings().iter().map(|finding| finding.severity).collect()
    }

    /// The rule of every finding, whichever rule is being tried.
    pub(super) fn rules_for(&self, command: &str) -> Vec<&'static str> {
        let findings = self.with_rules("").with_stage(&criterion(command)).findings();
        findings.iter().map(|finding| finding.rule.id).collect()
    }
}

fn criterion(command: &str) -> String {
    format!("acceptance:\n  - |\n    {}", command.replace('\n', "\n    "))
}
