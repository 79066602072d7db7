//! The provision entry that installs a JS package.

use std::path::Path;

use super::client::NPMRC;
use super::manager::Manager;
use crate::Target;
use crate::loom::hardening::{self, NPMRC_GUARD};
use crate::repo::Reader;
use crate::tools::{Recipe, Wanted};
use crate::wording::all_of;

const YARN_FOCUS: &str = "yarn workspaces focus --all";
/// Packages that do not work until their install scripts have built or downloaded a binary.
const NEED_SCRIPTS: [&str; 10] = [
    "argon2", "bcrypt", "better-sqlite3", "canvas", "cypress", "electron", "node-pty", "node-sass",
    "puppeteer", "sqlite3",
];

pub(super) fn for_package(
    repo: &Reader<'_>,
    package: &Path,
    wanted: &Wanted,
) -> Result<Recipe, String> {
    let folder = repo
        .workspace_of(package)
        .map_or_else(|| package.to_path_buf(), |workspace| workspace.root);
    let manager = repo.js_manager(package).unwrap_or(Manager::Npm);
    let is_modern_yarn = manager == Manager::Yarn && repo.uses_modern_yarn(package);
    let lockfile =
        repo.js_lockfile_for(manager, package).filter(|it| repo.tracking(&it.path).is_some());
    let install = match (manager, lockfile.is_some()) {
        (Manager::Yarn, _) if is_modern_yarn => "yarn install --immutable".to_owned(),
        (Manager::Npm, true) => "npm ci".to_owned(),
        (_, true) => format!("{} install --frozen-lockfile", manager.name()),
        (Manager::Npm, false) => "npm install --no-package-lock".to_owned(),
        (Manager::Bun, false) => "bun install --no-save".to_owned(),
        (_, false) => format!("{} install --no-lockfile", manager.name()),
    };
    let hardened =
        format!("{NPMRC_GUARD} && {install} {}", hardening::options(manager.name()).join(" "));
    let Some(obstacle) = Obstacle::of(repo, &folder, package, is_modern_yarn) else {
        return Ok(Recipe::new(folder, hardened));
    };
    let command =
        obstacle.workaround(&hardened).or((wanted.target == Target::Sandbox).then_some(install));
    let recipe = Recipe::new(folder, command.ok_or_else(|| obstacle.caveat())?);
    Ok(Recipe { runs_code: true, caveat: Some(obstacle.caveat()), ..recipe })
}

/// What keeps the hardened install from working.
enum Obstacle {
    ModernYarn,
    Npmrc,
    /// These dependencies need their install scripts.
    Scripts(Vec<&'static str>),
}

impl Obstacle {
    fn of(repo: &Reader<'_>, root: &Path, package: &Path, is_modern_yarn: bool) -> Option<Self> {
        if is_modern_yarn {
            return Some(Self::ModernYarn);
        }
        if repo.tracking(&root.join(NPMRC)).is_some() {
            return Some(Self::Npmrc);
        }
        let manifests = [root, package].map(|folder| repo.package_json(folder));
        let is_declared = |name: &&str| {
            manifests.iter().flatten().any(|manifest| manifest.dependency(name).is_some())
        };
        let scripted: Vec<&str> = NEED_SCRIPTS.into_iter().filter(is_declared).collect();
        (!scripted.is_empty()).then_some(Self::Scripts(scripted))
    }

    fn caveat(&self) -> String {
        match self {
            Self::ModernYarn => format!(
                "the newest loom demands `--ignore-scripts`, which Yarn 2 and later reject; there, \
                 provision with `{YARN_FOCUS}` and set `enableScripts: false`"
            ),
            Self::Npmrc => "the newest loom demands a guard that fails on the committed `.npmrc`; \
                 there, remove the file and pass its settings as options"
                .to_owned(),
            Self::Scripts(names) => format!(
                "the newest loom demands `--ignore-scripts`, and {} cannot do without install \
                 scripts; there, follow the hardened install with `npm rebuild {}` if you trust them",
                all_of(names),
                names.join(" "),
            ),
        }
    }

    fn workaround(&self, hardened: &str) -> Option<String> {
        match self {
            Self::ModernYarn => Some(YARN_FOCUS.to_owned()),
            Self::Npmrc => None,
            Self::Scripts(names) => Some(format!("{hardened} && npm rebuild {}", names.join(" "))),
        }
    }
}
