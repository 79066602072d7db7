//! The programs in `node_modules/.bin`, told from manifests and lockfiles.

use std::path::Path;

use semver::{Version, VersionReq};

use crate::needs::lockfile::LockedPrograms;
use crate::needs::{Asset, Installed, Need, Site};
use crate::registries::Registry;
use crate::repo::js::{Dependency, DependencyKind, PackageJson};
use crate::shell::tools::js::PackageSpec;

/// Packages whose programs cannot be guessed from their names.
const PROGRAMS: &[(&str, &[&str])] = &[
    ("@angular/cli", &["ng"]),
    ("@arethetypeswrong/cli", &["attw"]),
    ("@changesets/cli", &["changeset"]),
    ("@cucumber/cucumber", &["cucumber-js"]),
    ("@graphql-codegen/cli", &["graphql-codegen"]),
    ("@lhci/cli", &["lhci"]),
    ("@microsoft/rush", &["rush"]),
    ("@nestjs/cli", &["nest"]),
    ("@playwright/test", &["playwright"]),
    ("@remix-run/dev", &["remix"]),
    ("@stoplight/spectral-cli", &["spectral"]),
    ("@stryker-mutator/core", &["stryker"]),
    ("@sveltejs/kit", &["svelte-kit"]),
    ("@tauri-apps/cli", &["tauri"]),
    ("@typescript/native-preview", &["tsgo"]),
    ("@vue/cli-service", &["vue-cli-service"]),
    ("@web/test-runner", &["web-test-runner", "wtr"]),
    ("commitizen", &["cz", "git-cz"]),
    ("dependency-cruiser", &["depcruise"]),
    ("firebase-tools", &["firebase"]),
    ("npm-check-updates", &["ncu"]),
    ("npm-run-all", &["run-p", "run-s"]),
    ("npm-run-all2", &["npm-run-all", "run-p", "run-s"]),
    ("nuxt", &["nuxi"]),
    ("typescript", &["tsc", "tsserver"]),
];

/// The programs that a package most likely offers.
pub(super) fn programs_of(package: &str) -> Vec<String> {
    let (scope, name) = package.trim_start_matches('@').split_once('/').unwrap_or(("", package));
    let guesses = match (scope, name) {
        ("types", _) => vec![],
        (_, "cli" | "core") if !scope.is_empty() => vec![scope],
        _ => vec![name, name.trim_end_matches("-cli")],
    };
    let known = PROGRAMS
        .iter()
        .filter(|(it, _)| *it == package)
        .flat_map(|(_, programs)| programs.iter().copied());
    guesses.into_iter().chain(known).map(str::to_owned).collect()
}

/// The install at or above `folder` that serves `npx SPEC`, if there is one.
pub(super) fn installed(site: &Site<'_>, folder: &Path, spec: PackageSpec<'_>) -> Option<Need> {
    site.repo.upwards(folder).find_map(|project| {
        let added = Asset::Package(Registry::Npm, project.to_path_buf(), spec.name.to_owned());
        let layer = site.supply.layer_of(&added).or_else(|| {
            let everything = Asset::Packages(Registry::Npm, project.to_path_buf());
            let layer = site.supply.layer_of(&everything)?;
            has_program(site, project, spec).then_some(layer)
        })?;
        Some(Need::Installed(Installed {
            registry: Registry::Npm,
            project: project.to_path_buf(),
            layer: Some(layer),
            may_borrow: false,
        }))
    })
}

/// The install that `program` relies on, if a package at or above `folder` declares it.
pub(super) fn declared(
    site: &Site<'_>,
    folder: Option<&Path>,
    program: &str,
    may_borrow: bool,
) -> Option<Need> {
    let folder = folder?;
    installed(site, folder, PackageSpec { name: program, version: None }).or_else(|| {
        let declares = |project: &&Path| {
            site.repo
                .package_json(project)
                .is_some_and(|manifest| supplier(&manifest, program).is_some())
        };
        let project = site.repo.upwards(folder).find(declares)?.to_path_buf();
        Some(Need::Installed(Installed {
            registry: Registry::Npm,
            project,
            layer: None,
            may_borrow,
        }))
    })
}

/// The install that a test run in `package` relies on, if the package has dependencies.
pub(super) fn dependencies(site: &Site<'_>, package: Option<&Path>) -> Option<Need> {
    let project = package?.to_path_buf();
    site.repo.package_json(&project)?.dependencies().next()?;
    let layer = site.supply.layer_of(&Asset::Packages(Registry::Npm, project.clone()));
    Some(Need::Installed(Installed { registry: Registry::Npm, project, layer, may_borrow: true }))
}

