//! Python's test runners, and the command that runs a project's tests.

use std::path::Path;

use super::catalog::Catalog;
use super::layout::{
    SourceLayout, TEST_FOLDERS, has_manifest, is_project, is_test_file, pytest_setting, uses_pytest,
};
use super::pyproject::environment_root;
use super::recipe::venv_folder;
use crate::plan::Runner;
use crate::repo::{FileKind, Glob, Reader, paths};
use crate::tools::Suite;
use crate::tools::test_run::{Adapter, Start};

pub(super) const PYTEST: Adapter = Adapter {
    filters: &["-k", "-m", "--keyword", "--markexpr", "--deselect", "--ignore", "--ignore-glob"],
    switches: &["--lf", "--last-failed"],
    idle: &["--collect-only", "--co", "--fixtures", "--markers", "--setup-plan"],
    widening: &["-m", "--markexpr"],
    manifests: &[
        "pyproject.toml", "pytest.ini", "setup.cfg", "setup.py", "tox.ini", "conftest.py",
        "requirements.txt",
    ],
    ..Adapter::new(
        Runner::Pytest,
        Start::Always,
        &[
            "-c", "-o", "-p", "-n", "-r", "-W", "--config-file", "--override-ini", "--confcutdir",
            "--rootdir", "--basetemp", "--capture", "--color", "--tb", "--durations", "--junitxml",
            "--junit-xml", "--junit-prefix", "--maxfail", "--log-file", "--log-file-level",
            "--log-file-format", "--log-level", "--numprocesses", "--dist", "--cov",
            "--cov-report", "--cov-config", "--import-mode", "--timeout",
        ],
    )
};

pub(super) const UNITTEST: Adapter = Adapter {
    filters: &["-k", "-s", "-p", "-t", "--start-directory", "--pattern", "--top-level-directory"],
    ..Adapter::new(Runner::Unittest, Start::Optional(&["discover"], &[]), &[])
};

/// For a repository without tests: it needs no manifest and no download.
pub(crate) fn bare_suite() -> Suite {
    Suite::new(Runner::Unittest, "python3 -m unittest", "test_*.py")
}

/// The commands name the environment by its path, which needs no manager and so no network.
pub(super) fn of(repo: &Reader<'_>, folder: &Path) -> Option<Suite> {
    let root = environment_root(repo, folder);
    let (layout, catalog) = (SourceLayout::of(repo, folder), Catalog::of(repo, &root, folder));
    let patterns = pytest_setting(repo, folder, "python_files");
    let first_test = first_test(repo, folder, &patterns);
    let is_pytest = uses_pytest(repo, folder) || (root != folder && uses_pytest(repo, &root));
    let needs_install = is_pytest
        || catalog.main_list(folder).is_some()
        || (layout.is_package && !layout.is_flat());
    let bin = |from: &Path| paths::relative_text(from, &venv_folder(repo, &root).join("bin"));
    let python = |from: &Path| {
        if needs_install { format!("{}/python", bin(from)) } else { "python3".to_owned() }
    };

    let is_found = layout.is_package
        || layout.modules.is_empty()
        || (is_pytest && layout.is_found_by_pytest(repo));
    let import_root = |from: &Path| paths::relative_text(from, &layout.import_root);
    let prefix = if is_found || layout.is_flat() { "" } else { "PYTHONPATH=src " };
    let tests = test_folder(repo, folder, first_test, is_pytest);
    let command = match is_pytest {
        true if is_found || !layout.is_flat() => format!("{prefix}{}/pytest", bin(folder)),
        true => format!("{} -m pytest", python(folder)),
        false if repo.has_file(folder, "manage.py") => format!("{} manage.py test", python(folder)),
        false if tests == "." || repo.has_file(&folder.join(&tests), "__init__.py") => {
            format!("{prefix}{} -m unittest", python(folder))
        }
        // Discovery enters only packages, and loom takes `-s` for a filter.
        false => {
            let inner = folder.join(&tests);
            let tests = shlex::try_quote(&tests).ok()?;
            format!(
                "cd {tests} && PYTHONPATH={} {} -m unittest",
                import_root(&inner),
                python(&inner)
            )
        }
    };

    // loom runs a contract with `uv run` beside a `uv.lock`, and else with `python3 -m`.
    let is_uv = repo.has_file(folder, "uv.lock");
    let activation = (needs_install && !is_uv).then(|| format!(". {}/activate", bin(folder)));
    let needs_path = !is_found && (!layout.is_flat() || (is_uv && is_pytest));
    let path = needs_path.then(|| format!("export PYTHONPATH={}", import_root(folder)));
    let setup: Vec<String> = activation.into_iter().chain(path).collect();

    let name = patterns.iter().find(|it| it.matches('*').count() == 1 && !it.contains('/'));
    let test_file = format!("{tests}/{}", name.map_or("test_*.py", String::as_str));
    let runner = if is_pytest { Runner::Pytest } else { Runner::Unittest };
    let selected = [("uv.lock", "uv run pytest"), ("requirements.txt", "python3 -m pytest")];
    Some(Suite {
        has_tests: first_test.is_some(),
        setup: (!setup.is_empty()).then(|| setup.join(" && ")),
        as_selected: selected.into_iter().find(|(name, _)| repo.has_file(folder, name)),
        ..Suite::new(runner, command, test_file.trim_start_matches("./"))
    })
}

/// The shallowest test of the project in `folder`, as opposed to those of projects inside it.
fn first_test<'r>(repo: &'r Reader<'_>, folder: &Path, patterns: &[String]) -> Option<&'r str> {
    let outer = repo.upwards(folder).skip(1).find(|it| is_project(repo, it));
    let is_part_of_outer = outer.is_some_and(|outer| {
        !has_manifest(repo, folder)
            || TEST_FOLDERS.iter().any(|it| folder.starts_with(outer.join(it)))
    });
    let globs: Vec<Glob> = patterns.iter().filter_map(|it| Glob::new(it)).collect();
    let is_collected = |path: &&str| match path.rsplit('/').next() {
        Some(name) if !globs.is_empty() => {
            globs.iter().any(|glob| glob.matches(name) || glob.matches(path))
        }
        _ => is_test_file(path),
    };
    let is_own = |path: &&str| {
        let mut inner = Path::new(path).ancestors().skip(1).filter(|it| !it.as_os_str().is_empty());
        !crate::loom::skips_folder(Path::new(path))
            && !inner.any(|it| has_manifest(repo, &folder.join(it)))
    };
    let tests =
        repo.files_under(folder).filter(|_| !is_part_of_outer).filter(is_collected).filter(is_own);
    tests.min_by_key(|path| path.matches('/').count())
}

/// Where a new test belongs, from the project's `folder`.
fn test_folder(
    repo: &Reader<'_>,
    folder: &Path,
    first_test: Option<&str>,
    is_pytest: bool,
) -> String {
    let mut named = pytest_setting(repo, folder, "testpaths");
    named.extend(TEST_FOLDERS.map(str::to_owned));
    named.retain(|it| repo.kind_of(&folder.join(it)) == FileKind::Folder);
    let first = first_test.map(|path| path.rsplit_once('/').map_or(".", |(folder, _)| folder));
    let for_tests = named.iter().find(|it| it.contains("test")).or(named.first());
    let usual = if is_pytest { TEST_FOLDERS[0] } else { "." };
    for_tests.map(|it| it.trim_end_matches('/')).or(first).unwrap_or(usual).to_owned()
}
