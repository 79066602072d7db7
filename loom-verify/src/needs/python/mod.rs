//! pip, uv and the other Python installers.

mod pip;
mod project;
mod requirements;
mod sets;
mod uv;

use super::setting::{Setting, line_value};
use super::{Asset, Fetch, Install, Installed, Need, Site, Thaw};
use crate::registries::{Purpose, Registry};
use crate::repo::Toml;
use crate::shell::Grammar;
use project::Project;

const ENVIRONMENT_FOLDERS: [&str; 2] = [".venv", "venv"];

pub(super) fn needs(site: &Site<'_>) -> Vec<Need> {
    let is_module =
        site.wrapper.and_then(|it| it.program()).is_some_and(|it| it.starts_with("python"));
    let program = site.program().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let mut needs = match program {
        _ if site.is_query() && !matches!(program, "uv" | "uvx" | "pipx") => Vec::new(),
        "pip" => pip::pip(site),
        "pipx" => pip::pipx(site),
        "uv" => uv::uv(site),
        "uvx" => uv::uvx(site),
        "poetry" => poetry(site),
        "pdm" | "pipenv" => other_manager(site),
        "tox" => tox(site).into_iter().map(Need::from).collect(),
        "build" if is_module => build(site),
        "pyproject-build" => build(site),
        "venv" if is_module => new_environment(site, true),
        "virtualenv" => new_environment(site, false),
        _ => Vec::new(),
    };
    needs.extend(
        site.project_around(&ENVIRONMENT_FOLDERS)
            .map(|project| uses_environment(site, project, false)),
    );
    needs
}

fn uses_environment(site: &Site<'_>, project: std::path::PathBuf, may_borrow: bool) -> Need {
    let layer = site.supply.layer_of(&Asset::Packages(Registry::Pypi, project.clone()));
    Need::Installed(Installed { registry: Registry::Pypi, project, layer, may_borrow })
}

fn environment_in(project: &std::path::Path) -> Install {
    Install {
        provides: vec![Asset::Packages(Registry::Pypi, project.to_path_buf())],
        ..Install::default()
    }
}

/// Before Python 3.13, `venv` does not tell git to ignore the folder; virtualenv and uv do.
fn new_environment(site: &Site<'_>, shows_in_git: bool) -> Vec<Need> {
    let options = site.options(Grammar::new(&["--prompt", "-p", "--python"]));
    let Some(folder) = options.operand(0).and_then(|name| site.invocation.resolve(name)) else {
        return Vec::new();
    };
    let install = environment_in(folder.parent().unwrap_or(&folder));
    vec![
        Install { folders: shows_in_git.then_some(folder).into_iter().collect(), ..install }.into(),
    ]
}

fn build(site: &Site<'_>) -> Vec<Need> {
    let is_isolated =
        !site.options(Grammar::new(&["-o", "--outdir", "-C"])).has(&["-n", "--no-isolation"]);
    is_isolated.then(|| pip::index(site, None).into()).into_iter().collect()
}

fn tox(site: &Site<'_>) -> Option<Fetch> {
    let options = site.options(Grammar::new(&["-e", "-c", "--conf", "-m", "-f", "--workdir"]));
    let only_lists = options.has(&["-l", "-a", "--listenvs", "--showconfig"])
        || matches!(options.operand(0), Some("list" | "l" | "config" | "c"));
    let ini = site
        .folder()
        .and_then(|it| site.repo.read(&site.repo.nearest_with(it, "tox.ini")?.join("tox.ini")));
    let installs_nothing = ini.is_some_and(|ini| {
        let is_set =
            |key: &str| line_value(&ini, key).is_some_and(|value| super::is_on(value.text()));
        (is_set("skip_install") || is_set("skipsdist")) && line_value(&ini, "deps").is_none()
    });
    (!only_lists && !installs_nothing).then(|| pip::index(site, None))
}

fn poetry(site: &Site<'_>) -> Vec<Need> {
    let options =
        site.options(Grammar::new(&["-C", "--directory", "-P", "--project"]).stopping_at_operand());
    let project = Project::find(site, options.value(&["-C", "--directory", "-P", "--project"]));
    let fetch = || poetry_sources(site, project.as_ref().map(|project| &*project.manifest));
    let install =
        || project.as_ref().map(|project| environment_in(&project.folder)).unwrap_or_default();
    match (options.operand(0).unwrap_or_default(), &project) {
        ("install" | "sync", _) => vec![fetch().into(), install().into()],
        ("add" | "update" | "lock", _) => {
            vec![fetch().into(), Install { thaw: Some(Thaw::ByDesign), ..install() }.into()]
        }
        ("build", Some(project))
            if project.backend().is_some_and(|it| !it.starts_with("poetry")) =>
        {
            vec![fetch().into()]
        }
        // Poetry keeps one environment for each path, so a new worktree starts with an empty one.
        ("run", Some(project)) if project.has_dependencies() => {
            vec![uses_environment(site, project.folder.clone(), true)]
        }
        _ => Vec::new(),
    }
}

/// A primary source replaces the public index; the others add to it. pip's variables play no part.
fn poetry_sources(site: &Site<'_>, manifest: Option<&Toml>) -> Fetch {
    let Some(manifest) = manifest else { return site.fetch(Registry::Pypi, Purpose::Everything) };
    let sources = manifest.items(&["tool", "poetry", "source"]);
    let field = |source: &toml::Value, key: &str| {
        source.get(key).and_then(|it| it.as_str()).map(str::to_owned)
    };
    let is_primary = |source: &toml::Value| {
        field(source, "priority").is_none_or(|it| it == "primary" || it == "default")
    };
    let keeps_public = !sources.iter().any(is_primary)
        || sources.iter().any(|source| field(source, "url").is_none());
    let fetch = if keeps_public {
        site.fetch(Registry::Pypi, Purpose::Everything)
    } else {
        Registry::Pypi.into()
    };
    let asked =
        sources.iter().filter(|source| field(source, "priority").as_deref() != Some("explicit"));
    fetch.and_from(
        asked.filter_map(|it| Some(Setting::in_toml(manifest, &field(it, "url")?))),
        Purpose::Everything,
    )
}

fn other_manager(site: &Site<'_>) -> Vec<Need> {
    let options = site.options(Grammar::new(&[]).stopping_at_operand());
    if !matches!(options.operand(0), Some("install" | "sync" | "add" | "lock" | "update")) {
        return Vec::new();
    }
    let install = site.folder().map(environment_in).unwrap_or_default();
    vec![site.fetch(Registry::Pypi, Purpose::Everything).doubtful().into(), install.into()]
}
