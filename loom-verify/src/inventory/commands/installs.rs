//! The installed packages that a command relies on.

use std::path::Path;

use crate::analysis::{Run, Step};
use crate::inventory::need::{Kind, Need, Phase, Remedy, Status};
use crate::inventory::recipe::Recipe;
use crate::inventory::visit::Visit;
use crate::needs::{Asset, Installed, Layer};
use crate::registries::Registry;
use crate::repo::Entry;

pub(super) fn needs(visit: &Visit<'_>, _: &Run<'_>, step: &Step) -> Vec<Need> {
    let need = |used: &Installed| {
        let need = of_project(visit, used.registry, &used.project, used.layer);
        let asset = Asset::Packages(used.registry, used.project.clone());
        let is_early = visit.phase == Phase::BeforeStage && visit.analysis.provisioned.has(&asset);
        // A command that fetches what it lacks is judged by its hosts.
        let is_sure = step.must_succeed() && (is_early || step.fetches().next().is_none());
        if is_sure { need } else { need.in_doubt() }
    };
    step.uses().map(need).collect()
}

/// The dependencies of the project in `folder`, which `layer` has installed.
pub(in crate::inventory) fn of_project(
    visit: &Visit<'_>,
    registry: Registry,
    folder: &Path,
    layer: Option<Layer>,
) -> Need {
    let name = visit.analysis.repo.display(folder);
    let need = |status, remark: &str| {
        visit.need(Kind::Install, &name, status, &format!("needs the dependencies{remark}"))
    };
    let is_in_main_checkout = || {
        let installed = if registry == Registry::Npm { "node_modules" } else { ".venv" };
        visit.analysis.repo.entry(&folder.join(installed)) == Entry::Folder
    };
    match layer {
        Some(Layer::Provision) => need(Status::Provisioned, ""),
        Some(Layer::Earlier) => need(Status::Allowed, ", which an earlier command installs"),
        None if !visit.stage.has_worktree() && is_in_main_checkout() => {
            need(Status::Allowed, ", which the main checkout has")
        }
        None if !visit.stage.has_worktree() => {
            let question = format!(
                "A knowledge stage works in the main checkout. Who installs the dependencies of `{name}` there before the run?"
            );
            need(Status::Missing, ", which the main checkout lacks").with(Remedy::Ask(question))
        }
        None => {
            let ask = |why: &str| {
                Remedy::Ask(format!("How will `{name}` be installed? Note that {why}."))
            };
            let remedy = match Recipe::installing(visit.analysis, registry, folder) {
                Ok(recipe) => visit
                    .provision(recipe)
                    .unwrap_or_else(|| ask("no provision entry runs in time")),
                Err(obstacle) => ask(&obstacle),
            };
            need(Status::Missing, ", which nothing has installed").with(remedy)
        }
    }
}
