//! Whether unfiltered runs reach every package.

use std::collections::HashSet;
use std::path::Path;

use super::FoundRun;
use crate::repo::Reader;
use crate::tools::cargo::crates_below;
use crate::tools::go::leaves_out_packages;
use crate::tools::js::{JsCommand, Selection, names_all_tests};
use crate::tools::{Coverage, Packages};

pub(super) fn takes_in_all(found: &[FoundRun<'_>], repo: &Reader<'_>) -> bool {
    let named: HashSet<&str> = found
        .iter()
        .filter(|it| it.tests.coverage() == Coverage::Packages)
        .flat_map(|it| it.tests.packages())
        .map(|it| it.text.as_str())
        .collect();
    found.iter().any(|suite| match (suite.tests.coverage(), suite.invocation.folder.as_deref()) {
        (Coverage::Filtered, Some(folder)) if suite.starter().is_some() => {
            names_all_tests(suite.tests, folder, repo) && !is_one_js_package(suite, found, repo)
        }
        (Coverage::Filtered | Coverage::Nothing, _) => false,
        (_, None) => true,
        (Coverage::Packages, Some(folder)) => named.len() >= crates_below(folder, repo),
        (_, Some(folder)) => {
            !leaves_out_packages(suite.tests, folder, repo)
                && !is_one_js_package(suite, found, repo)
        }
    })
}

/// Whether a workspace filter chose the package, and other packages have tests that nothing runs.
fn is_one_js_package(suite: &FoundRun<'_>, found: &[FoundRun<'_>], repo: &Reader<'_>) -> bool {
    let is_filtered =
        |js: &JsCommand| !matches!(js.selection, Selection::Nearest | Selection::All { .. });
    if !suite.starter().is_some_and(is_filtered) {
        return false;
    }
    let tested: HashSet<&Path> =
        found.iter().filter_map(|it| it.invocation.folder.as_deref()).collect();
    let is_left_out = |folder: &Path| folder != repo.top() && !tested.contains(folder);
    Packages::of(repo).suites().any(|(project, other)| {
        other.runner == suite.tests.runner() && is_left_out(&project.folder)
    })
}
