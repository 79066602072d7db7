//! Which of loom's adapters runs a package's tests, and the command that runs them all.

use std::path::Path;

use super::Kind;
use crate::repo::Reader;
use crate::repo::js::Manager;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TestRunner {
    /// Its name in a contract's `runner`.
    pub(crate) adapter: &'static str,
    /// Runs every test, from the package's folder, and offline if the tool can be told to.
    pub(crate) full_suite: String,
}

impl TestRunner {
    pub(super) fn detect(repo: &Reader<'_>, folder: &Path, kind: Kind) -> Option<Self> {
        let site = Site { repo, folder };
        let (adapter, full_suite) = match kind {
            Kind::Js => return site.js(),
            Kind::Python => return Some(site.python()),
            Kind::Rust if site.uses_nextest() => {
                ("cargo-nextest", "cargo nextest run --workspace --offline")
            }
            Kind::Rust => ("cargo-test", "cargo test --workspace --offline"),
            Kind::Go => ("go-test", "GOPROXY=off go test ./..."),
            Kind::Gradle if site.has("gradlew") => ("gradle", "./gradlew --offline test"),
            Kind::Gradle => ("gradle", "gradle --offline test"),
            Kind::Maven if site.has("mvnw") => ("maven", "./mvnw --offline test"),
            Kind::Maven => ("maven", "mvn --offline test"),
            Kind::Scala => ("sbt", "sbt test"),
            Kind::DotNet => ("dotnet-test", "dotnet test"),
            Kind::Ruby if site.has(".rspec") || site.mentions("Gemfile", "rspec") => {
                ("rspec", "bundle exec rspec")
            }
            Kind::Ruby => ("minitest", "bundle exec rake test"),
            Kind::Php if site.mentions("composer.json", "\"pestphp/pest\"") => {
                ("pest", "vendor/bin/pest")
            }
            Kind::Php => ("phpunit", "vendor/bin/phpunit"),
            Kind::Swift => ("swift-test", "swift test"),
            Kind::Elixir => ("mix-test", "mix test"),
            Kind::Cpp => {
                ("ctest", "cmake -B build && cmake --build build && ctest --test-dir build")
            }
            Kind::Dart if site.mentions("pubspec.yaml", "sdk: flutter") => {
                ("flutter-test", "flutter test")
            }
            Kind::Dart => ("dart-test", "dart test"),
        };
        Some(Self { adapter, full_suite: full_suite.to_owned() })
    }
}

/// A package's folder.
struct Site<'a> {
    repo: &'a Reader<'a>,
    folder: &'a Path,
}

impl Site<'_> {
    fn js(&self) -> Option<TestRunner> {
        let manifest = self.repo.package_json(self.folder)?;
        let script = manifest.script("test").map_or("", |script| script.as_str());
        let installs = |name: &&str| {
            let lists = ["dependencies", "devDependencies"];
            lists.iter().any(|list| !manifest.field(list).get(name).is_absent())
        };
        let has_bun_lockfile = || Manager::Bun.lockfile_names().iter().any(|name| self.has(name));
        let (adapter, direct) = match ["vitest", "jest", "mocha"].into_iter().find(installs) {
            Some("vitest") => ("vitest", "node_modules/.bin/vitest run".to_owned()),
            Some(name) => (name, format!("node_modules/.bin/{name}")),
            None if script.starts_with("bun test") || has_bun_lockfile() => {
                ("bun-test", "bun test".to_owned())
            }
            None if script.contains("node --test") => ("node-test", script.to_owned()),
            None => return None,
        };
        let full_suite = match self.repo.js_manager(self.folder).unwrap_or(Manager::Npm) {
            _ if !script.contains(adapter) => direct,
            Manager::Bun => "bun run test".to_owned(),
            manager => format!("{} test", manager.name()),
        };
        Some(TestRunner { adapter, full_suite })
    }

    fn python(&self) -> TestRunner {
        let lists_dependencies = |name: &&String| {
            *name == "pyproject.toml"
                || (name.starts_with("requirements") && name.ends_with(".txt"))
        };
        let names = self.repo.names_in(self.folder);
        let uses_pytest = self.has("pytest.ini")
            || self.has("conftest.py")
            || names.iter().filter(lists_dependencies).any(|name| self.mentions(name, "pytest"));
        let adapter = if uses_pytest { "pytest" } else { "unittest" };
        let uses_uv = self.repo.nearest_with(self.folder, "uv.lock").is_some();
        // A hardened install leaves the project out, and to build it needs the network.
        let is_built = self.mentions("pyproject.toml", "[build-system]");
        let python = match (uses_uv, is_built) {
            (true, true) if names.iter().any(|name| name == "src") => {
                "PYTHONPATH=src uv run --no-sync python"
            }
            (true, true) => "uv run --no-sync python",
            (true, false) => "UV_OFFLINE=1 uv run python",
            (false, _) => "python3",
        };
        TestRunner { adapter, full_suite: format!("{python} -m {adapter}") }
    }

    fn uses_nextest(&self) -> bool {
        let is_configured = |folder: &Path| self.repo.entry(&folder.join(".config/nextest.toml"));
        is_configured(self.folder).is_file() || is_configured(self.repo.top()).is_file()
    }

    fn has(&self, name: &str) -> bool {
        self.repo.entry(&self.folder.join(name)).is_file()
    }

    /// Whether a line of the file, other than a comment, holds `word`.
    fn mentions(&self, name: &str, word: &str) -> bool {
        self.repo.read(&self.folder.join(name)).is_some_and(|file| {
            file.text().lines().any(|line| line.contains(word) && !line.trim().starts_with('#'))
        })
    }
}
