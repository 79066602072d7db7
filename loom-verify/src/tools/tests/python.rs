use super::{check, lacks};
use crate::repo::Reader;
use crate::testing::TestRepo;

use crate::tools::{Packages, Suite};

#[test]
fn pip_and_its_kin() {
    let files = [
        ("base.txt", "-i https://file.test/simple # ours\n"),
        ("dev.txt", "-r base.txt\na @ git+https://git.test/a\n"),
    ];
    check(
        &files,
        "true",
        "
        pip3.12 install a => error @pypi-index@ @pypi-files@
        PIP_INDEX_URL=https://env.test pip install a => error env.test
        pip install -i https://flag.test -r dev.txt => error file.test git.test
        uv pip install -i https://flag.test -r base.txt => error flag.test
        PIP_INDEX_URL=https://env.test uvx a => error @pypi-index@ @pypi-files@
        pip install dist/a.whl =>
        pip install --no-build-isolation -e . =>
        uvx ruff --offline => error @pypi-index@ @pypi-files@
        uvx --offline ruff =>
        uvx --version =>
        pipx run black --help => error @pypi-index@ @pypi-files@
        python -m build => error @pypi-index@ @pypi-files@
        python -m build --no-isolation =>
        ./build =>
        tox => error @pypi-index@ @pypi-files@
        .venv/bin/pytest => uninstalled
        python3 -m venv .venv && . .venv/bin/activate =>",
    );
    check(&[], "uv tool install ruff && pip install a", "uvx ruff =>\npip install a =>");
    let poetry =
        ("pyproject.toml", "[[tool.poetry.source]]\nname = 'm'\nurl = 'https://m.test/simple'");
    check(&[poetry], "true", "poetry install => error m.test\npoetry check =>");
}

#[test]
fn uv_follows_the_project() {
    let project = ("pyproject.toml", "[project]\ndependencies = ['a']");
    let built = (
        "pyproject.toml",
        "[project]\nname = 'shop'\ndependencies = ['a']\n[build-system]\nbuild-backend = 'hatchling.build'",
    );
    let lock = ("uv.lock", "wheels = [{ url = \"https://@pypi-files@/a.whl\" }]");
    check(
        &[project, lock],
        "true",
        "
        uv run pytest => warning @pypi-files@
        uv run --frozen pytest --offline => warning @pypi-files@
        uv sync --frozen => error @pypi-index@ @pypi-files@
        uv run --no-sync a.sh => uninstalled
        uv run --no-project a.py =>
        uv run --with b pytest => error @pypi-index@ @pypi-files@
        uv lock --check =>",
    );
    check(&[project], "true", "uv run pytest => error @pypi-index@ @pypi-files@");
    check(
        &[project, lock],
        "uv sync --frozen --no-install-project",
        "uv run pytest =>\nuv sync =>",
    );
    check(
        &[built, lock],
        "uv sync --frozen --no-install-project",
        "uv run pytest => error @pypi-files@ @pypi-index@",
    );
    check(&[built, lock], "uv sync --frozen", "uv run pytest =>");
    let grouped = (
        "pyproject.toml",
        "project.optional-dependencies.docs = ['a']\n[dependency-groups]\nlint = ['b']\ndocs = ['c']",
    );
    check(
        &[grouped, lock],
        "uv sync --frozen --group lint --all-extras",
        "
        uv run --group lint --group dev --extra docs a =>
        uv run --group docs a => warning @pypi-files@",
    );
    let indexed = ("pyproject.toml", "[[tool.uv.index]]\nurl = 'https://m.test'\ndefault = true");
    check(&[indexed], "true", "uv add a => error m.test\nuvx a => error @pypi-index@ @pypi-files@");
}

#[test]
fn a_requirements_file_may_be_utf_16() {
    let repo = TestRepo::new(&[("r.txt", "")]);
    let text = "\u{feff}--index-url https://file.test/simple\r\na\r\n";
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(repo.open().top().join("r.txt"), bytes).unwrap();
    assert_eq!(lacks(&repo, "true", "pip install -r r.txt"), "error file.test");
}

/// Each suite's command, its contracts' `setup` and its file for a new test.
fn suites(files: &[(&str, &str)]) -> Vec<String> {
    let repo = TestRepo::new(files);
    let repo = repo.open();
    let shown =
        |(_, it): (_, Suite)| [it.command, it.setup.unwrap_or_default(), it.test_file].join(" | ");
    Packages::of(&Reader::new(&repo)).suites().map(shown).collect()
}

#[test]
fn a_suite_runs_where_its_imports_are_found() {
    let (pytest, test) = (("requirements.txt", "pytest"), ("tests/test_a.py", ""));
    let (uv, lock) = (("pyproject.toml", "dependency-groups.dev = ['pytest']"), ("uv.lock", ""));
    let plain = ("pyproject.toml", "");
    let settings = ("setup.cfg", "[tool:pytest]\ntestpaths = spec\npython_files = *_spec.py\n");
    let cases: &[(&[(&str, &str)], &str)] = &[
        (
            &[pytest, test, ("shop.py", "")],
            ".venv/bin/python -m pytest | . .venv/bin/activate | tests/test_*.py",
        ),
        (
            &[uv, lock, test, ("shop.py", "")],
            ".venv/bin/python -m pytest | export PYTHONPATH=. | tests/test_*.py",
        ),
        (
            &[uv, lock, test, ("src/shop.py", "")],
            "PYTHONPATH=src .venv/bin/pytest | export PYTHONPATH=src | tests/test_*.py",
        ),
        (
            &[pytest, settings, ("spec/a_spec.py", "")],
            ".venv/bin/pytest | . .venv/bin/activate | spec/*_spec.py",
        ),
        (
            &[plain, test, ("tests/requirements.txt", "pytest"), (".gitignore", "venv/")],
            "venv/bin/pytest | . venv/bin/activate | tests/test_*.py",
        ),
        (&[plain, test, ("tests/__init__.py", "")], "python3 -m unittest |  | tests/test_*.py"),
        (&[plain, test], "cd tests && PYTHONPATH=.. python3 -m unittest |  | tests/test_*.py"),
    ];
    for (files, expected) in cases {
        assert_eq!(suites(files), [*expected]);
    }
    assert!(suites(&[pytest, ("shop.py", "")]).is_empty());
}
