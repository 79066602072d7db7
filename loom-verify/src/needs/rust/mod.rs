//! cargo, its advisory plug-ins, and rustup.

mod config;
mod project;

use super::setting::Setting;
use super::{Asset, Fetch, Install, Lock, Need, Site, Thaw};
use crate::address::Address;
use crate::registries::{Purpose, Registry};
use crate::shell::{Grammar, Options};
use config::CargoConfig;
use project::Project;

const CARGO: Grammar = Grammar::new(&[
    "-C", "--config", "-Z", "--color", "--manifest-path", "-p", "--package", "--path", "--git",
    "--registry", "--index", "--version", "--vers", "--root", "--branch", "--tag", "--rev", "-F",
    "--features", "--target", "--target-dir", "--profile", "-j", "--jobs", "--bin", "-d", "--db",
    "--url",
]);
const TOOLCHAIN_HOST: &str = "static.rust-lang.org";
/// Subcommands that download the project's dependencies.
const BUILDS: &[&str] = &[
    "b", "bench", "build", "c", "check", "clippy", "d", "doc", "expand", "fix", "hack", "insta",
    "llvm-cov", "metadata", "miri", "mutants", "nextest", "package", "r", "run", "rustc",
    "rustdoc", "t", "tarpaulin", "test", "tree", "udeps", "vendor",
];

pub(super) fn needs(site: &Site<'_>) -> Vec<Need> {
    match site.program() {
        "cargo" if !site.is_query() => cargo(site),
        "rustup" if !site.is_query() => rustup(site).into_iter().map(Need::from).collect(),
        _ => Vec::new(),
    }
}

fn cargo(site: &Site<'_>) -> Vec<Need> {
    let options = site.options(CARGO);
    let own_operands = &options.operands[..options.before_dashes.unwrap_or(options.operands.len())];
    let words: Vec<&str> = own_operands
        .iter()
        .map(|it| it.text.as_str())
        .skip_while(|it| it.starts_with('+'))
        .collect();
    let Some((&written, operands)) = words.split_first() else { return Vec::new() };
    // An install from elsewhere ignores the project's config.
    let is_foreign = written == "install" && !options.has(&["--path"]);
    let config = CargoConfig::read(site, &options, site.folder().filter(|_| !is_foreign));
    let subcommand = config.alias(written).unwrap_or(written);

    if let Some(fetch) = advisories(&options, subcommand, operands) {
        return vec![fetch.into()];
    }
    if options.has(&["--offline", "--frozen"]) || config.is_offline(site) {
        return Vec::new();
    }
    let registry = |purpose: Purpose| match options.value(&["--index"]) {
        Some(index) => site.fetch_from(Registry::Crates, Some(Setting::of_arg(index)), purpose),
        None => config.fetch(
            site,
            options.value(&["--registry"]).map(|name| name.text.as_str()),
            purpose,
        ),
    };
    let project = || Project::find(site, &options);
    let changes_project = || Install { thaw: Some(Thaw::ByDesign), ..Install::default() }.into();
    match subcommand {
        "install" if options.has(&["--list"]) => Vec::new(),
        "install"
            if options.has(&["--path"])
                && project().is_some_and(|it| !it.has_remote_dependencies()) =>
        {
            Vec::new()
        }
        "install" => match options.value(&["--git"]) {
            Some(url) => {
                let fetch =
                    Fetch::from(Registry::Crates).with_address(Address::of_location(&url.text));
                vec![fetch.sometimes(registry(Purpose::IndexAndFiles).hosts).into()]
            }
            None => vec![registry(Purpose::Everything).into()],
        },
        "fetch" => fetch_project(site, &options, &config, project()),
        "add" if options.has(&["--path"]) => Vec::new(),
        "add" | "update" | "generate-lockfile" => {
            vec![registry(Purpose::Index).into(), changes_project()]
        }
        "search" | "info" | "publish" => {
            let rest = registry(Purpose::Everything).hosts;
            let fetch = registry(Purpose::Index);
            let further: Vec<String> =
                rest.into_iter().filter(|host| !fetch.hosts.contains(host)).collect();
            vec![fetch.sometimes(further).into()]
        }
        "metadata" if options.has(&["--no-deps"]) => Vec::new(),
        _ if BUILDS.iter().copied().any(|name| name == subcommand) => {
            let Some(project) = project() else { return Vec::new() };
            let is_moved = options.has(&["--target-dir"]) || config.moves_output(site);
            let compiles = !is_moved && !matches!(subcommand, "metadata" | "tree" | "vendor");
            let folders = compiles.then(|| project.root.join("target")).into_iter().collect();
            vec![
                build(site, &config, &project).into(),
                Install { folders, ..Install::default() }.into(),
            ]
        }
        _ => Vec::new(),
    }
}

