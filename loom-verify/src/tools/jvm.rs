//! Maven, Gradle and sbt. They download only what the user's cache lacks.

use super::packages::Nesting;
use super::test_run::{Adapter, Start};
use super::{
    CommandLine, Context, Ecosystem, Fetch, Need, Purpose, Recipe, Registry, Resource, Suite,
    TestRun, boxed,
};
use crate::address::Address;
use crate::plan::Runner;
use crate::shell::{Grammar, Invocation, Options};

/// They fetch and start their tool, and are judged as that tool.
pub(super) const WRAPPER_SCRIPTS: [&str; 2] = ["gradlew", "mvnw"];
const GRADLE_PLUGINS: [&str; 3] =
    ["plugins.gradle.org", "plugins-artifacts.gradle.org", "dl.google.com"];

const GRADLE_RELEASES: &str = "services.gradle.org";

const GRADLE_REDIRECTS: [&str; 2] = ["github.com", "release-assets.githubusercontent.com"];

const TEST_FILE: &str = "src/test/java/*Test.java";

const GRADLE_TEST: Adapter = Adapter {
    filters: &["--tests"],
    idle: &["-m", "--dry-run", "--test-dry-run", "-x=test", "--exclude-task=test"],
    ..Adapter::new(
        Runner::Gradle,
        Start::Task(&["test", "check", "build"]),
        &["-p", "--project-dir", "-x", "--exclude-task", "-P", "-D"],
    )
};

const MAVEN_TEST: Adapter = Adapter {
    filters: &["-Dtest", "-Dit.test", "-pl", "--projects", "-rf", "--resume-from"],
    idle: &["-DskipTests", "-DskipTests=true", "-Dmaven.test.skip", "-Dmaven.test.skip=true"],
    // Its short options have several letters.
    grammar: Grammar::new(&["-f", "--file", "-s", "--settings", "-P", "-T"]).without_groups(),
    ..Adapter::new(
        Runner::Maven,
        Start::Task(&[
            "test", "prepare-package", "package", "integration-test", "verify", "install", "deploy",
        ]),
        &[],
    )
};

const SBT_TEST: Adapter = Adapter {
    switches: &["testOnly", "testQuick"],
    ..Adapter::new(Runner::Sbt, Start::Task(&["test", "testOnly", "testQuick"]), &[])
};

const MAVEN_CENTRAL: Registry =
    Registry::at("maven", "the Maven repository", "repo.maven.apache.org");

pub(super) static MAVEN: Ecosystem = Ecosystem {
    name: "Maven",
    manifests: &["pom.xml"],
    nesting: Nesting::Member,
    registry: Some(MAVEN_CENTRAL),
    install_folders: &[],
    read: |it, _| {
        matches!(it.program()?, "mvn" | "mvnw")
            .then(|| boxed(Maven(MAVEN_TEST.options(it.args()))))?
    },
    suite: |repo, folder| {
        let program = if repo.has_file(folder, "mvnw") { "./mvnw" } else { "mvn" };
        Some(Suite::new(Runner::Maven, format!("{program} --offline test"), TEST_FILE))
    },
    recipe: Recipe::unknown,
    adding: |_, _, _| None,
    adding_in_prose: &[],
    modes: &[],
};

pub(super) static GRADLE: Ecosystem = Ecosystem {
    name: "Gradle",
    manifests: &["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"],
    nesting: Nesting::Member,
    registry: Some(MAVEN_CENTRAL),
    install_folders: &[],
    read: |it, _| {
        matches!(it.program()?, "gradle" | "gradlew")
            .then(|| boxed(Gradle(GRADLE_TEST.options(it.args()))))?
    },
    suite: |repo, folder| {
        let program = if repo.has_file(folder, "gradlew") { "./gradlew" } else { "gradle" };
        Some(Suite::new(Runner::Gradle, format!("{program} --offline test"), TEST_FILE))
    },
    recipe: Recipe::unknown,
    adding: |_, _, _| None,
    adding_in_prose: &[],
    modes: &[],
};

pub(super) static SBT: Ecosystem = Ecosystem {
    name: "sbt",
    manifests: &["build.sbt"],
    nesting: Nesting::Member,
    registry: None,
    install_folders: &[],
    read: |it, _| (it.program()? == "sbt").then(|| boxed(&SBT_TEST))?,
    suite: |_, _| Some(Suite::new(Runner::Sbt, "sbt test", "src/test/scala/*Test.scala")),
    recipe: Recipe::unknown,
    adding: |_, _, _| None,
    adding_in_prose: &[],
    modes: &[],
};

struct Maven(Options);

struct Gradle(Options);

impl CommandLine for Maven {
    fn needs(&self, cx: &Context<'_>) -> Vec<Need> {
        let is_offline = self.0.has(&["-o", "--offline", "-v", "-version"]);
        if is_offline || cx.is_query() || self.0.operands.is_empty() {
            return Vec::new();
        }
        let cache = cx.cache(&MAVEN, MAVEN.manifests);
        vec![cx.fetch(MAVEN_CENTRAL, Purpose::Everything).unless_cached(cache).doubtful().into()]
    }

    fn tests(&self, _: &Invocation) -> Option<TestRun> {
        MAVEN_TEST.run(self.0.clone())
    }
}

impl CommandLine for Gradle {
    fn needs(&self, cx: &Context<'_>) -> Vec<Need> {
        let cache = cx.cache(&GRADLE, &["settings.gradle", "settings.gradle.kts"]);
        let resolves = !self.0.has(&["--offline"]) && !self.0.operands.is_empty();
        let fetches = [
            resolves.then(|| {
                cx.fetch(MAVEN_CENTRAL, Purpose::Everything)
                    .sometimes(GRADLE_PLUGINS)
                    .unless_cached(cache)
            }),
            (cx.program() == "gradlew").then(|| gradle_itself(cx)),
        ];
        fetches.into_iter().flatten().filter(|_| !cx.is_query()).map(Need::from).collect()
    }

    fn tests(&self, _: &Invocation) -> Option<TestRun> {
        GRADLE_TEST.run(self.0.clone())
    }
}

/// The wrapper downloads Gradle even with `--offline`.
fn gradle_itself(cx: &Context<'_>) -> Fetch {
    let fetch =
        Fetch::of("Gradle itself").unless_cached(Resource::Tool("gradle".into())).doubtful();
    let url = cx.value_in("gradle/wrapper/gradle-wrapper.properties", "distributionUrl");
    match url.map(|url| Address::of_location(&url.text().replace('\\', ""))) {
        Some(address) if address != Address::Host(GRADLE_RELEASES.into()) => {
            fetch.with_address(address)
        }
        _ => fetch.with_hosts([GRADLE_RELEASES]).sometimes(GRADLE_REDIRECTS),
    }
}
