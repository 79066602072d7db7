//! JavaScript: npm, pnpm, yarn and bun, and the tools around them.

mod binaries;
mod client;
mod command;
mod deno;
mod downloads;
mod imports;
mod install;
mod install_scripts;
mod local;
mod lockfile;
mod manager;
mod manifest;
mod members;
mod missing;
mod modes;
mod monorepo;
mod node;
mod nx;
mod packages;
mod recipe;
mod runners;
mod scripts;
mod selection;
mod subcommands;
mod suite;
mod test_files;
mod test_runners;
#[cfg(test)]
mod tests;
mod workspace;

use std::path::Path;

use super::packages::Nesting;
use super::wrappers::{Operands, Wrapper, after_dashes, wrapper};
use super::{
    CommandLine, Context, Ecosystem, Fetch, ManifestLookup, MissingName, OutsideWrite, Registry,
    Rejection, Resource, TaskRunner, Tasks, TestRun, ToolNeed, boxed,
};
use crate::repo::Reader;
use crate::shell::{Arg, Behaviour, Invocation};
use client::Client;
use command::{PackageSpec, Program};
use test_runners::{BUN_TEST, JEST, MOCHA, VITEST};

pub(super) use binaries::check_path;
pub(crate) use binaries::is_declared;
pub(crate) use command::{Action, JsCommand};
pub(super) use deno::DENO;
pub(crate) use downloads::{Download, downloads};
pub(crate) use install_scripts::{
    InstallScript, Necessity, ScriptKind, commands_for, install_scripts, knows_scripts,
};
pub(super) use local::bare_program;
pub(crate) use local::without_launcher;
pub(crate) use manager::Manager;
pub(crate) use manifest::MANIFEST;
pub(super) use members::dependents;
pub(super) use node::{NODE, NODE_RUNS_NO_FILE};
pub(crate) use packages::JsPackage;
pub(crate) use recipe::{InstallBlocker, describe_scripts};
pub(super) use scripts::{put_node_binaries_on_path, with_node_binaries};
pub(crate) use selection::Selection;
pub(crate) use suite::missing_setup;
pub(super) use suite::test_script;
pub(crate) use test_files::names_all_tests;

/// Subcommands that ask the registry, whatever is cached.
const ALWAYS_ASK: [&str; 7] = ["audit", "view", "search", "publish", "ping", "whoami", "dist-tag"];

const GLOBAL_PACKAGES: OutsideWrite = OutsideWrite {
    folder: "/usr/local/lib/node_modules",
    advice: "make it a dependency of a provisioned package, or install it on the host before the run",
};
const WRAPPERS: &[Wrapper] = &[
    Wrapper { assigns: true, ..wrapper("cross-env", &[]) },
    Wrapper { assigns: true, operands: Operands::Code, ..wrapper("cross-env-shell", &[]) },
    wrapper("dotenv run", &["-f", "--file"]),
    wrapper("dotenv", &["-e", "-v", "-c", "-p", "-f"]),
    after_dashes("dotenvx run", &[]),
    Wrapper {
        inputs: &["-f", "--file"],
        ..wrapper("env-cmd", &["-f", "-e", "-r", "--file", "--environments", "--rc-file"])
    },
    wrapper("volta run", &["--node", "--npm", "--pnpm", "--yarn", "--env"]),
    wrapper("fnm exec", &["--using"]),
    wrapper(
        "c8",
        &[
            "-r", "--reporter", "-o", "--reports-dir", "-x", "--exclude", "-n", "--include",
            "--lines", "--branches",
        ],
    ),
    wrapper(
        "nyc",
        &[
            "-r", "--reporter", "--report-dir", "-x", "--exclude", "-n", "--include", "--lines",
            "--branches",
        ],
    ),
];

pub(super) const NPM: Registry = Registry::at("npm", "the npm registry", env!("LOOM_HOST_NPM"));

pub(crate) static JS: Ecosystem = Ecosystem {
    name: "JavaScript",
    manifests: &[MANIFEST, "tsconfig.json"],
    extensions: &command::SOURCE_EXTENSIONS,
    nesting: Nesting::Member,
    registry: Some(NPM),
    install_folders: &["node_modules"],
    read,
    suite: suite::suite,
    recipe: recipe::for_package,
    adding,
    adding_in_prose: &["(?:bun|npm|pnpm|yarn) (?:add|install|i)"],
    modes: modes::MODES,
};

