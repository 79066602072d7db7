//! .NET.

use super::fetch::Endpoint;
use super::modes::{formats, watches};
use super::packages::Nesting;
use super::test_run::{Adapter, Start};
use super::{
    CommandLine, Context, Ecosystem, Options, Purpose, Recipe, Registry, Resource, Suite, TestRun,
    ToolNeed, boxed,
};
use crate::plan::Runner;
use crate::shell::Invocation;

const DOTNET_TEST: Adapter = Adapter {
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
    nesting: Nesting::Member,
    registry: Some(NUGET),
    install_folders: &[],
    read: |it, _| {
        (it.program()? == "dotnet").then(|| boxed(Dotnet(DOTNET_TEST.options(it.args()))))?
    },
    suite: |_, _| Some(Suite::new(Runner::DotnetTest, "dotnet test", "tests/*")),
    recipe: Recipe::unknown,
    adding: |_, _, _| None,
    adding_in_prose: &[],
    modes: &[
        watches(&["dotnet", "watch"]).without(&["--list"]),
        formats(&["dotnet", "format"], "dotnet format --verify-no-changes")
            .without(&["--verify-no-changes"]),
    ],
};

struct Dotnet(Options);

impl CommandLine for Dotnet {
    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let options = &self.0;
        let restores = matches!(
            options.operand(0),
            Some("restore" | "build" | "run" | "test" | "publish" | "pack" | "format")
        );
        if !restores || options.has(&["--no-restore", "--no-build"]) || cx.is_query() {
            return Vec::new();
        }
        let source = options.value(&["-s", "--source"]).map(Endpoint::of_arg);
        let cache = Resource::Cache(DOTNET.at(cx.repo.top()));
        vec![cx.fetch_from(NUGET, source, Purpose::Everything).unless_cached(cache).into()]
    }

    fn tests(&self, _: &Invocation) -> Option<TestRun> {
        DOTNET_TEST.run(self.0.clone())
    }
}
