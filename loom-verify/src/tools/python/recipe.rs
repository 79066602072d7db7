//! The provision entry that gives a project's environment what the plan's commands use.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::PYTHON;
use super::catalog::{Catalog, LOCKFILES};
use super::layout::{SourceLayout, uses_pytest};
use super::pyproject::{Pyproject, environment_root};
use super::venv::USUAL_NAME;
use crate::repo::{Reader, paths};
use crate::tools::packages::mentions;
use crate::tools::{Part, Recipe, Wanted};

/// Where the environment of the project in `root` goes, unless a command names another place.
pub(super) fn venv_folder(repo: &Reader<'_>, root: &Path) -> PathBuf {
    let mut folders = PYTHON.install_folders.iter().map(|name| root.join(name));
    let ignored = (lockfile(repo, root).is_none() && !is_poetrys(repo, root))
        .then(|| folders.find(|it| repo.ignores_folder(it) == Some(true)));
    ignored.flatten().unwrap_or_else(|| root.join(USUAL_NAME))
}

fn lockfile(repo: &Reader<'_>, root: &Path) -> Option<&'static str> {
    LOCKFILES.into_iter().find(|name| repo.is_committed(&root.join(name)) == Some(true))
}

fn is_poetrys(repo: &Reader<'_>, root: &Path) -> bool {
    let has_lists = |it: &Pyproject| {
        ["dependencies", "dev-dependencies", "group"]
            .iter()
            .any(|key| !it.tool("poetry").get(key).is_absent())
    };
    Pyproject::at(repo, root).is_some_and(|it| has_lists(&it))
}

pub(super) fn for_project(
    repo: &Reader<'_>,
    project: &Path,
    wanted: &Wanted,
) -> Result<Recipe, String> {
    let root = environment_root(repo, project);
    let request = InstallRequest::new(repo, &root, project, wanted);
    let (commands, runs_code) = match lockfile(repo, &root) {
        Some("uv.lock") => request.uv(),
        Some("poetry.lock") => (request.poetry(), true),
        Some("pdm.lock") => (request.pdm(), true),
        Some(_) => (request.pipenv(), true),
        None if !is_poetrys(repo, &root) => (request.pip()?, true),
        // The install writes a lockfile, which must not show in git.
        None if repo.ignores(&root.join("poetry.lock")) == Some(true) => (request.poetry(), true),
        None => return Err("it has no committed `poetry.lock`".to_owned()),
    };

    // The catalog does not read a Pipfile's lists.
    let undeclared =
        request.undeclared().filter(|name| !mentions(repo, &root.join("Pipfile"), name));
    let caveat =
        undeclared.map(|name| format!("no file of the project lists `{name}`; add it to one"));

    Ok(Recipe { runs_code, caveat, ..Recipe::new(&root, commands.join(" && ")) })
}

/// What one entry is to install.
struct InstallRequest<'a> {
    repo: &'a Reader<'a>,
    root: &'a Path,
    parts: BTreeSet<Part>,
    /// The environment's folder from `root`, as a word of the shell.
    venv: String,
    /// Whether the environment has yet to be made.
    is_new: bool,
}

impl<'a> InstallRequest<'a> {
    fn new(repo: &'a Reader<'a>, root: &'a Path, project: &Path, wanted: &Wanted) -> Self {
        let mut parts = wanted.parts.clone();
        let named = wanted.parts.iter().find_map(folder_of);
        let is_new = named.is_some() || !wanted.is_addition;
        let existing = wanted.installed.iter().filter(|_| !is_new).find_map(folder_of);
        let venv = named.or(existing).cloned().unwrap_or_else(|| venv_folder(repo, root));
        let catalog = Catalog::of(repo, root, project);
        // With no command to go by, it serves the tests that loom may select.
        if parts.is_empty() && uses_pytest(repo, project) {
            let layout = SourceLayout::of(repo, project);
            parts.extend(catalog.supplier("pytest").cloned());
            parts.extend(layout.is_package.then(|| Part::Package(project.to_path_buf())));
        }
        if is_new {
            parts.extend(
                catalog.main_list(project).into_iter().chain(wanted.installed.iter().cloned()),
            );
        }
        Self { repo, root, parts, venv: word(&paths::relative_text(root, &venv)), is_new }
    }

    /// `--no-install-project` is what loom demands. `uv run` then builds what it left out.
    fn uv(&self) -> (Vec<String>, bool) {
        let mut sync = "uv sync --frozen --no-install-project".to_owned();
        let has_members =
            Pyproject::at(self.repo, self.root).is_some_and(|it| !it.members(self.repo).is_empty());
        let built: Vec<&Path> = self.packages().collect();
        let is_of_member = |part: &Part| part.package().is_some_and(|it| it != self.root);
        for (option, is_needed) in [
            (" --no-install-workspace", has_members && built.is_empty()),
            (" --all-packages", self.parts.iter().any(is_of_member)),
            (" --inexact", !self.is_new),
        ] {
            sync.push_str(if is_needed { option } else { "" });
        }

        sync.extend(self.extras().map(|it| format!(" --extra {it}")));
        sync.extend(self.groups(Pyproject::is_uv_default).map(|it| format!(" --group {it}")));
        let place = format!("export UV_PROJECT_ENVIRONMENT={0} VIRTUAL_ENV={0}", self.venv);
        let files = self.files().map(|it| format!("uv pip install {it}"));
        let commands = [
            (self.venv != USUAL_NAME).then_some(place),
            Some(sync),
            built.contains(&self.root).then(|| "uv run --frozen true".to_owned()),
        ];
        let runs_code = !built.is_empty() || files.is_some();
        (commands.into_iter().chain([files]).flatten().collect(), runs_code)
    }

