use super::check;
use crate::tools::Purpose;
use crate::tools::python::PYPI;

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
        pip3.12 install a => always @index @files
        PIP_INDEX_URL=https://env.test pip install a => always env.test
        pip install -i https://flag.test -r dev.txt => always file.test git.test
        uv pip install -i https://flag.test -r base.txt => always flag.test
        PIP_INDEX_URL=https://env.test uvx a => always @index @files
        pip install dist/a.whl =>
        pip install --no-build-isolation -e . =>
        uvx ruff --offline => always @index @files
        uvx --offline ruff =>
        uvx --version =>
        pipx run black --help => always @index @files
        python -m build => always @index @files
        python -m build --no-isolation =>
        ./build =>
        tox => always @index @files
        .venv/bin/pytest => uninstalled
        python3 -m venv .venv && . .venv/bin/activate =>",
    );
    check(&[], "uv tool install ruff && pip install a", "uvx ruff =>\npip install a =>");
    let poetry =
        ("pyproject.toml", "[[tool.poetry.source]]\nname = 'm'\nurl = 'https://m.test/simple'");
    check(&[poetry], "true", "poetry install => always m.test\npoetry check =>");
}

#[test]
fn uv_follows_the_project() {
    let project = ("pyproject.toml", "[project]\ndependencies = ['a']");
    let built = (
        "pyproject.toml",
        "[project]\ndependencies = ['a']\n[build-system]\nbuild-backend = 'hatchling.build'",
    );
    let url =
        format!("wheels = [{{ url = \"https://{}/a.whl\" }}]", PYPI.public(Purpose::Files)[0]);
    let lock = ("uv.lock", url.as_str());
    check(
        &[project, lock],
        "true",
        "
        uv run pytest => cold @files
        uv run --frozen pytest --offline => cold @files
        uv sync --frozen => always @index @files
        uv run --no-sync pytest => uninstalled
        uv run --no-project a.py =>
        uv run --with b pytest => always @index @files
        uv lock --check =>",
    );
    check(&[project], "true", "uv run pytest => always @index @files");
    check(
        &[project, lock],
        "uv sync --frozen --no-install-project",
        "uv run pytest =>\nuv sync =>",
    );
    check(
        &[built, lock],
        "uv sync --frozen --no-install-project",
        "uv run pytest => always @files @index",
    );
    check(&[built, lock], "uv sync --frozen", "uv run pytest =>");
    check(
        &[project, lock],
        "uv sync --frozen --group lint --all-extras",
        "
        uv run --group lint --group dev --extra docs a =>
        uv run --group docs a => cold @files",
    );
    let indexed = ("pyproject.toml", "[[tool.uv.index]]\nurl = 'https://m.test'\ndefault = true");
    check(&[indexed], "true", "uv add a => always m.test\nuvx a => always @index @files");
}
