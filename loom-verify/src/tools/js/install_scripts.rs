//! The install scripts that a project cannot do without, and how to run them after an install that
//! has skipped them.

use std::path::{Path, PathBuf};

use super::client::npmrc_value;
use super::command::JsCommand;
use super::downloads::outcome_of_script;
use super::local::satisfies;
use super::lockfile::LockedScripts;
use super::manager::Manager;
use super::manifest::{Dependency, DependencyKind, PackageJson};
use super::scripts::{run_from, trace_script};
use crate::repo::{Data, Reader};
use crate::shell::{Failure, Invocation};
use crate::source::{Place, Text};
use crate::tools::{Effect, Resource, effect_of, is_sample};

/// Packages that do not load until their scripts have built or downloaded something, in these versions.
const BUILT_BY_SCRIPT: &[(&str, &str)] = &[
    ("@prisma/client", "<7"),
    ("@tensorflow/tfjs-node", "*"),
    ("argon2", "<0.40"),
    ("bcrypt", "<6"),
    ("better-sqlite3", "*"),
    ("canvas", "*"),
    ("duckdb", "*"),
    ("isolated-vm", "<6"),
    ("keytar", "*"),
    ("node-pty", "*"),
    ("node-sass", "*"),
    ("puppeteer", "*"),
    ("re2", "*"),
    ("sharp", "<0.33"),
    ("sqlite3", "*"),
];

/// Packages whose scripts serve only the program of the same name.
const PROGRAMS_BY_SCRIPT: &[&str] = &["bun", "chromedriver", "cypress", "electron", "supabase"];

/// Packages whose scripts print a notice, set up git hooks, or stand in for a binary that comes as an
/// optional dependency or on first use.
const FINE_WITHOUT_SCRIPT: &[&str] = &[
    "@apollo/protobufjs",
    "@biomejs/biome",
    "@firebase/util",
    "@fortawesome/fontawesome-common-types",
    "@nestjs/core",
    "@parcel/watcher",
    "@prisma/engines",
    "@scarf/scarf",
    "@sentry/cli",
    "@sveltejs/kit",
    "@swc/core",
    "@tailwindcss/oxide",
    "@vercel/speed-insights",
    "aws-sdk",
    "bufferutil",
    "core-js",
    "core-js-pure",
    "cpu-features",
    "dprint",
    "es5-ext",
    "esbuild",
    "fsevents",
    "husky",
    "lefthook",
    "lmdb",
    "mongodb-memory-server",
    "msgpackr-extract",
    "msw",
    "nice-napi",
    "nodemon",
    "nx",
    "pre-commit",
    "prisma",
    "protobufjs",
    "simple-git-hooks",
    "sinon",
    "ssh2",
    "styled-components",
    "svelte-preprocess",
    "unrs-resolver",
    "utf-8-validate",
    "vue-demi",
    "workerd",
    "yorkie",
];

/// Programs in a package's own install script whose work no check depends on.
const HOUSEKEEPING: &[&str] = &[
    "git", "husky", "is-ci", "lefthook", "manypkg", "only-allow", "opencollective",
    "opencollective-postinstall", "pinst", "pre-commit", "sherif", "simple-git-hooks",
];

/// Programs that patch dependencies or write code for the sources to import. Any other in `prepare`
/// may only build the package for publishing.
const GENERATORS: &[&str] = &[
    "graphql-codegen", "nuxi", "nuxt", "panda", "patch-package", "prisma", "svelte-kit", "ts-patch",
];

pub(crate) struct InstallScript {
    /// The package that has it, or that depends on what has it.
    pub(crate) package: PathBuf,
    pub(crate) kind: ScriptKind,
    /// The dependency's name, or the script's.
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) necessity: Necessity,
}

