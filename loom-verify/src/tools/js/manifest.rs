//! `package.json`.

use std::path::Path;
use std::sync::Arc;

use super::manager::Manager;
use super::workspace::FolderPatterns;
use crate::repo::{Data, FileFormat, Reader};
use crate::source::{Place, SourceFile, Span, Text};

pub(crate) const MANIFEST: &str = "package.json";

const DEPENDENCY_KEYS: [(&str, DependencyKind); 4] = [
    ("dependencies", DependencyKind::Normal),
    ("devDependencies", DependencyKind::Dev),
    ("optionalDependencies", DependencyKind::Optional),
    ("peerDependencies", DependencyKind::Peer),
];

/// A package.json. A field of the wrong type reads as absent.
#[derive(Debug)]
pub(crate) struct PackageJson {
    file: Arc<SourceFile>,
    json: Data,
    pub(super) workspaces: Option<Arc<FolderPatterns>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dependency<'a> {
    pub(crate) name: &'a str,
    /// As written: `^1.2.0`, `workspace:*`, `github:owner/repo`.
    pub(crate) range: &'a Text,
    pub(crate) kind: DependencyKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DependencyKind {
    Normal,
    Dev,
    Optional,
    Peer,
}

impl Reader<'_> {
    /// The package.json in `folder`.
    pub(crate) fn package_json(&self, folder: &Path) -> Option<Arc<PackageJson>> {
        self.parsed(&folder.join(MANIFEST))
    }

    /// The folder of the package that a package manager started in `folder` acts on.
    pub(crate) fn nearest_package<'p>(&self, folder: &'p Path) -> Option<&'p Path> {
        self.nearest_with(folder, MANIFEST)
    }
}

impl PackageJson {
    pub(crate) fn field(&self, key: &str) -> &Data {
        self.json.get(key)
    }

    /// The start of the file, for a label that is about all of it.
    pub(crate) fn place(&self) -> Place {
        self.file.place(Span::empty(self.file.content().start))
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.field("name").as_str()
    }

    pub(crate) fn script(&self, name: &str) -> Option<&Text> {
        self.field("scripts").get(name).text()
    }

    pub(crate) fn scripts(&self) -> impl Iterator<Item = (&str, &Text)> {
        self.field("scripts").text_entries()
    }

    pub(crate) fn dependencies(&self) -> impl Iterator<Item = Dependency<'_>> {
        DEPENDENCY_KEYS.into_iter().flat_map(|(key, kind)| {
            self.field(key).text_entries().map(move |(name, range)| Dependency {
                name,
                range,
                kind,
            })
        })
    }

    pub(crate) fn dependency(&self, name: &str) -> Option<Dependency<'_>> {
        self.dependencies().find(|dependency| dependency.name == name)
    }

    /// The programs that this package offers, each with its file.
    pub(crate) fn binaries(&self) -> impl Iterator<Item = (&str, &Text)> {
        let unscoped = self.name().and_then(|name| name.rsplit('/').next());
        let bin = self.field("bin");
        unscoped.zip(bin.text()).into_iter().chain(bin.text_entries())
    }

    /// The `packageManager` field: the manager, and its version without the checksum.
    pub(crate) fn package_manager(&self) -> Option<(Manager, &str)> {
        let (name, version) = self.field("packageManager").text()?.split_once('@')?;
        Some((Manager::named(name)?, version.split('+').next()?))
    }
}

impl FileFormat for PackageJson {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let json = Data::parse(file)?;
        let declared = json.get("workspaces");
        let patterns = declared.texts().chain(declared.get("packages").texts());
        let workspaces = FolderPatterns::new(patterns.map(Text::as_str));
        let workspaces = (!workspaces.is_empty()).then(|| Arc::new(workspaces));
        Ok(Self { file: Arc::clone(file), json, workspaces })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> PackageJson {
        PackageJson::parse(&SourceFile::new(MANIFEST, text)).unwrap()
    }

    #[test]
    fn fields_are_typed() {
        let package = parse(
            r#"{"name": "@acme/cli", "bin": "main.js", "packageManager": "pnpm@10.1.0+sha512.0f",
                "peerDependencies": {"react": "^19"}}"#,
        );
        assert_eq!(package.binaries().next().unwrap().0, "cli");
        assert_eq!(package.package_manager(), Some((Manager::Pnpm, "10.1.0")));
        assert_eq!(package.dependency("react").unwrap().kind, DependencyKind::Peer);
    }

    #[test]
    fn a_field_of_the_wrong_type_hides_no_other() {
        let package = parse(r#"{"name": 1, "dependencies": [], "scripts": {"a": null, "b": "x"}}"#);
        assert_eq!(package.name(), None);
        assert_eq!(package.dependencies().count(), 0);
        assert_eq!(package.scripts().map(|(name, _)| name).collect::<Vec<_>>(), ["b"]);
    }
}
