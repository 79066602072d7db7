//! A script that package.json lacks.

use super::{Action, JsCommand, MANIFEST, Selection};
use crate::repo::{Entry, Reader};
use crate::tools::MissingName;

/// What a package manager can run without a script of that name.
const BUILT_IN_SCRIPTS: &[&str] = &["env", "restart", "start"];

pub(super) fn script(command: &JsCommand, repo: &Reader<'_>) -> Option<MissingName> {
    let is_required =
        command.selection == Selection::Nearest && !command.options.has(&["--if-present"]);
    let Action::Run { script, .. } = &command.action else { return None };
    // pnpm takes `/pattern/`.
    let name =
        script.exact().filter(|it| !it.starts_with('/') && !BUILT_IN_SCRIPTS.contains(it))?;
    let folder =
        command.folder.as_deref().filter(|it| is_required && repo.entry(it) == Entry::Folder)?;
    let package = repo.nearest_package(folder)?;
    let manifest = repo.package_json(package).filter(|it| it.script(name).is_none())?;
    // Yarn 2 finds a name with a colon anywhere in its workspace.
    if (name.contains(':') && repo.uses_modern_yarn(package)) || manifest.scripts().next().is_none()
    {
        return None;
    }
    let files = [package].into_iter().chain(repo.upwards(folder)).map(|it| it.join(MANIFEST));
    Some(MissingName::new(
        "script",
        script,
        manifest.scripts().map(|(name, _)| name),
        files.collect(),
    ))
}
