//! Deno.

use std::path::Path;
use std::sync::Arc;

use super::client::npmrc_value;
use super::imports::imported;
use super::scripts::Scripts;
use super::{JS, NPM};
use crate::address::Address;
use crate::repo::{Data, Reader};
use crate::shell::{Arg, Behaviour, Callee, Invocation};
use crate::tools::fetch::Endpoint;
use crate::tools::modes::{formats, serves, watches};
use crate::tools::tasks::post_order;
use crate::tools::{
    CommandLine, Context, Ecosystem, Fetch, Grammar, Install, Options, Registry, Resource,
    ToolNeed, boxed,
};

const GRAMMAR: Grammar = Grammar::new(&[
    "-c", "--config", "--cwd", "-f", "--filter", "--import-map", "--cert", "--location", "--seed",
])
.stopping_at_operand();
const CONFIGS: [&str; 2] = ["deno.json", "deno.jsonc"];
/// The subcommands that load modules.
const LOADERS: &[&str] =
    &["run", "install", "add", "cache", "test", "check", "compile", "bench", "serve", "x"];
const JSR: Registry = Registry::at("jsr", "the JSR registry", "jsr.io");

pub(in crate::tools) static DENO: Ecosystem = Ecosystem {
    name: "Deno",
    extensions: &["js", "ts"],
    registry: Some(JSR),
    read,
    modes: &[
        watches(&["deno", "test"]).with(&["--watch"]),
        serves(&["deno", "serve"]),
        formats(&["deno", "fmt"], "deno fmt --check").without(&["--check"]),
    ],
    ..Ecosystem::BASIC
};

struct Deno {
    subcommand: Arg,
    /// They end at the task or the file that it runs.
    options: Options,
}

fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    let mut options = (invocation.program()? == "deno").then(|| GRAMMAR.read(invocation.args()))?;
    boxed(Deno { subcommand: options.take_subcommand(GRAMMAR)?, options })
}

impl CommandLine for Deno {
    fn behaviour(&self, invocation: &Invocation, repo: &Reader<'_>) -> Behaviour {
        let is_task = self.subcommand.is_any(&["task"]);
        is_task.then(|| task(&self.options, invocation, repo)).flatten().into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        if cx.is_query() { Vec::new() } else { modules(&self.subcommand.text, &self.options, cx) }
    }
}

fn task(options: &Options, invocation: &Invocation, repo: &Reader<'_>) -> Option<Vec<Callee>> {
    let (name, args) = (options.operand(0)?, &options.operands[1..]);
    let config = nearest_config(invocation.folder.as_deref()?, repo);
    let Some((folder, config)) = config.filter(|it| command(it.1.get("tasks"), name).is_some())
    else {
        return Some(Scripts::nearest(invocation, repo)?.with_pre_and_post(name, args));
    };
    let tasks = config.get("tasks");
    let run = |task: &str| {
        let script = command(tasks, task)?.text()?.clone();
        let callee = Callee::new(format!("the task `{task}`"), script, invocation);
        Some(callee.in_folder(folder).with_args(if task == name { args } else { &[] }))
    };
    let needed =
        |task: &&str| tasks.at(&[task, "dependencies"]).texts().map(|it| it.as_str()).collect();
    Some(post_order(vec![name], needed).into_iter().filter_map(run).collect())
}

fn nearest_config<'p>(folder: &'p Path, repo: &Reader<'_>) -> Option<(&'p Path, Arc<Data>)> {
    repo.upwards(folder).find_map(|above| Some((above, repo.config_file(above, CONFIGS)?)))
}

/// A task is its command, or a table that may hold one.
fn command<'a>(tasks: &'a Data, name: &str) -> Option<&'a Data> {
    let (_, task) = tasks.entries().iter().find(|(key, _)| key == name)?;
    Some(if task.text().is_some() { task } else { task.get("command") })
}

fn modules(subcommand: &str, options: &Options, cx: &Context<'_>) -> Vec<ToolNeed> {
    let loads = LOADERS.contains(&subcommand) && !options.has(&["--cached-only"]);
    let Some(folder) = cx.folder().filter(|_| loads) else { return Vec::new() };
    let config = CONFIGS.iter().find_map(|it| Some(cx.repo.nearest_with(folder, it)?.join(it)));
    let package = cx.repo.nearest_package(folder);
    let project =
        config.as_deref().and_then(|config| config.parent()).or(package).unwrap_or(folder);
    let config = config.as_deref().and_then(|config| cx.repo.read(config));
    let entry = options.operand(0).and_then(|file| cx.repo.read(&cx.invocation.resolve(file)?));
    let mapped = config.iter().flat_map(|it| it.text().split('"')).filter(|it| !it.contains("://"));
    let named = options.operands.iter().take(1).map(|arg| arg.text.as_str());
    let modules: Vec<&str> =
        named.chain(entry.iter().flat_map(|it| imported(it.text()))).chain(mapped).collect();
    let uses = |prefix: &str| modules.iter().any(|module| module.starts_with(prefix));
    let declares = package
        .and_then(|it| cx.repo.package_json(it))
        .is_some_and(|it| it.dependencies().next().is_some());

    let npmrc = || npmrc_value(cx.repo, project, "registry").map(Endpoint::at);
    let npm = || cx.fetch_from(NPM, cx.endpoint(&["NPM_CONFIG_REGISTRY"]).or_else(npmrc));
    let urls = modules
        .iter()
        .filter(|module| module.starts_with("https://"))
        .map(|url| Address::of_url(url));
    let fetches = [
        (uses("npm:") || declares).then(npm).map(|fetch| (fetch, &JS)),
        uses("jsr:").then(|| (cx.fetch(JSR), &DENO)),
        Some((urls.fold(Fetch::of("remote modules"), Fetch::with_address), &DENO)),
    ];
    let cached = |(fetch, ecosystem): (Fetch, &'static Ecosystem)| {
        fetch.unless_cached(Resource::Cache(ecosystem.at(project)))
    };
    let installed = package.filter(|_| subcommand == "install" && declares);
    let fetches: Vec<Fetch> = fetches.into_iter().flatten().map(cached).collect();
    needs![fetches, installed.map(|it| Install::of(&JS.at(it)))]
}

#[cfg(test)]
mod tests {
    use crate::tools::tests::check_callees;

    #[test]
    fn a_task_comes_from_deno_json_or_else_from_package_json() {
        let tasks = r#"{"tasks": {"a": "one", "b": {"command": "two", "dependencies": ["a"]}}}"#;
        check_callees(
            &[("deno.jsonc", tasks), ("package.json", r#"{"scripts": {"c": "three"}}"#)],
            &[
                ("deno task -q b -x", &["one", "two -x"]),
                ("deno task c", &["three"]),
                ("deno run a", &[]),
            ],
        );
    }
}
