//! `pyproject.toml`: the lists of dependencies that it declares, and how its package is built.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::requirements::{extras_of, name_of, normalized};
use crate::repo::{Data, FileFormat, Reader};
use crate::source::SourceFile;
use crate::tools::Part;
use crate::tools::tasks::post_order;

pub(super) const MANIFEST: &str = "pyproject.toml";

pub(super) struct Pyproject {
    pub(super) folder: PathBuf,
    pub(super) manifest: Data,
    pub(super) name: Option<String>,
    pub(super) lists: Vec<DependencyList>,
}

/// The dependencies that are installed together: the main ones, an extra, a group or a file.
#[derive(Clone)]
pub(super) struct DependencyList {
    pub(super) part: Part,
    /// The distributions that it names itself, normalized.
    pub(super) names: Vec<String>,
    /// The groups and extras of its own project that it takes in.
    pub(super) includes: Vec<Part>,
}

/// The folder that holds the environment of the project in `folder`.
pub(super) fn environment_root(repo: &Reader<'_>, folder: &Path) -> PathBuf {
    Pyproject::at(repo, folder).map_or_else(|| folder.to_path_buf(), |it| it.uv_root(repo))
}

impl FileFormat for Pyproject {
    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let manifest = Data::from_toml(file)?;
        let folder = file.path().parent().unwrap_or(file.path()).to_path_buf();
        let names = [manifest.at(&["project", "name"]), manifest.at(&["tool", "poetry", "name"])];
        let name = names.into_iter().find_map(Data::as_str).map(normalized);
        let project = Self { folder, manifest, name, lists: Vec::new() };
        Ok(Self { lists: project.read_lists(), ..project })
    }
}

impl Pyproject {
    pub(super) fn at(repo: &Reader<'_>, folder: &Path) -> Option<Arc<Self>> {
        repo.parsed(&folder.join(MANIFEST))
    }

    /// The nearest one at or above `folder`.
    pub(super) fn nearest(repo: &Reader<'_>, folder: Option<PathBuf>) -> Option<Arc<Self>> {
        Self::at(repo, repo.nearest_with(&folder?, MANIFEST)?)
    }

    pub(super) fn tool(&self, name: &str) -> &Data {
        self.manifest.at(&["tool", name])
    }

    /// The folder that holds `uv.lock` and `.venv`: that of its uv workspace, or else its own.
    pub(super) fn uv_root(&self, repo: &Reader<'_>) -> PathBuf {
        let has_own_lock = repo.tracking(&self.folder.join("uv.lock")).is_some();
        let above = repo.upwards(&self.folder).filter(|_| !has_own_lock);
        let workspace = above
            .filter_map(|folder| Self::at(repo, folder))
            .find(|project| !project.tool("uv").get("workspace").is_absent());
        workspace.map_or_else(|| self.folder.clone(), |workspace| workspace.folder.clone())
    }

    /// The other packages of the uv workspace that it declares.
    pub(super) fn members(&self, repo: &Reader<'_>) -> Vec<Arc<Self>> {
        let matching = |key: &str| -> Vec<PathBuf> {
            let globs = self.tool("uv").at(&["workspace", key]).texts();
            let manifests = globs.map(|glob| format!("{}/{MANIFEST}", glob.trim_end_matches('/')));
            manifests.flat_map(|it| repo.files_matching(&self.folder, &it)).collect()
        };
        let excluded = matching("exclude");
        let members = matching("members").into_iter().filter(|it| !excluded.contains(it));
        let members = members.filter_map(|manifest| repo.parsed::<Self>(&manifest));
        members.filter(|it| it.folder != self.folder).collect()
    }

    /// What builds it. Without a `[build-system]`, that falls to setuptools.
    pub(super) fn backend(&self) -> &str {
        self.manifest.at(&["build-system", "build-backend"]).as_str().unwrap_or("setuptools")
    }

    /// Whether its managers install its own code, and not only its dependencies.
    pub(super) fn is_package(&self) -> bool {
        let settings = [("uv", "package"), ("poetry", "package-mode"), ("pdm", "distribution")];
        let setting = settings.iter().find_map(|(tool, key)| self.tool(tool).get(key).present());
        let is_built = !self.manifest.get("build-system").is_absent();
        self.name.is_some() && setting.map_or(is_built, Data::is_true)
    }

