//! Elixir: Mix, and the Hex registry.

use std::path::Path;

use super::modes::{formats, serves, watches};
use super::packages::Nesting;
use super::test_run::{Adapter, Start};
use super::{
    CommandLine, Context, Ecosystem, Install, ManifestLookup, Options, Recipe, Registry, Resource,
    Suite, TestRun, ToolNeed, Unfrozen, boxed,
};
use crate::plan::Runner;
use crate::repo::Reader;
use crate::shell::Invocation;

pub(super) const OUTPUT_FOLDER: &str = "_build";
/// The tasks that stop unless the dependencies are in `deps/`.
const NEED_DEPENDENCIES: &[&str] =
    &["compile", "credo", "deps.compile", "dialyzer", "docs", "release", "run", "test"];

const MIX_TEST: Adapter = Adapter {
    filters: &["--only", "--exclude", "--include"],
    switches: &["--failed", "--stale"],
    ..Adapter::new(
        Runner::MixTest,
        Start::TEST,
        &[
            "--seed", "--max-cases", "--max-failures", "--timeout", "--formatter", "--slowest",
            "--partitions",
        ],
    )
};

const HEX: Registry = Registry::at("hex", "the Hex repository", "repo.hex.pm");

pub(super) static MIX: Ecosystem = Ecosystem {
    name: "Elixir",
    manifests: &["mix.exs"],
    extensions: &["ex"],
    nesting: Nesting::Member,
    registry: Some(HEX),
    install_folders: &["deps"],
    read: |it, _| (it.program()? == "mix").then(|| boxed(Mix(MIX_TEST.options(it.args()))))?,
    suite: |repo, folder| {
        Some(Suite {
            has_tests: repo.committed_files(folder).any(|it| it.ends_with("_test.exs")),
            as_selected: Some(("mix.lock", "mix test")),
            ..Suite::new(Runner::MixTest, "mix test", "test/*_test.exs")
        })
    },
    recipe: |repo, project, _| {
        // Mix evaluates `mix.exs`, the project's own and each dependency's.
        let recipe = Recipe::locked(repo, project, "mix.lock", "mix deps.get --check-locked")?;
        Ok(Recipe { runs_code: true, ..recipe })
    },
    adding: |_, _, file| matches!(file, "mix.exs" | "mix.lock").then(|| "mix deps.get".to_owned()),
    adding_in_prose: &[r"mix deps\.(?:get|update)"],
    modes: &[
        watches(&["mix", "test.watch"]),
        serves(&["mix", "phx.server"]),
        formats(&["mix", "format"], "mix format --check-formatted").without(&["--check-formatted"]),
    ],
};

struct Mix(Options);

impl CommandLine for Mix {
    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let Some(folder) = cx.folder().filter(|_| !cx.is_query()) else { return Vec::new() };
        // The applications of an umbrella share its lockfile and its `deps/`.
        let locked = cx.repo.nearest_with(folder, "mix.lock");
        let project = MIX.at(locked.unwrap_or(folder));
        match self.0.operand(0).unwrap_or("run") {
            task @ ("deps.get" | "deps.update") => {
                let unfrozen = match task {
                    "deps.update" => Some(Unfrozen::ByDesign),
                    _ => (!self.0.has(&["--check-locked"]))
                        .then_some(Unfrozen::Lacks("--check-locked")),
                };
                let install = Install { unfrozen, ..Install::of(&project) };
                let fetch = cx
                    .fetch_from(HEX, cx.endpoint(&["HEX_MIRROR"]))
                    .filling(Resource::Cache(project));
                needs![(!cx.variable_is_on("HEX_OFFLINE")).then_some(fetch), install]
            }
            task if NEED_DEPENDENCIES.contains(&task)
                && locked.is_some_and(|it| has_dependencies(cx.repo, it)) =>
            {
                vec![cx.uses(project, false)]
            }
            _ => Vec::new(),
        }
    }

    fn manifest(&self, invocation: &Invocation) -> Option<ManifestLookup> {
        let needs_project = NEED_DEPENDENCIES.contains(&self.0.operand(0)?);
        let folder = invocation.folder.clone().filter(|_| needs_project)?;
        Some(ManifestLookup { folder, names: MIX.manifests, goes_up: false })
    }

    fn tests(&self, _: &Invocation) -> Option<TestRun> {
        MIX_TEST.run(self.0.clone())
    }
}

fn has_dependencies(repo: &Reader<'_>, folder: &Path) -> bool {
    repo.read(&folder.join("mix.lock")).is_some_and(|lockfile| lockfile.text().contains("{:"))
}
