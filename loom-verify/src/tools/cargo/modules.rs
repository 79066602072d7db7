//! Rust modules: where a file stands in the targets that `cargo test` runs, and which names exist.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::repo::{Data, Reader, paths};
use crate::wording::closest;

/// The file that a library, binary or test starts from.
struct CargoTarget {
    root: PathBuf,
    is_tested: bool,
}

/// What the names of the tests in `file` start with, for each target that could reach it by
/// plain `mod` lines: `tax::spec::`, or nothing in a target's root. The file need not exist.
/// None if no package holds it.
pub(crate) fn module_paths(repo: &Reader<'_>, file: &Path) -> Option<Vec<String>> {
    let (package, manifest) = repo.upwards(file.parent()?).find_map(|folder| {
        let manifest = repo.config_file(folder, ["Cargo.toml"])?;
        (!manifest.get("package").is_absent()).then_some((folder, manifest))
    })?;
    let mut targets = declared_targets(package, &manifest);
    for root in conventional_roots(repo, package, file) {
        if !targets.iter().any(|target| target.root == root) {
            targets.push(CargoTarget { root, is_tested: true });
        }
    }
    if let Some(own) = targets.iter().find(|target| target.root == file) {
        return Some(own.is_tested.then(String::new).into_iter().collect());
    }
    let tested = targets.iter().filter(|target| target.is_tested);
    let modules = tested.filter_map(|target| module_path(target.root.parent()?, file));
    Some(modules.collect::<BTreeSet<String>>().into_iter().collect())
}

/// The roots that cargo finds unasked and that bear on `file`. Under `tests/` and `src/bin/`
/// the contract writer may create them.
fn conventional_roots(repo: &Reader<'_>, package: &Path, file: &Path) -> Vec<PathBuf> {
    for folder in ["tests", "src/bin"].map(|name| package.join(name)) {
        if let Some(name) = file.strip_prefix(&folder).ok().and_then(|it| it.iter().next()) {
            let own = folder.join(name);
            return if own == file {
                vec![own]
            } else {
                vec![own.join("main.rs"), own.with_extension("rs")]
            };
        }
    }
    let roots = ["src/lib.rs", "src/main.rs"].map(|name| package.join(name));
    roots.into_iter().filter(|root| root == file || repo.kind_of(root).is_file()).collect()
}

fn declared_targets(package: &Path, manifest: &Data) -> Vec<CargoTarget> {
    let library = Some(manifest.get("lib")).filter(|table| !table.is_absent());
    let mut declared: Vec<(&Data, String)> =
        library.map(|table| (table, "src/lib.rs".to_owned())).into_iter().collect();
    for (key, folder) in [("bin", "src/bin"), ("test", "tests")] {
        for table in manifest.get(key).items() {
            let name = table.get("name").text().map_or("", |name| name.as_str());
            declared.push((table, format!("{folder}/{name}.rs")));
            declared.push((table, format!("{folder}/{name}/main.rs")));
        }
    }
    let target = |(table, by_name): (&Data, String)| {
        let path = table.get("path").text().map_or(by_name.as_str(), |path| path.as_str());
        let is_off = |key: &str| matches!(table.get(key), Data::Flag(false));
        let needs_features = !table.get("required-features").items().is_empty();
        let is_tested = !(is_off("test") || is_off("harness") || needs_features);
        CargoTarget { root: paths::join(package, path), is_tested }
    };
    declared.into_iter().map(target).collect()
}

fn module_path(root_folder: &Path, file: &Path) -> Option<String> {
    let inside = file.strip_prefix(root_folder).ok()?.with_extension("");
    let names = inside.iter().filter(|name| *name != "mod");
    Some(names.map(|name| format!("{}::", name.to_string_lossy())).collect())
}

/// A larger tree is not read for its inline modules, and so may have any.
const MOST_FILES: usize = 3000;

/// The names that the repository's Rust modules have at HEAD.
pub(crate) struct ModuleNames<'a> {
    repo: &'a Reader<'a>,
    files: Vec<&'a str>,

    /// What follows `mod` or `fn`, since some test macros make a module of a function.
    inline: OnceCell<HashSet<String>>,
}

impl<'a> ModuleNames<'a> {
    pub(crate) fn of(repo: &'a Reader<'a>) -> Self {
        let files = repo.committed_files(repo.top()).filter(|it| it.ends_with(".rs")).collect();
        Self { repo, files, inline: OnceCell::new() }
    }

    pub(crate) fn has_file(&self, name: &str) -> bool {
        matches!(name, "" | "test" | "tests") || self.names_with(name).any(|it| it == name)
    }

    /// The names of the folders and files on the way to each source that has `part` in its path.
    fn names_with(&self, part: &str) -> impl Iterator<Item = &'a str> {
        let files = self.repo.committed_containing(part).into_iter();
        files.filter_map(|it| it.strip_suffix(".rs")).flat_map(|it| it.split('/'))
    }

    /// A filter matches anywhere in a test's path, so the end of a name will do.
    pub(crate) fn may_be_inline(&self, name: &str) -> bool {
        let is_unknown =
            !self.repo.listing().is_ok_and(|it| it.has_commit()) || self.files.len() > MOST_FILES;
        is_unknown
            || self.names_with(name).any(|it| it.ends_with(name))
            || self.inline.get_or_init(|| self.read_inline()).iter().any(|it| it.ends_with(name))
    }

    fn read_inline(&self) -> HashSet<String> {
        let paths: Vec<PathBuf> = self.files.iter().map(|it| self.repo.top().join(it)).collect();
        self.repo.preload_head(&paths);
        let mut names = HashSet::default();
        for bytes in paths.iter().filter_map(|path| self.repo.at_head(path)) {
            let text = String::from_utf8_lossy(&bytes);
            let starts = text.match_indices("mod ").chain(text.match_indices("fn "));
            let name_at = |(at, keyword): (usize, &str)| {
                text[at + keyword.len()..]
                    .split(|it: char| !it.is_alphanumeric() && it != '_')
                    .next()
            };
            names.extend(starts.filter_map(name_at).map(str::to_owned));
        }
        names
    }

    pub(crate) fn closest(&self, name: &str) -> Option<&'a str> {
        closest(name, self.files.iter().flat_map(|it| it.trim_end_matches(".rs").split('/')))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::TestRepo;

    #[test]
    fn a_file_has_a_path_in_each_tested_target_above_it() {
        let manifest = "[package]\n[[test]]\nname = 'ui'\nharness = false\n\
            [[test]]\nname = 'e2e'\npath = 'checks/all.rs'";
        let files = TestRepo::new(&[
            ("Cargo.toml", "[workspace]"),
            ("a/Cargo.toml", manifest),
            ("a/src/lib.rs", ""),
        ]);
        let repo = files.open();
        let paths = |file| module_paths(&Reader::new(&repo), &files.path(file));
        assert_eq!(paths("tests/new.rs"), None);
        assert_eq!(paths("a/src/tax/mod.rs").unwrap(), ["tax::"]);
        assert_eq!(paths("a/tests/new.rs").unwrap(), [""]);
        assert_eq!(paths("a/tests/it/tax.rs").unwrap(), ["it::tax::", "tax::"]);
        assert_eq!(paths("a/checks/tax.rs").unwrap(), ["tax::"]);
        assert!(paths("a/tests/ui.rs").unwrap().is_empty());
        assert!(paths("a/benches/tax.rs").unwrap().is_empty());
    }
}
