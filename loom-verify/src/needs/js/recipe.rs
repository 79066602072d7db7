//! The provision entry that installs a JS package.

use std::path::{Path, PathBuf};

use crate::Target;
use crate::repo::Reader;
use crate::repo::js::Manager;
use crate::wording::all_of;

/// What the newest loom wants in front of a JS install.
pub(crate) const NPMRC_GUARD: &str = "test ! -e .npmrc && test ! -L .npmrc";
const YARN_FOCUS: &str = "yarn workspaces focus --all";
/// Packages that do not work until their install scripts have built or downloaded a binary.
const NEED_SCRIPTS: [&str; 10] = [
    "argon2", "bcrypt", "better-sqlite3", "canvas", "cypress", "electron", "node-pty", "node-sass",
    "puppeteer", "sqlite3",
];

pub(crate) struct Recipe {
    /// The top of the package's workspace, or else the package.
    pub(crate) folder: PathBuf,
    /// The form that both targets take; failing that, one that runs under the chosen target.
    pub(crate) command: Option<String>,
    /// Why no form suits both, and what to do about it.
    pub(crate) caveat: Option<String>,
    /// The command that the caveat offers, which both targets take. No fix writes it unasked.
    pub(crate) workaround: Option<String>,
}

/// The options that the newest loom demands of a manager's install.
pub(crate) fn hardening(manager: Manager) -> &'static [&'static str] {
    match manager {
        Manager::Bun => &["--ignore-scripts", "--backend=copyfile", "--config=/dev/null"],
        Manager::Pnpm => &["--ignore-scripts", "--ignore-pnpmfile"],
        Manager::Npm | Manager::Yarn => &["--ignore-scripts"],
    }
}

impl Recipe {
    pub(crate) fn for_package(repo: &Reader<'_>, package: &Path, target: Target) -> Self {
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
        let hardened = format!("{NPMRC_GUARD} && {install} {}", hardening(manager).join(" "));
        let Some(obstacle) = Obstacle::of(repo, &folder, package, is_modern_yarn) else {
            return Self { folder, command: Some(hardened), caveat: None, workaround: None };
        };
        Self {
            folder,
            command: (target == Target::Sandbox).then_some(install),
            caveat: Some(obstacle.caveat()),
            workaround: obstacle.workaround(&hardened),
        }
    }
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
        if repo.tracking(&root.join(".npmrc")).is_some() {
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
