//! The command that loom builds to run a contract's test, and the folder that it runs in.

use std::path::Path;

use crate::plan::Runner;
use crate::repo::Reader;

/// Where `runner` starts for the test in `file`. `owner` is the nearest package of any kind.
pub(crate) fn package<'p>(
    runner: Runner,
    file: &'p Path,
    owner: Option<&'p Path>,
    repo: &Reader<'_>,
) -> Option<&'p Path> {
    let nearest = |names: &[&str]| {
        repo.upwards(file).find(|it| names.iter().any(|name| repo.has_file(it, name)))
    };
    match (markers(runner), runner) {
        ([], _) => owner,
        // A requirements file may serve only the tests that lie beside it.
        (names, Runner::Pytest | Runner::Unittest) => {
            nearest(names).or_else(|| nearest(&["requirements.txt"]))
        }
        (names, _) => nearest(names),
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

/// The words that start `runner` in `folder`.
pub(crate) fn start(runner: Runner, folder: &Path, repo: &Reader<'_>) -> &'static str {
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
