//! Which packages an install really serves, and what it writes.

use std::path::PathBuf;

use super::JS;
use super::client::Client;
use super::command::PackageSpec;
use super::downloads::outcome_of_script;
use super::local::programs_of;
use super::manager::Manager;
use super::recipe::{InstallBlocker, locks_pnpmfile};
use super::scripts::ignores_scripts;
use crate::shell::Arg;
use crate::tools::needs::is_on;
use crate::tools::{Install, Installed, Lock, Project, Refusal, Resource, ToolNeed, Unfrozen};

const FROZEN: [&str; 2] = ["--frozen-lockfile", "--immutable"];
const LEAVES_LOCKFILE: [&str; 4] =
    ["--no-save", "--no-package-lock", "--no-lockfile", "--pure-lockfile"];

/// `npm ci`, `bun install` and their like.
pub(super) fn project(client: &Client<'_>, is_clean: bool) -> Vec<ToolNeed> {
    let (options, manager) = (&client.command.options, client.command.manager);
    let is_frozen = is_clean
        || options.is_on(&FROZEN) && manager != Manager::Npm
        || (manager == Manager::Bun && options.has(&["--production"]))
        || ((manager == Manager::Pnpm || client.is_modern_yarn())
            && client.cx.variable_is_on("CI"));
    let is_dry = options.has(&["--dry-run"]);
    let keeps_no_lockfile = matches!(manager, Manager::Npm | Manager::Pnpm)
        && ["package-lock", "lockfile"]
            .iter()
            .any(|key| client.npmrc(key).is_some_and(|it| it.text() == "false"));
    let writes_lockfile =
        !(is_frozen || is_dry || keeps_no_lockfile || options.has(&LEAVES_LOCKFILE));
    let needs_lockfile =
        is_frozen && (matches!(manager, Manager::Npm | Manager::Pnpm) || client.is_modern_yarn());
    let lock = absent_lockfile(client).and_then(|path| match (writes_lockfile, needs_lockfile) {
        (true, _) => Some(Lock::Creates(path)),
        (_, true) => Some(Lock::Requires(path)),
        _ => None,
    });
    let install = Install {
        unfrozen: writes_lockfile.then(|| unfrozen(client)),
        lock,
        refusal: refusal(client, is_frozen),
        ..installation(client)
    };
    // The lockfile alone tells what a frozen install would do.
    let fetch = (!(is_dry && is_frozen)).then(|| client.fetch_project().filling(client.cache()));
    needs![fetch, cached_packages(client).filter(|_| !is_dry), install]
}

/// Why the manager stops at an option that loom demands.
fn refusal(client: &Client<'_>, is_frozen: bool) -> Option<Refusal> {
    let (repo, options, root) = (client.cx.repo, &client.command.options, client.root.as_deref()?);
    let obstacle = match client.command.manager {
        Manager::Yarn if options.has(&["--ignore-scripts"]) && client.is_modern_yarn() => {
            InstallBlocker::ModernYarn
        }
        Manager::Pnpm
            if is_frozen && options.has(&["--ignore-pnpmfile"]) && locks_pnpmfile(repo, root) =>
        {
            InstallBlocker::Pnpmfile
        }
        _ => return None,
    };
    Some(Refusal { cause: obstacle.cause(), advice: obstacle.advice() })
}

/// An offline install takes its packages from what an earlier one has cached, or from the repository.
fn cached_packages(client: &Client<'_>) -> Option<ToolNeed> {
    let (cx, root) = (client.cx, client.root.as_ref().filter(|_| client.is_offline())?);
    let is_vendored =
        client.command.options.has(&["--cache", "--cache-folder", "--cache-dir", "--store-dir"])
            || client.vendors_packages();
    let mut manifests =
        cx.repo.installed_together(root).into_iter().filter_map(|it| cx.repo.package_json(&it));
    let has_dependencies = manifests.any(|it| it.dependencies().next().is_some());
    let provider = cx.available.provider_of(&client.cache());
    (has_dependencies && !is_vendored).then(|| Installed::new(JS.at(root), provider, true).into())
}

/// `npm add`, `pnpm update` and their like, which install the rest of the project as well.
pub(super) fn packages(client: &Client<'_>, specs: &[Arg]) -> Vec<ToolNeed> {
    let fetch = client.fetch_packages(specs.iter().map(|spec| spec.text.as_str()));
    let names = specs.iter().map(|spec| PackageSpec::parse(&spec.text).name.to_owned());
    if client.command.is_global() {
        let programs = names.flat_map(|name| programs_of(&name)).map(Resource::Tool);
        return needs![fetch, Install::providing(programs),];
    }
    let mut install = installation(client);
    if let Some(package) = &client.package {
        install.provides.extend(names.map(|name| Resource::Package(JS.at(package), name)));
    }
    install.unfrozen = (!client.command.options.has(&["--no-save"])).then_some(Unfrozen::ByDesign);
    needs![fetch, install]
}

