//! The stages of a new plan.

use std::path::PathBuf;

use super::title::Title;
use crate::fix::{self, Fresh};
use crate::plan::{KNOWLEDGE_FOLDER, StageType};
use crate::repo::Reader;
use crate::tools::python::bare_suite;
use crate::tools::{Packages, Suite};

const WORK_ID: &str = "implement";
const KNOWLEDGE_ID: &str = "knowledge-bootstrap";

/// The list of stages, and whether the repository has a test runner for them to use.
pub(super) fn for_repo(repo: &Reader<'_>, title: &Title) -> (Fresh, bool) {
    let packages = Packages::of(repo);
    let (mut suites, package) = (packages.full_suites(), first_package(&packages));
    let has_runner = package.is_some();
    let (folder, suite) = package.unwrap_or_else(|| (repo.top().to_path_buf(), bare_suite()));
    if suites.is_empty() {
        suites = vec![suite.command.clone()];
    }
    let has_knowledge = repo.listing().is_ok_and(|it| it.under(KNOWLEDGE_FOLDER).next().is_some());
    let first = (!has_knowledge).then_some(KNOWLEDGE_ID);
    let stages = first.map(|_| knowledge_stage()).into_iter().chain([
        work_stage(title, &repo.display(&folder), &suite, first.as_slice()),
        fix::verify_stage(&[WORK_ID], &suites),
        fix::distill_stage(&[StageType::IntegrationVerify.as_str()]),
    ]);
    (Fresh::List(stages.collect()), has_runner)
}

/// The first package with tests. A workspace's top gives way to its first member.
fn first_package(packages: &Packages<'_>) -> Option<(PathBuf, Suite)> {
    let mut found = packages.suites().map(|(project, suite)| (project.folder, suite));
    let top = found.next()?;
    let member =
        found.find(|(folder, suite)| folder.starts_with(&top.0) && suite.runner == top.1.runner);
    Some(member.unwrap_or(top))
}

fn knowledge_stage() -> Fresh {
    Fresh::Table(vec![
        ("id", Fresh::text(KNOWLEDGE_ID)),
        ("name", Fresh::text("Knowledge bootstrap")),
        ("summary", Fresh::text("Starts the knowledge base that later stages read.")),
        ("stage_type", Fresh::text(StageType::Knowledge.as_str())),
        ("working_dir", Fresh::text(".")),
        (
            "description",
            Fresh::text("Record the repository's layout, entry points and conventions."),
        ),
        ("files", Fresh::texts([format!("{KNOWLEDGE_FOLDER}/**")])),
    ])
}

fn work_stage(title: &Title, folder: &str, suite: &Suite, dependencies: &[&str]) -> Fresh {
    let file = suite.test_file.replace('*', &title.identifier());
    let contract = Fresh::Table(vec![
        ("id", Fresh::text("main-behaviour")),
        ("file", Fresh::text(&file)),
        ("runner", Fresh::text(suite.runner.name())),
        ("scenario", Fresh::text("Replace with what the test sets up and observes.")),
        ("rejects", Fresh::text("Replace with the wrong implementation that the test must catch.")),
    ]);
    Fresh::Table(vec![
        ("id", Fresh::text(WORK_ID)),
        ("name", Fresh::text(title.as_str())),
        ("summary", Fresh::text("Replace with one sentence on what this stage delivers.")),
        ("stage_type", Fresh::text(StageType::Standard.as_str())),
        ("working_dir", Fresh::text(folder)),
        ("description", Fresh::text("Replace with the brief for the stage's agent.")),
        ("dependencies", Fresh::texts(dependencies)),
        ("contracts", Fresh::List(vec![contract])),
        ("acceptance", Fresh::texts([format!("test -s {file}")])),
    ])
}
