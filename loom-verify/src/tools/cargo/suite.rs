//! The tests of a crate or a workspace.

use std::path::Path;

use super::members::{CargoMembers, MANIFEST, Manifest};
use crate::plan::Runner;
use crate::repo::{Data, Reader};
use crate::tools::Suite;
use crate::tools::packages::own_files;

pub(super) fn of(repo: &Reader<'_>, folder: &Path) -> Option<Suite> {
    let uses_nextest =
        [folder, repo.top()].iter().any(|it| repo.has_file(it, ".config/nextest.toml"));
    let (runner, command) = match uses_nextest {
        true => (Runner::CargoNextest, "cargo nextest run --workspace"),
        false => (Runner::CargoTest, "cargo test --workspace"),
    };
    let manifest = Manifest::at(folder, repo);
    Some(Suite {
        has_tests: has_tests(repo, folder),
        as_selected: Some((MANIFEST, "cargo test")),
        ..Suite::new(
            runner,
            command,
            &manifest.and_then(|it| test_file(it, repo)).unwrap_or("tests/*.rs".into()),
        )
    })
}

/// Those of the crates inside it count.
fn has_tests(repo: &Reader<'_>, folder: &Path) -> bool {
    let is_inside = |text| {
        let found = repo.files_containing("rs", text);
        let first = found.partition_point(|it| it.as_path() < folder);
        found.get(first).is_some_and(|it| it.starts_with(folder))
    };
    let mut files = repo.committed_files(folder);
    files.any(|it| it.ends_with(".rs") && it.split('/').any(|name| name == "tests"))
        || is_inside("test]")
        || is_inside("/// ```")
}

/// A workspace that is no package has its tests in its largest member.
fn test_file(manifest: Manifest, repo: &Reader<'_>) -> Option<String> {
    let folder = manifest.folder.clone();
    let package = match manifest.is_package() {
        true => manifest,
        false => {
            let graph = CargoMembers::around(manifest, repo).graph;
            let members = graph.all.iter().filter(|it| it.is_package());
            members.max_by_key(|it| own_files(repo, &it.folder, MANIFEST).len())?.clone()
        }
    };
    let is_discovered = !matches!(package.data.at(&["package", "autotests"]), Data::Flag(false));
    let file = if is_discovered { "tests/*.rs" } else { "src/*_tests.rs" };
    Some(package.folder.strip_prefix(folder).ok()?.join(file).to_str()?.to_owned())
}