fn build(site: &Site<'_>, config: &CargoConfig, project: &Project) -> Fetch {
    let cache = Asset::Cache(Registry::Crates, project.root.clone());
    let pins_toolchain = ["rust-toolchain.toml", "rust-toolchain"].iter().any(|name| {
        site.folder().is_some_and(|folder| site.repo.nearest_with(folder, name).is_some())
    });
    let fetch = project
        .fetch(site, config, Purpose::IndexAndFiles)
        .sometimes(pins_toolchain.then_some(TOOLCHAIN_HOST));
    // Without a lockfile cargo asks the index every time, until some command has written one.
    if project.is_locked || site.supply.has(&cache) {
        fetch.unless_cached(cache)
    } else {
        fetch.filling(cache)
    }
}

fn fetch_project(
    site: &Site<'_>,
    options: &Options,
    config: &CargoConfig,
    project: Option<Project>,
) -> Vec<Need> {
    let whole_registry = config.fetch(site, None, Purpose::Everything);
    let Some(project) = project else {
        let folder = site.folder().map(Into::into).unwrap_or_default();
        return vec![whole_registry.filling(Asset::Cache(Registry::Crates, folder)).into()];
    };
    let fetch = if project.has_remote_dependencies() {
        project.fetch(site, config, Purpose::Everything)
    } else {
        whole_registry
    };
    let is_frozen = options.has(&["--locked"]);
    let lockfile = (!project.is_locked).then(|| project.root.join("Cargo.lock"));
    let install = Install {
        thaw: (!is_frozen && project.is_locked).then_some(Thaw::Lacks("--locked")),
        lock: lockfile.map(if is_frozen { Lock::Requires } else { Lock::Creates }),
        ..Install::default()
    };
    vec![fetch.filling(Asset::Cache(Registry::Crates, project.root)).into(), install.into()]
}

fn advisories(options: &Options, subcommand: &str, operands: &[&str]) -> Option<Fetch> {
    let fetches = match (subcommand, operands) {
        ("audit", _) => !options.has(&["--no-fetch", "-n"]),
        ("deny", ["check", which @ ..]) => {
            let has_advisories =
                which.is_empty() || which.iter().any(|it| matches!(*it, "advisories" | "all"));
            has_advisories && !options.has(&["--disable-fetch", "-d", "--offline", "--frozen"])
        }
        ("deny", ["fetch", ..]) => true,
        _ => false,
    };
    let address = options
        .value(&["--url"])
        .map_or(Address::Host("github.com".into()), |it| Address::of_location(&it.text));
    fetches.then(|| Fetch::of("the advisory database").with_address(address))
}

fn rustup(site: &Site<'_>) -> Option<Fetch> {
    let options = site.options(Grammar::new(&[
        "--toolchain", "--profile", "-c", "--component", "-t", "--target",
    ]));
    let words: Vec<&str> = options.operands.iter().map(|it| it.text.as_str()).collect();
    let server = site
        .setting(&["RUSTUP_DIST_SERVER"])
        .map_or(Address::Host(TOOLCHAIN_HOST.into()), |it| it.address);
    let fetch = Fetch::of("a Rust toolchain").with_address(server);
    match words[..] {
        ["update" | "install" | "check", ..] | ["toolchain", "install" | "add", ..] => Some(fetch),
        ["target" | "component", "add", ref names @ ..] => {
            Some(fetch.unless_cached(Asset::Tool(names.join(" "))))
        }
        _ => None,
    }
}
