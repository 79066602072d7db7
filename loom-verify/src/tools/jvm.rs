//! Maven, Gradle and sbt. They download only what the user's cache lacks.

use std::path::{Path, PathBuf};

use super::fetch::line_value;
use super::packages::usual_folder;
use super::test_run::{Adapter, Start};
use super::{
    Context, Ecosystem, Fetch, Grammar, Installed, Options, Project, Recipe, Registry, Resource,
    Suite, ToolNeed, Wanted,
};
use crate::address::Address;
use crate::plan::Runner;
use crate::repo::Reader;

/// They fetch and start their tool, and are judged as that tool.
pub(super) const WRAPPER_SCRIPTS: [&str; 2] = ["gradlew", "mvnw"];
const GRADLE_PLUGINS: [&str; 3] =
    ["plugins.gradle.org", "plugins-artifacts.gradle.org", "dl.google.com"];

const GRADLE_RELEASES: &str = "services.gradle.org";

const GRADLE_REDIRECTS: [&str; 2] = ["github.com", "release-assets.githubusercontent.com"];

const GRADLE_WRAPPER: &str = "gradle/wrapper/gradle-wrapper.properties";
const MAVEN_WRAPPER: &str = ".mvn/wrapper/maven-wrapper.properties";
/// The first release with `--test-dry-run`.
const GRADLE_DRY_RUN: [u32; 2] = [8, 3];

/// Surefire downloads its JUnit runner only once it has found a test class, so `-DskipTests` and
/// `dependency:go-offline` leave that out. This finds the classes, and runs none of their methods.
const MAVEN_WARM_UP: &str = "-B verify '-Dtest=*#none' -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false -DskipITs";

const GRADLE_TEST: Adapter = Adapter {
    filters: &["--tests"],
    needs: gradle_needs,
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
    needs: maven_needs,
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
    extensions: &["java", "kt"],
    registry: Some(MAVEN_CENTRAL),
    read: |it, _| matches!(it.program()?, "mvn" | "mvnw").then(|| MAVEN_TEST.read(it))?,
    suite: |repo, folder| Some(suite(Runner::Maven, "mvn", repo, folder)),
    recipe: |repo, folder, _| {
        warm_up(&MAVEN, format!("{} {MAVEN_WARM_UP}", program(repo, folder, "mvn")), repo, folder)
    },
    ..Ecosystem::BASIC
};

pub(super) static GRADLE: Ecosystem = Ecosystem {
    name: "Gradle",
    manifests: &["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"],
    extensions: &["java", "kt"],
    registry: Some(MAVEN_CENTRAL),
    read: |it, _| matches!(it.program()?, "gradle" | "gradlew").then(|| GRADLE_TEST.read(it))?,
    suite: |repo, folder| Some(suite(Runner::Gradle, "gradle", repo, folder)),
    recipe: gradle_recipe,
    ..Ecosystem::BASIC
};

pub(super) static SBT: Ecosystem = Ecosystem {
    name: "sbt",
    manifests: &["build.sbt"],
    extensions: &["scala"],
    read: |it, _| (it.program()? == "sbt").then(|| SBT_TEST.read(it))?,
    suite: |repo, folder| Some(suite(Runner::Sbt, "sbt", repo, folder)),
    ..Ecosystem::BASIC
};

/// The project's wrapper script, if it has one.
fn program(repo: &Reader<'_>, folder: &Path, name: &str) -> String {
    let wrapper =
        WRAPPER_SCRIPTS.iter().find(|it| it.starts_with(name) && repo.has_file(folder, it));
    wrapper.map_or(name.to_owned(), |it| format!("./{it}"))
}

/// The tests of its modules count, and a new one goes beside most of them.
fn suite(runner: Runner, tool: &str, repo: &Reader<'_>, folder: &Path) -> Suite {
    let start = folder.strip_prefix(repo.top()).map_or(0, |it| it.as_os_str().len());
    let files = repo.committed_files(folder).map(|it| it[start..].trim_start_matches('/'));
    let is_test = |file: &&str| {
        file.contains("src/test/")
            && [".java", ".kt", ".scala", ".groovy"].iter().any(|it| file.ends_with(it))
    };
    let tests: Vec<&str> = files.filter(is_test).collect();
    let file = match usual_folder(tests.iter().copied()) {
        Some(home) => {
            let extension =
                tests.iter().find(|it| it.starts_with(home)).and_then(|it| it.rsplit('.').next());
            format!("{home}*Test.{}", extension.unwrap_or_default())
        }
        None if runner == Runner::Sbt => "src/test/scala/*Test.scala".to_owned(),
        None => "src/test/java/*Test.java".to_owned(),
    };
    let command = program(repo, folder, tool) + " test";
    Suite { has_tests: !tests.is_empty(), ..Suite::new(runner, command, &file) }
}

