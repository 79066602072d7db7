//! A tiny project, as the files in `projects/` describe it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::machine::Machine;
use crate::runner::Runner;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProjectFile {
    /// Files that each project has, unless it gives its own.
    #[serde(default)]
    files: BTreeMap<String, String>,
    project: Vec<Project>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Project {
    pub(crate) name: String,
    /// The programs that must be on PATH.
    pub(crate) tools: Vec<String>,
    /// By path. One that starts with `../` lies beside the repository, for `lock` to use.
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// By path. The integration-verify stage must run them all.
    pub(crate) tests: BTreeMap<String, Test>,
    /// Makes the lockfiles, with the network.
    lock: Option<String>,
    /// Those under which the plan must pass `verify`.
    #[serde(default = "both_targets")]
    pub(crate) targets: Vec<String>,
    /// Without it, the plan runs as `new` wrote it.
    pub(crate) fix: Option<Fix>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Test {
    pub(crate) runner: Runner,
    /// Statements that fail unless the project is properly installed.
    pub(crate) body: String,
}

/// An author's plan, for `verify --fix` to mend. It has no domains.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Fix {
    /// The one criterion of its integration-verify stage.
    pub(crate) check: String,
    /// Its one entry. A plan with none must fail until it is fixed.
    pub(crate) provision: Option<String>,
    /// What follows `--fix`.
    #[serde(default)]
    pub(crate) options: String,
}

fn both_targets() -> Vec<String> {
    vec!["sandbox".to_owned(), "confined".to_owned()]
}

impl Project {
    pub(crate) fn all_in(path: &Path) -> Vec<Self> {
        let ProjectFile { files, project: mut projects } =
            toml::from_str(&fs::read_to_string(path).unwrap())
                .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        for project in &mut projects {
            project.files = files.clone().into_iter().chain(project.files.clone()).collect();
        }
        projects
    }

    /// A machine whose repository holds the project. No install is left for a worktree to borrow.
    pub(crate) fn commit(&self) -> Result<Machine, String> {
        let machine = Machine::new()?;
        let author = machine.author();
        for (path, text) in &self.files {
            author.write(path, text);
        }
        for (path, test) in &self.tests {
            let name = test.runner.usual_name();
            author.write(path, &test.runner.source(name, &test.body, &mark(&machine, path)));
        }
        author.run("git init --quiet --initial-branch=main")?;
        if let Some(lock) = &self.lock {
            author.run(lock)?;
        }
        author.run("git add --all && git commit --quiet --message=Start && git clean -dfxq")?;
        Ok(machine)
    }
}

/// The file that the test in `path` writes when it passes.
pub(crate) fn mark(machine: &Machine, path: &str) -> PathBuf {
    machine.path(&format!("ran-{}", path.replace('/', "-")))
}
