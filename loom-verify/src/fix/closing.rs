//! The two stages that close a plan: one verifies the whole, and one records what was learnt.

use std::path::Path;

use super::Fresh;
use crate::plan::{KNOWLEDGE_FOLDER, StageType};
use crate::repo::Reader;
use crate::repo::js::Manager;

/// An integration-verify stage, whose id is its type's name. `suites` are its criteria.
pub(crate) fn verify_stage(dependencies: &[&str], suites: &[String]) -> Fresh {
    let words = [
        "Integration verification",
        "Checks that the stages' work holds together.",
        "Run the full test suite, try the new behaviour end to end, and mend what fails.",
    ];
    stage(StageType::IntegrationVerify, words, dependencies, ("acceptance", Fresh::texts(suites)))
}

/// A knowledge-distill stage, whose id is its type's name.
pub(crate) fn distill_stage(dependencies: &[&str]) -> Fresh {
    let words = [
        "Knowledge distillation",
        "Records what the stages learnt.",
        "Move the stages' lasting decisions and mistakes into the knowledge base.",
    ];
    let files = Fresh::texts([format!("{KNOWLEDGE_FOLDER}/**")]);
    stage(StageType::KnowledgeDistill, words, dependencies, ("files", files))
}

/// The commands that run all the repository's tests from its top folder. None if none is known.
pub(crate) fn full_suites(repo: &Reader<'_>) -> Vec<String> {
    let packages = repo.packages();
    let runs_with_outer = |folder: &Path, adapter: &str| {
        let mut outer = folder.ancestors().skip(1).filter_map(|above| packages.runner_in(above));
        // `go test ./...` stops at a nested module.
        adapter != "go-test" && outer.any(|runner| runner.adapter == adapter)
    };
    let suites: Vec<String> = (packages.with_runners())
        .filter(|(folder, runner)| !runs_with_outer(folder, runner.adapter))
        .filter_map(|(folder, runner)| match repo.display(folder).as_str() {
            "." => Some(runner.full_suite),
            path => Some(format!("cd {} && {}", shlex::try_quote(path).ok()?, runner.full_suite)),
        })
        .collect();
    if suites.is_empty() { conventional_suite(repo).into_iter().collect() } else { suites }
}

/// For a repository whose runner loom has no adapter for.
fn conventional_suite(repo: &Reader<'_>) -> Option<String> {
    let top = repo.top();
    // `npm init` writes a `test` script that only complains.
    let has_script = (repo.package_json(top))
        .is_some_and(|it| it.script("test").is_some_and(|script| !script.starts_with("echo ")));
    if has_script {
        return Some(format!("{} run test", repo.js_manager(top).unwrap_or(Manager::Npm).name()));
    }
    let makefile = repo.read(&top.join("Makefile"))?;
    makefile.text().lines().any(|line| line.starts_with("test:")).then(|| "make test".to_owned())
}

fn stage(
    kind: StageType,
    [name, summary, description]: [&str; 3],
    dependencies: &[&str],
    last: (&'static str, Fresh),
) -> Fresh {
    Fresh::Table(vec![
        ("id", Fresh::text(kind.as_str())),
        ("name", Fresh::text(name)),
        ("summary", Fresh::text(summary)),
        ("stage_type", Fresh::text(kind.as_str())),
        ("working_dir", Fresh::text(".")),
        ("description", Fresh::text(description)),
        ("dependencies", Fresh::texts(dependencies)),
        last,
    ])
}
