//! The keys of a suite, and the plan and the repository that a case describes.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde::Deserialize;

use crate::testing::{TestRepo, with_hosts};

pub(crate) const PLAN: &str = "doc/plans/PLAN-case.md";

/// Texts by path. One that starts with `#!` is executable, and `../` leads to the user's home.
type Files = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Suite {
    /// The rules that are judged. Findings of others are disregarded.
    watch: Vec<String>,
    /// Committed in every case.
    #[serde(default)]
    files: Files,
    case: Vec<Case>,
}

/// A plan whose stage `work` is followed by the two closing stages, and what is found in it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Case {
    name: Option<String>,

    /// A command of `work`.
    run: Option<String>,
    /// Where `run` stands.
    field: Field,
    /// The `working_dir` of `work`.
    dir: Option<String>,
    /// More keys of `work`, as YAML.
    stage: String,
    /// More stages, as YAML list items. They come before `work`.
    stages: String,
    /// More keys of the `loom` table, as YAML.
    top: String,
    /// The plan's `allowed_domains`.
    allow: Vec<String>,
    /// Each entry's folder and command.
    provision: Vec<(String, String)>,
    /// The YAML of a whole plan, in place of all of the above.
    plan: Option<String>,
    /// Whether the plan's lines end in CRLF.
    crlf: bool,

    /// Committed.
    files: Files,
    /// Written after the commit.
    untracked: Files,
    /// Files that are not executable, in spite of their `#!`.
    plain: Vec<String>,
    /// Symbolic links and their targets, made after the commit.
    links: Files,
    /// Git's settings. `@repo@` stands for the top folder.
    git: BTreeMap<String, String>,

    /// Of `--target NAME`, `--select RULES`, `--ignore RULES`, `--fix` and `--unsafe-fixes`.
    pub(crate) args: Vec<String>,
    /// In place of the suite's.
    pub(crate) watch: Option<Vec<String>>,
    /// With `--fix`, the findings that are left.
    pub(crate) expect: Vec<Expectation>,
    /// Texts that the plan holds in the end, exactly once each.
    pub(crate) has: Vec<String>,
    /// Texts that it does not hold in the end.
    pub(crate) lacks: Vec<String>,
    /// Texts that no finding holds in its message, help, labels or fix's title.
    pub(crate) unsaid: Vec<String>,
}

/// A finding. A key that is left out may have any value.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Expectation {
    /// `a|b` takes either.
    pub(crate) rule: String,
    pub(crate) severity: Option<String>,
    /// How the marked text starts.
    pub(crate) at: Option<String>,
    /// A part of the message or of the help.
    pub(crate) says: Option<String>,
    /// Exactly the missing hosts.
    pub(crate) hosts: Option<Vec<String>>,
    /// Exactly the affected stages.
    pub(crate) stages: Option<Vec<String>>,
    /// How the path of a related file ends.
    pub(crate) via: Option<String>,
    /// `safe`, `unsafe` or `none`.
    pub(crate) fix: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Field {
    #[default]
    Acceptance,
    Setup,
    WiringTests,
    BeforeStage,
    AfterStage,
    DeadCodeCheck,
}

/// The cases of a suite, each with what the suite gives them all.
pub(crate) fn parse(suite: &str) -> Result<Vec<Case>, toml::de::Error> {
    let Suite { watch, files, case: mut cases } = toml::from_str(suite)?;
    for case in &mut cases {
        case.watch.get_or_insert_with(|| watch.clone());
        case.files = files.clone().into_iter().chain(case.files.clone()).collect();
    }
    Ok(cases)
}

impl Case {
    pub(crate) fn name(&self) -> String {
        let name = self.name.as_ref().or(self.run.as_ref()).unwrap_or(&self.stage);
        name.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn lay_out(&self) -> TestRepo {
        let repo = TestRepo::empty();
        let write = |files: &Files| {
            for (path, text) in files {
                repo.write(path, text);
                if self.plain.contains(path) {
                    let plain = fs::Permissions::from_mode(0o644);
                    fs::set_permissions(repo.path(path), plain).unwrap();
                }
            }
        };
        repo.write(".gitignore", "node_modules/\n.venv/\n");
        repo.write(PLAN, &self.markdown());
        write(&self.files);
        repo.commit();
        write(&self.untracked);
        for (path, target) in &self.links {
            fs::create_dir_all(repo.path(path).parent().unwrap()).unwrap();
            symlink(target, repo.path(path)).unwrap();
        }
        for (key, value) in &self.git {
            let value = with_hosts(value).replace("@repo@", repo.path(".").to_str().unwrap());
            repo.git(&["config", key, &value]);
        }
        repo
    }

    /// The title's wide characters set bytes apart from columns.
    fn markdown(&self) -> String {
        let yaml = indented(&self.plan.clone().unwrap_or_else(|| self.yaml()), 0);
        let text = format!(
            "# Plan: Café 🚀 case\n\n<!-- loom METADATA -->\n\n```yaml\n{yaml}```\n\n\
             <!-- END loom METADATA -->\n"
        );
        if self.crlf { text.replace('\n', "\r\n") } else { text }
    }

    fn yaml(&self) -> String {
        let mut stage = indented(&self.stage, 6);
        if let Some(run) = &self.run {
            stage += &indented(&format!("{} {}", self.field.opening(), scalar(run)), 6);
        }
        if !stage.contains("acceptance:") {
            stage += "      acceptance: [test -s out.txt]\n";
        }
        let mut top = indented(&self.top, 2);
        if !self.provision.is_empty() {
            top += "  provision:\n";
        }
        for (folder, command) in &self.provision {
            let entry =
                format!("- working_dir: {}\n  command: {}", scalar(folder), scalar(command));
            top += &indented(&entry, 4);
        }
        let (allow, stages) = (&self.allow, indented(&self.stages, 4));
        let dir = self.dir.as_deref().unwrap_or(".");
        format!(
            r#"loom:
  version: 2
  sandbox:
    network:
      allowed_domains: {allow:?}
{top}  stages:
{stages}    - id: work
      name: Work
      summary: Does the work.
      stage_type: standard
      working_dir: "{dir}"
      contracts:
        - id: adds
          file: tests/adds.rs
          test: adds
          runner: cargo-test
          scenario: two and two
          rejects: a product
{stage}    - id: integration-verify
      name: Verify
      summary: Runs the suite.
      stage_type: integration-verify
      working_dir: "."
      dependencies: [work]
      acceptance: [cargo test --offline]
    - id: knowledge-distill
      name: Distill
      summary: Records what was learnt.
      stage_type: knowledge-distill
      working_dir: "."
      dependencies: [integration-verify]
      acceptance: [test -s NOTES.md]
"#
        )
    }
}

impl Field {
    /// The YAML before the command.
    fn opening(self) -> &'static str {
        match self {
            Self::Acceptance => "acceptance:\n  -",
            Self::Setup => "setup:\n  -",
            Self::WiringTests => "wiring_tests:\n  - name: smoke\n    command:",
            Self::BeforeStage => "before_stage:\n  - command:",
            Self::AfterStage => "after_stage:\n  - command:",
            Self::DeadCodeCheck => "dead_code_check:\n  fail_patterns: [unused]\n  command:",
        }
    }
}

fn scalar(text: &str) -> String {
    if text.contains('\n') {
        format!("|\n{}", indented(text, 6))
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}

fn indented(text: &str, width: usize) -> String {
    let indent = |line: &str| if line.is_empty() { 0 } else { width };
    text.lines().map(|line| format!("{}{line}\n", " ".repeat(indent(line)))).collect()
}
