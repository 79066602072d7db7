//! cargo, its plug-ins, and rustup.

mod config;
mod members;
mod modules;
mod rejection;
mod suite;
mod workspace;

use std::path::Path;

use super::fetch::Endpoint;
use super::modes::{formats, serves, watches};
use super::packages::Nesting;
use super::test_run::{Adapter, Start};
use super::{
    CommandLine, Context, Coverage, Ecosystem, Fetch, Grammar, Install, Installed, Lock,
    ManifestLookup, MissingName, Options, OutsideWrite, Purpose, Registry, Rejection, Resource,
    Source, TestRun, ToolNeed, Unfrozen, boxed,
};
use crate::address::Address;
use crate::plan::Runner;
use crate::repo::Reader;
use crate::shell::{Arg, Behaviour, Invocation, Wrapped};
use crate::wording::all_of;
use config::CargoConfig;
use members::{CargoMembers, Manifest};
use workspace::CargoWorkspace;

pub(crate) use modules::{ModuleNames, module_paths};
pub(crate) use workspace::crates_below;

const GRAMMAR: Grammar = Grammar::new(&[
    "-C", "-Z", "--config", "--color", "--manifest-path", "--lockfile-path", "-p", "--package",
    "--exclude", "-F", "--features", "--target", "--target-dir", "--artifact-dir", "-j", "--jobs",
    "--profile", "--message-format", "--bin", "--test", "--example", "--bench", "--path", "--git",
    "--registry", "--index", "--version", "--vers", "--root", "--branch", "--tag", "--rev", "--db",
    "--url", "--skip", "--test-threads", "--format", "--logfile", "--shuffle-seed", "--retries",
    "-P", "--cargo-profile", "--status-level", "--failure-output", "-E", "--filterset",
    "--filter-expr", "--partition",
]);
const RUSTUP: Grammar =
    Grammar::new(&["--toolchain", "--profile", "-c", "--component", "-t", "--target"]);
/// Subcommands that are programs of their own, called `cargo-NAME`.
const PLUGINS: &[&str] = &[
    "audit", "deny", "expand", "hack", "insta", "llvm-cov", "machete", "mutants", "nextest",
    "semver-checks", "tarpaulin", "udeps",
];
const USERS_PROGRAMS: OutsideWrite = OutsideWrite {
    folder: "~/.cargo/bin",
    advice: "install it on the host before the run, or pass `--root` with an ignored folder of the worktree",
};
const USERS_TOOLCHAINS: OutsideWrite = OutsideWrite {
    folder: "~/.rustup/toolchains",
    advice: "install it on the host before the run",
};
const NEED_MANIFEST: &[&str] = &[
    "bench", "build", "check", "clippy", "doc", "fetch", "fmt", "metadata", "nextest", "run",
    "test", "tree",
];
const COMPILES: &[&str] = &["bench", "build", "check", "clippy", "run", "test"];
const BUILT_IN: &[&str] = &[
    "add", "bench", "build", "check", "doc", "fetch", "install", "metadata", "publish", "run",
    "test", "tree", "update",
];
pub(super) const OUTPUT_FOLDER: &str = "target";
const MOST_ALIASES: usize = 16;
const TOOLCHAIN_HOST: &str = "static.rust-lang.org";
/// Subcommands that download the project's dependencies.
const BUILDS: &[&str] = &[
    "b", "bench", "build", "c", "check", "clippy", "d", "doc", "expand", "fix", "hack", "insta",
    "llvm-cov", "metadata", "miri", "mutants", "nextest", "package", "r", "run", "rustc",
    "rustdoc", "t", "tarpaulin", "test", "tree", "udeps", "vendor",
];

const CARGO_TEST: Adapter = Adapter {
    filters: &["--bin", "--test", "--example", "--bench", "--skip"],
    switches: &["--lib", "--bins", "--examples", "--benches", "--doc", "--ignored"],
    packages: &["-p", "--package"],
    idle: &["--no-run", "--list"],
    widening: &["--doc", "--ignored", "--include-ignored"],
    build: &[
        "-F", "--features", "--all-features", "--no-default-features", "--profile", "--release",
        "-r", "--target", "-p", "--package", "--workspace", "--all", "--exclude",
        "--manifest-path",
    ],
    operand: |_| Coverage::Filtered,
    ..Adapter::new(Runner::CargoTest, Start::Subcommand(&[&["test", "t"]]), &[])
};