fn read(invocation: &Invocation, repo: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    match invocation.program()? {
        "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => boxed(TaskRunner(runners::run_all)),
        "concurrently" | "conc" => boxed(TaskRunner(runners::concurrently)),

        "turbo" => boxed(TaskRunner(monorepo::turbo)),
        "lerna" => boxed(TaskRunner(monorepo::lerna)),
        "nx" => Tasks::followed_by(nx::follow),
        "vitest" => VITEST.read(invocation),
        "jest" => JEST.read(invocation),
        "mocha" | "_mocha" => MOCHA.read(invocation),
        _ => JsCommand::read(invocation, repo)
            .and_then(boxed)
            .or_else(|| node::read(invocation))
            .or_else(|| downloads::read(invocation))
            .or_else(|| Wrapper::among(WRAPPERS, invocation)),
    }
}

fn adding(repo: &Reader<'_>, folder: &Path, file: &str) -> Option<String> {
    let is_own =
        file == MANIFEST || Manager::ALL.iter().any(|it| it.lockfile_names().contains(&file));
    is_own.then(|| format!("{} add example", repo.js_manager_or_npm(folder).name()))
}

impl CommandLine for JsCommand {
    fn behaviour(&self, invocation: &Invocation, repo: &Reader<'_>) -> Behaviour {
        Behaviour {
            wrapped: self.wrapped(invocation, repo).into_iter().collect(),
            ..scripts::callees(self, invocation, repo).into()
        }
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let client = Client::new(cx, self);
        let mut needs = of_action(&client);
        if needs.iter().any(|need| matches!(need, ToolNeed::Fetch(_))) {
            needs.extend(client.npmrc_variables().into_iter().map(ToolNeed::Variable));
        }
        let installs_globally = self.is_global()
            && matches!(self.action, Action::Add { .. })
            && !self.options.has(&["--prefix", "--dry-run"])
            && !cx.sets_any(&["npm_config_prefix", "NPM_CONFIG_PREFIX"]);
        needs.extend(installs_globally.then_some(ToolNeed::Writes(GLOBAL_PACKAGES)));
        needs.extend(self.logs_in().then_some(ToolNeed::Login("npm")));
        needs
    }

    fn rejection(&self, invocation: &Invocation, _: &Reader<'_>) -> Option<Rejection> {
        (invocation.program() == Some("npm")).then(|| subcommands::npm_rejection(invocation))?
    }

    fn missing(&self, invocation: &Invocation, repo: &Reader<'_>) -> Option<MissingName> {
        missing::name(self, invocation, repo)
    }

    fn inputs(&self, invocation: &Invocation, repo: &Reader<'_>) -> Vec<Arg> {
        let builds = self.tests(invocation).map(|_| members::imported_builds(invocation, repo));
        builds.unwrap_or_default()
    }

    fn manifest(&self, _: &Invocation) -> Option<ManifestLookup> {
        let needs_package = matches!(self.action, Action::Run { .. } | Action::Install { .. })
            && self.selection == Selection::Nearest
            && !self.is_global();
        let folder = self.folder.clone().filter(|_| needs_package)?;
        Some(ManifestLookup { folder, names: &[MANIFEST], goes_up: true })
    }

    fn tests(&self, invocation: &Invocation) -> Option<TestRun> {
        let is_bun_test = self.manager == Manager::Bun
            && matches!(&self.action, Action::Other { name } if name == "test");
        is_bun_test.then(|| BUN_TEST.run(BUN_TEST.options(invocation.args())))?
    }

    fn launches(&self) -> bool {
        true
    }
}

