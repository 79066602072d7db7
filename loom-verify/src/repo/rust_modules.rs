//! Where a Rust file stands in the targets that `cargo test` runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Json, Reader, paths};

/// The file that a library, binary or test starts from.
struct Target {
    root: PathBuf,
    is_tested: bool,
}

impl Reader<'_> {
    /// What the names of the tests in `file` start with, for each target that could reach it by
    /// plain `mod` lines: `tax::spec::`, or nothing in a target's root. The file need not exist.
    /// None if no package holds it.
    pub(crate) fn rust_module_paths(&self, file: &Path) -> Option<Vec<String>> {
        let (package, manifest) = self.upwards(file.parent()?).find_map(|folder| {
            let manifest = self.config_file(folder, ["Cargo.toml"])?;
            (!manifest.0.get("package").is_absent()).then_some((folder, manifest))
        })?;
        let mut targets = declared_targets(package, &manifest.0);
        for root in self.conventional_roots(package, file) {
            if !targets.iter().any(|target| target.root == root) {
                targets.push(Target { root, is_tested: true });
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
    fn conventional_roots(&self, package: &Path, file: &Path) -> Vec<PathBuf> {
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
        roots.into_iter().filter(|root| root == file || self.entry(root).is_file()).collect()
    }
}

fn declared_targets(package: &Path, manifest: &Json) -> Vec<Target> {
    let library = Some(manifest.get("lib")).filter(|table| !table.is_absent());
    let mut declared: Vec<(&Json, String)> =
        library.map(|table| (table, "src/lib.rs".to_owned())).into_iter().collect();
    for (key, folder) in [("bin", "src/bin"), ("test", "tests")] {
        for table in manifest.get(key).items() {
            let name = table.get("name").text().map_or("", |name| name.as_str());
            declared.push((table, format!("{folder}/{name}.rs")));
            declared.push((table, format!("{folder}/{name}/main.rs")));
        }
    }
    let target = |(table, by_name): (&Json, String)| {
        let path = table.get("path").text().map_or(by_name.as_str(), |path| path.as_str());
        let is_off = |key: &str| matches!(table.get(key), Json::Flag(false));
        let needs_features = !table.get("required-features").items().is_empty();
        let is_tested = !(is_off("test") || is_off("harness") || needs_features);
        Target { root: paths::join(package, path), is_tested }
    };
    declared.into_iter().map(target).collect()
}

fn module_path(root_folder: &Path, file: &Path) -> Option<String> {
    let inside = file.strip_prefix(root_folder).ok()?.with_extension("");
    let names = inside.iter().filter(|name| *name != "mod");
    Some(names.map(|name| format!("{}::", name.to_string_lossy())).collect())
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
        let paths = |file| Reader::new(&repo).rust_module_paths(&files.path(file));
        assert_eq!(paths("tests/new.rs"), None);
        assert_eq!(paths("a/src/tax/mod.rs").unwrap(), ["tax::"]);
        assert_eq!(paths("a/tests/new.rs").unwrap(), [""]);
        assert_eq!(paths("a/tests/it/tax.rs").unwrap(), ["it::tax::", "tax::"]);
        assert_eq!(paths("a/checks/tax.rs").unwrap(), ["tax::"]);
        assert!(paths("a/tests/ui.rs").unwrap().is_empty());
        assert!(paths("a/benches/tax.rs").unwrap().is_empty());
    }
}