const NEXTEST: Adapter = Adapter {
    runner: Runner::CargoNextest,
    start: Start::Subcommand(&[&["nextest"], &["run", "r"]]),
    filters: &[
        "--bin", "--test", "--example", "--bench", "--skip", "-E", "--filterset", "--filter-expr",
        "--partition",
    ],
    ..CARGO_TEST
};

pub(crate) const CRATES: Registry = Registry {
    key: "crates",
    title: "the crate registry",
    hosts: [
        env!("LOOM_HOST_CRATES_SITE"),
        env!("LOOM_HOST_CRATES_INDEX"),
        env!("LOOM_HOST_CRATES_FILES"),
    ],
};

pub(super) static RUST: Ecosystem = Ecosystem {
    name: "Rust",
    manifests: &["Cargo.toml"],
    extensions: &["rs"],
    nesting: Nesting::Member,
    registry: Some(CRATES),
    install_folders: &[],
    read,
    suite: suite::of,
    recipe: |_, _, _| Err("loom keeps cargo's downloads read-only in `provision`".to_owned()),
    // `cargo add` reads only the index, and the next build downloads the crate.
    adding: |_, _, file| {
        matches!(file, "Cargo.toml" | "Cargo.lock")
            .then(|| "cargo add example && cargo fetch".to_owned())
    },
    adding_in_prose: &["cargo (?:add|install|update)"],
    modes: &[
        watches(&["cargo", "watch"]),
        serves(&["trunk", "serve"]),
        serves(&["mdbook", "serve"]),
        formats(&["cargo", "fmt"], "cargo fmt --check").without(&["--check"]),
        formats(&["rustfmt"], "rustfmt --check").without(&["--check", "--print-config"]),
    ],
};

pub(crate) struct Cargo {
    subcommand: Arg,
    /// Its options on both sides of the subcommand, and the operands between that and `--`.
    options: Options,
    /// What follows `--`, and goes to another program.
    passed: Vec<Arg>,
    /// Whether an alias gave some of its words, which are then placed at the alias.
    is_aliased: bool,
}

struct Rustup(Options);

fn read(invocation: &Invocation, repo: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    match invocation.program()? {
        "cargo" => boxed(Cargo::with_aliases(invocation, repo)?),
        "rustup" => boxed(Rustup(RUSTUP.stopping_at_operand().read(invocation.args()))),
        _ => None,
    }
}

impl Cargo {
    /// An alias may lead to another, but never hides a built-in subcommand.
    fn with_aliases(invocation: &Invocation, repo: &Reader<'_>) -> Option<Self> {
        let mut args = invocation.args().to_vec();
        let mut cargo = Self::read(&args)?;
        for _ in 0..MOST_ALIASES {
            let name = &cargo.subcommand;
            if name.is_any(BUILT_IN) {
                break;
            }
            let config =
                CargoConfig::read(invocation, repo, &cargo.options, invocation.folder.as_deref());
            let Some(words) = config.alias(&name.text) else { break };
            let at = args.iter().position(|it| it.place == name.place && *it.text == *name.text)?;
            args.splice(at..=at, words.into_iter().map(|word| Arg::decoded(word, &name.place)));
            cargo = Self { is_aliased: true, ..Self::read(&args)? };
        }
        Some(cargo)
    }

    /// Nothing without a subcommand.
    fn read(args: &[Arg]) -> Option<Self> {
        let args = &args[usize::from(args.first()?.text.starts_with('+'))..];
        let mut options = GRAMMAR.stopping_at_operand().read(args);
        // `cargo run` hands its program all that follows the first operand.
        let is_run = options.operands.first()?.is_any(&["run", "r"]);
        let grammar = if is_run { GRAMMAR.stopping_at_operand() } else { GRAMMAR };
        let subcommand = options.take_subcommand(grammar)?;
        let passed = options.before_dashes.take().map(|at| options.operands.split_off(at));
        Some(Self { subcommand, options, passed: passed.unwrap_or_default(), is_aliased: false })
    }

    /// The subcommand, by its full name.
    fn name(&self) -> &str {
        match self.subcommand.text.as_str() {
            "b" => "build",
            "c" => "check",
            "d" => "doc",
            "r" => "run",
            "t" => "test",
            name => name,
        }
    }

