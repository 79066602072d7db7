//! The stages of a new plan.

use super::title::Title;
use crate::edit::{self, NewValue};
use crate::plan::{KNOWLEDGE_FOLDER, StageType, placeholders};
use crate::repo::Reader;
use crate::tools::python::bare_suite;
use crate::tools::{Packages, Suite};

const WORK_ID: &str = "implement";
const KNOWLEDGE_ID: &str = "knowledge-bootstrap";

/// The list of stages, and whether the repository has a test runner for them to use.
pub(super) fn for_repo(repo: &Reader<'_>, title: &Title) -> (NewValue, bool) {
    let packages = Packages::of(repo);
    let (mut suites, package) =
        (packages.full_suites(), packages.main().map(|(project, suite)| (project.folder, suite)));
    let has_runner = package.is_some();
    let (folder, suite) = package.unwrap_or_else(|| (repo.top().to_path_buf(), bare_suite()));
    if suites.is_empty() {
        suites = vec![suite.command.clone()];
    }
    let has_knowledge = repo.files_under(&repo.top().join(KNOWLEDGE_FOLDER)).next().is_some();
    let first = (!has_knowledge).then_some(KNOWLEDGE_ID);
    let stages = first.map(|_| knowledge_stage()).into_iter().chain([
        work_stage(title, &repo.display(&folder), &suite, first.as_slice()),
        edit::verify_stage(&[WORK_ID], &suites),
        edit::distill_stage(&[StageType::IntegrationVerify.as_str()]),
    ]);
    (NewValue::List(stages.collect()), has_runner)
}

fn knowledge_stage() -> NewValue {
    NewValue::Table(vec![
        ("id", NewValue::text(KNOWLEDGE_ID)),
        ("name", NewValue::text("Knowledge bootstrap")),
        ("summary", NewValue::text("Starts the knowledge base that later stages read.")),
        ("stage_type", NewValue::text(StageType::Knowledge.as_str())),
        ("working_dir", NewValue::text(".")),
        (
            "description",
            NewValue::text("Record the repository's layout, entry points and conventions."),
        ),
        ("files", NewValue::texts([format!("{KNOWLEDGE_FOLDER}/**")])),
    ])
}

fn work_stage(title: &Title, folder: &str, suite: &Suite, dependencies: &[&str]) -> NewValue {
    let file = suite.file_for(&title.identifier());
    let contract = NewValue::Table(vec![
        ("id", NewValue::text("main-behaviour")),
        ("file", NewValue::text(&file)),
        ("test", NewValue::text(suite.runner.test_name(&file, &title.identifier()))),
        ("runner", NewValue::text(suite.runner.name())),
        ("scenario", NewValue::text(placeholders::SCENARIO)),
        ("rejects", NewValue::text(placeholders::REJECTS)),
    ]);
    let mut keys = vec![
        ("id", NewValue::text(WORK_ID)),
        ("name", NewValue::text(title.as_str())),
        ("summary", NewValue::text(placeholders::SUMMARY)),
        ("stage_type", NewValue::text(StageType::Standard.as_str())),
        ("working_dir", NewValue::text(folder)),
        ("description", NewValue::text(placeholders::DESCRIPTION)),
        ("dependencies", NewValue::texts(dependencies)),
    ];
    keys.extend(suite.setup.as_ref().map(|entry| ("setup", NewValue::texts([entry]))));
    keys.push(("contracts", NewValue::List(vec![contract])));
    keys.push(("acceptance", NewValue::texts([format!("test -s {file}")])));
    NewValue::Table(keys)
}
