use crate::support::{PLAN, Sandbox};

type Files = &'static [(&'static str, &'static str)];

const IGNORED: (&str, &str) = (".gitignore", "node_modules/\n.venv/\ntarget/\n");
const PACKAGE: &str = r#"{"scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "3"}}"#;
const WORKSPACE: &str = r#"{"workspaces": ["libs/*"]}"#;
const CRATE: &str = "[package]\nname = \"shop\"\n[dependencies]\ntoml = \"1\"\n";
const CRATE_LOCK: &str =
    "[[package]]\nname = \"toml\"\nsource = \"sparse+https://crates.example.com/\"\n";
const PYPROJECT: &str = "[project]\nname = \"shop\"\ndependencies = [\"pytest\"]\n";
const PY_TEST: (&str, &str) = ("tests/test_cart.py", "");
const UV_LOCK: &str = "[[package]]\nwheels = [{ url = \"https://pypi.example.com/a.whl\" }]\n";
const GO_MOD: &str = "module example.com/shop\nrequire example.com/tax v1.0.0\n";

/// Each repository, with a part of what its plan must hold.
const REPOSITORIES: &[(Files, &str)] = &[
    (&[], "allowed_domains: []"),
    (&[("package.json", PACKAGE)], "npm install --no-package-lock"),
    (&[("package.json", PACKAGE), ("package-lock.json", "{}")], "npm ci"),
    (&[("web ui/package.json", PACKAGE), ("web ui/bun.lock", "{}")], "bun install"),
    (&[("package.json", PACKAGE), ("yarn.lock", "")], "yarn install"),
    (
        &[
            ("package.json", PACKAGE),
            ("yarn.lock", ""),
            (".yarnrc.yml", "nodeLinker: node-modules"),
        ],
        "yarn workspaces focus",
    ),
    (
        &[
            ("package.json", WORKSPACE),
            ("package-lock.json", "{}"),
            ("libs/a/package.json", PACKAGE),
            ("libs/b/package.json", PACKAGE),
        ],
        "working_dir: .\n      command: test ! -e .npmrc",
    ),
    (
        &[
            ("package.json", "{}"),
            ("pnpm-workspace.yaml", "packages: [libs/*]"),
            ("pnpm-lock.yaml", ""),
            ("libs/a/package.json", PACKAGE),
        ],
        "pnpm install",
    ),
    (
        &[("package.json", r#"{"devDependencies": {"jest": "1", "playwright": "1"}}"#)],
        "npx playwright install",
    ),
    (&[("package.json", r#"{"devDependencies": {"jest": "1", "cypress": "1"}}"#)], "cypress"),
    (&[("Cargo.toml", CRATE), ("Cargo.lock", CRATE_LOCK)], "allowed_domains:\n        - "),
    (&[("Cargo.toml", CRATE)], "runner: cargo-test"),
    (
        &[("Cargo.toml", "[workspace]\nmembers = [\"a\"]"), ("a/Cargo.toml", CRATE)],
        "working_dir: a",
    ),
    (&[("pyproject.toml", PYPROJECT), ("uv.lock", UV_LOCK), PY_TEST], "uv sync --frozen"),
    (&[("requirements.txt", "pytest\n"), PY_TEST], "setup:\n        - . .venv/bin/activate"),
    (&[("pyproject.toml", PYPROJECT), ("poetry.lock", ""), PY_TEST], "poetry install --no-root"),
    (&[("pyproject.toml", PYPROJECT), ("uv.lock", UV_LOCK)], "- .venv/bin/pytest"),
    (
        &[("pyproject.toml", ""), ("tests/requirements.txt", "pytest\n"), PY_TEST],
        "-r tests/requirements.txt",
    ),
    (&[("go.mod", GO_MOD)], "go mod download"),
    (&[("Gemfile", "gem 'minitest'"), ("Gemfile.lock", ""), ("test/a_test.rb", "")], "RUBYOPT"),
    (
        &[("composer.json", "{}"), (".gitignore", "/vendor"), ("tests/ATest.php", "")],
        "composer install",
    ),
    (&[("pom.xml", ""), ("a/pom.xml", ""), ("a/src/test/java/ATest.java", "")], "mvn -B verify"),
    (&[("build.gradle", ""), ("src/test/java/ATest.java", "")], "gradle --no-daemon test"),
    (
        &[
            ("api/go.mod", GO_MOD),
            ("core/Cargo.toml", CRATE),
            ("core/Cargo.lock", CRATE_LOCK),
            ("web/package.json", PACKAGE),
        ],
        "cd web && ",
    ),
    (
        &[
            ("loom-plan.toml", "hooks-path = \".githooks\""),
            (".githooks/pre-commit", "#!/bin/sh\ngo run example.com/lint@v1\n"),
        ],
        "- proxy.golang.org",
    ),
    (&[("doc/loom/knowledge/layout.md", "# Layout\n")], "dependencies: []"),
];

#[track_caller]
fn assert_sound(repo: &Sandbox, target: &str) {
    for command in [&["verify", "--strict", "--ignore", "scaffold-unfinished"][..], &["inventory"]]
    {
        let run = repo.loom_plan(&[command, &[PLAN, "--target", target]].concat());
        assert_eq!(run.code, 0, "{target}\n{}\n{}", run.stdout, repo.read(PLAN));
    }
}

#[test]
fn the_plan_is_sound_under_both_targets_in_every_repository() {
    for (files, expected) in REPOSITORIES {
        let repo = Sandbox::repo(&[&[IGNORED], *files].concat());
        assert_eq!(repo.loom_plan(&["new", "Shop"]).exits(0).stdout.trim(), PLAN);
        assert!(repo.read(PLAN).contains(expected), "{expected}\n{}", repo.read(PLAN));
        assert_sound(&repo, "sandbox");
        assert_sound(&repo, "confined");
    }
}

#[test]
fn it_works_before_the_first_commit_and_outside_a_repository() {
    for has_git in [true, false] {
        let repo = Sandbox::folder(&[IGNORED, ("package.json", PACKAGE)]);
        if has_git {
            repo.git(&["init", "--quiet"]);
        }
        repo.loom_plan(&["new", "Shop"]).exits(0);
        assert_eq!(repo.read(PLAN).contains("provision:"), has_git);
        assert_sound(&repo, "confined");
    }
}

#[test]
fn a_committed_npmrc_gets_an_install_that_runs_and_a_note() {
    let repo = Sandbox::repo(&[IGNORED, ("package.json", PACKAGE), (".npmrc", "fund=false")]);
    assert!(repo.loom_plan(&["new", "Shop"]).exits(0).stderr.contains("committed `.npmrc`"));
    assert_sound(&repo, "sandbox");
}

#[test]
fn a_committed_npmrc_that_blocks_the_install_is_noted_once() {
    let repo = Sandbox::repo(&[IGNORED, ("package.json", PACKAGE), (".npmrc", "fund=false")]);
    let notes = repo.loom_plan(&["new", "Shop", "--target", "confined"]).exits(0).stderr;
    assert_eq!(notes.matches("committed `.npmrc`").count(), 1, "{notes}");
}

#[test]
fn what_the_repository_must_change_is_noted() {
    let repo = Sandbox::repo(&[("package.json", PACKAGE)]);
    let notes = repo.loom_plan(&["new", "Shop"]).exits(0).stderr;
    assert!(notes.contains("node_modules") && notes.contains(".gitignore"), "{notes}");
}

#[test]
fn a_runner_that_loom_does_not_know_is_noted() {
    let repo = Sandbox::repo(&[
        ("requirements.txt", "django\n"),
        ("manage.py", ""),
        ("shop/tests.py", ""),
    ]);
    let notes = repo.loom_plan(&["new", "Shop"]).exits(0).stderr;
    assert!(repo.read(PLAN).contains(".venv/bin/python manage.py test"));
    assert!(notes.contains("no whole test suite"), "{notes}");
}

#[test]
fn a_contract_that_loom_cannot_start_under_plug_n_play_is_noted() {
    let repo = Sandbox::repo(&[
        IGNORED,
        ("package.json", PACKAGE),
        ("yarn.lock", ""),
        (".yarnrc.yml", "enableScripts: false"),
    ]);
    let notes = repo.loom_plan(&["new", "Shop"]).exits(0).stderr;
    assert!(notes.contains("`npx vitest run`") && notes.contains("nodeLinker"), "{notes}");
}

#[test]
fn the_inventory_adds_nothing_to_an_entry_that_builds_the_project() {
    let manifest = format!("{PYPROJECT}[build-system]\nbuild-backend = \"hatchling.build\"\n");
    let repo = Sandbox::repo(&[("pyproject.toml", &manifest), ("uv.lock", UV_LOCK), PY_TEST]);
    repo.loom_plan(&["new", "Shop"]).exits(0);
    let inventory = repo.loom_plan(&["inventory", PLAN]).exits(0).stdout;
    assert_eq!(inventory.matches("&& uv run --frozen true").count(), 1, "{inventory}");
}

#[test]
fn no_file_is_overwritten() {
    let repo = Sandbox::repo(&[(PLAN, "mine")]);
    assert!(repo.loom_plan(&["new", "Shop"]).exits(2).stderr.contains("exists already"));
    assert_eq!(repo.read(PLAN), "mine");

    repo.loom_plan(&["new", "Shop", "--output", "plans/other.md"]).exits(0);
    let printed = repo.loom_plan(&["new", "Shop", "--output", "-"]).exits(0).stdout;
    assert_eq!(printed, repo.read("plans/other.md"));
}

#[test]
fn a_title_stays_text_or_is_refused() {
    let repo = Sandbox::repo(&[]);
    for title in ["true", "a: [b] #c", "```yaml \"Acknowledge\" ../x", "Корзина"] {
        let path = repo.loom_plan(&["new", title]).exits(0).stdout;
        repo.loom_plan(&["verify", "--strict", "--ignore", "scaffold-unfinished", path.trim()])
            .exits(0);
        assert!(repo.loom_plan(&["graph", path.trim()]).stdout.contains(title), "{title}");
    }
    for title in ["", "!!", "a\nb", "a <!-- loom METADATA"] {
        assert!(repo.loom_plan(&["new", title]).exits(2).stderr.contains("the title"), "{title}");
    }
}