    fn compilation(&self, cx: &Context<'_>) -> Option<ToolNeed> {
        let options = &self.options;
        let profile = match options.text(&["--profile"]) {
            _ if !COMPILES.contains(&self.name()) => return None,
            Some("dev" | "test") => "debug",
            Some("bench") => "release",
            Some(name) => name,
            None if self.name() == "bench" || options.has(&["-r", "--release"]) => "release",
            None => "debug",
        };
        let project =
            CargoWorkspace::find(cx, options).filter(|it| it.has_remote_dependencies())?;
        let output = project.root.join(OUTPUT_FOLDER).join(profile);
        Some(ToolNeed::Build { output, is_routine: profile == "debug" })
    }

    /// The manifest that it cannot do without.
    fn project(&self, invocation: &Invocation, repo: &Reader<'_>) -> Option<Manifest> {
        NEED_MANIFEST
            .contains(&self.name())
            .then(|| Manifest::of(invocation, &self.options, repo))?
    }

    /// What it needs of the host.
    fn host_needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let (name, options) = (self.name(), &self.options);
        let advisories = match name {
            "audit" if options.has(&["--no-fetch", "-n"]) => Some(".cargo/advisory-db"),
            "deny" if options.has(&["--disable-fetch", "-d"]) => Some(".cargo/advisory-dbs"),
            _ => None,
        };
        let logs_in = matches!(name, "publish" | "owner" | "yank") && !options.has(&["--dry-run"]);
        let installs = name == "install" && !options.has(&["--list"]);
        let has_own_root = options.has(&["--root"])
            || cx.variable("CARGO_INSTALL_ROOT").is_some()
            || has_own_home(cx.invocation);
        let names = options.words().into_iter().filter_map(|it| it.split('@').next());
        needs![
            installs.then(|| Install::providing(names.map(|it| Resource::Tool(it.into())))),
            (installs && !has_own_root).then_some(ToolNeed::Writes(USERS_PROGRAMS)),
            PLUGINS.contains(&name).then(|| ToolNeed::Program(format!("cargo-{name}"))),
            advisories.filter(|_| !options.has(&["--db"])).map(ToolNeed::Advisories),
            logs_in.then_some(ToolNeed::Login("cargo")),
        ]
    }
}

impl CommandLine for Cargo {
    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        if cx.is_query() {
            return Vec::new();
        }
        let climb = self.project(cx.invocation, cx.repo).and_then(|it| it.interference(cx.repo));
        needs![
            downloads(self, cx),
            self.host_needs(cx),
            climb.map(ToolNeed::Climbs),
            self.compilation(cx)
        ]
    }

    fn rejection(&self, _: &Invocation, _: &Reader<'_>) -> Option<Rejection> {
        rejection::of(self).filter(|_| !self.is_aliased)
    }

    fn missing(&self, invocation: &Invocation, repo: &Reader<'_>) -> Option<MissingName> {
        let names_any = self.options.has(&[
            "-p", "--package", "-F", "--features", "--bin", "--test", "--example", "--bench",
        ]);
        let project =
            self.project(invocation, repo).filter(|_| names_any && !invocation.is_opaque())?;
        CargoMembers::around(project, repo).missing(&self.options)
    }

    fn inputs(&self, invocation: &Invocation, repo: &Reader<'_>) -> Vec<Arg> {
        let resolves = self.name() != "fmt" && !self.options.has(&["--no-deps"]);
        let project = self.project(invocation, repo).filter(|_| resolves);
        project.map(|it| CargoMembers::around(it, repo).inputs()).unwrap_or_default()
    }

    fn manifest(&self, invocation: &Invocation) -> Option<ManifestLookup> {
        NEED_MANIFEST.contains(&self.name()).then_some(())?;
        let Some(manifest) = self.options.value(&["--manifest-path"]) else {
            let folder = self.options.folder(&["-C"], invocation)?;
            return Some(ManifestLookup::upwards(folder, RUST.manifests));
        };
        let folder = invocation.resolve(manifest.known()?)?.parent()?.to_path_buf();
        Some(ManifestLookup { folder, names: RUST.manifests, goes_up: false })
    }

    /// Both sides of `--` choose tests.
    fn tests(&self, _: &Invocation) -> Option<TestRun> {
        let adapter = match self.name() {
            "test" => &CARGO_TEST,
            "nextest" => &NEXTEST,
            _ => return None,
        };
        let (own, passed) = (self.options.clone(), GRAMMAR.read(&self.passed));
        let operands = [vec![self.subcommand.clone()], own.operands, passed.operands].concat();
        let flags = [own.flags, passed.flags].concat();
        adapter.run(Options { flags, operands, before_dashes: None })
    }

    fn only_reads(&self) -> bool {
        matches!(self.name(), "check" | "clippy" | "fmt" | "vet")
    }
}

