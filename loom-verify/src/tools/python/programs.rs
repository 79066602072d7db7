//! What a program, a module or a script needs of its project's environment.

use std::path::{Path, PathBuf};

use super::catalog::{Catalog, distribution_of};
use super::layout::{SourceLayout, is_project, project_around};
use super::pyproject::environment_root;
use super::venv::{USUAL_NAME, Venv};
use super::{Interpreter, PYTHON, command_word, is_module, without_version};
use crate::tools::{CommandLine, Context, OffPath, Part, Resource, ToolNeed, is_everywhere};

/// The programs that a project may list, though it is the host's copy that gets called.
const INSTALLERS: &[&str] = &["hatch", "pdm", "pip", "pipenv", "pipx", "poetry", "uv", "venv"];

/// The need for the environment that a command runs in, or else for the one that it misses.
pub(in crate::tools) fn need(cx: &Context<'_>, line: &dyn CommandLine) -> Option<ToolNeed> {
    let name = cx.invocation.program()?;
    if matches!(name, "." | "source") {
        let venv = Venv::holding(cx, cx.invocation.args().first()?.known()?)?;
        return Some(venv.used(missing_folder(&venv).into_iter().collect(), false));
    }
    let tested = || cx.invocation.resolve(line.tests(cx.invocation)?.options.operand(0)?);
    let mut program =
        PythonProgram { cx, name, is_module: is_module(cx), interpreter: line.of(), tested: None };
    program.tested = program.runs_tests().then(tested).flatten();
    match Venv::around(cx) {
        Some(venv) => program.need_of(&venv),
        None => program.off_path().map(ToolNeed::OffPath),
    }
}

fn missing_folder(venv: &Venv<'_>) -> Option<Part> {
    venv.folder.clone().map(Part::Folder).filter(|it| venv.provider_of(it).is_none())
}

struct PythonProgram<'a> {
    cx: &'a Context<'a>,
    name: &'a str,
    is_module: bool,
    /// Its command line, if it is the interpreter itself.
    interpreter: Option<&'a Interpreter>,
    /// The first path that a test run names.
    tested: Option<PathBuf>,
}

