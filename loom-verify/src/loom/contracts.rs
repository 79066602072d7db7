//! The command that loom builds to run a contract's test, and the folder that it runs in.

use std::path::{Path, PathBuf};

use crate::plan::{Contract, Runner, Stage, Str};
use crate::repo::{Reader, paths};
use crate::tools::Packages;

pub(crate) struct ContractCommand<'a> {
    /// The contract's `file`, which stands for the command in the plan.
    pub(crate) file: &'a Str,
    /// The words that start the runner. Those that select the test change none of its needs.
    pub(crate) start: &'static str,
    pub(crate) folder: PathBuf,
}

impl<'a> ContractCommand<'a> {
    /// Nothing if the runner is unknown, or no package holds the file yet.
    pub(crate) fn of(
        stage: &Stage,
        contract: &'a Contract,
        packages: &Packages<'_>,
        repo: &Reader<'_>,
    ) -> Option<Self> {
        let file = contract.file.as_ref().filter(|file| !file.is_blank())?;
        let path = paths::join(&paths::join(repo.top(), stage.folder()), paths::within_depth(file));
        let runner = match &contract.runner {
            Some(name) => Runner::named(name)?,
            None => packages.suite_in(packages.owner_of(&path)?)?.runner,
        };
        let nearest = |names: &[&str]| {
            repo.upwards(&path).find(|it| names.iter().any(|name| repo.has_file(it, name)))
        };
        let package = match (markers(runner), runner) {
            ([], _) => packages.owner_of(&path),
            // A requirements file may serve only the tests that lie beside it.
            (names, Runner::Pytest | Runner::Unittest) => {
                nearest(names).or_else(|| nearest(&["requirements.txt"]))
            }
            (names, _) => nearest(names),
        }?;
        let folder = match &contract.cwd {
            Some(cwd) => paths::join(repo.top(), paths::within_depth(cwd)),
            None => package.to_path_buf(),
        };
        Some(Self { file, start: start(runner, &folder, repo), folder })
    }
}

/// The files that mark the folder in which `runner` starts. With none, any manifest does.
fn markers(runner: Runner) -> &'static [&'static str] {
    match runner {
        Runner::CargoTest | Runner::CargoNextest => &["Cargo.toml"],
        Runner::GoTest => &["go.mod"],
        Runner::Pytest | Runner::Unittest => &["pyproject.toml", "setup.py", "Pipfile"],
        Runner::Vitest | Runner::Jest | Runner::Mocha | Runner::BunTest | Runner::NodeTest => {
            &["package.json"]
        }
        Runner::Rspec | Runner::Minitest => &["Gemfile"],
        Runner::Phpunit | Runner::Pest => &["composer.json"],
        _ => &[],
    }
}

fn start(runner: Runner, folder: &Path, repo: &Reader<'_>) -> &'static str {
    let has = |name: &str| repo.has_file(folder, name);
    let is_buns =
        || ["bun.lock", "bun.lockb"].iter().any(|it| repo.nearest_with(folder, it).is_some());
    match runner {
        Runner::CargoTest => "cargo test",
        Runner::CargoNextest => "cargo nextest run",
        Runner::GoTest => "go test",
        Runner::Pytest if has("uv.lock") => "uv run pytest",
        Runner::Pytest => "python3 -m pytest",
        Runner::Unittest if has("uv.lock") => "uv run python -m unittest",
        Runner::Unittest => "python3 -m unittest",
        Runner::Vitest if is_buns() => "bunx vitest run",
        Runner::Vitest => "npx vitest run",
        Runner::Jest if is_buns() => "bunx jest",
        Runner::Jest => "npx jest",
        Runner::Mocha if is_buns() => "bunx mocha",
        Runner::Mocha => "npx mocha",
        Runner::BunTest => "bun test",
        Runner::NodeTest => "node --test",
        Runner::Gradle if has("gradlew") => "./gradlew test",
        Runner::Gradle => "gradle test",
        Runner::Maven => "mvn -q test",
        Runner::Sbt => "sbt testOnly",
        Runner::DotnetTest => "dotnet test",
        Runner::Rspec if has("Gemfile") => "bundle exec rspec",
        Runner::Rspec => "rspec",
        Runner::Minitest => "ruby -Itest",
        Runner::Phpunit => "vendor/bin/phpunit",
        Runner::Pest => "vendor/bin/pest",
        Runner::SwiftTest => "swift test",
        Runner::MixTest => "mix test",
        Runner::Ctest => "cmake --build build && ctest --test-dir build",
        Runner::DartTest => "dart test",
        Runner::FlutterTest => "flutter test",
    }
}
