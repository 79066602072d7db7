//! The provision entry that installs a JS package.

use std::path::Path;

use super::client::NPMRC;
use super::downloads::has_download_command;
use super::install_scripts::{InstallScript, Necessity, commands_for, install_scripts};
use super::lockfile::LockedPnpmfile;
use super::manager::Manager;
use crate::Target;
use crate::loom::hardening::{self, NPMRC_GUARD};
use crate::repo::Reader;
use crate::tools::packages::mentions;
use crate::tools::{Recipe, Wanted};
use crate::wording::all_of;

/// Yarn's frozen install that takes no options, and that loom demands none of.
const YARN_FOCUS: &str = "yarn workspaces focus --all";

/// What keeps the install that loom demands from working.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InstallBlocker {
    ModernYarn,
    /// Yarn 2 and 3 have `workspaces focus` only through a plugin.
    YarnWithoutFocus,
    Npmrc(Manager),
    Pnpmfile,
}

pub(super) fn for_package(
    repo: &Reader<'_>,
    package: &Path,
    wanted: &Wanted,
) -> Result<Recipe, String> {
    let folder = repo.install_root(package);
    let manager = repo.js_manager_or_npm(package);
    let install = frozen_install(repo, manager, package);
    let (command, caveat) = match InstallBlocker::of(repo, manager, &folder) {
        None => return Ok(hardened(repo, manager, &folder, &install)),
        Some(InstallBlocker::ModernYarn) => (
            YARN_FOCUS.to_owned(),
            "Yarn runs the install scripts, since it rejects `--ignore-scripts`".to_owned(),
        ),
        Some(obstacle) if wanted.target == Target::Sandbox => (install, obstacle.explanation()),
        Some(obstacle) => return Err(obstacle.explanation()),
    };
    Ok(Recipe { runs_code: true, caveat: Some(caveat), ..Recipe::new(folder, command) })
}

fn frozen_install(repo: &Reader<'_>, manager: Manager, package: &Path) -> String {
    let lockfile = repo.js_lockfile_for(manager, package).filter(|it| repo.tracking(it).is_some());
    match (manager, lockfile.is_some()) {
        (Manager::Yarn, _) if repo.uses_modern_yarn(package) => {
            "yarn install --immutable".to_owned()
        }
        (Manager::Npm, true) => "npm ci".to_owned(),
        (_, true) => format!("{} install --frozen-lockfile", manager.name()),
        (Manager::Npm, false) => "npm install --no-package-lock".to_owned(),
        (Manager::Bun, false) => "bun install --no-save".to_owned(),
        (_, false) => format!("{} install --no-lockfile", manager.name()),
    }
}

/// `install` as loom demands it, and then the scripts that the project needs, by name.
fn hardened(repo: &Reader<'_>, manager: Manager, folder: &Path, install: &str) -> Recipe {
    let command =
        format!("{NPMRC_GUARD} && {install} {}", hardening::options(manager.name()).join(" "));
    let mut scripts = install_scripts(repo, &repo.installed_together(folder));
    // A download has an entry of its own, for the stages that need it.
    scripts.retain(|it| it.necessity != Necessity::ForProgram && !has_download_command(&it.name));
    let Some(rest) = commands_for(&scripts, manager, folder, repo).filter(|it| !it.is_empty())
    else {
        return Recipe::new(folder, command);
    };
    let caveat = format!("it runs {}, which `--ignore-scripts` skips", describe_scripts(&scripts));
    Recipe {
        runs_code: true,
        safe_start: Some(command.clone()),
        caveat: Some(caveat),
        ..Recipe::new(folder, format!("{command} && {rest}"))
    }
}

/// "the install script of `canvas` and the project's own `postinstall`".
pub(crate) fn describe_scripts<'a>(scripts: impl IntoIterator<Item = &'a InstallScript>) -> String {
    let (mut own, dependencies): (Vec<_>, Vec<_>) = scripts.into_iter().partition(|it| it.is_own());
    own.sort_by_key(|it| &it.name);
    own.dedup_by_key(|it| &it.name);
    let names = |scripts: &[&InstallScript]| all_of(scripts.iter().map(|it| &it.name));
    let plural = if dependencies.len() > 1 { "s" } else { "" };
    let parts = [
        (!dependencies.is_empty())
            .then(|| format!("the install script{plural} of {}", names(&dependencies))),
        (!own.is_empty()).then(|| format!("the project's own {}", names(&own))),
    ];
    parts.into_iter().flatten().collect::<Vec<String>>().join(" and ")
}

/// Whether pnpm's lockfile holds only together with a pnpmfile.
pub(super) fn locks_pnpmfile(repo: &Reader<'_>, root: &Path) -> bool {
    let lockfile = repo.js_lockfile_for(Manager::Pnpm, root);
    lockfile.and_then(|it| repo.parsed::<LockedPnpmfile>(&it)).is_some_and(|it| it.0)
}

impl InstallBlocker {
    /// For an install by `manager` in an entry whose folder is `folder`.
    pub(crate) fn of(repo: &Reader<'_>, manager: Manager, folder: &Path) -> Option<Self> {
        match manager {
            Manager::Yarn if repo.uses_modern_yarn(folder) => Some(if has_focus(repo, folder) {
                Self::ModernYarn
            } else {
                Self::YarnWithoutFocus
            }),
            _ if repo.tracking(&folder.join(NPMRC)).is_some() => Some(Self::Npmrc(manager)),
            Manager::Pnpm if locks_pnpmfile(repo, folder) => Some(Self::Pnpmfile),
            _ => None,
        }
    }

    pub(super) fn cause(self) -> &'static str {
        match self {
            Self::ModernYarn | Self::YarnWithoutFocus => {
                "Yarn 2 and later reject `--ignore-scripts`"
            }
            Self::Npmrc(_) => "the guard fails on the committed `.npmrc`",
            Self::Pnpmfile => {
                "the lockfile records a pnpmfile, and no longer matches under `--ignore-pnpmfile`"
            }
        }
    }

    /// What must change, in the manner of a help line.
    pub(super) fn advice(self) -> &'static str {
        match self {
            Self::ModernYarn => "provision with `yarn workspaces focus --all`",
            Self::YarnWithoutFocus => {
                "move to Yarn 4 or commit its `workspace-tools` plugin, and provision with `yarn workspaces focus --all`"
            }
            Self::Npmrc(Manager::Pnpm) => {
                "move its settings to `pnpm-workspace.yaml`, and remove it from the repository"
            }
            Self::Npmrc(_) => {
                "remove it from the repository, and give its settings as options of the install"
            }
            Self::Pnpmfile => {
                "replace the pnpmfile with `overrides` or `packageExtensions`, and commit the new lockfile"
            }
        }
    }

    /// A clause that says why no entry suits loom, and what must change.
    pub(crate) fn explanation(self) -> String {
        format!(
            "the install that loom 1.1 and later demand cannot run here, since {}; {}",
            self.cause(),
            self.advice()
        )
    }
}

fn has_focus(repo: &Reader<'_>, folder: &Path) -> bool {
    let root = repo.install_root(folder);
    let is_early = |version: &str| version.starts_with("2.") || version.starts_with("3.");
    let manifest = repo.package_json(&root);
    !manifest.is_some_and(|it| it.package_manager().is_some_and(|(_, version)| is_early(version)))
        || mentions(repo, &root.join(".yarnrc.yml"), "plugin-workspace-tools")
}
