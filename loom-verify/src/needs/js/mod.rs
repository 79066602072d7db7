//! npm, pnpm, yarn and bun, their runners, and the tools around them.

mod imports;
mod install;
mod local;
mod recipe;
mod registry;
mod tools;

pub(crate) use local::supplier;
pub(crate) use recipe::{NPMRC_GUARD, Recipe, hardening};

use super::{Asset, Fetch, Need, Site};
use crate::registries::Registry;
use crate::repo::js::Manager;
use crate::shell::Arg;
use crate::shell::tools::js::{Action, JsCommand, PackageSpec, Program};
use registry::Client;

/// Subcommands that ask the registry, whatever is cached.
const ALWAYS_ASK: [&str; 7] = ["audit", "view", "search", "publish", "ping", "whoami", "dist-tag"];

pub(super) fn needs(site: &Site<'_>) -> Vec<Need> {
    let Some(command) = JsCommand::read(site.invocation, site.repo) else {
        return [tools::needs(site), local::bare_program(site).into_iter().collect()].concat();
    };
    let client = Client::new(site, &command);
    match &command.action {
        Action::Install { clean, .. } => install::project(&client, *clean),
        Action::Add { specs } => install::packages(&client, specs),
        Action::FetchExec { specs, program, prefers_local } => {
            fetch_and_run(&client, specs, program, *prefers_local)
        }
        Action::Exec(Program::Binary(argv)) => {
            let used = local::declared(
                site,
                command.folder.as_deref(),
                &argv[0].text,
                command.manager == Manager::Bun,
            );
            install::before_running(&client).unwrap_or_else(|| used.into_iter().collect())
        }
        Action::Run { .. } => install::before_running(&client).unwrap_or_default(),
        Action::Create { starter } => vec![client.fetch_packages([starter.text.as_str()]).into()],
        Action::RunFile { file } => {
            imports::auto_install(&client, file.as_ref()).into_iter().collect()
        }
        Action::Other { name } => other(&client, name),
        Action::Exec(Program::Shell(_)) | Action::Query | Action::Unknown => Vec::new(),
    }
}

fn other(client: &Client<'_>, subcommand: &str) -> Vec<Need> {
    let ask = || client.fetch_packages([]);
    let operand = client.command.options.operand(0);
    match (subcommand, client.command.manager) {
        ("update", _) => install::packages(client, &[]),
        ("uninstall" | "dedupe", _) if !client.command.is_global() => install::rest(client),
        ("test", Manager::Bun) => {
            local::dependencies(client.site, client.package.as_deref()).into_iter().collect()
        }
        ("fetch", Manager::Pnpm) => {
            vec![client.fetch_project().unless_cached(client.cache()).into()]
        }
        ("npm", Manager::Yarn) if matches!(operand, Some("audit" | "info")) => vec![ask().into()],
        ("outdated", Manager::Npm) | ("init", Manager::Bun) => vec![ask().soft().into()],
        ("outdated", _) => vec![ask().into()],
        _ if ALWAYS_ASK.contains(&subcommand) && !client.command.options.has(&["--dry-run"]) => {
            vec![ask().into()]
        }
        _ => Vec::new(),
    }
}

fn fetch_and_run(
    client: &Client<'_>,
    specs: &[Arg],
    program: &Program,
    prefers_local: bool,
) -> Vec<Need> {
    let (site, command) = (client.site, client.command);
    let is_bun = command.manager == Manager::Bun;
    let folder = command.packages(site.repo).into_iter().next().or(command.folder.clone());
    let mut needs: Vec<Need> = Vec::new();
    let mut absent: Vec<&str> = Vec::new();
    for spec in specs.iter().map(|spec| spec.text.as_str()) {
        let parsed = PackageSpec::parse(spec);
        // bunx asks the registry for any version, even the installed one.
        let may_be_local = prefers_local && !(is_bun && parsed.version.is_some());
        match may_be_local.then(|| local::installed(site, folder.as_deref()?, parsed)).flatten() {
            Some(used) => needs.push(used),
            None if may_be_local && site.supply.has(&Asset::Tool(spec.to_owned())) => {}
            None => absent.push(spec),
        }
    }
    if absent.is_empty() {
        return needs;
    }
    if let (Program::Binary(argv), true) = (program, prefers_local) {
        let lacking = local::declared(site, folder.as_deref(), &argv[0].text, true);
        needs.extend(
            lacking.filter(|need| matches!(need, Need::Installed(used) if used.layer.is_none())),
        );
    }
    // npx still asks the registry after `--no-install`.
    if is_bun && command.options.has(&["--no-install"]) {
        return needs;
    }
    let fetch: Fetch = client.fetch_packages(absent.iter().copied());
    let cache = Asset::Package(Registry::Npm, Default::default(), absent.join(" "));
    let is_reused = command.options.has(&["--prefer-offline"]) && site.supply.has(&cache);
    needs.push(if is_reused { fetch.unless_cached(cache) } else { fetch.filling(cache) }.into());
    needs
}
