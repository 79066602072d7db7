//! Real repositories in a temporary folder, cut off from the user's own settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::SystemTime;
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::documents::{checks, git_receipt, observation_of};
use super::{BINARY, answer, feed};

const GIT_CONFIG: &str = "[user]
name = test
email = test@example.com
[init]
defaultBranch = main
[protocol]
allow = never
[protocol \"file\"]
allow = always
";

/// Holds a checkout, `work`, whose branch `main` is pushed to the bare repository `origin.git`.
pub(crate) struct Sandbox {
    home: TempDir,
}

impl Sandbox {
    pub(crate) fn git() -> Self {
        Self::new(
            "git init -b main
             echo one > file; git add file; git commit -m one
             git remote add origin ~/origin.git; git push -u origin main",
        )
    }

    pub(crate) fn git_after(script: &str) -> Self {
        let sandbox = Self::git();
        sandbox.sh(script);
        sandbox
    }

    /// `None` where jj is not installed.
    pub(crate) fn jj(colocate: bool) -> Option<Self> {
        has_jj().then(|| {
            Self::new(&format!(
                "jj git init --config git.colocate={colocate}
             echo one > file; jj commit -m one; jj bookmark create main -r @-
             jj git remote add origin ~/origin.git; jj git push --all"
            ))
        })
    }

    fn new(script: &str) -> Self {
        let sandbox = Self { home: TempDir::new().unwrap() };
        fs::create_dir(sandbox.path("work")).unwrap();
        fs::write(sandbox.path(".gitconfig"), GIT_CONFIG).unwrap();
        sandbox.sh("git init --bare ~/origin.git");
        sandbox.sh(script);
        sandbox
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.home.path().canonicalize().unwrap().join(name)
    }

    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("work")).env_clear().env("HOME", self.path(""));
        command.env("PATH", env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("JJ_USER", "test").env("JJ_EMAIL", "test@example.com");
        command
    }

    /// Runs a script in `work` and returns what it prints.
    #[track_caller]
    pub(crate) fn sh(&self, script: &str) -> String {
        let output = self.command("sh").args(["-ec", script]).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    /// Runs `observe`, and fails if it touched any file.
    #[track_caller]
    pub(crate) fn run_observe(&self, args: &[&str], stdin: &str) -> Output {
        let before = files_under(self.home.path());
        let output = feed(self.command(BINARY).arg("observe").args(args), stdin.as_bytes());
        let after = files_under(self.home.path());
        let paths = before.keys().chain(after.keys());
        let touched: Vec<_> = paths.filter(|&path| before.get(path) != after.get(path)).collect();
        assert!(touched.is_empty(), "observe touched {touched:?}");
        output
    }

    /// The report for a person.
    #[track_caller]
    pub(crate) fn report(&self, args: &[&str]) -> String {
        String::from_utf8(self.run_observe(args, "").stdout).unwrap()
    }

    /// The evidence, bound to the fixture's anchor and to a registration of `origin.git`.
    #[track_caller]
    pub(crate) fn observe(&self, args: &[&str]) -> Value {
        self.observe_with(args, &json!([{"name": "kiln", "url": self.path("origin.git")}]))
    }

    #[track_caller]
    pub(crate) fn observe_with(&self, args: &[&str], registrations: &Value) -> Value {
        let binding = ["--json", "--anchor", "kiln-7b20d4", "--registrations", "-"];
        let output = self.run_observe(&[&binding, args].concat(), &registrations.to_string());
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        let observed: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(i32::from(observed["findings"] != json!([]))));
        observed
    }
}

/// Fails instead of saying no, if the environment insists on jj.
pub(crate) fn has_jj() -> bool {
    let is_installed = Command::new("jj").arg("--version").output().is_ok();
    let is_required = env::var("LOOM_PLAN_REQUIRE_TOOLS").is_ok_and(|value| value == "1");
    assert!(is_installed || !is_required, "LOOM_PLAN_REQUIRE_TOOLS=1, but jj is not on PATH");
    is_installed
}

/// Measured checks, completed with the ones that an agent collects from Rosary. Where nothing was
/// bound, the fixture's binding stands in, so that the gate still judges the rest.
pub(crate) fn observation(observed: &Value) -> Value {
    let measured = observed["checks"].as_array().unwrap();
    let mut observation = observation_of(&git_receipt());
    observation["protocol_phase"] = observed["protocol_phase"].clone();
    let checks = checks(&mut observation);
    checks.retain(|check| measured.iter().all(|other| other["name"] != check["name"]));
    checks.extend(measured.iter().cloned());
    observation
}

#[track_caller]
pub(crate) fn fold(observed: &Value) -> Value {
    answer("evaluate", &observation(observed))
}

/// `observe` must report just these findings, and the gate must agree on whether they are safe.
#[track_caller]
pub(crate) fn assert_finds(observed: &Value, findings: Value) {
    assert_eq!(observed["findings"], findings);
    assert_eq!(fold(observed)["eligible"], findings == json!([]));
}

fn files_under(folder: &Path) -> BTreeMap<PathBuf, (SystemTime, u64)> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let metadata = entry.metadata().unwrap();
        if metadata.is_dir() {
            files.extend(files_under(&entry.path()));
        } else {
            files.insert(entry.path(), (metadata.modified().unwrap(), metadata.len()));
        }
    }
    files
}
