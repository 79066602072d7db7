//! corepack, deno and Playwright.

use super::imports::imported;
use crate::address::Address;
use crate::needs::setting::{Setting, line_value};
use crate::needs::{Asset, Fetch, Install, Need, Site, is_on};
use crate::registries::{Purpose, Registry};
use crate::shell::Grammar;

const DENO: Grammar =
    Grammar::new(&["-c", "--config", "--import-map", "--cert", "--filter", "--location", "--seed"]);
const YARN_RELEASES: &str = "repo.yarnpkg.com";
const PLAYWRIGHT_HOST: &str = "cdn.playwright.dev";
const PLAYWRIGHT_FALLBACKS: [&str; 2] =
    ["storage.googleapis.com", "playwright.download.prss.microsoft.com"];

pub(super) fn needs(site: &Site<'_>) -> Vec<Need> {
    match site.program() {
        _ if site.is_query() => Vec::new(),
        "corepack" => corepack(site).into_iter().map(Need::from).collect(),
        "deno" => deno(site),
        "playwright" => playwright(site).into_iter().map(Need::from).collect(),
        _ => Vec::new(),
    }
}

fn corepack(site: &Site<'_>) -> Option<Fetch> {
    let options = site.options(Grammar::new(&[]).stopping_at_operand());
    let manifest =
        site.folder().and_then(|it| site.repo.package_json(site.repo.nearest_package(it)?));
    let pinned = manifest
        .as_ref()
        .and_then(|it| it.package_manager())
        .map(|(it, version)| (it.name(), version));
    let word = match options.operand(0)? {
        "prepare" | "install" | "use" | "up" | "pack" => {
            let mut named = options.operands[1..].iter().map(|arg| arg.text.as_str());
            named.find(|word| !word.starts_with('-')).or(pinned.map(|(name, _)| name))?
        }
        word => word,
    };
    let (manager, version) =
        word.split_once('@').or(pinned.filter(|(name, _)| *name == word)).unwrap_or((word, "1"));
    if !["npm", "npx", "pnpm", "pnpx", "yarn"].contains(&manager)
        || site.variable("COREPACK_ENABLE_NETWORK").is_some_and(|value| !is_on(value))
    {
        return None;
    }
    let fetch = match site.setting(&["COREPACK_NPM_REGISTRY"]) {
        None if manager == "yarn" && !version.starts_with('1') => {
            Fetch::of("Yarn").with_hosts([YARN_RELEASES])
        }
        setting => site.fetch_from(Registry::Npm, setting, Purpose::Everything),
    };
    Some(fetch.unless_cached(Asset::Tool(manager.to_owned())))
}

fn deno(site: &Site<'_>) -> Vec<Need> {
    let options = site.options(DENO);
    let loads_modules =
        ["run", "install", "add", "cache", "test", "check", "compile", "bench", "serve", "x"];
    let Some(subcommand) = options.operand(0).filter(|word| loads_modules.contains(word)) else {
        return Vec::new();
    };
    let Some(folder) = site.folder().filter(|_| !options.has(&["--cached-only"])) else {
        return Vec::new();
    };

    let config = ["deno.json", "deno.jsonc"]
        .iter()
        .find_map(|it| Some(site.repo.nearest_with(folder, it)?.join(it)));
    let package = site.repo.nearest_package(folder);
    let project =
        config.as_deref().and_then(|config| config.parent()).or(package).unwrap_or(folder);
    let config = config.as_deref().and_then(|config| site.repo.read(config));
    let entry = options.operand(1).and_then(|file| site.repo.read(&site.invocation.resolve(file)?));
    let mapped = config.iter().flat_map(|it| it.text().split('"')).filter(|it| !it.contains("://"));
    let named = options.operands.iter().skip(1).take(1).map(|arg| arg.text.as_str());
    let modules: Vec<&str> =
        named.chain(entry.iter().flat_map(|it| imported(it.text()))).chain(mapped).collect();
    let uses = |prefix: &str| modules.iter().any(|module| module.starts_with(prefix));
    let declares = package
        .and_then(|it| site.repo.package_json(it))
        .is_some_and(|it| it.dependencies().next().is_some());

    let npmrc =
        || Some(Setting::at(line_value(&site.repo.read(&project.join(".npmrc"))?, "registry")?));
    let npm = || {
        site.fetch_from(
            Registry::Npm,
            site.setting(&["NPM_CONFIG_REGISTRY"]).or_else(npmrc),
            Purpose::Everything,
        )
    };
    let urls = modules
        .iter()
        .filter(|module| module.starts_with("https://"))
        .map(|url| Address::of_url(url));
    let fetches = [
        (uses("npm:") || declares).then(npm).map(|fetch| (fetch, Registry::Npm)),
        uses("jsr:").then(|| (site.fetch(Registry::Jsr, Purpose::Everything), Registry::Jsr)),
        Some((urls.fold(Fetch::of("remote modules"), Fetch::with_address), Registry::Jsr)),
    ];
    let cached = |(fetch, registry): (Fetch, Registry)| {
        fetch.unless_cached(Asset::Cache(registry, project.into())).into()
    };
    let mut needs: Vec<Need> = fetches.into_iter().flatten().map(cached).collect();
    if let Some(package) = package.filter(|_| subcommand == "install" && declares) {
        let provides = vec![
            Asset::Packages(Registry::Npm, package.into()),
            Asset::DevPackages(Registry::Npm, package.into()),
        ];
        needs.push(
            Install { provides, folders: vec![package.join("node_modules")], ..Install::default() }
                .into(),
        );
    }
    needs
}

fn playwright(site: &Site<'_>) -> Option<Fetch> {
    let options = site.options(Grammar::new(&[]));
    (options.operand(0) == Some("install") && !options.has(&["--dry-run", "--list"])).then(|| {
        let fetch = Fetch::of("Playwright's browsers")
            .unless_cached(Asset::Tool("playwright browsers".into()));
        match site.setting(&["PLAYWRIGHT_DOWNLOAD_HOST"]) {
            Some(mirror) => fetch.with_address(mirror.address),
            None => fetch.with_hosts([PLAYWRIGHT_HOST]).sometimes(PLAYWRIGHT_FALLBACKS),
        }
    })
}
