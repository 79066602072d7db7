//! Ruby, the JVM, .NET and PHP. Their tools download only what the user's cache lacks.

use std::path::Path;

use super::setting::{Setting, line_value};
use super::{Asset, Fetch, Need, Site};
use crate::address::Address;
use crate::registries::{Purpose, Registry};
use crate::shell::Grammar;

const GRADLE_PLUGINS: [&str; 3] =
    ["plugins.gradle.org", "plugins-artifacts.gradle.org", "dl.google.com"];
const GRADLE_RELEASES: &str = "services.gradle.org";
const GRADLE_REDIRECTS: [&str; 2] = ["github.com", "release-assets.githubusercontent.com"];
const COMPOSER_ARCHIVES: [&str; 2] = ["api.github.com", "codeload.github.com"];

pub(super) fn needs(site: &Site<'_>) -> Vec<Need> {
    let fetches = match site.program() {
        "gem" => [gem(site), None],
        "bundle" | "bundler" => [bundle(site), None],
        "mvn" | "mvnw" => [maven(site), None],
        "gradle" => [gradle(site), None],
        "gradlew" => [gradle(site), Some(gradle_itself(site))],
        "dotnet" => [dotnet(site), None],
        "composer" | "composer.phar" => [composer(site), None],
        _ => return Vec::new(),
    };
    fetches.into_iter().flatten().filter(|_| !site.is_query()).map(Need::from).collect()
}

/// The cache of the nearest project that has one of `manifests`, or else of the current folder.
fn cache(site: &Site<'_>, registry: Registry, manifests: &[&str]) -> Asset {
    let folder = site.folder().unwrap_or(Path::new(""));
    let project = manifests.iter().find_map(|name| site.repo.nearest_with(folder, name));
    Asset::Cache(registry, project.unwrap_or(folder).to_path_buf())
}

/// The value of `key` in the nearest file called `name`.
fn setting_in(site: &Site<'_>, name: &str, key: &str) -> Option<crate::source::Place> {
    line_value(&site.repo.read(&site.repo.nearest_with(site.folder()?, name)?.join(name))?, key)
}

fn gem(site: &Site<'_>) -> Option<Fetch> {
    let options =
        site.options(Grammar::new(&["-s", "--source", "-v", "--version", "-i", "--install-dir"]));
    let source = options.value(&["-s", "--source"]).map(Setting::of_arg);
    let fetch = match source {
        Some(source) if options.has(&["--clear-sources"]) => {
            site.fetch_from(Registry::RubyGems, Some(source), Purpose::Everything)
        }
        added => {
            site.fetch(Registry::RubyGems, Purpose::Everything).and_from(added, Purpose::Everything)
        }
    };
    match options.operand(0)? {
        _ if options.has(&["--local", "-l"]) => None,
        "install" | "i" => Some(fetch.unless_cached(Asset::Tool(options.operand(1)?.to_owned()))),
        "update" | "fetch" => Some(fetch),
        _ => None,
    }
}

fn bundle(site: &Site<'_>) -> Option<Fetch> {
    let options = site.options(Grammar::new(&[
        "--gemfile", "--path", "-j", "--jobs", "--retry", "--without", "--with",
    ]));
    let source = setting_in(site, "Gemfile", "source").map(Setting::at);
    let fetch = site.fetch_from(Registry::RubyGems, source, Purpose::Everything);
    let cache = cache(site, Registry::RubyGems, &["Gemfile"]);
    match options.operands.first().map_or("install", |word| word.text.as_str()) {
        _ if options.has(&["--local", "-v"]) => None,
        "install" => Some(fetch.unless_cached(cache)),
        "update" | "add" => Some(fetch.filling(cache)),
        _ => None,
    }
}

fn maven(site: &Site<'_>) -> Option<Fetch> {
    // Maven's short options have several letters, so they cannot be read as groups.
    let words = || site.invocation.args().iter().map(|arg| arg.text.as_str());
    let is_offline = words().any(|word| matches!(word, "-o" | "--offline" | "-v" | "-version"));
    (!is_offline && words().any(|word| !word.starts_with('-'))).then(|| {
        site.fetch(Registry::Maven, Purpose::Everything)
            .unless_cached(cache(site, Registry::Maven, &["pom.xml"]))
            .doubtful()
    })
}

fn gradle(site: &Site<'_>) -> Option<Fetch> {
    let options = site.options(Grammar::new(&["-p", "--project-dir", "-x", "-P", "-D", "--tests"]));
    let cache = cache(site, Registry::Maven, &["settings.gradle", "settings.gradle.kts"]);
    (!options.has(&["--offline"]) && !options.operands.is_empty()).then(|| {
        site.fetch(Registry::Maven, Purpose::Everything)
            .sometimes(GRADLE_PLUGINS)
            .unless_cached(cache)
    })
}

/// The wrapper downloads Gradle even with `--offline`.
fn gradle_itself(site: &Site<'_>) -> Fetch {
    let fetch = Fetch::of("Gradle itself").unless_cached(Asset::Tool("gradle".into())).doubtful();
    let url = setting_in(site, "gradle/wrapper/gradle-wrapper.properties", "distributionUrl");
    match url.map(|url| Address::of_location(&url.text().replace('\\', ""))) {
        Some(address) if address != Address::Host(GRADLE_RELEASES.into()) => {
            fetch.with_address(address)
        }
        _ => fetch.with_hosts([GRADLE_RELEASES]).sometimes(GRADLE_REDIRECTS),
    }
}

fn dotnet(site: &Site<'_>) -> Option<Fetch> {
    let options = site.options(Grammar::new(&[
        "-s", "--source", "-c", "--configuration", "-f", "--framework", "--filter", "--project",
    ]));
    let restores = matches!(
        options.operand(0)?,
        "restore" | "build" | "run" | "test" | "publish" | "pack" | "format"
    );
    let source = options.value(&["-s", "--source"]).map(Setting::of_arg);
    (restores && !options.has(&["--no-restore", "--no-build"])).then(|| {
        let cache = Asset::Cache(Registry::NuGet, site.repo.top().to_path_buf());
        site.fetch_from(Registry::NuGet, source, Purpose::Everything).unless_cached(cache)
    })
}

fn composer(site: &Site<'_>) -> Option<Fetch> {
    let options = site.options(Grammar::new(&["-d", "--working-dir"]));
    let cache = cache(site, Registry::Packagist, &["composer.json"]);
    let is_locked =
        site.folder().is_some_and(|folder| site.worktree_has(&folder.join("composer.lock")));
    let resolving =
        || site.fetch(Registry::Packagist, Purpose::Everything).with_hosts(COMPOSER_ARCHIVES);
    match options.operand(0)? {
        _ if site.variable_is_on("COMPOSER_DISABLE_NETWORK") => None,
        "install" | "i" if is_locked => Some(
            Fetch::from(Registry::Packagist).with_hosts(COMPOSER_ARCHIVES).unless_cached(cache),
        ),
        "install" | "i" | "update" | "u" | "require" => Some(resolving().unless_cached(cache)),
        _ => None,
    }
}