impl PythonProgram<'_> {
    fn runs_tests(&self) -> bool {
        matches!(self.name, "pytest" | "py.test" | "unittest")
    }

    fn need_of(&self, venv: &Venv<'_>) -> Option<ToolNeed> {
        let catalog = venv.catalog();
        let is_named = venv.folder.is_some();
        let parts = self.lacking(venv, &catalog).or_else(|| is_named.then(Vec::new))?;
        let lacking: Vec<Part> = missing_folder(venv).into_iter().chain(parts).collect();
        // The host may stand in for what PATH lacks, and without a lockfile one package may bring another.
        let is_sure = match venv.provider() {
            None => is_named,
            Some(_) => {
                catalog.is_locked()
                    || lacking.iter().any(|it| matches!(it, Part::Folder(_) | Part::Package(_)))
            }
        };
        Some(venv.used(lacking, !is_sure))
    }

    /// The parts that it needs and does not find. Nothing if it is no program of the project's.
    fn lacking(&self, venv: &Venv<'_>, catalog: &Catalog<'_>) -> Option<Vec<Part>> {
        let repo = self.cx.repo;
        let owner = catalog.projects.iter().find(|it| !self.is_module && it.has_script(self.name));
        let tested = self.tested.as_deref().filter(|it| it.starts_with(&venv.root));
        let nearest = || project_around(repo, tested.unwrap_or(venv.inner_folder()), &venv.root);
        let package = owner.map_or_else(nearest, |it| &it.folder);
        let distribution = distribution_of(self.name);
        let supplier = catalog.supplier(&distribution).filter(|_| owner.is_none());
        let may_import = self.runs_tests() || self.is_module || self.interpreter.is_some();
        let layout =
            may_import.then(|| SourceLayout::of(repo, package)).filter(|it| self.imports(it));
        let runs_own_code = owner.is_some() || layout.is_some() || self.runs_tests();
        if supplier.is_none() && !runs_own_code {
            return None;
        }
        let needs_build =
            owner.is_some() || layout.is_some_and(|it| it.is_package && !self.finds(&it));
        let is_undeclared =
            distribution == "pytest" && supplier.is_none() && venv.provider().is_none();
        let parts = [
            supplier.filter(|_| !venv.has_distribution(&distribution, catalog)).cloned(),
            catalog.main_list(package).filter(|it| runs_own_code && !venv.has_some_of(it, catalog)),
            Some(Part::Package(package.to_path_buf()))
                .filter(|it| needs_build && venv.provider_of(it).is_none()),
            is_undeclared.then_some(Part::Undeclared("pytest")),
        ];
        Some(parts.into_iter().flatten().collect())
    }

    /// Whether it imports the code of the project.
    fn imports(&self, layout: &SourceLayout) -> bool {
        match self.interpreter {
            Some(python) => {
                python.source(self.cx.repo).is_some_and(|it| layout.is_imported_in(&it))
            }
            None if self.runs_tests() => !layout.modules.is_empty(),
            None => layout.has_module(self.name),
        }
    }

    /// Whether it can do so without an install.
    fn finds(&self, layout: &SourceLayout) -> bool {
        let cx = self.cx;
        let first_on_path = match self.interpreter.and_then(|it| it.script.as_deref()) {
            Some(script) => script.parent(),
            None => cx.folder().filter(|_| self.is_module || self.interpreter.is_some()),
        };
        first_on_path == Some(&layout.import_root)
            || cx.variable("PYTHONPATH").is_some()
            || (self.runs_tests() && self.name != "unittest" && layout.is_found_by_pytest(cx.repo))
    }

    /// Nothing unless it is the project's, and is looked for on a host that will not serve.
    fn off_path(&self) -> Option<OffPath> {
        let (cx, word) = (self.cx, command_word(self.cx));
        let is_bare =
            word.known().is_some_and(|it| !it.contains('/')) && cx.variable("PATH").is_none();
        let is_hosts = self.interpreter.is_some()
            || INSTALLERS.contains(&without_version(self.name))
            || (is_everywhere(self.name) && !self.is_module);
        let project = cx
            .repo
            .upwards(cx.folder().filter(|_| is_bare && !is_hosts)?)
            .find(|it| is_project(cx.repo, it))?;
        let venv = Venv::of(cx, environment_root(cx.repo, project));
        let (catalog, is_installed) = (venv.catalog(), venv.provider().is_some());
        let is_projects = match self.name {
            "unittest" => is_installed && catalog.main_list(project).is_some(),
            name => {
                catalog.supplier(&distribution_of(name)).is_some()
                    || catalog.projects.iter().any(|it| it.has_script(name))
            }
        };
        // The host's copy of a test runner sees none of the project's packages.
        let must_be_own = is_installed && (self.is_module || self.runs_tests());
        if !is_projects
            || self.is_installed_on_host(project, &catalog)
            || (!must_be_own && cx.repo.is_on_path(self.name))
        {
            return None;
        }
        let mut folders = PYTHON.install_folders.iter().map(|name| venv.root.join(name));
        let made = folders.find(|it| venv.provider_of(&Part::Folder(it.clone())).is_some());
        let folder = made.unwrap_or_else(|| venv.root.join(USUAL_NAME)).join("bin");
        Some(OffPath { word: word.clone(), folder, is_installed })
    }

    /// Whether the plan installs it outside any environment.
    fn is_installed_on_host(&self, project: &Path, catalog: &Catalog<'_>) -> bool {
        let (host, distribution) = (Venv::host(self.cx), distribution_of(self.name));
        host.has_distribution(&distribution, catalog)
            || host.provider_of(&Part::Package(project.to_path_buf())).is_some()
            || (self.name == "unittest" && host.provider().is_some())
            || self.cx.available.has(&Resource::Tool(distribution))
    }
}
