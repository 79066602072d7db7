//! The extras and dependency groups that a uv command asks for.

use std::path::Path;

use toml::Value;

use super::project::Project;
use crate::needs::{Asset, Supply};
use crate::registries::Registry;
use crate::shell::Options;

const ALL: &str = "*";
const GROUP: &str = "group";
/// Each kind of set, the options that name one, and the option for all of them.
const KINDS: [(&str, &[&str], &str); 2] = [
    ("extra", &["--extra"], "--all-extras"),
    (GROUP, &["--group", "--only-group"], "--all-groups"),
];

pub(super) fn chosen(options: &Options, root: &Path) -> Vec<Asset> {
    names(options).map(|(kind, name)| asset(root, kind, name)).collect()
}

pub(super) fn first_absent(
    options: &Options,
    project: &Project,
    root: &Path,
    supply: &Supply<'_>,
) -> Option<Asset> {
    let is_there = |&(kind, name): &(&str, &str)| {
        (kind == GROUP && is_default_group(name, project))
            || [name, ALL].iter().any(|name| supply.has(&asset(root, kind, name)))
    };
    // The project may have no set besides those that are there already.
    let mut named = names(options).filter(|(_, name)| *name != ALL);
    named.find(|set| !is_there(set)).map(|(kind, name)| asset(root, kind, name))
}

fn names(options: &Options) -> impl Iterator<Item = (&'static str, &str)> {
    KINDS.into_iter().flat_map(|(kind, naming, all)| {
        let named = options.values(naming).filter_map(|arg| arg.known());
        named.chain(options.has(&[all]).then_some(ALL)).map(move |name| (kind, name))
    })
}

fn is_default_group(name: &str, project: &Project) -> bool {
    match project.manifest.get(&["tool", "uv", "default-groups"]) {
        Some(Value::Array(groups)) => groups.iter().any(|group| group.as_str() == Some(name)),
        Some(all) => all.as_str() == Some("all"),
        None => name == "dev",
    }
}

fn asset(root: &Path, kind: &str, name: &str) -> Asset {
    Asset::Package(Registry::Pypi, root.to_path_buf(), format!("{kind} {name}"))
}