pub(crate) enum ScriptKind {
    /// A dependency's, which leaves this behind.
    Dependency(Resource),
    /// The package's own, with those of its commands that make something.
    Own(Vec<Invocation>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Necessity {
    Likely,
    Possible,
    /// Only for a command that runs the dependency's program.
    ForProgram,
}

impl InstallScript {
    pub(super) fn is_own(&self) -> bool {
        matches!(self.kind, ScriptKind::Own(_))
    }
}

/// What a plain install of `packages` runs that may matter, in the order that it must run.
pub(crate) fn install_scripts(repo: &Reader<'_>, packages: &[PathBuf]) -> Vec<InstallScript> {
    let Some(root) = packages.first().map(|it| repo.install_root(it)) else { return Vec::new() };
    // Its own maintainers do without.
    if npmrc_value(repo, &root, "ignore-scripts").is_some_and(|it| it.text() == "true") {
        return Vec::new();
    }
    let is_own = |it: &&PathBuf| **it == root || !is_sample(repo, it);
    let mut packages: Vec<PathBuf> = packages.iter().filter(is_own).cloned().collect();
    packages.sort_by_key(|it| *it == root);
    let mut scripts = of_dependencies(repo, &root, &packages);
    let has_own = |it: &&PathBuf| own_scripts(repo, it).next().is_some();
    let with_own: Vec<&PathBuf> = packages.iter().filter(has_own).collect();
    if !with_own.is_empty() {
        let members = repo.members_by_name(&root);
        let ordered = members.dependencies_first(&packages);
        for package in ordered.iter().filter(|it| with_own.contains(it)) {
            scripts.extend(own_scripts(repo, package).map(
                |script| match members.is_used(package) {
                    true => InstallScript { necessity: Necessity::Likely, ..script },
                    false => script,
                },
            ));
        }
    }
    scripts
}

/// Whether the project's files tell which dependencies have scripts for `install` to run. Yarn's do not.
pub(crate) fn knows_scripts(install: &JsCommand, repo: &Reader<'_>) -> bool {
    match install.manager {
        Manager::Npm => {
            install.folder.iter().any(|it| repo.js_lockfile_for(Manager::Npm, it).is_some())
        }
        Manager::Yarn => false,
        Manager::Pnpm | Manager::Bun => true,
    }
}

/// The commands that run `scripts` from `folder`. There is no `cd`, which loom refuses beside an install.
pub(crate) fn commands_for<'a>(
    scripts: impl IntoIterator<Item = &'a InstallScript>,
    manager: Manager,
    folder: &Path,
    repo: &Reader<'_>,
) -> Option<String> {
    let (own, dependencies): (Vec<_>, Vec<_>) = scripts.into_iter().partition(|it| it.is_own());
    let names = shlex::try_join(dependencies.iter().map(|it| it.name.as_str())).ok()?;
    let rebuild = match manager {
        Manager::Pnpm if repo.workspace_for(manager, folder).is_some() => "pnpm rebuild -r",
        Manager::Pnpm => "pnpm rebuild",
        Manager::Yarn if repo.uses_modern_yarn(folder) => "yarn rebuild",
        // Neither bun nor Yarn 1 has such a command, and npm's works on their `node_modules`.
        _ => "npm rebuild",
    };
    let rebuild = (!names.is_empty()).then(|| Some(format!("{rebuild} {names}")));
    let runs = own.iter().map(|it| run_from(folder, manager, &it.package, &it.name));
    Some(rebuild.into_iter().chain(runs).collect::<Option<Vec<String>>>()?.join(" && "))
}

fn of_dependencies(repo: &Reader<'_>, root: &Path, packages: &[PathBuf]) -> Vec<InstallScript> {
    let marked = marked(repo, root);
    let manifests = packages.iter().filter_map(|it| Some((it, repo.package_json(it)?)));
    let mut scripts: Vec<InstallScript> = Vec::new();
    let mut add = |package: &Path, name: &str, place: Place, necessity| {
        if !name.starts_with('-') && scripts.iter().all(|it| it.name != name) {
            let kind = ScriptKind::Dependency(outcome_of_script(name));
            scripts.push(InstallScript {
                package: package.into(),
                kind,
                name: name.into(),
                place,
                necessity,
            });
        }
    };
    for (package, manifest) in manifests {
        for dependency in manifest.dependencies() {
            let is_marked = marked.iter().any(|it| it.as_str() == dependency.name);
            if let Some(necessity) = necessity_of(dependency, is_marked) {
                add(package, dependency.name, dependency.range.place(), necessity);
            }
        }
    }
    // What is left comes through other dependencies.
    let workspace = repo.installed_together(root);
    let manifests: Vec<_> = workspace.iter().filter_map(|it| repo.package_json(it)).collect();
    for name in &marked {
        let is_declared = manifests.iter().any(|it| it.dependency(name).is_some());
        let is_known =
            [FINE_WITHOUT_SCRIPT, PROGRAMS_BY_SCRIPT].iter().any(|it| it.contains(&name.as_str()));
        // sharp comes with the frameworks, in versions that have no need.
        if !is_declared && !is_known && name.as_str() != "sharp" {
            add(root, name, name.place(), Necessity::Possible);
        }
    }
    scripts
}

fn necessity_of(dependency: Dependency<'_>, is_marked: bool) -> Option<Necessity> {
    let Dependency { name, range, kind } = dependency;
    match BUILT_BY_SCRIPT.iter().find(|(it, _)| *it == name) {
        _ if matches!(kind, DependencyKind::Optional | DependencyKind::Peer) => None,
        Some((_, versions)) => {
            (*versions == "*" || satisfies(range, versions)).then_some(Necessity::Likely)
        }
        None if PROGRAMS_BY_SCRIPT.contains(&name) => Some(Necessity::ForProgram),
        None => (is_marked && !FINE_WITHOUT_SCRIPT.contains(&name)).then_some(Necessity::Likely),
    }
}

/// The dependencies that the lockfile says have a script, or that the project allows to run one.
fn marked(repo: &Reader<'_>, root: &Path) -> Vec<Text> {
    let locked = repo.js_lockfile(root).and_then(|it| repo.parsed::<LockedScripts>(&it));
    let mut names: Vec<Text> = locked.iter().flat_map(|it| &it.0).cloned().collect();
    let (manifest, pnpm) =
        (repo.package_json(root), repo.config_file(root, ["pnpm-workspace.yaml"]));
    let pnpm = manifest.iter().map(|it| it.field("pnpm")).chain(pnpm.as_deref());
    for settings in pnpm {
        names.extend(settings.get("onlyBuiltDependencies").texts().cloned());
        names.extend(allowed_in(settings.get("allowBuilds"), manifest.as_deref()));
    }
    names.extend(manifest.iter().flat_map(|it| it.field("trustedDependencies").texts()).cloned());
    names
}

/// The keys of a table that are switched on. A key has no place of its own.
fn allowed_in(table: &Data, manifest: Option<&PackageJson>) -> Vec<Text> {
    let allowed = table.entries().iter().filter(|(_, it)| it.is_true());
    let place =
        |value: &Data| value.text().map(Text::place).or_else(|| manifest.map(PackageJson::place));
    allowed.filter_map(|(name, value)| Some(Text::decoded(name, place(value)?))).collect()
}

/// `preinstall` is left out: it runs without the dependencies, and so it only checks the host.
fn own_scripts(repo: &Reader<'_>, package: &Path) -> impl Iterator<Item = InstallScript> {
    ["install", "postinstall", "prepare"].into_iter().filter_map(move |name| {
        let place = repo.package_json(package)?.script(name)?.place();
        let (trace, _) = trace_script(repo, package, name)?;
        let all = &trace.invocations;
        let only_calls = |index: usize| {
            all.get(index + 1).is_some_and(|next| {
                next.wrapper == Some(index) || next.trail.len() > all[index].trail.len()
            })
        };
        let leaves = all.iter().enumerate().filter(|(index, _)| !only_calls(*index));
        let work: Vec<Invocation> =
            leaves.map(|(_, it)| it).filter(|it| makes_something(it)).cloned().collect();
        let generates = |it: &Invocation| it.program().is_some_and(|it| GENERATORS.contains(&it));
        let necessity = match name != "prepare" || work.iter().any(generates) {
            true => Necessity::Likely,
            false => Necessity::Possible,
        };
        (!work.is_empty()).then(|| InstallScript {
            package: package.into(),
            kind: ScriptKind::Own(work),
            name: name.into(),
            place,
            necessity,
        })
    })
}

fn makes_something(invocation: &Invocation) -> bool {
    let is_about_hooks =
        invocation.argv.iter().any(|it| it.text.contains("husky") || it.text.contains("hook"));
    // Code that fits in an option prints a notice, or checks for CI.
    let is_inline = invocation.program() == Some("node")
        && invocation.args().iter().any(|it| it.is_any(&["-e", "--eval"]));
    !(is_about_hooks || is_inline)
        && invocation.failure != Failure::Excused
        && invocation.program().is_none_or(|it| !HOUSEKEEPING.contains(&it))
        && effect_of(invocation) != Effect::Nothing
}