/// `npm uninstall` in a fresh worktree installs all the other packages.
pub(super) fn rest(client: &Client<'_>) -> Vec<ToolNeed> {
    needs![client.fetch_lacking(), installation(client).changing()]
}

/// The install that pnpm makes unasked, from version 11, before it runs anything.
pub(super) fn before_running(client: &Client<'_>) -> Option<Vec<ToolNeed>> {
    let verifies = || {
        let endpoint = client.yaml_value("pnpm-workspace.yaml", &["verifyDepsBeforeRun"]);
        endpoint
            .map_or(client.is_modern_pnpm(), |mode| mode.text() == "install" || is_on(mode.text()))
    };
    let is_installed = client.cx.available.has(&Resource::Packages(JS.at(client.package.clone()?)));
    (client.command.manager == Manager::Pnpm && !is_installed && verifies())
        .then(|| needs![client.fetch_lacking(), installation(client),])
}

/// `npm rebuild` runs the install scripts of the packages that it names, or else of all.
pub(super) fn rebuild(client: &Client<'_>) -> Install {
    match &client.command.options.words()[..] {
        [] => Install::providing(
            client.command.installed(client.cx.repo).iter().map(|it| Resource::Built(JS.at(it))),
        ),
        named => Install::providing(
            named.iter().map(|it| outcome_of_script(PackageSpec::parse(it).name)),
        ),
    }
}

fn installation(client: &Client<'_>) -> Install {
    if client.command.installs_nothing() {
        return Install::default();
    }
    let served = client.command.installed(client.cx.repo);
    let runs_scripts = !ignores_scripts(client.command, client.cx.invocation, client.cx.repo);
    let each = |kind: fn(Project) -> Resource| served.iter().map(move |it| kind(JS.at(it)));
    let development = each(Resource::DevPackages).filter(|_| !omits_development(client));
    let built = each(Resource::Built).filter(|_| runs_scripts);
    let provides = each(Resource::Packages).chain(development).chain(built).collect();
    let has_node_modules = !(client.is_modern_yarn()
        && client.root.iter().any(|it| client.cx.repo.uses_plug_n_play(it)));
    let own_folders = served.iter().filter(|_| client.command.manager == Manager::Pnpm);
    let mut folders: Vec<PathBuf> =
        client.root.iter().chain(own_folders).map(|it| it.join("node_modules")).collect();
    folders.dedup();
    folders.retain(|_| has_node_modules);
    Install { provides, folders, ..Install::default() }
}

fn omits_development(client: &Client<'_>) -> bool {
    let options = &client.command.options;
    let names_dev =
        |option: &str| options.values(&[option]).any(|value| value.text.as_str() == "dev");
    let by_variable = client.cx.variable("NODE_ENV") == Some("production")
        && client.command.manager != Manager::Bun;
    let is_production = options.is_on(&["--production", "--prod"])
        || (client.command.manager == Manager::Pnpm && options.has(&["-P"]))
        || options.values(&["--only"]).any(|value| value.text.starts_with("prod"));
    let is_overridden =
        names_dev("--include") || options.has(&["--production", "--prod"]) && !is_production;
    (names_dev("--omit") || is_production || by_variable) && !is_overridden
}

fn unfrozen(client: &Client<'_>) -> Unfrozen {
    let mut words = client.cx.invocation.args().iter();
    match client.command.manager {
        Manager::Npm => match words.find(|word| matches!(word.text.as_str(), "install" | "i")) {
            Some(word) => Unfrozen::Subcommand(word.place.clone(), "ci"),
            None => Unfrozen::ByDesign,
        },
        Manager::Yarn if client.is_modern_yarn() => Unfrozen::Lacks("--immutable"),
        _ => Unfrozen::Lacks("--frozen-lockfile"),
    }
}

/// Where the manager's lockfile belongs, if the project exists and a worktree has none.
fn absent_lockfile(client: &Client<'_>) -> Option<PathBuf> {
    let (cx, root, manager) = (client.cx, client.root.as_ref()?, client.command.manager);
    let mut paths = manager.lockfile_names().iter().map(|name| root.join(name));
    let is_absent = cx.repo.worktree_has(&root.join("package.json"))
        && !paths.any(|path| cx.repo.worktree_has(&path));
    let usual = if manager == Manager::Npm {
        "package-lock.json"
    } else {
        manager.lockfile_names().first()?
    };
    is_absent.then(|| root.join(usual))
}