    fn poetry(&self) -> Vec<String> {
        let mut install = "poetry install".to_owned();
        let layout = SourceLayout::of(self.repo, self.root);
        // Poetry fails if it is to install a package and finds none.
        if self.packages().next().is_none() && (!layout.is_package || layout.modules.is_empty()) {
            install.push_str(" --no-root");
        }

        install.extend(self.extras().map(|it| format!(" --extras {it}")));
        install.extend(self.groups(Pyproject::is_poetry_default).map(|it| format!(" --with {it}")));
        self.managed("POETRY_VIRTUALENVS_IN_PROJECT=true ", &install)
    }

    fn pdm(&self) -> Vec<String> {
        let extras: String = self.extras().map(|it| format!(" --group {it}")).collect();
        self.managed("", &format!("pdm sync{extras}"))
    }

    fn pipenv(&self) -> Vec<String> {
        self.managed("PIPENV_VENV_IN_PROJECT=1 ", "pipenv sync --dev")
    }

    /// A manager makes `.venv` when given `setting`, and any other folder must be made for it.
    fn managed(&self, setting: &str, install: &str) -> Vec<String> {
        let mut commands = if self.venv == USUAL_NAME {
            vec![format!("{}{install}", if self.is_new { setting } else { "" })]
        } else {
            let activation = format!(". {}/bin/activate", self.venv);
            [self.creation(), vec![activation, install.to_owned()]].concat()
        };
        let manager = install.split(' ').next().unwrap_or_default();
        commands.extend(self.files().map(|it| format!("{manager} run pip install {it}")));
        commands
    }

    fn pip(&self) -> Result<Vec<String>, String> {
        let is_built = |it: &&Part| !matches!(it, Part::Group(..));
        let packages: BTreeSet<&Path> =
            self.parts.iter().filter(is_built).filter_map(Part::package).collect();
        let editable = packages.into_iter().map(|package| {
            let extras = self.parts.iter().filter_map(|it| match it {
                Part::Extra(folder, name) if folder == package => Some(name.as_str()),
                _ => None,
            });
            let extras = extras.collect::<Vec<&str>>().join(",");
            let path = Path::new(".").join(paths::relative_text(self.root, package));
            let path = path.display().to_string().replace("./.", ".");
            format!(
                "-e {}",
                word(&if extras.is_empty() { path } else { format!("{path}[{extras}]") })
            )
        });
        let groups: Vec<String> =
            self.groups(|_, _| false).map(|it| format!("--group {it}")).collect();
        let named = self.undeclared().map(str::to_owned);
        let operands: Vec<String> =
            self.files().into_iter().chain(editable).chain(groups.clone()).chain(named).collect();
        if operands.is_empty() {
            return Err("no file lists its dependencies".to_owned());
        }
        let install = |operands: &str| format!("{}/bin/pip install {operands}", self.venv);
        let mut commands = self.creation();
        // The pip that comes with Python may be too old for `--group`.
        commands.extend((!groups.is_empty()).then(|| install("'pip>=25.1'")));
        commands.push(install(&operands.join(" ")));
        Ok(commands)
    }

    /// Before Python 3.13, `venv` does not tell git to ignore the folder.
    fn creation(&self) -> Vec<String> {
        let is_ignored = self.repo.ignores_folder(&self.root.join(&self.venv)) == Some(true);
        let hiding = (!is_ignored).then(|| format!("echo '*' > {}/.gitignore", self.venv));
        let commands = [format!("python3 -m venv {}", self.venv)].into_iter().chain(hiding);
        commands.filter(|_| self.is_new).collect()
    }

    fn undeclared(&self) -> Option<&'static str> {
        self.parts
            .iter()
            .find_map(|it| if let Part::Undeclared(name) = it { Some(*name) } else { None })
    }

    fn packages(&self) -> impl Iterator<Item = &Path> {
        self.parts.iter().filter(|it| matches!(it, Part::Package(_))).filter_map(Part::package)
    }

    /// The names that `pick` finds among the parts, as words of the shell.
    fn names(&self, pick: impl Fn(&Part) -> Option<&String>) -> impl Iterator<Item = String> {
        BTreeSet::from_iter(self.parts.iter().filter_map(pick).map(|it| word(it))).into_iter()
    }

    fn extras(&self) -> impl Iterator<Item = String> {
        self.names(|part| if let Part::Extra(_, name) = part { Some(name) } else { None })
    }

    /// The groups that the manager must be asked for.
    fn groups(&self, is_default: fn(&Pyproject, &str) -> bool) -> impl Iterator<Item = String> {
        let project = Pyproject::at(self.repo, self.root);
        self.names(move |part| match part {
            Part::Group(_, name) if !project.as_ref().is_some_and(|it| is_default(it, name)) => {
                Some(name)
            }
            _ => None,
        })
    }

    /// The options that install the requirements files, if any is wanted.
    fn files(&self) -> Option<String> {
        let option = |it: &Part| match it {
            Part::Requirements(path) => {
                Some(format!("-r {}", word(&paths::relative_text(self.root, path))))
            }
            _ => None,
        };
        let options: Vec<String> = self.parts.iter().filter_map(option).collect();
        (!options.is_empty()).then(|| options.join(" "))
    }
}

fn folder_of(part: &Part) -> Option<&PathBuf> {
    if let Part::Folder(folder) = part { Some(folder) } else { None }
}

/// `text` as one word of the shell. No name or path holds the one character that cannot be quoted.
fn word(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}