impl CommandLine for Rustup {
    fn behaviour(&self, invocation: &Invocation, _: &Reader<'_>) -> Behaviour {
        let mut options = self.0.clone();
        let mut next = || options.take_subcommand(RUSTUP.stopping_at_operand());
        let runs = next().is_some_and(|it| it.is_any(&["run"])) && next().is_some();
        runs.then(|| Wrapped::new(options.operands, invocation)).into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let fetch = toolchain(&RUSTUP.read(&self.0.operands), cx).filter(|_| !cx.is_query());
        let writes = fetch.is_some()
            && self.0.operand(0) != Some("check")
            && cx.variable("RUSTUP_HOME").is_none();
        needs![fetch, writes.then_some(ToolNeed::Writes(USERS_TOOLCHAINS))]
    }
}

/// Whether cargo keeps its downloads and programs where the command says, and not in `~/.cargo`.
pub(crate) fn has_own_home(invocation: &Invocation) -> bool {
    invocation.environment.get("CARGO_HOME").is_some()
}

/// `cargo add` reads only the index. This downloads what the next build will, after such a `fetch`.
pub(crate) fn download_after(fetch: &Fetch) -> Option<&'static str> {
    (fetch.source == Source::Registry(CRATES) && fetch.purpose == Purpose::Index)
        .then_some("cargo fetch")
}

/// Whether a run with the options `filtered` tests targets that one with `full` leaves out.
pub(super) fn has_further_targets(filtered: &Options, full: &Options) -> bool {
    filtered.has(&["--bench", "--benches", "--example", "--examples"])
        && !full.has(&["--all-targets"])
}

fn downloads(cargo: &Cargo, cx: &Context<'_>) -> Vec<ToolNeed> {
    let (subcommand, options, operands) = (cargo.name(), &cargo.options, &cargo.options.words());
    // An install from elsewhere ignores the project's config.
    let is_foreign = subcommand == "install" && !options.has(&["--path"]);
    let config =
        CargoConfig::read(cx.invocation, cx.repo, options, cx.folder().filter(|_| !is_foreign));

    if let Some(fetch) = advisories(options, subcommand, operands) {
        return needs![fetch];
    }
    let is_shallow = subcommand == "metadata" && options.has(&["--no-deps"]);
    if options.has(&["--offline", "--frozen"]) || config.is_offline(cx) {
        let resolves = subcommand == "fetch" || BUILDS.contains(&subcommand) && !is_shallow;
        let project = resolves.then(|| CargoWorkspace::find(cx, options)).flatten();
        return needs![project.and_then(|it| cached_crates(cx, &config, &it))];
    }
    let registry = |purpose: Purpose| match options.value(&["--index"]) {
        Some(index) => cx.fetch_from(CRATES.only(purpose), Some(Endpoint::of_arg(index))),
        None => config.fetch(cx, options.text(&["--registry"]), purpose),
    };
    let project = || CargoWorkspace::find(cx, options);
    let is_self_contained =
        || options.has(&["--path"]) && project().is_some_and(|it| !it.has_remote_dependencies());

    match subcommand {
        "install" if options.has(&["--list"]) || is_self_contained() => Vec::new(),
        "install" => match options.value(&["--git"]) {
            Some(url) => {
                let fetch = Fetch::from(CRATES).with_address(Address::of_location(&url.text));
                needs![fetch.sometimes(registry(Purpose::IndexAndFiles).hosts)]
            }
            None => needs![registry(Purpose::Everything)],
        },
        "fetch" => fetch_project(cx, options, &config, project()),
        "add" if options.has(&["--path"]) => Vec::new(),
        "add" | "update" | "generate-lockfile" => {
            needs![registry(Purpose::Index), Install::default().changing()]
        }
        "search" | "info" | "publish" => {
            let (fetch, mut further) =
                (registry(Purpose::Index), registry(Purpose::Everything).hosts);
            further.retain(|host| !fetch.hosts.contains(host));
            needs![fetch.sometimes(further)]
        }
        _ if is_shallow => Vec::new(),
        _ if BUILDS.contains(&subcommand) => {
            let Some(project) = project() else { return Vec::new() };
            let is_moved = options.has(&["--target-dir"]) || config.moves_output(cx);
            let compiles = !is_moved && !matches!(subcommand, "metadata" | "tree" | "vendor");
            let folders = compiles.then(|| project.root.join(OUTPUT_FOLDER)).into_iter().collect();
            needs![build(cx, &config, &project), Install { folders, ..Install::default() },]
        }
        _ => Vec::new(),
    }
}

