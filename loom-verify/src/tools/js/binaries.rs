//! Which `node_modules/.bin` holds a dependency's program. That depends on how the manager lays out
//! a workspace.

use std::path::{Path, PathBuf};

use super::JS;
use super::client::npmrc_value;
use super::local::{declares, supplier};
use super::lockfile::LockedLayout;
use super::manager::Manager;
use super::manifest::DependencyKind;
use crate::repo::{Reader, paths};
use crate::tools::{Context, Installed, Resource};

const BINARIES: &str = "node_modules/.bin";
/// npm's and pnpm's settings that change the layout, as `.npmrc` and `pnpm-workspace.yaml` write them.
const LAYOUT_SETTINGS: [(&str, &str); 4] = [
    ("install-strategy", ""),
    ("node-linker", "nodeLinker"),
    ("public-hoist-pattern[]", "publicHoistPattern"),
    ("shamefully-hoist", "shamefullyHoist"),
];

/// The words that start `program` from `package`, in a form that loom's own verifier accepts.
pub(super) fn launcher(repo: &Reader<'_>, package: &Path, program: &str) -> String {
    let declarer = repo.upwards(package).find(|it| declares(repo, it, program)).unwrap_or(package);
    match repo.js_manager(package) {
        Some(Manager::Pnpm) => format!("pnpm exec {program}"),
        Some(Manager::Yarn) if declarer != package && repo.uses_modern_yarn(package) => {
            format!("yarn run -T {program}")
        }
        Some(Manager::Yarn) => format!("yarn {program}"),
        _ => path_from(package, &holder(repo, declarer, program), program),
    }
}

/// `used`, which the command's path leads into, unless the install puts no such program there.
pub(in crate::tools) fn check_path(cx: &Context<'_>, used: Installed) -> Installed {
    let (repo, folder, program) = (cx.repo, used.project.folder.as_path(), cx.program());
    if used.provider.is_none() {
        return used;
    } else if repo.uses_plug_n_play(folder) {
        return only_through_yarn(used, program);
    }
    let path = folder.join(BINARIES).join(program);
    if cx.invocation.argv[0].known().and_then(|it| cx.invocation.resolve(it)).as_ref()
        != Some(&path)
    {
        return used;
    }
    let mut declarers = repo.installed_together(folder);
    declarers.retain(|it| declares(repo, it, program));
    let is_installed = |package: &PathBuf| {
        let kind = repo.package_json(package).and_then(|it| Some(supplier(&it, program)?.kind));
        kind != Some(DependencyKind::Dev)
            || cx.available.has(&Resource::DevPackages(JS.at(package)))
    };
    let Some(first) = declarers.first() else { return used };
    if !declarers.iter().any(is_installed) {
        return Installed { provider: None, ..used };
    }
    // Yarn links a member's programs in the member as well as at the top.
    let is_linked =
        repo.js_manager(folder) == Some(Manager::Yarn) && declarers.iter().any(|it| it == folder);
    let is_there = is_linked || declarers.iter().any(|it| holder(repo, it, program) == folder);
    if is_there || repo.kind_of(&path).is_file() || has_own_layout(repo, folder) {
        return used;
    }
    let right = path_from(cx.folder().unwrap_or(folder), &holder(repo, first, program), program);
    Installed {
        provider: None,
        advice: Some(format!("run `{right}`, which is where the install puts it")),
        ..used
    }
}

/// Whether a package at or above `folder` has a dependency that offers `program`.
pub(crate) fn is_declared(repo: &Reader<'_>, folder: &Path, program: &str) -> bool {
    repo.upwards(folder).any(|package| declares(repo, package, program))
}

pub(super) fn only_through_yarn(used: Installed, program: &str) -> Installed {
    let advice = format!(
        "run it as `yarn {program}`, or set `nodeLinker: node-modules` in `.yarnrc.yml`: under Plug'n'Play there is no `node_modules`"
    );
    Installed { provider: None, advice: Some(advice), ..used }
}

/// The need of a command that may fetch nothing, for a package that `package` does not depend on.
pub(super) fn undeclared(package: &Path, spec: &str) -> Installed {
    let advice = format!(
        "make `{spec}` a dependency of a provisioned package: this command fetches nothing"
    );
    Installed { advice: Some(advice), ..Installed::new(JS.at(package), None, true) }
}

/// The folder whose `node_modules` gets the program of one of `declarer`'s dependencies.
fn holder(repo: &Reader<'_>, declarer: &Path, program: &str) -> PathBuf {
    let root = repo.install_root(declarer);
    let stays = || {
        let lockfile = repo.js_lockfile(declarer)?;
        let (layout, manifest) =
            (repo.parsed::<LockedLayout>(&lockfile)?, repo.package_json(declarer)?);
        let path = paths::relative(&root, declarer)
            .join("node_modules")
            .join(supplier(&manifest, program)?.name);
        Some(layout.is_isolated || layout.nested.contains(path.to_str()?))
    };
    let is_own = repo.js_manager(declarer) == Some(Manager::Pnpm) || stays() == Some(true);
    if is_own { declarer.to_path_buf() } else { root }
}

fn has_own_layout(repo: &Reader<'_>, package: &Path) -> bool {
    let root = repo.install_root(package);
    let pnpm = repo.config_file(&root, ["pnpm-workspace.yaml"]);
    let is_set = |(key, yaml_key): &(&str, &str)| {
        npmrc_value(repo, &root, key).is_some()
            || pnpm.as_ref().is_some_and(|it| !it.get(yaml_key).is_absent())
    };
    LAYOUT_SETTINGS.iter().any(is_set)
        || repo
            .config_file(&root, ["bunfig.toml"])
            .is_some_and(|it| !it.at(&["install", "linker"]).is_absent())
}

fn path_from(folder: &Path, holder: &Path, program: &str) -> String {
    paths::relative(folder, holder).join(BINARIES).join(program).display().to_string()
}
