//! A script or a workspace member that a command asks for, and that is not there.

use std::path::PathBuf;
use std::sync::Arc;

use super::command::Program;
use super::local::is_installed_program;
use super::manager::Manager;
use super::manifest::PackageJson;
use super::{Action, JsCommand, MANIFEST, Selection};
use crate::repo::{FileKind, Reader};
use crate::shell::Invocation;
use crate::tools::MissingName;
use crate::wording::is_slip;

/// What a package manager can run without a script of that name.
const BUILT_IN_SCRIPTS: &[&str] = &["env", "restart", "start"];
/// Names that scripts go by, and no program that one would start through a package manager.
const USUAL_SCRIPTS: &[&str] = &[
    "build", "check", "coverage", "e2e", "fmt", "format", "lint", "test", "type-check", "typecheck",
];

pub(super) fn name(
    command: &JsCommand,
    invocation: &Invocation,
    repo: &Reader<'_>,
) -> Option<MissingName> {
    let folder = command.folder.as_deref().filter(|it| repo.kind_of(it) == FileKind::Folder)?;
    if command.selection != Selection::Nearest {
        repo.workspace_for(command.manager, repo.nearest_package(folder).unwrap_or(folder))?;
    }
    let packages = command.packages(repo);
    if packages.is_empty() {
        member(command, invocation, repo)
    } else {
        script(command, &packages, invocation, repo)
    }
}

/// The one filter that selects nothing.
fn member(command: &JsCommand, invocation: &Invocation, repo: &Reader<'_>) -> Option<MissingName> {
    let Selection::Filters(filters) = &command.selection else { return None };
    let is_plain = |it: &&String| {
        it.chars().all(|c| c.is_alphanumeric() || "@/._-*".contains(c)) && !it.contains("...")
    };
    let filter = filters.first().filter(is_plain)?;
    let values = command.options.flags.iter().filter_map(|it| it.value.as_ref());
    let written = values.chain(invocation.args()).find(|it| it.known() == Some(filter))?;
    let workspace = repo.workspace_for(command.manager, command.folder.as_deref()?)?;
    let members = workspace.members(repo);
    let manifests: Vec<Arc<PackageJson>> =
        members.iter().filter_map(|it| repo.package_json(it)).collect();
    // A stage may rename a member, or add one beside the others.
    let name = filter.rsplit('/').next().unwrap_or(filter);
    let added = members
        .iter()
        .filter_map(|it| Some(it.parent()?.join(name)))
        .chain([workspace.root.join(filter)]);
    let files = [workspace.file.clone()].into_iter().chain(added.map(|it| it.join(MANIFEST)));
    let passes = (command.manager == Manager::Pnpm
        && !command.options.has(&["--fail-if-no-match"]))
        || is_foreach(invocation);
    let names = manifests.iter().filter_map(|it| it.name());
    let missing = MissingName::new("package", written, names, files.collect());
    Some(missing.overlooked_if(passes)).filter(|_| manifests.len() == members.len())
}

fn script(
    command: &JsCommand,
    packages: &[PathBuf],
    invocation: &Invocation,
    repo: &Reader<'_>,
) -> Option<MissingName> {
    let (script, may_be_program) = match &command.action {
        Action::Run { script, .. } => (script, false),
        // pnpm, Yarn and bun look for a program where there is no script.
        Action::Exec(Program::Binary(argv)) if !has_word(invocation, "exec") => {
            (argv.first()?, true)
        }
        _ => return None,
    };
    // pnpm takes `/pattern/`, and bun a path or a glob.
    let name =
        script.exact().filter(|it| !it.contains(['/', '*']) && !BUILT_IN_SCRIPTS.contains(it))?;
    let manifests: Vec<Arc<PackageJson>> =
        packages.iter().map(|it| repo.package_json(it)).collect::<Option<_>>()?;
    let lacking = manifests.iter().position(|it| it.script(name).is_none())?;
    // npm and Yarn 1 want it in each selected package, and the others in any.
    let wants_all =
        matches!(command.manager, Manager::Npm | Manager::Yarn) && !is_foreach(invocation);
    let defined = || {
        manifests[lacking..]
            .iter()
            .take(if wants_all { 1 } else { usize::MAX })
            .flat_map(|it| it.scripts())
            .map(|(name, _)| name)
    };
    let package = &packages[lacking];
    let is_program = || {
        let is_like_script = USUAL_SCRIPTS.contains(&name) || defined().any(|it| is_slip(name, it));
        !is_like_script || packages.iter().any(|it| is_installed_program(repo, it, name))
    };
    // Yarn 2 finds a name with a colon anywhere in its workspace, and any name at its top under `-T`.
    let is_global = repo.uses_modern_yarn(package)
        && (name.contains(':') || command.options.has(&["-T", "--top-level"]));
    let may_exist = command.options.has(&["--if-present"])
        || (!wants_all && manifests.iter().any(|it| it.script(name).is_some()))
        || (command.selection == Selection::Nearest && defined().next().is_none())
        || is_global
        || (may_be_program && is_program());
    if may_exist {
        return None;
    }
    let above = repo
        .upwards(command.folder.as_deref()?)
        .filter(|_| command.selection == Selection::Nearest);
    let files =
        packages[lacking..].iter().map(PathBuf::as_path).chain(above).map(|it| it.join(MANIFEST));
    // pnpm excuses the lack of `test` alone.
    let is_pnpm_test = command.manager == Manager::Pnpm
        && name == "test"
        && command.selection != Selection::Nearest;
    let missing = MissingName::new("script", script, defined(), files.collect());
    Some(missing.overlooked_if(is_pnpm_test || is_foreach(invocation)))
}

fn is_foreach(invocation: &Invocation) -> bool {
    has_word(invocation, "workspaces") && has_word(invocation, "foreach")
}

fn has_word(invocation: &Invocation, word: &str) -> bool {
    invocation.args().iter().any(|it| it.is_any(&[word]))
}