fn of_action(client: &Client<'_>) -> Vec<ToolNeed> {
    let (cx, command) = (client.cx, client.command);
    match &command.action {
        Action::Install { clean, .. } => install::project(client, *clean),
        Action::Add { specs } => install::packages(client, specs),
        Action::FetchExec { specs, program, prefers_local } => {
            fetch_and_run(client, specs, program, *prefers_local)
        }
        Action::Exec(Program::Binary(argv)) => {
            let (folder, may_borrow) = (command.folder.as_deref(), command.manager == Manager::Bun);
            let used = local::declared(cx, folder, &argv[0].text, may_borrow);
            install::before_running(client).unwrap_or_else(|| needs![used])
        }
        Action::Run { .. } => install::before_running(client).unwrap_or_default(),
        Action::Create { starter } => needs![client.fetch_packages([starter.text.as_str()])],
        Action::RunFile { file } => {
            needs![imports::auto_install(client, file.as_ref())]
        }
        Action::Other { name } => other(client, name),
        Action::Exec(Program::Shell(_)) | Action::Query | Action::Unknown => Vec::new(),
    }
}

fn other(client: &Client<'_>, subcommand: &str) -> Vec<ToolNeed> {
    let ask = || client.fetch_packages([]);
    let operand = client.command.options.operand(0);
    match (subcommand, client.command.manager) {
        ("update", _) => install::packages(client, &[]),
        ("uninstall" | "dedupe", _) if !client.command.is_global() => install::rest(client),
        ("test", Manager::Bun) => {
            needs![local::dependencies(client.cx, client.package.as_deref())]
        }
        ("rebuild", _) => needs![install::rebuild(client)],
        ("fetch", Manager::Pnpm) => {
            needs![client.fetch_lacking()]
        }
        ("npm", Manager::Yarn) if matches!(operand, Some("audit" | "info")) => needs![ask()],
        ("outdated", Manager::Npm) | ("init", Manager::Bun) => needs![ask().soft()],
        ("outdated", _) => needs![ask()],
        _ if ALWAYS_ASK.contains(&subcommand) && !client.command.options.has(&["--dry-run"]) => {
            needs![ask()]
        }
        _ => Vec::new(),
    }
}

fn fetch_and_run(
    client: &Client<'_>,
    specs: &[Arg],
    program: &Program,
    prefers_local: bool,
) -> Vec<ToolNeed> {
    let (cx, command) = (client.cx, client.command);
    let is_bun = command.manager == Manager::Bun;
    let folder = command.packages(cx.repo).into_iter().next().or(command.folder.clone());
    let mut needs: Vec<ToolNeed> = Vec::new();
    let mut absent: Vec<&str> = Vec::new();
    for spec in specs.iter().map(|spec| spec.text.as_str()) {
        let parsed = PackageSpec::parse(spec);
        // bunx asks the registry for any version, even the installed one.
        let may_be_local = prefers_local && !(is_bun && parsed.version.is_some());
        match may_be_local.then(|| local::installed(cx, folder.as_deref()?, parsed)).flatten() {
            Some(ToolNeed::Installed(used)) if cx.repo.uses_plug_n_play(&used.project.folder) => {
                needs.push(binaries::only_through_yarn(used, parsed.name).into());
                absent.push(spec);
            }
            Some(used) => needs.push(used),
            None if may_be_local && cx.available.has(&Resource::Tool(spec.to_owned())) => {}
            None => absent.push(spec),
        }
    }
    if absent.is_empty() {
        return needs;
    }
    if let (Program::Binary(argv), true) = (program, prefers_local) {
        let lacking = local::declared(cx, folder.as_deref(), &argv[0].text, true);
        needs.extend(
            lacking.filter(
                |need| matches!(need, ToolNeed::Installed(used) if used.provider.is_none()),
            ),
        );
    }
    let cache = Resource::Package(JS.at(""), absent.join(" "));
    // npx still asks the registry after `--no-install`.
    if client.is_offline() || (is_bun && command.options.has(&["--no-install"])) {
        let is_explained = cx.available.has(&cache)
            || needs
                .iter()
                .any(|it| matches!(it, ToolNeed::Installed(it) if it.provider.is_none()));
        let package = client.package.as_ref().filter(|_| !is_explained);
        needs.extend(package.map(|it| binaries::undeclared(it, absent[0]).into()));
        return needs;
    }
    let fetch: Fetch = client.fetch_packages(absent.iter().copied());
    let is_reused = command.options.has(&["--prefer-offline"]) && cx.available.has(&cache);
    needs.push(if is_reused { fetch.unless_cached(cache) } else { fetch.filling(cache) }.into());
    needs
}
