//! The stages of a new plan.

use super::title::Title;
use crate::fix::{self, Fresh};
use crate::plan::{KNOWLEDGE_FOLDER, StageType};
use crate::repo::Reader;

const WORK_ID: &str = "implement";
const KNOWLEDGE_ID: &str = "knowledge-bootstrap";
/// For a repository without tests: it needs no manifest and no download.
const FALLBACK_ADAPTER: &str = "unittest";
const FALLBACK_SUITE: &str = "python3 -m unittest";
/// Where each adapter looks for a new test file. `*` stands for its name.
const TEST_FILES: &[(&[&str], &str)] = &[
    (&["cargo-test", "cargo-nextest"], "tests/*.rs"),
    (&["go-test"], "*_test.go"),
    (&["pytest"], "tests/test_*.py"),
    (&["unittest"], "test_*.py"),
    (&["vitest", "jest", "mocha", "bun-test", "node-test"], "test/*.test.js"),
    (&["gradle", "maven"], "src/test/java/*Test.java"),
    (&["rspec"], "spec/*_spec.rb"),
    (&["minitest"], "test/*_test.rb"),
    (&["phpunit", "pest"], "tests/*Test.php"),
    (&["mix-test"], "test/*_test.exs"),
    (&["dart-test", "flutter-test"], "test/*_test.dart"),
    (&["sbt"], "src/test/scala/*Test.scala"),
];

/// The list of stages, and whether the repository has a test runner for them to use.
pub(super) fn for_repo(repo: &Reader<'_>, title: &Title) -> (Fresh, bool) {
    let (mut suites, package) = (fix::full_suites(repo), first_package(repo));
    let has_runner = package.is_some();
    if suites.is_empty() {
        suites = vec![FALLBACK_SUITE.to_owned()];
    }
    let (folder, adapter) = package.unwrap_or((".".to_owned(), FALLBACK_ADAPTER));
    let has_knowledge = repo.listing().is_ok_and(|it| it.under(KNOWLEDGE_FOLDER).next().is_some());
    let first = (!has_knowledge).then_some(KNOWLEDGE_ID);
    let stages = first.map(|_| knowledge_stage()).into_iter().chain([
        work_stage(title, &folder, adapter, first.as_slice()),
        fix::verify_stage(&[WORK_ID], &suites),
        fix::distill_stage(&[StageType::IntegrationVerify.as_str()]),
    ]);
    (Fresh::List(stages.collect()), has_runner)
}

/// The first package with tests. A workspace's top gives way to its first member.
fn first_package(repo: &Reader<'_>) -> Option<(String, &'static str)> {
    let packages = repo.packages();
    let mut found = packages.with_runners().map(|(folder, runner)| (folder, runner.adapter));
    let (top, adapter) = found.next()?;
    let member = found.find(|(folder, other)| folder.starts_with(top) && *other == adapter);
    Some((repo.display(member.map_or(top, |(folder, _)| folder)), adapter))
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

fn work_stage(title: &Title, folder: &str, adapter: &str, dependencies: &[&str]) -> Fresh {
    let pattern = TEST_FILES.iter().find(|it| it.0.contains(&adapter)).map_or("tests/*", |it| it.1);
    let file = pattern.replace('*', &title.identifier());
    let contract = Fresh::Table(vec![
        ("id", Fresh::text("main-behaviour")),
        ("file", Fresh::text(&file)),
        ("runner", Fresh::text(adapter)),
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