/// Neither tool has a command that only downloads, so the recipe is a build.
fn warm_up(
    ecosystem: &Ecosystem,
    command: String,
    repo: &Reader<'_>,
    folder: &Path,
) -> Result<Recipe, String> {
    let has_build =
        ecosystem.manifests.iter().any(|it| repo.is_committed(&folder.join(it)) == Some(true));
    has_build
        .then(|| Recipe { runs_code: true, ..Recipe::new(folder, command) })
        .ok_or_else(|| "it has no committed build file".to_owned())
}

/// Only the `test` task resolves what the tests need at run time.
fn gradle_recipe(repo: &Reader<'_>, folder: &Path, _: &Wanted) -> Result<Recipe, String> {
    let url =
        repo.read(&folder.join(GRADLE_WRAPPER)).and_then(|it| line_value(&it, "distributionUrl"));
    let version = url.as_ref().and_then(|it| it.text().rsplit_once("gradle-")?.1.split('-').next());
    let version: Vec<u32> =
        version.unwrap_or_default().split('.').map_while(|it| it.parse().ok()).collect();
    let command = format!("{} --no-daemon test", program(repo, folder, "gradle"));
    if version[..] >= GRADLE_DRY_RUN[..] {
        return warm_up(&GRADLE, command + " --test-dry-run", repo, folder);
    }
    let caveat = "this runs the tests too; from Gradle 8.3, add `--test-dry-run`".to_owned();
    Ok(Recipe { caveat: Some(caveat), ..warm_up(&GRADLE, command, repo, folder)? })
}

/// What a build needs, given the downloads that it makes. An offline one may get by on the user's cache.
fn build_needs(
    project: Project,
    is_offline: bool,
    fetch: Fetch,
    cx: &Context<'_>,
) -> Vec<ToolNeed> {
    let cache = Resource::Cache(project.clone());
    let has_build =
        project.ecosystem.manifests.iter().any(|it| cx.repo.has_file(&project.folder, it));
    let used = Installed::new(project, cx.available.provider_of(&cache), true);
    needs![fetch.unless_cached(cache), (is_offline && has_build).then_some(used)]
}

/// The folder that `option` names, or else the current one.
fn start(options: &Options, option: &[&str], cx: &Context<'_>) -> PathBuf {
    let named = options.value(option).map_or(".", |it| it.text.as_str());
    cx.invocation.resolve(named).unwrap_or_else(|| cx.repo.top().into())
}

fn maven_needs(options: &Options, cx: &Context<'_>) -> Vec<ToolNeed> {
    if options.has(&["-v", "-version"]) || cx.is_query() || options.operands.is_empty() {
        return Vec::new();
    }
    // The modules of a build share one download.
    let start = start(options, &["-f", "--file"], cx);
    let root = cx.repo.upwards(&start).filter(|it| cx.repo.has_file(it, "pom.xml")).last();
    let is_offline = options.has(&["-o", "--offline"]);
    let mut fetch = if is_offline { MAVEN_CENTRAL.into() } else { cx.fetch(MAVEN_CENTRAL) };
    if let Some(address) = distribution(MAVEN_WRAPPER, cx).filter(|_| cx.program() == "mvnw") {
        let is_central = address.clone().host().is_some_and(|it| MAVEN_CENTRAL.is_public_host(&it));
        fetch = if is_central && !is_offline { fetch } else { fetch.with_address(address) };
    }
    build_needs(MAVEN.at(root.unwrap_or(&start)), is_offline, fetch.doubtful(), cx)
}

fn gradle_needs(options: &Options, cx: &Context<'_>) -> Vec<ToolNeed> {
    if cx.is_query() {
        return Vec::new();
    }
    let start = start(options, &["-p", "--project-dir"], cx);
    let root = GRADLE.manifests.iter().find_map(|it| cx.repo.nearest_with(&start, it));
    let (builds, is_offline) = (!options.operands.is_empty(), options.has(&["--offline"]));
    let itself = (cx.program() == "gradlew").then(|| gradle_itself(cx));
    let packages =
        (builds && !is_offline).then(|| cx.fetch(MAVEN_CENTRAL).sometimes(GRADLE_PLUGINS));
    let fetch = packages
        .into_iter()
        .chain(itself)
        .reduce(|all, it| all.sometimes(it.sometimes.clone()).and(it));
    let fetch = fetch.unwrap_or(MAVEN_CENTRAL.into());
    build_needs(GRADLE.at(root.unwrap_or(&start)), builds && is_offline, fetch, cx)
}

/// The wrapper downloads Gradle even with `--offline`.
fn gradle_itself(cx: &Context<'_>) -> Fetch {
    let fetch = Fetch::of("Gradle itself").doubtful();
    match distribution(GRADLE_WRAPPER, cx) {
        Some(address) if address != Address::Host(GRADLE_RELEASES.into()) => {
            fetch.with_address(address)
        }
        _ => fetch.with_hosts([GRADLE_RELEASES]).sometimes(GRADLE_REDIRECTS),
    }
}

/// Where a wrapper script gets its tool.
fn distribution(properties: &str, cx: &Context<'_>) -> Option<Address> {
    let url = cx.value_in(properties, "distributionUrl")?;
    Some(Address::of_location(&url.text().replace('\\', "")))
}
