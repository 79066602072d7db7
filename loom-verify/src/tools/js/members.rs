//! How the members of a workspace depend on each other, and which of them must be built first.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::manifest::{DependencyKind, PackageJson};
use super::packages::package_folders;
use crate::repo::{Data, Reader, paths};
use crate::shell::{Arg, Invocation};
use crate::source::Text;
use crate::tools::is_sample;
use crate::tools::tasks::post_order;

/// A runner's or a compiler's settings, which may lead an import to a member's sources.
const RESOLVER_CONFIGS: &[&str] = &["vitest.", "vite.", "jest.", "tsconfig.", "package.json"];
const RESOLVER_WORDS: &[&str] = &["alias", "moduleNameMapper", "\"paths\"", "onditions"];

/// A workspace's packages, by name.
pub(super) struct JsMembers<'a> {
    repo: &'a Reader<'a>,
    folders: Rc<MembersByName>,
}

struct MembersByName(BTreeMap<String, PathBuf>);

/// A member whose entry point only a build makes.
pub(super) struct Unbuilt {
    pub(super) folder: PathBuf,
    /// As its manifest writes it.
    entry: Text,
}

impl Reader<'_> {
    /// Those of the workspace around `package`.
    pub(super) fn members_by_name(&self, package: &Path) -> JsMembers<'_> {
        let named = |it: PathBuf| Some((self.package_json(&it)?.name()?.to_owned(), it));
        let read = || {
            MembersByName(self.installed_together(package).into_iter().filter_map(named).collect())
        };
        let list = self.workspace_of(package).map_or_else(|| package.to_path_buf(), |it| it.file);
        JsMembers { repo: self, folders: self.derived(&list, read) }
    }
}

impl JsMembers<'_> {
    /// The members that `package` names among its dependencies.
    pub(super) fn used_by(&self, package: &Path) -> Vec<PathBuf> {
        let manifest = self.repo.package_json(package);
        let dependencies = manifest.iter().flat_map(|it| it.dependencies());
        // An alias leads to the registry, whatever its name.
        let own = dependencies.filter(|it| !it.range.starts_with("npm:"));
        own.filter_map(|it| self.folders.0.get(it.name))
            .filter(|it| *it != package)
            .cloned()
            .collect()
    }

    pub(super) fn is_used(&self, package: &Path) -> bool {
        self.folders.0.values().any(|it| self.used_by(it).iter().any(|used| used == package))
    }

    /// `packages` and the members that they use, each after what it uses.
    pub(super) fn dependencies_first(&self, packages: &[PathBuf]) -> Vec<PathBuf> {
        post_order(packages.to_vec(), |it| self.used_by(it))
    }
}

/// How many of the product's packages need each member at run time.
pub(in crate::tools) fn dependents(repo: &Reader<'_>) -> BTreeMap<PathBuf, usize> {
    let mut counts = BTreeMap::new();
    for package in package_folders(repo).iter().filter(|it| !is_sample(repo, it)) {
        let (members, manifest) = (repo.members_by_name(package), repo.package_json(package));
        let needed = manifest
            .iter()
            .flat_map(|it| it.dependencies())
            .filter(|it| it.kind == DependencyKind::Normal);
        for member in needed.filter_map(|it| members.folders.0.get(it.name)) {
            *counts.entry(member.clone()).or_default() += 1;
        }
    }
    counts
}

/// The members that the tests of `package` cannot import from a new worktree, in the order to build them.
pub(super) fn unbuilt_for(repo: &Reader<'_>, package: &Path) -> Vec<Unbuilt> {
    let Some(workspace) = repo.workspace_of(package) else { return Vec::new() };
    let used = repo.members_by_name(package).dependencies_first(&[package.to_path_buf()]);
    let unbuilt = |folder: PathBuf| {
        let manifest = repo.package_json(&folder).filter(|it| it.script("build").is_some())?;
        let entries = entry_points(&manifest);
        let is_absent = |it: &&Text| is_build_output(repo, &paths::join(&folder, it.as_str()));
        let entry = (*entries.first().filter(|_| entries.iter().all(is_absent))?).clone();
        Some(Unbuilt { folder, entry })
    };
    let found: Vec<Unbuilt> =
        used.into_iter().filter(|it| it != package).filter_map(unbuilt).collect();
    let is_redirected =
        || [package, &workspace.root].into_iter().any(|it| redirects_imports(repo, it));
    if found.is_empty() || is_redirected() { Vec::new() } else { found }
}

/// The entry points that the test run `invocation` imports, and that only a build makes.
pub(super) fn imported_builds(invocation: &Invocation, repo: &Reader<'_>) -> Vec<Arg> {
    let Some(folder) = invocation.folder.as_deref() else { return Vec::new() };
    // The top package often depends on members only for the sake of their programs or settings.
    let package = repo.nearest_package(folder).filter(|it| repo.install_root(it) != *it);
    let path = |Unbuilt { folder: member, entry }: Unbuilt| {
        let path = paths::relative(folder, &paths::join(&member, entry.as_str()));
        Some(Arg::decoded(path.to_str()?, &entry.place()))
    };
    package.into_iter().flat_map(|it| unbuilt_for(repo, it)).filter_map(path).collect()
}

/// The files that an import of the package's bare name may load.
fn entry_points(manifest: &PackageJson) -> Vec<&Text> {
    fn files(value: &Data) -> Vec<&Text> {
        let conditions = value
            .entries()
            .iter()
            .filter(|(key, _)| key == "." || !key.starts_with(['.']) && key != "types");
        value.texts().chain(conditions.flat_map(|(_, it)| files(it))).collect()
    }
    files(manifest.field("exports").present().unwrap_or_else(|| manifest.field("main")))
}

fn is_build_output(repo: &Reader<'_>, file: &Path) -> bool {
    repo.is_committed(file) == Some(false) && repo.ignores(file) == Some(true)
}

fn redirects_imports(repo: &Reader<'_>, folder: &Path) -> bool {
    let names = repo.names_in(folder);
    let mut configs =
        names.iter().filter(|name| RESOLVER_CONFIGS.iter().any(|it| name.starts_with(it)));
    configs.any(|name| {
        repo.read(&folder.join(name))
            .is_some_and(|it| RESOLVER_WORDS.iter().any(|word| it.text().contains(word)))
    })
}
