//! What `uv sync` and `uv run` install of a project or a workspace.

use std::sync::Arc;

use super::pyproject::Pyproject;
use super::requirements::names;
use crate::repo::Reader;

use crate::tools::{Options, Part};

/// The parts that `options` choose, when uv starts in `project`.
pub(super) fn chosen(repo: &Reader<'_>, project: &Arc<Pyproject>, options: &Options) -> Vec<Part> {
    let root = Pyproject::at(repo, &project.uv_root(repo)).unwrap_or_else(|| project.clone());
    let workspace: Vec<Arc<Pyproject>> =
        [root.clone()].into_iter().chain(root.members(repo)).collect();
    let named = names(options, &["--package"]);
    // A top folder that is no project stands for all its members.
    let takes_all =
        options.has(&["--all-packages"]) || (project.name.is_none() && named.is_empty());
    let is_selected = |member: &&Arc<Pyproject>| match &member.name {
        _ if takes_all => true,
        Some(name) if !named.is_empty() => named.contains(name),
        _ => named.is_empty() && member.folder == project.folder,
    };
    let selected = workspace.iter().filter(is_selected);
    let mut parts: Vec<Part> = selected.flat_map(|it| of_member(it, options, &root)).collect();

    // A member that is depended on comes with its own dependencies.
    let mut absent: Vec<&Arc<Pyproject>> = workspace.iter().filter(|it| !is_selected(it)).collect();
    while let Some(index) = absent.iter().position(|it| is_depended_on(it, &parts, &workspace)) {
        parts.extend(core_of(absent.swap_remove(index)));
    }

    let left_out = names(options, &["--no-install-package"]);
    let is_left_out = |member: &&Arc<Pyproject>| {
        options.has(&["--no-install-workspace", "--no-install-local"])
            || (options.has(&["--no-install-project"]) && member.folder == project.folder)
            || member.name.as_ref().is_some_and(|name| left_out.contains(name))
    };
    for member in workspace.iter().filter(is_left_out) {
        parts.retain(|part| *part != Part::Package(member.folder.clone()));
    }
    parts
}

fn core_of(member: &Pyproject) -> impl Iterator<Item = Part> {
    let dependencies = Part::Dependencies(member.folder.clone());
    let has_any = member.declares(&dependencies) || (member.name.is_some() && !member.is_static());
    let itself = member.is_package().then(|| Part::Package(member.folder.clone()));
    has_any.then_some(dependencies).into_iter().chain(itself)
}

fn of_member(member: &Pyproject, options: &Options, root: &Pyproject) -> Vec<Part> {
    let is_only_groups = options.has(&["--only-group", "--only-dev"]);
    let has_defaults = !is_only_groups && !options.has(&["--no-default-groups"]);
    let with_dev = |naming: &[&str], switches: &[&str]| -> Vec<String> {
        names(options, naming)
            .into_iter()
            .chain(options.has(switches).then(|| "dev".into()))
            .collect()
    };
    let groups = with_dev(&["--group", "--only-group"], &["--dev", "--only-dev"]);
    let no_groups = with_dev(&["--no-group"], &["--no-dev"]);
    let (extras, no_extras) = (names(options, &["--extra"]), names(options, &["--no-extra"]));
    let is_chosen = |part: &&Part| match part {
        Part::Group(_, name) => {
            let is_default = member.is_uv_default(name) || root.is_uv_default(name);
            let is_asked = groups.contains(name) || options.has(&["--all-groups"]);
            (is_asked || (has_defaults && is_default)) && !no_groups.contains(name)
        }
        Part::Extra(_, name) => {
            (extras.contains(name) || options.has(&["--all-extras"])) && !no_extras.contains(name)
        }
        _ => false,
    };
    let lists = member.lists.iter().map(|list| &list.part).filter(is_chosen).cloned();
    member.with_included(core_of(member).filter(|_| !is_only_groups).chain(lists).collect())
}

fn is_depended_on(member: &Pyproject, parts: &[Part], workspace: &[Arc<Pyproject>]) -> bool {
    let mut lists = workspace.iter().flat_map(|it| &it.lists);
    member
        .name
        .as_ref()
        .is_some_and(|name| lists.any(|it| it.names.contains(name) && parts.contains(&it.part)))
}
