//! Where a project keeps its code and its tests, and how pytest is told to find them.

use std::path::{Path, PathBuf};

use super::PYTHON;
use super::pyproject::Pyproject;
use crate::repo::{Data, FileKind, Reader};
use crate::source::SourceFile;
use crate::tools::packages::mentions;

pub(super) const TEST_FOLDERS: [&str; 2] = ["tests", "test"];
/// Each file that may hold pytest's settings, and their section there.
const PYTEST_INI: [(&str, &str); 4] = [
    ("pytest.ini", "[pytest]"),
    (".pytest.ini", "[pytest]"),
    ("tox.ini", "[pytest]"),
    ("setup.cfg", "[tool:pytest]"),
];

pub(super) fn is_project(repo: &Reader<'_>, folder: &Path) -> bool {
    PYTHON.manifests.iter().any(|name| repo.has_file(folder, name))
}

/// Whether `folder` is a project in its own right. A requirements file alone may serve a part of one.
pub(super) fn has_manifest(repo: &Reader<'_>, folder: &Path) -> bool {
    ["pyproject.toml", "setup.py", "Pipfile"].iter().any(|name| repo.has_file(folder, name))
}

/// The nearest project at or above `path`, and no higher than `root`.
pub(super) fn project_around<'p>(repo: &Reader<'_>, path: &'p Path, root: &'p Path) -> &'p Path {
    let folders = || path.ancestors().take_while(|it| it.starts_with(root));
    let nearest = folders().find(|it| has_manifest(repo, it));
    nearest.or_else(|| folders().filter(|it| is_project(repo, it)).last()).unwrap_or(root)
}

pub(super) struct SourceLayout {
    folder: PathBuf,
    /// The folder that must be on `sys.path`: `src`, or else the project's own.
    pub(super) import_root: PathBuf,
    /// The packages and modules there, tests and tooling aside.
    pub(super) modules: Vec<String>,
    /// Whether an install can put them on `sys.path`.
    pub(super) is_package: bool,
}

impl SourceLayout {
    pub(super) fn of(repo: &Reader<'_>, folder: &Path) -> Self {
        let src = folder.join("src");
        let in_src = Some(modules_in(repo, &src, true))
            .filter(|it| !it.is_empty() && !repo.has_file(&src, "__init__.py"));
        let import_root = if in_src.is_some() { src } else { folder.to_path_buf() };
        let project = Pyproject::at(repo, folder).filter(|it| it.name.is_some());
        let is_package =
            project.is_some_and(|it| it.is_package()) || repo.has_file(folder, "setup.py");
        let modules = in_src.unwrap_or_else(|| modules_in(repo, folder, false));
        Self { folder: folder.to_path_buf(), import_root, modules, is_package }
    }

    pub(super) fn is_flat(&self) -> bool {
        self.import_root == self.folder
    }

    /// `name` may be dotted.
    pub(super) fn has_module(&self, name: &str) -> bool {
        self.modules.iter().any(|module| name.split('.').next() == Some(module))
    }

    pub(super) fn is_imported_in(&self, code: &str) -> bool {
        let mut statements = code.split(['\n', ';']).map(str::split_whitespace);
        !code.contains("sys.path")
            && statements.any(|mut words| {
                matches!(words.next(), Some("import" | "from"))
                    && words.next().is_some_and(|name| self.has_module(name.trim_end_matches(',')))
            })
    }

    /// pytest adds to `sys.path` the folder above each test's outermost package, and its `pythonpath`.
    pub(super) fn is_found_by_pytest(&self, repo: &Reader<'_>) -> bool {
        let test_folders = TEST_FOLDERS.map(|name| self.folder.join(name));
        let mut test_folders =
            test_folders.iter().filter(|it| repo.kind_of(it) == FileKind::Folder).peekable();
        let is_among_the_code = test_folders.peek().is_none() && self.has_inner_tests(repo);
        let mut with_conftest = test_folders.clone().chain([&self.folder]);
        let starts_at_top = || {
            repo.has_file(&self.folder, "conftest.py")
                || test_folders.any(|it| repo.has_file(it, "__init__.py"))
        };
        is_among_the_code
            || (self.is_flat() && { starts_at_top }())
            || !pytest_setting(repo, &self.folder, "pythonpath").is_empty()
            || with_conftest.any(|it| mentions(repo, &it.join("conftest.py"), "sys.path"))
    }