fn build(cx: &Context<'_>, config: &CargoConfig, project: &CargoWorkspace) -> Fetch {
    let cache = Resource::Cache(RUST.at(&project.root));
    let has = |name| cx.folder().is_some_and(|it| cx.repo.nearest_with(it, name).is_some());
    let toolchain = (has("rust-toolchain.toml") || has("rust-toolchain")).then_some(TOOLCHAIN_HOST);
    let fetch = project.fetch(cx, config, Purpose::IndexAndFiles).sometimes(toolchain);
    // Without a lockfile cargo asks the index every time, until some command has written one.
    if project.is_locked || cx.available.has(&cache) {
        fetch.unless_cached(cache)
    } else {
        Fetch { awaits_lockfile: true, ..fetch.filling(cache) }
    }
}

/// An offline build takes its crates from the cache, unless the repository has them.
fn cached_crates(
    cx: &Context<'_>,
    config: &CargoConfig,
    project: &CargoWorkspace,
) -> Option<Installed> {
    let fetch = Some(project.fetch(cx, config, Purpose::IndexAndFiles)).filter(Fetch::is_remote)?;
    let vendor = "commit what `cargo vendor` writes, with the settings that it prints";
    // A config that keeps cargo offline holds for the agent too.
    let hosts = Some(fetch.hosts).filter(|it| !it.is_empty() && !config.is_always_offline());
    let advice = match &hosts {
        Some(hosts) => format!(
            "allow {} so that the agent's build fills the cache, or {vendor}",
            all_of(hosts)
        ),
        None => vendor.to_owned(),
    };
    let project = RUST.at(&project.root);
    let provider = cx.available.provider_of(&Resource::Cache(project.clone()));
    Some(Installed {
        advice: Some(advice),
        agents_hosts: hosts,
        ..Installed::new(project, provider, true)
    })
}

fn fetch_project(
    cx: &Context<'_>,
    options: &Options,
    config: &CargoConfig,
    project: Option<CargoWorkspace>,
) -> Vec<ToolNeed> {
    let whole_registry = config.fetch(cx, None, Purpose::Everything);
    let Some(project) = project else {
        let folder = cx.folder().map(Path::to_path_buf).unwrap_or_default();
        return needs![whole_registry.filling(Resource::Cache(RUST.at(folder)))];
    };
    let fetch = if project.has_remote_dependencies() {
        project.fetch(cx, config, Purpose::Everything)
    } else {
        whole_registry
    };
    let is_frozen = options.has(&["--locked"]);
    let lockfile = (!project.is_locked).then(|| project.root.join("Cargo.lock"));
    let install = Install {
        unfrozen: (!is_frozen && project.is_locked).then_some(Unfrozen::Lacks("--locked")),
        lock: lockfile.map(if is_frozen { Lock::Requires } else { Lock::Creates }),
        ..Install::default()
    };
    needs![fetch.filling(Resource::Cache(RUST.at(project.root))), install]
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
    let address = Address::of_location(options.text(&["--url"]).unwrap_or("https://github.com"));
    fetches.then(|| Fetch::of("the advisory database").with_address(address))
}

fn toolchain(options: &Options, cx: &Context<'_>) -> Option<Fetch> {
    let server = cx
        .endpoint(&["RUSTUP_DIST_SERVER"])
        .map_or(Address::Host(TOOLCHAIN_HOST.into()), |it| it.address);
    let fetch = Fetch::of("a Rust toolchain").with_address(server);
    match options.words()[..] {
        ["update" | "install" | "check", ..] | ["toolchain", "install" | "add", ..] => Some(fetch),
        ["target" | "component", "add", ref names @ ..] => {
            Some(fetch.unless_cached(Resource::Tool(names.join(" "))))
        }
        _ => None,
    }
}
