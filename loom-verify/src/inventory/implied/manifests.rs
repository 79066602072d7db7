//! A manifest among a stage's `files`: its agent will change dependencies, and fetch them.

use std::path::Path;

use super::scope::fixed_part;
use crate::analysis::{Analysis, Phase};
use crate::inventory::commands;
use crate::inventory::need::Need;
use crate::inventory::visit::Visit;
use crate::plan::{Stage, Str};
use crate::repo::js::Manager;
use crate::repo::{Reader, paths};
use crate::source::Text;

pub(super) fn needs<'a>(analysis: &'a Analysis<'a>, stage: &'a Stage) -> Vec<Need> {
    stage.files.iter().filter_map(|entry| of_entry(analysis, stage, entry)).flatten().collect()
}

fn of_entry<'a>(analysis: &'a Analysis<'a>, stage: &'a Stage, entry: &Str) -> Option<Vec<Need>> {
    let name = entry.rsplit('/').next()?;
    let inside = fixed_part(entry).strip_suffix(name).unwrap_or(fixed_part(entry));
    let folder = paths::join(&analysis.folder_of(stage), inside);
    let command = Text::decoded(&adding_command(analysis.repo, &folder, name)?, entry.place());
    let run = analysis.trace(stage, Phase::Implementation, &command, &folder);
    let visit = Visit::implied(analysis, stage, entry.place(), format!("a change to `{name}`"));
    let fetches = run.steps.iter().flat_map(|step| step.fetches());
    Some(fetches.flat_map(|fetch| commands::of_fetch(&visit, fetch)).collect())
}

/// What adds a dependency to the manifest. Tracing it finds the project's own mirrors.
fn adding_command(repo: &Reader<'_>, folder: &Path, manifest: &str) -> Option<String> {
    let is_js_lockfile = Manager::ALL.iter().any(|it| it.lockfile_names().contains(&manifest));
    let command = match manifest {
        _ if manifest == "package.json" || is_js_lockfile => {
            let manager = repo.js_manager(folder).unwrap_or(Manager::Npm);
            return Some(format!("{} add example", manager.name()));
        }
        "Cargo.toml" | "Cargo.lock" => "cargo add example && cargo fetch",
        "go.mod" | "go.sum" => "go get example.com/module",
        "pyproject.toml" | "poetry.lock" if repo.nearest_with(folder, "poetry.lock").is_some() => {
            "poetry add example"
        }
        "pyproject.toml" | "uv.lock" => "uv add example",
        "Gemfile" | "Gemfile.lock" => "bundle update",
        "composer.json" | "composer.lock" => "composer require example/package",
        _ if manifest.starts_with("requirements") && manifest.ends_with(".txt") => {
            "pip install example"
        }
        _ => return None,
    };
    Some(command.to_owned())
}