    fn has_inner_tests(&self, repo: &Reader<'_>) -> bool {
        repo.files_under(&self.import_root).any(is_test_file)
    }
}

/// In `src`, a folder without `__init__.py` is a namespace package. Elsewhere it may be anything.
fn modules_in(repo: &Reader<'_>, folder: &Path, allows_namespaces: bool) -> Vec<String> {
    const TOOLING: &[&str] =
        &["conftest", "docs", "manage", "noxfile", "setup", "tasks", "test", "tests"];
    let module = |name: String| match name.strip_suffix(".py") {
        Some(module) => (!is_test_file(&name)).then(|| module.to_owned()),
        None if allows_namespaces => {
            repo.files_under(&folder.join(&name)).any(|it| it.ends_with(".py")).then_some(name)
        }
        None => repo.has_file(&folder.join(&name), "__init__.py").then_some(name),
    };
    let names = repo.names_in(folder);
    let modules = names.iter().cloned().filter_map(module);
    modules.filter(|it| !TOOLING.contains(&it.as_str())).collect()
}

/// Whether pytest or unittest collects the file by default.
pub(super) fn is_test_file(path: &str) -> bool {
    let module = path.rsplit('/').next().and_then(|name| name.strip_suffix(".py"));
    module.is_some_and(|it| {
        it.starts_with("test_") || it.ends_with("_test") || TEST_FOLDERS.contains(&it)
    })
}

/// The words of one of pytest's settings for the project in `folder`.
pub(super) fn pytest_setting(repo: &Reader<'_>, folder: &Path, key: &str) -> Vec<String> {
    let (own, project) =
        (repo.parsed::<Data>(&folder.join("pytest.toml")), Pyproject::at(repo, folder));
    let tables =
        own.iter().map(|it| it.get("pytest")).chain(project.iter().map(|it| it.tool("pytest")));
    let in_toml =
        tables.flat_map(|it| [it, it.get("ini_options")]).flat_map(|it| it.get(key).texts());
    let in_ini = PYTEST_INI
        .iter()
        .filter_map(|(name, section)| ini_value(&*repo.read(&folder.join(name))?, section, key));
    let values: Vec<String> = in_ini.chain(in_toml.map(|it| it.to_string())).collect();
    values.iter().flat_map(|it| it.split_whitespace()).map(str::to_owned).collect()
}

/// A value goes on over the indented lines that follow it. `section` has its brackets.
pub(super) fn ini_value(file: &SourceFile, section: &str, key: &str) -> Option<String> {
    let lines = file.lines().map(|(line, _)| line.split('#').next().unwrap_or(line).trim_end());
    let lines = lines.filter(|line| !line.is_empty() && !line.trim_start().starts_with(';'));
    let from_header = lines.skip_while(|line| !line.starts_with(section));
    let mut lines = from_header.skip(1).take_while(|line| !line.starts_with('['));
    let first = lines.find_map(|line| {
        let (name, value) = line.split_once(['=', ':'])?;
        name.trim_end().eq_ignore_ascii_case(key).then_some(value)
    })?;
    let rest = lines.take_while(|line| line.starts_with([' ', '\t']));
    Some([first].into_iter().chain(rest).collect::<Vec<&str>>().join(" "))
}

/// Whether the project in `folder` is set up for pytest, or depends on it.
pub(super) fn uses_pytest(repo: &Reader<'_>, folder: &Path) -> bool {
    let own_files =
        ["pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py", "test/conftest.py"];
    let manifests = ["pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "Pipfile", "noxfile.py"];
    let lists = super::requirements::files_in(repo, folder);
    own_files.iter().any(|name| repo.has_file(folder, name))
        || manifests
            .map(|name| folder.join(name))
            .iter()
            .chain(&lists)
            .any(|it| lists_pytest(repo, it))
}

fn lists_pytest(repo: &Reader<'_>, file: &Path) -> bool {
    if file.extension().is_some_and(|it| it == "txt") {
        let file = repo.parsed::<super::requirements::RequirementsFile>(file);
        file.is_some_and(|it| it.names().any(|name| name.starts_with("pytest")))
    } else {
        mentions(repo, file, "pytest")
    }
}
