//! Dependencies that download binaries of their own, from hosts other than the registry.

use std::path::{Path, PathBuf};

use super::scope::Scope;
use super::{preparation, words};
use crate::Place;
use crate::analysis::{Analysis, Step};
use crate::inventory::need::{Kind, Need, Remedy, Status};
use crate::inventory::recipe::Recipe;
use crate::inventory::visit::Visit;
use crate::needs::Asset;
use crate::plan::Stage;
use crate::registries::Registry;
use crate::repo::js::JsPackage;

struct Downloader {
    packages: &'static [&'static str],
    hosts: &'static [&'static str],
    /// What makes the download, and the part of it by which a provision entry is recognised.
    command: &'static str,
    mark: &'static str,
    /// Whether the package's install script makes it too.
    has_script: bool,
}

const DOWNLOADERS: &[Downloader] = &[
    Downloader {
        packages: &["@playwright/test", "playwright"],
        hosts: &["cdn.playwright.dev"],
        command: "npx playwright install",
        mark: "playwright install",
        has_script: false,
    },
    Downloader {
        packages: &["puppeteer"],
        hosts: &["storage.googleapis.com"],
        command: "npx puppeteer browsers install chrome",
        mark: "browsers install",
        has_script: true,
    },
    Downloader {
        packages: &["cypress"],
        hosts: &["download.cypress.io", "cdn.cypress.io"],
        command: "npx cypress install",
        mark: "cypress install",
        has_script: true,
    },
    Downloader {
        packages: &["prisma"],
        hosts: &["binaries.prisma.sh"],
        command: "npx prisma generate",
        mark: "prisma generate",
        has_script: true,
    },
    Downloader {
        packages: &["electron"],
        hosts: &["github.com", "release-assets.githubusercontent.com"],
        command: "node -e \"require('electron/install')\"",
        mark: "electron/install",
        has_script: true,
    },
];

/// One such dependency of one package.
pub(super) struct Download {
    downloader: &'static Downloader,
    dependency: String,
    folder: PathBuf,
    place: Place,
    is_provisioned: bool,
}

pub(super) fn find(analysis: &Analysis<'_>) -> Vec<Download> {
    let download = |package: &JsPackage, downloader: &'static Downloader| {
        let dependency =
            package.manifest.dependencies().find(|it| downloader.packages.contains(&it.name))?;
        Some(Download {
            downloader,
            dependency: dependency.name.to_owned(),
            folder: package.folder.clone(),
            place: dependency.range.place(),
            is_provisioned: preparation(analysis)
                .any(|it| downloader.is_run_by(it, &package.folder)),
        })
    };
    let packages = analysis.repo.js_packages();
    packages
        .iter()
        .flat_map(|it| DOWNLOADERS.iter().filter_map(|tool| download(it, tool)))
        .collect()
}

impl Downloader {
    fn is_run_by(&self, step: &Step, package: &Path) -> bool {
        let (words, installed) =
            (words(&step.invocation), Asset::Packages(Registry::Npm, package.into()));
        let installs = step.installs().any(|install| install.provides.contains(&installed));
        let rebuilds =
            words.contains(&"rebuild") && self.packages.iter().any(|it| words.contains(it));
        let runs_scripts = rebuilds || (installs && !words.contains(&"--ignore-scripts"));
        words.join(" ").contains(self.mark) || (self.has_script && runs_scripts)
    }
}

impl Download {
    pub(super) fn needs<'a>(
        &self,
        analysis: &'a Analysis<'a>,
        stage: &'a Stage,
        scope: &Scope,
    ) -> Vec<Need> {
        let visit =
            Visit::implied(analysis, stage, self.place.clone(), format!("`{}`", self.dependency));
        let hosts = self.downloader.hosts.iter().filter(|_| scope.touches(&self.folder));
        hosts.map(|host| self.need(&visit, host)).collect()
    }

    fn need(&self, visit: &Visit<'_>, host: &str) -> Need {
        let need =
            |status| visit.need(Kind::Network, host, status, "downloads binaries of its own");
        if self.is_provisioned {
            need(Status::Provisioned)
        } else if visit.reaches(host) {
            need(Status::Allowed).with(Remedy::Domain)
        } else {
            let recipe =
                Recipe::download(visit.analysis.repo, &self.folder, self.downloader.command);
            need(Status::Missing).with(visit.provision(recipe).unwrap_or(Remedy::Domain))
        }
    }
}