/// A path into `node_modules`, or a dependency's program in a script that has `.bin` on its PATH.
pub(super) fn bare_program(site: &Site<'_>) -> Option<Need> {
    let invocation = site.invocation;
    if let Some(project) = site.project_around(&["node_modules"]) {
        let members =
            site.repo.workspace_of(&project).map(|it| it.members(site.repo)).unwrap_or_default();
        let mut installs = [project.clone()]
            .into_iter()
            .chain(members)
            .map(|it| Asset::Packages(Registry::Npm, it));
        let layer = installs.find_map(|asset| site.supply.layer_of(&asset));
        return Some(Need::Installed(Installed {
            registry: Registry::Npm,
            project,
            layer,
            may_borrow: false,
        }));
    }
    let extends_path = |path: &Path| {
        path.ends_with("package.json")
            || path
                .iter()
                .any(|part| part == ".husky" || part.to_string_lossy().contains("lintstaged"))
    };
    let mut places = invocation.trail.iter().map(|caller| &caller.place).chain([&invocation.place]);
    let is_runners = site.wrapper.and_then(|wrapper| wrapper.program()).is_some_and(|runner| {
        ["npx", "bunx", "pnpx", "npm", "bun", "pnpm", "yarn"].contains(&runner)
    });
    let word = invocation.argv[0].known().filter(|word| !word.contains('/') && !is_runners)?;
    places
        .any(|place| extends_path(place.file.path()))
        .then(|| declared(site, site.folder(), word, true))?
}

fn has_program(site: &Site<'_>, project: &Path, spec: PackageSpec<'_>) -> bool {
    let Some(manifest) = site.repo.package_json(project) else { return false };
    let has_development =
        site.supply.has(&Asset::DevPackages(Registry::Npm, project.to_path_buf()));
    match (supplier(&manifest, spec.name), spec.version) {
        (Some(dependency), _) if dependency.kind == DependencyKind::Dev && !has_development => {
            false
        }
        (Some(dependency), Some(wanted)) => satisfies(dependency.range, wanted),
        (Some(_), None) => true,
        (None, Some(_)) => false,
        (None, None) => {
            let is_locked = || {
                let programs = site
                    .repo
                    .js_lockfile(project)
                    .and_then(|it| site.repo.parsed::<LockedPrograms>(&it.path));
                programs.is_some_and(|programs| programs.0.contains(spec.name))
            };
            let is_hoisted = || {
                let workspace =
                    site.repo.workspace_of(project).filter(|workspace| workspace.root == project);
                let members =
                    workspace.map(|workspace| workspace.members(site.repo)).unwrap_or_default();
                site.repo.js_manager(project) != Some(crate::repo::js::Manager::Pnpm)
                    && members
                        .iter()
                        .filter_map(|member| site.repo.package_json(member))
                        .any(|it| offers(&it, spec.name))
            };
            offers(&manifest, spec.name)
                || site.repo.entry(&project.join("node_modules/.bin").join(spec.name)).is_file()
                || is_locked()
                || is_hoisted()
        }
    }
}

fn offers(manifest: &PackageJson, program: &str) -> bool {
    manifest.binaries().any(|(name, _)| name == program) || supplier(manifest, program).is_some()
}

/// The dependency that is called `word`, or that offers a program of that name.
pub(crate) fn supplier<'a>(manifest: &'a PackageJson, word: &str) -> Option<Dependency<'a>> {
    let offers_it = |dependency: &Dependency<'_>| {
        programs_of(dependency.name).iter().any(|program| program == word)
    };
    manifest.dependency(word).or_else(|| manifest.dependencies().find(offers_it))
}

/// Whether the least version of a `declared` range is one that `wanted` takes. A tag takes none.
fn satisfies(declared: &str, wanted: &str) -> bool {
    let is_bare = wanted.starts_with(|c: char| c.is_ascii_digit()) && !wanted.contains(['x', '*']);
    let requirement = VersionReq::parse(&format!("{}{wanted}", if is_bare { "=" } else { "" }));
    let least = Version::parse(declared.trim_start_matches(['^', '~', '=', '>', 'v', ' ']));
    declared == wanted && wanted != "latest"
        || requirement.is_ok_and(|it| least.is_ok_and(|least| it.matches(&least)))
}
