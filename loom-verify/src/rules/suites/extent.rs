//! Whether unfiltered runs reach every package.

use std::collections::HashSet;
use std::path::Path;

use super::Suite;
use crate::repo::Reader;
use crate::shell::tools::Coverage;
use crate::shell::tools::js::{JsCommand, Selection};

pub(super) fn takes_in_all(found: &[Suite<'_>], repo: &Reader<'_>) -> bool {
    let named: HashSet<&str> = found
        .iter()
        .filter(|it| it.tests.coverage() == Coverage::Packages)
        .flat_map(|it| it.tests.options.values(&["-p", "--package"]))
        .map(|it| it.text.as_str())
        .collect();
    found.iter().any(|suite| match (suite.tests.coverage(), suite.invocation.folder.as_deref()) {
        (Coverage::Filtered | Coverage::Nothing, _) => false,
        (_, None) => true,
        (Coverage::Packages, Some(folder)) => named.len() >= crates_below(folder, repo),
        (_, Some(folder)) => {
            !leaves_out_go_packages(suite, folder, repo) && !is_one_js_package(suite, found, repo)
        }
    })
}

fn crates_below(folder: &Path, repo: &Reader<'_>) -> usize {
    let manifests = repo
        .committed_files(folder)
        .filter(|it| it.ends_with("Cargo.toml") && !it.contains("fixtures/"));
    let is_package = |path: &&str| {
        repo.read(&repo.top().join(path)).is_some_and(|it| it.text().contains("[package]"))
    };
    manifests.filter(is_package).count()
}

/// Without `./...`, go tests only the package in the current folder.
fn leaves_out_go_packages(suite: &Suite<'_>, folder: &Path, repo: &Reader<'_>) -> bool {
    let options = &suite.tests.options;
    let is_deeper = |path: &str| repo.top().join(path).parent() != Some(folder);
    suite.tests.runner() == "go-test"
        && !options.has(&["-C"])
        && !options.operands.iter().any(|it| it.text.ends_with("..."))
        && repo.committed_files(folder).any(|path| path.ends_with("_test.go") && is_deeper(path))
}

/// Whether a workspace filter chose the package, and other packages have tests that nothing runs.
fn is_one_js_package(suite: &Suite<'_>, found: &[Suite<'_>], repo: &Reader<'_>) -> bool {
    let is_filtered =
        |js: JsCommand| !matches!(js.selection, Selection::Nearest | Selection::All { .. });
    if !suite.starter().and_then(|it| JsCommand::read(it, repo)).is_some_and(is_filtered) {
        return false;
    }
    let tested: HashSet<&Path> =
        found.iter().filter_map(|it| it.invocation.folder.as_deref()).collect();
    let is_left_out = |folder: &Path| folder != repo.top() && !tested.contains(folder);
    repo.packages()
        .with_runners()
        .any(|(folder, runner)| runner.adapter == suite.tests.runner() && is_left_out(folder))
}
