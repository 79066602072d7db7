//! The programs in `node_modules/.bin`, told from manifests and lockfiles.

use std::path::Path;

use nodejs_semver::Range;

use super::JS;
use super::command::{Action, JsCommand, PackageSpec, Program};
use super::lockfile::LockedPrograms;
use super::manager::Manager;
use super::manifest::{Dependency, DependencyKind, PackageJson};
use super::selection::Selection;
use crate::repo::Reader;
use crate::shell::Invocation;
use crate::source::Span;
use crate::tools::{CommandLine, Context, Installed, Resource, ToolNeed};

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
pub(super) fn installed(
    cx: &Context<'_>,
    folder: &Path,
    spec: PackageSpec<'_>,
) -> Option<ToolNeed> {
    cx.repo.upwards(folder).find_map(|project| {
        let added = Resource::Package(JS.at(project), spec.name.to_owned());
        let provider = cx.available.provider_of(&added).or_else(|| {
            let everything = Resource::Packages(JS.at(project));
            let provider = cx.available.provider_of(&everything)?;
            has_program(cx, project, spec).then_some(provider)
        })?;
        Some(Installed::new(JS.at(project), Some(provider), false).into())
    })
}

/// The install that `program` relies on, if a package at or above `folder` declares it.
pub(super) fn declared(
    cx: &Context<'_>,
    folder: Option<&Path>,
    program: &str,
    may_borrow: bool,
) -> Option<ToolNeed> {
    let folder = folder?;
    installed(cx, folder, PackageSpec { name: program, version: None }).or_else(|| {
        let project = cx.repo.upwards(folder).find(|it| declares(cx.repo, it, program))?;
        Some(Installed::new(JS.at(project), None, may_borrow).into())
    })
}

/// The install that a test run in `package` relies on, if the package has dependencies.
pub(super) fn dependencies(cx: &Context<'_>, package: Option<&Path>) -> Option<ToolNeed> {
    let project = package?.to_path_buf();
    cx.repo.package_json(&project)?.dependencies().next()?;
    Some(cx.uses(JS.at(project), true))
}

/// A dependency's program in a script that has `.bin` on its PATH.
pub(in crate::tools) fn bare_program(cx: &Context<'_>, line: &dyn CommandLine) -> Option<ToolNeed> {
    let invocation = cx.invocation;
    let extends_path = |path: &Path| {
        path.ends_with("package.json")
            || path
                .iter()
                .any(|part| part == ".husky" || part.to_string_lossy().contains("lintstaged"))
    };
    let mut places = invocation.trail.iter().map(|caller| &caller.place).chain([&invocation.place]);
    let is_runners = cx.wrapper.into_iter().chain([line]).any(|it| it.of::<JsCommand>().is_some());
    let word = invocation.argv[0].known().filter(|word| !word.contains('/') && !is_runners)?;
    places
        .any(|place| extends_path(place.file.path()))
        .then(|| declared(cx, cx.folder(), word, true))?
}

fn has_program(cx: &Context<'_>, project: &Path, spec: PackageSpec<'_>) -> bool {
    let Some(manifest) = cx.repo.package_json(project) else { return false };
    let has_development = cx.available.has(&Resource::DevPackages(JS.at(project)));
    match (supplier(&manifest, spec.name), spec.version) {
        (Some(dependency), _) if dependency.kind == DependencyKind::Dev && !has_development => {
            false
        }
        (Some(dependency), Some(wanted)) => satisfies(dependency.range, wanted),
        (Some(_), None) => true,
        (None, Some(_)) => false,
        (None, None) => {
            let is_hoisted = || {
                let together = cx.repo.installed_together(project);
                let mut manifests = together.iter().filter_map(|it| cx.repo.package_json(it));
                together[0] == project
                    && cx.repo.js_manager(project) != Some(Manager::Pnpm)
                    && manifests.any(|it| offers(&it, spec.name))
            };
            brings(cx.repo, project, spec.name) || is_hoisted()
        }
    }
}

/// Whether an install at or above `package` brings a program of this name.
pub(super) fn is_installed_program(repo: &Reader<'_>, package: &Path, program: &str) -> bool {
    repo.upwards(package).any(|it| brings(repo, it, program))
}

fn brings(repo: &Reader<'_>, package: &Path, program: &str) -> bool {
    let is_locked = || {
        let programs = repo.js_lockfile(package).and_then(|it| repo.parsed::<LockedPrograms>(&it));
        programs.is_some_and(|programs| programs.0.contains(program))
    };
    repo.package_json(package).is_some_and(|it| offers(&it, program))
        || repo.kind_of(&package.join("node_modules/.bin").join(program)).is_file()
        || is_locked()
}

/// Whether a dependency of `package` offers `program`.
pub(super) fn declares(repo: &Reader<'_>, package: &Path, program: &str) -> bool {
    repo.package_json(package).is_some_and(|it| supplier(&it, program).is_some())
}

fn offers(manifest: &PackageJson, program: &str) -> bool {
    manifest.binaries().any(|(name, _)| name == program) || supplier(manifest, program).is_some()
}

/// The dependency that is called `word`, or that offers a program of that name.
pub(super) fn supplier<'a>(manifest: &'a PackageJson, word: &str) -> Option<Dependency<'a>> {
    let offers_it = |dependency: &Dependency<'_>| {
        programs_of(dependency.name).iter().any(|program| program == word)
    };
    manifest.dependency(word).or_else(|| manifest.dependencies().find(offers_it))
}

/// Whether the least version of a `declared` range is one that `wanted` takes. A tag takes none.
pub(super) fn satisfies(declared: &str, wanted: &str) -> bool {
    let least = Range::parse(declared).ok().and_then(|it| it.min_version());
    Range::parse(wanted).is_ok_and(|wanted| least.is_some_and(|it| wanted.satisfies(&it)))
}

/// The words of `npx X` or `bunx X` up to the program's name, and what runs the installed copy without them.
pub(crate) fn without_launcher(
    command: &JsCommand,
    invocation: &Invocation,
    used: &Installed,
    repo: &Reader<'_>,
) -> Option<(Span, String)> {
    let Action::FetchExec { program: Program::Binary(argv), .. } = &command.action else {
        return None;
    };
    let (program, package) = (&argv[0], &used.project.folder);
    let form = match repo.js_manager_or_npm(package) {
        Manager::Pnpm => format!("pnpm exec {}", program.text),
        Manager::Yarn => format!("yarn {}", program.text),
        Manager::Bun => format!("bun run {}", program.text),
        // npm hoists a workspace's programs to its top.
        Manager::Npm => {
            let root = repo.install_root(package);
            let depth = invocation.folder.as_ref()?.strip_prefix(root).ok()?.iter().count();
            format!("{}node_modules/.bin/{}", "../".repeat(depth), program.text)
        }
    };
    (command.selection == Selection::Nearest)
        .then(|| (invocation.argv[0].place.span.cover(program.place.span), form))
}
