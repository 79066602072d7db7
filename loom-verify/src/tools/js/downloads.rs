//! Dependencies that download binaries of their own, from hosts other than the registry.

use super::JS;
use super::manager::Manager;
use super::packages::JsPackage;
use crate::repo::Reader;
use crate::shell::{Grammar, Invocation};
use crate::source::Place;
use crate::tools::{CommandLine, Context, Fetch, Install, Layer, Need, Recipe, Resource, boxed};

const PLAYWRIGHT_HOST: &str = "cdn.playwright.dev";

const PLAYWRIGHT_FALLBACKS: [&str; 2] =
    ["storage.googleapis.com", "playwright.download.prss.microsoft.com"];

struct Downloader {
    packages: &'static [&'static str],
    hosts: &'static [&'static str],
    /// What makes the download.
    command: &'static str,
    /// The program and the subcommand in that.
    subcommand: Option<(&'static str, &'static str)>,
    /// Whether the package's install script makes it too.
    has_script: bool,
}

const DOWNLOADERS: &[Downloader] = &[
    Downloader {
        packages: &["@playwright/test", "playwright"],
        hosts: &[PLAYWRIGHT_HOST],
        command: "npx playwright install",
        subcommand: Some(("playwright", "install")),
        has_script: false,
    },
    Downloader {
        packages: &["puppeteer"],
        hosts: &["storage.googleapis.com"],
        command: "npx puppeteer browsers install chrome",
        subcommand: Some(("puppeteer", "browsers")),
        has_script: true,
    },
    Downloader {
        packages: &["cypress"],
        hosts: &["download.cypress.io", "cdn.cypress.io"],
        command: "npx cypress install",
        subcommand: Some(("cypress", "install")),
        has_script: true,
    },
    Downloader {
        packages: &["prisma"],
        hosts: &["binaries.prisma.sh"],
        command: "npx prisma generate",
        subcommand: Some(("prisma", "generate")),
        has_script: true,
    },
    Downloader {
        packages: &["electron"],
        hosts: &["github.com", "release-assets.githubusercontent.com"],
        command: "node -e \"require('electron/install')\"",
        subcommand: None,
        has_script: true,
    },
];

/// One such dependency of one package.
pub(crate) struct Download {
    pub(crate) dependency: String,
    pub(crate) place: Place,
    pub(crate) hosts: &'static [&'static str],
    /// Any of these means that it has been made.
    pub(crate) signs: Vec<Resource>,
    /// In the package's folder.
    pub(crate) recipe: Recipe,
}

pub(crate) fn downloads(repo: &Reader<'_>) -> Vec<Download> {
    let packages = repo.js_packages();
    packages
        .iter()
        .flat_map(|package| DOWNLOADERS.iter().filter_map(|it| it.in_package(package, repo)))
        .collect()
}

/// What the download of the package `name` leaves behind, if it makes one.
pub(super) fn download_of(name: &str) -> Option<Resource> {
    DOWNLOADERS.iter().find(|it| it.packages.contains(&name)).map(Downloader::resource)
}

pub(super) fn read(invocation: &Invocation) -> Option<Box<dyn CommandLine>> {
    let program = invocation.program()?;
    boxed(DOWNLOADERS.iter().find(|it| it.subcommand.is_some_and(|(name, _)| name == program))?)
}

impl Downloader {
    fn resource(&self) -> Resource {
        Resource::Tool(format!("the download of {}", self.packages[0]))
    }

    fn in_package(&self, package: &JsPackage, repo: &Reader<'_>) -> Option<Download> {
        let dependency =
            package.manifest.dependencies().find(|it| self.packages.contains(&it.name))?;
        let runner =
            if repo.js_manager(&package.folder) == Some(Manager::Bun) { "bunx" } else { "npx" };
        let recipe = Recipe::new(&package.folder, self.command.replacen("npx", runner, 1));
        let built = self.has_script.then(|| Resource::Built(JS.at(&package.folder)));
        Some(Download {
            dependency: dependency.name.to_owned(),
            place: dependency.range.place(),
            hosts: self.hosts,
            signs: built.into_iter().chain([self.resource()]).collect(),
            recipe: Recipe { layer: Layer::Binaries, runs_code: true, ..recipe },
        })
    }
}

impl CommandLine for &'static Downloader {
    fn needs(&self, cx: &Context<'_>) -> Vec<Need> {
        let options = cx.options(Grammar::new(&[]));
        let (subcommand, is_playwright) = (options.operand(0), cx.program() == "playwright");
        if cx.is_query() || options.has(&["--dry-run", "--list"]) {
            return Vec::new();
        }
        let downloads = subcommand == self.subcommand.map(|(_, name)| name);
        let installs_libraries =
            subcommand == Some("install-deps") || options.has(&["--with-deps"]);
        let needs = [
            (downloads && is_playwright)
                .then(|| browsers(cx).unless_cached(self.resource()).into()),
            (downloads && !is_playwright)
                .then(|| Install { provides: vec![self.resource()], ..Install::default() }.into()),
            (is_playwright && installs_libraries)
                .then(|| Need::SystemPackage("playwright-deps".to_owned())),
        ];
        needs.into_iter().flatten().collect()
    }
}

fn browsers(cx: &Context<'_>) -> Fetch {
    let fetch = Fetch::of("Playwright's browsers");
    match cx.endpoint(&["PLAYWRIGHT_DOWNLOAD_HOST"]) {
        Some(mirror) => fetch.with_address(mirror.address),
        None => fetch.with_hosts([PLAYWRIGHT_HOST]).sometimes(PLAYWRIGHT_FALLBACKS),
    }
}
