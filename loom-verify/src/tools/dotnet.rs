//! .NET.

use super::fetch::Endpoint;
use super::modes::{formats, watches};
use super::test_run::{Adapter, Start};
use super::{Context, Ecosystem, Options, Registry, Resource, Suite, ToolNeed};
use crate::plan::Runner;

/// The subcommands that download what the project lacks.
const RESTORES: &[&str] = &["restore", "build", "run", "test", "publish", "pack", "format"];

const DOTNET_TEST: Adapter = Adapter {
    needs,
    filters: &["--filter"],
    idle: &["-t", "--list-tests"],
    ..Adapter::new(
        Runner::DotnetTest,
        Start::Task(&["test"]),
        &["-s", "--source", "-c", "--configuration", "-f", "--framework", "--project"],
    )
};

const NUGET: Registry = Registry::at("nuget", "the NuGet feed", "api.nuget.org");

pub(super) static DOTNET: Ecosystem = Ecosystem {
    name: ".NET",
    manifests: &["*.csproj", "*.sln"],
    extensions: &["cs"],
    registry: Some(NUGET),
    read: |it, _| (it.program()? == "dotnet").then(|| DOTNET_TEST.read(it))?,
    suite: |_, _| Some(Suite::new(Runner::DotnetTest, "dotnet test", "tests/*")),
    modes: &[
        watches(&["dotnet", "watch"]).without(&["--list"]),
        formats(&["dotnet", "format"], "dotnet format --verify-no-changes")
            .without(&["--verify-no-changes"]),
    ],
    ..Ecosystem::BASIC
};

fn needs(options: &Options, cx: &Context<'_>) -> Vec<ToolNeed> {
    let restores = options.operand(0).is_some_and(|it| RESTORES.contains(&it));
    if !restores || options.has(&["--no-restore", "--no-build"]) || cx.is_query() {
        return Vec::new();
    }
    let source = options.value(&["-s", "--source"]).map(Endpoint::of_arg);
    needs![cx.fetch_from(NUGET, source).unless_cached(Resource::Cache(DOTNET.at(cx.repo.top())))]
}