    /// Whether [`Self::lists`] is all that an install of it can bring.
    pub(super) fn is_static(&self) -> bool {
        let mut dynamic = self.manifest.at(&["project", "dynamic"]).texts();
        self.name.is_some() && !dynamic.any(|field| field.ends_with("dependencies"))
    }

    pub(super) fn has_dependencies(&self) -> bool {
        self.lists.iter().any(|it| !matches!(it.part, Part::Extra(..)))
    }

    pub(super) fn declares(&self, part: &Part) -> bool {
        self.lists.iter().any(|list| list.part == *part)
    }

    pub(super) fn has_script(&self, program: &str) -> bool {
        let project = self.manifest.get("project");
        [project.get("scripts"), project.get("gui-scripts"), self.tool("poetry").get("scripts")]
            .iter()
            .any(|scripts| !scripts.get(program).is_absent())
    }

    pub(super) fn extra(&self, name: &str) -> Part {
        Part::Extra(self.folder.clone(), normalized(name))
    }

    pub(super) fn group(&self, name: &str) -> Part {
        Part::Group(self.folder.clone(), normalized(name))
    }

    /// Whether `uv sync` installs the group unasked.
    pub(super) fn is_uv_default(&self, group: &str) -> bool {
        match self.tool("uv").get("default-groups").present() {
            Some(groups) => groups.texts().any(|it| [group, "all"].contains(&&*normalized(it))),
            None => group == "dev",
        }
    }

    /// Whether `poetry install` installs the group unasked.
    pub(super) fn is_poetry_default(&self, group: &str) -> bool {
        let mut groups = self.tool("poetry").get("group").entries().iter();
        !groups.any(|(name, it)| normalized(name) == group && it.get("optional").is_true())
    }

    /// `parts`, and those that they take in.
    pub(super) fn with_included(&self, parts: Vec<Part>) -> Vec<Part> {
        let lists_of = |part| self.lists.iter().filter(move |it| it.part == part);
        let includes =
            |part: &Part| lists_of(part.clone()).flat_map(|it| it.includes.clone()).collect();
        let mut included = post_order(parts.clone(), includes);
        included.retain(|it| !parts.contains(it));
        [parts, included].concat()
    }

    /// The standard tables, and those of uv, Poetry and PDM. An empty list is left out.
    fn read_lists(&self) -> Vec<DependencyList> {
        let (project, poetry) = (self.manifest.get("project"), self.tool("poetry"));
        let main = [project.get("dependencies"), poetry.get("dependencies")]
            .map(|list| (Part::Dependencies(self.folder.clone()), list));
        let extras = [project.get("optional-dependencies"), poetry.get("extras")];
        let extras =
            extras.into_iter().flat_map(Data::entries).map(|(name, it)| (self.extra(name), it));
        let groups =
            [self.manifest.get("dependency-groups"), self.tool("pdm").get("dev-dependencies")];
        let groups =
            groups.into_iter().flat_map(Data::entries).map(|(name, it)| (self.group(name), it));
        let dev =
            [self.tool("uv"), poetry].map(|it| (self.group("dev"), it.get("dev-dependencies")));
        let poetry_groups = poetry.get("group").entries().iter();
        let poetry_groups =
            poetry_groups.map(|(name, it)| (self.group(name), it.get("dependencies")));
        let all = main.into_iter().chain(extras).chain(groups).chain(dev).chain(poetry_groups);
        all.map(|(part, data)| self.read_list(part, data))
            .filter(|list| !list.names.is_empty() || !list.includes.is_empty())
            .collect()
    }

    /// `data` is a list of requirements, or Poetry's table of them.
    fn read_list(&self, part: Part, data: &Data) -> DependencyList {
        let is_required =
            |(name, it): &&(String, Data)| name != "python" && !it.get("optional").is_true();
        let keys = data.entries().iter().filter(is_required).map(|(name, _)| name.as_str());
        let (own, others): (Vec<&str>, Vec<&str>) = keys
            .chain(data.texts().map(|it| it.as_str()))
            .partition(|it| self.name.is_some() && name_of(it) == self.name);
        let groups = data.items().iter().filter_map(|it| it.get("include-group").as_str());
        let extras = own.into_iter().flat_map(extras_of).map(|it| self.extra(it));
        DependencyList {
            part,
            names: others.into_iter().filter_map(name_of).collect(),
            includes: groups.map(|it| self.group(it)).chain(extras).collect(),
        }
    }
}
