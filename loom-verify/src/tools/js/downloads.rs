//! Dependencies that download binaries of their own, from hosts other than the registry.

use super::JS;
use super::local::programs_of;
use super::manager::Manager;
use super::packages::JsPackage;
use crate::repo::Reader;
use crate::shell::Invocation;
use crate::source::Place;
use crate::tools::{
    CommandLine, Context, Fetch, Grammar, Layer, Recipe, Resource, ToolNeed, boxed,
};

const PLAYWRIGHT_HOST: &str = "cdn.playwright.dev";

const PLAYWRIGHT_FALLBACKS: [&str; 2] =
    ["storage.googleapis.com", "playwright.download.prss.microsoft.com"];

struct Downloader {
    packages: &'static [&'static str],
    hosts: &'static [&'static str],
    /// What makes the download.
    command: &'static str,
    /// What it gets, to follow "fetches".
    what: &'static str,
    /// Its program, and the subcommands that download whatever is not there yet.
    program: &'static str,
    subcommands: &'static [&'static str],
    /// The variable that names a mirror.
    mirror: &'static str,
    /// Whether the package's install script makes it too.
    has_script: bool,
}

const DOWNLOADERS: &[Downloader] = &[
    Downloader {
        packages: &["@playwright/test", "playwright"],
        hosts: &[PLAYWRIGHT_HOST],
        command: "npx playwright install",
        what: "Playwright's browsers",
        program: "playwright",
        subcommands: &["install"],
        mirror: "PLAYWRIGHT_DOWNLOAD_HOST",
        has_script: false,
    },
    Downloader {
        packages: &["puppeteer"],
        hosts: &["storage.googleapis.com"],
        command: "npx puppeteer browsers install chrome",
        what: "Puppeteer's browser",
        program: "puppeteer",
        subcommands: &["browsers"],
        mirror: "PUPPETEER_DOWNLOAD_BASE_URL",
        has_script: true,
    },
    Downloader {
        packages: &["cypress"],
        hosts: &["download.cypress.io", "cdn.cypress.io"],
        command: "npx cypress install",
        what: "Cypress's binary",
        program: "cypress",
        subcommands: &["install"],
        mirror: "CYPRESS_DOWNLOAD_MIRROR",
        has_script: true,
    },
    Downloader {
        packages: &["prisma", "@prisma/client", "@prisma/engines"],
        hosts: &["binaries.prisma.sh"],
        command: "npx prisma generate",
        what: "Prisma's engines",
        program: "prisma",
        subcommands: &["generate", "migrate", "db", "validate", "format"],
        mirror: "PRISMA_ENGINES_MIRROR",
        has_script: true,
    },
    Downloader {
        packages: &["electron"],
        hosts: &["github.com", "release-assets.githubusercontent.com"],
        command: "node -e \"require('electron/install')\"",
        what: "Electron's binary",
        program: "electron",
        subcommands: &[],
        mirror: "ELECTRON_MIRROR",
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

/// What the install script of the package `name` leaves behind, as its own download command does.
pub(super) fn outcome_of_script(name: &str) -> Resource {
    let downloader = DOWNLOADERS.iter().find(|it| it.has_script && it.packages.contains(&name));
    downloader.map_or_else(|| Resource::Tool(format!("the build of {name}")), Downloader::resource)
}

pub(super) fn has_download_command(package: &str) -> bool {
    DOWNLOADERS.iter().any(|it| it.packages.contains(&package))
}

pub(super) fn read(invocation: &Invocation) -> Option<Box<dyn CommandLine>> {
    let program = invocation.program()?;
    boxed(DOWNLOADERS.iter().find(|it| it.program == program)?)
}

impl Downloader {
    fn resource(&self) -> Resource {
        Resource::Tool(format!("the download of {}", self.packages[0]))
    }

    fn in_package(&self, package: &JsPackage, repo: &Reader<'_>) -> Option<Download> {
        let offers_program = |name: &str| programs_of(name).iter().any(|it| it == self.program);
        let dependency = package
            .manifest
            .dependencies()
            .find(|it| self.packages.contains(&it.name) && offers_program(it.name))?;
        let runner = match repo.js_manager(&package.folder) {
            Some(Manager::Bun) => "bunx",
            // Without the dashes, loom takes `install` for Yarn's own.
            _ if repo.uses_plug_n_play(&package.folder) => "yarn exec --",
            _ => "npx",
        };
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

    /// Whether an install of the package around the command has run the script that downloads it.
    fn came_with_install(&self, cx: &Context<'_>) -> bool {
        let mut packages = cx.folder().into_iter().flat_map(|it| cx.repo.upwards(it));
        self.has_script && packages.any(|it| cx.available.has(&Resource::Built(JS.at(it))))
    }

    fn fetch(&self, cx: &Context<'_>) -> Fetch {
        let fetch = Fetch::of(self.what);
        let fallbacks = PLAYWRIGHT_FALLBACKS.into_iter().filter(|_| self.program == "playwright");
        match cx.endpoint(&[self.mirror]) {
            Some(mirror) => fetch.with_address(mirror.address),
            None => fetch.with_hosts(self.hosts.iter().copied()).sometimes(fallbacks),
        }
    }
}

impl CommandLine for &'static Downloader {
    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let options = cx.options(Grammar::new(&[]));
        if cx.is_query() || options.has(&["--dry-run", "--list"]) {
            return Vec::new();
        }
        let subcommand = options.operand(0).unwrap_or_default();
        let downloads = self.subcommands.contains(&subcommand) && !self.came_with_install(cx);
        let installs_libraries = subcommand == "install-deps" || options.has(&["--with-deps"]);
        needs![
            downloads.then(|| self.fetch(cx).unless_cached(self.resource())),
            installs_libraries.then(|| ToolNeed::SystemPackage("playwright-deps".to_owned())),
        ]
    }
}
