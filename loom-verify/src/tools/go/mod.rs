//! Go.

mod directives;
mod module;
mod rejection;

use std::path::{Path, PathBuf};

use super::modes::{formats, serves};
use super::packages::{Nesting, own_files, usual_folder};
use super::tasks::range_of;
use super::test_run::{Adapter, Start};
use super::{
    CommandLine, Context, Coverage, Ecosystem, Fetch, Fetcher, Grammar, Install, Installed,
    Interference, ManifestLookup, Options, OutsideWrite, Recipe, Registry, Rejection, Resource,
    Suite, TestRun, ToolNeed, Wanted, boxed,
};
use crate::address::Address;
use crate::plan::Runner;
use crate::repo::{Glob, Reader};
use crate::shell::{Arg, Behaviour, ExitStatus, Invocation, Wrapped};
use directives::PackageList;
use module::{MODULE_FILE, MainModules, WORKSPACE_FILE};

pub(super) const VENDOR_FOLDER: &str = "vendor";
const CHECKSUM_DATABASE: &str = "sum.golang.org";
const UNFORMATTED: &str = "test -z \"$(gofmt -l .)\"";
const ARCHIVE_REDIRECT: &str = "storage.googleapis.com";

const GRAMMAR: Grammar = Grammar::new(&[
    "-C", "-o", "-p", "-tags", "-ldflags", "-gcflags", "-asmflags", "-mod", "-modfile", "-overlay",
    "-pgo", "-pkgdir", "-toolexec", "-buildmode", "-exec", "-run", "-skip", "-fuzz", "-fuzztime",
    "-bench", "-benchtime", "-test.run", "-test.skip", "-test.bench", "-test.benchtime", "-count",
    "-timeout", "-parallel", "-cpu", "-vet", "-vettool", "-coverprofile", "-coverpkg",
    "-covermode", "-coverdir", "-list", "-shuffle",
])
.without_groups();

/// The subcommands that load packages, and so need all that those import and embed.
const BUILDS: &[&str] = &["build", "install", "list", "run", "test", "vet"];
/// What `go tool` runs without a module.
const BUILT_IN_TOOLS: &[&str] = &[
    "addr2line", "asm", "buildid", "cgo", "compile", "covdata", "cover", "dist", "doc", "fix",
    "link", "nm", "objdump", "pack", "pprof", "preprofile", "test2json", "trace", "vet",
];
/// Programs that load the module's packages through go.
const LOADERS: &[&str] = &["golangci-lint", "gotestsum", "govulncheck", "staticcheck"];
/// The others that are known by name when `go run` or `go tool` starts them.
const PROGRAMS: &[&str] = &["gofumpt", "goimports", "lefthook", "task"];
const USERS_PROGRAMS: OutsideWrite = OutsideWrite {
    folder: "~/go/bin",
    advice: "install it on the host before the run, or set `GOBIN` to an ignored folder of the worktree",
};

const GO_TEST: Adapter = Adapter {
    filters: &["-run", "-skip", "-fuzz", "-test.run", "-test.skip"],
    idle: &["-c", "-n", "-list", "-count=0"],
    grammar: GRAMMAR,
    widening: &["-fuzz"],
    operand: |path| {
        if matches!(path, "" | "." | "...") { Coverage::Full } else { Coverage::Filtered }
    },
    ..Adapter::new(Runner::GoTest, Start::TEST, &[])
};

pub(super) const GO_PROXY: Registry = Registry::at("go", "the Go module proxy", "proxy.golang.org");

pub(super) static GO: Ecosystem = Ecosystem {
    name: "Go",
    manifests: &["go.mod", "go.sum"],
    extensions: &["go"],
    nesting: Nesting::Separate,
    registry: Some(GO_PROXY),
    install_folders: &[],
    read,
    suite,
    recipe,
    adding: |_, _, file| {
        matches!(file, "go.mod" | "go.sum").then(|| "go get example.com/module".to_owned())
    },
    // `go get` is English too, so it counts only before a module's path.
    adding_in_prose: &[
        r"go (?:get|install)(?: -[-\w]+)* [-\w]+\.[-.\w]+/[-./@\w]*\w",
        "go (?:get`|mod tidy)",
    ],
    modes: &[
        serves(&["hugo", "server"]),
        formats(&["go", "fmt"], UNFORMATTED),
        formats(&["gofmt"], UNFORMATTED).without(&["-d", "-e"]),
        formats(&["gofumpt"], "test -z \"$(gofumpt -l .)\"").without(&["-d", "-e"]),
        formats(&["goimports"], "test -z \"$(goimports -l .)\"").without(&["-d", "-e"]),
    ],
};

struct Go {
    options: Options,
    /// What `run` or `tool` starts, and the arguments for that.
    program: Vec<Arg>,
    /// After `-C`.
    folder: Option<PathBuf>,
}

/// gofmt and its like, which list what they would change and succeed.
struct Formatter(Options);

fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    match invocation.program()? {
        "go" => boxed(Go::read(invocation)),
        "gofmt" | "gofumpt" | "goimports" => {
            boxed(Formatter(Grammar::new(&["-r", "-local"]).read(invocation.args())))
        }
        name if LOADERS.contains(&name) => boxed(Fetcher(loader)),
        _ => None,
    }
}

fn suite(repo: &Reader<'_>, folder: &Path) -> Option<Suite> {
    let mut sources = own_files(repo, folder, MODULE_FILE);
    sources.retain(|it| it.ends_with(".go") && !it.split('/').any(directives::is_skipped));
    let tests = || sources.iter().copied().filter(|it| it.ends_with("_test.go"));
    let home = usual_folder(tests()).filter(|_| sources.iter().all(|it| it.contains('/')));
    Some(Suite {
        has_tests: tests().next().is_some(),
        as_selected: Some((MODULE_FILE, "go test ./...")),
        ..Suite::new(
            Runner::GoTest,
            "go test ./...",
            &format!("{}*_test.go", home.unwrap_or_default()),
        )
    })
}

fn recipe(repo: &Reader<'_>, project: &Path, _: &Wanted) -> Result<Recipe, String> {
    let locked = |file| Recipe::locked(repo, project, file, "go mod download");
    locked(WORKSPACE_FILE)
        .ok()
        .filter(|it| it.folder == project)
        .map_or_else(|| locked(MODULE_FILE), Ok)
}

impl Go {
    fn read(invocation: &Invocation) -> Self {
        let leading = GRAMMAR.stopping_at_operand();
        let mut options = leading.read(invocation.args());
        let mut program = Vec::new();
        if matches!(options.operand(0), Some("run" | "tool")) {
            let subcommand = options.take_subcommand(leading);
            let first = options.operands.first().cloned();
            program = std::mem::replace(
                &mut options.operands,
                subcommand.into_iter().chain(first).collect(),
            );
        } else {
            options = GO_TEST.options(invocation.args());
        }
        Self { folder: options.folder(&["-C"], invocation), options, program }
    }

    fn main_modules(&self, invocation: &Invocation, repo: &Reader<'_>) -> Option<MainModules> {
        MainModules::of(invocation, self.folder.as_ref()?, repo)
    }

    fn packages<'r>(
        &self,
        invocation: &Invocation,
        repo: &'r Reader<'r>,
    ) -> Option<PackageList<'r>> {
        let (main, words) = (self.main_modules(invocation, repo)?, self.options.words());
        Some(PackageList::new(main, self.folder.as_ref()?, words.get(1..)?, repo))
    }

    /// Whether it works on the packages of a module, and not on loose files or a published version.
    fn needs_module(&self) -> bool {
        let stands_alone = |arg: &Arg| arg.text.ends_with(".go") || arg.text.contains('@');
        self.options.operand(0).is_some_and(|it| it == "generate" || BUILDS.contains(&it))
            && !self.options.operands.iter().any(stands_alone)
    }

    /// What `go install` leaves behind.
    fn installation(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let ["install", ref packages @ ..] = self.options.words()[..] else { return Vec::new() };
        let provides = packages.iter().map(|it| Resource::Tool(program_name(it).to_owned()));
        let is_moved = cx.sets_any(&["GOBIN", "GOPATH"]);
        needs![
            Install::providing(provides),
            (!is_moved).then_some(ToolNeed::Writes(USERS_PROGRAMS))
        ]
    }
}

/// `example.com/lint/v2@v2.1.0` builds `lint`.
fn program_name(package: &str) -> &str {
    let is_major = |name: &&str| name.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok());
    package
        .split('@')
        .next()
        .and_then(|path| path.rsplit('/').find(|it| !is_major(it)))
        .unwrap_or(package)
}

impl CommandLine for Formatter {
    fn behaviour(&self, _: &Invocation, _: &Reader<'_>) -> Behaviour {
        (self.0.has(&["-l"]) && !self.0.has(&["-d"])).then_some(ExitStatus::PRINTED).into()
    }
}

impl CommandLine for Go {
    fn behaviour(&self, invocation: &Invocation, repo: &Reader<'_>) -> Behaviour {
        if self.options.operand(0) == Some("generate") && !self.options.has(&["-n"]) {
            let filter = self.options.value(&["-run"]);
            return self
                .packages(invocation, repo)
                .map(|it| it.generators(invocation, filter))
                .into();
        }
        let known = self.program.split_first().and_then(|(package, args)| {
            let name = program_name(package.text.as_str());
            let is_known = !package.text.starts_with('.')
                && (LOADERS.contains(&name) || PROGRAMS.contains(&name));
            is_known.then(|| [&[package.part(range_of(&package.text, name))], args].concat())
        });
        known
            .map(|argv| Wrapped { folder: self.folder.clone(), ..Wrapped::new(argv, invocation) })
            .into()
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        if cx.is_query() {
            return Vec::new();
        }
        let climbs = self.needs_module() && !self.options.has(&["-m"]);
        let interference =
            self.folder.as_ref().filter(|_| climbs).and_then(|it| interference(it, cx));
        needs![downloads(self, cx), self.installation(cx), interference]
    }

    fn rejection(&self, invocation: &Invocation, _: &Reader<'_>) -> Option<Rejection> {
        rejection::of(&self.options, invocation)
    }

    fn manifest(&self, _: &Invocation) -> Option<ManifestLookup> {
        let folder = self.folder.clone().filter(|_| self.needs_module())?;
        Some(ManifestLookup::upwards(folder, &[MODULE_FILE, WORKSPACE_FILE]))
    }

    fn inputs(&self, invocation: &Invocation, repo: &Reader<'_>) -> Vec<Arg> {
        let subcommand = self
            .options
            .operand(0)
            .filter(|it| BUILDS.contains(it) && !self.options.has(&["-m", "-e"]));
        let embedded =
            |name| Some(self.packages(invocation, repo)?.embedded(matches!(name, "test" | "vet")));
        subcommand.and_then(embedded).unwrap_or_default()
    }

    fn launches(&self) -> bool {
        true
    }

    fn tests(&self, _: &Invocation) -> Option<TestRun> {
        GO_TEST.run(self.options.clone())
    }

    fn only_reads(&self) -> bool {
        matches!(self.options.operand(0), Some("fmt" | "vet"))
    }
}

/// Without `./...`, go tests only the package in the current folder.
pub(crate) fn leaves_out_packages(tests: &TestRun, folder: &Path, repo: &Reader<'_>) -> bool {
    let is_deeper = |path: &str| repo.top().join(path).parent() != Some(folder);
    tests.runner() == Runner::GoTest
        && !tests.options.has(&["-C"])
        && !tests.options.operands.iter().any(|it| it.text.ends_with("..."))
        && repo.committed_files(folder).any(|path| path.ends_with("_test.go") && is_deeper(path))
}

/// A `go.work` at the top of the main checkout governs every worktree that has none of its own.
fn interference(folder: &Path, cx: &Context<'_>) -> Option<ToolNeed> {
    let (repo, file) = (cx.repo, cx.repo.top().join(WORKSPACE_FILE));
    let is_own = |it: PathBuf| {
        repo.is_committed(&it) != Some(false) || cx.available.has(&Resource::File(it))
    };
    let climbs = repo.kind_of(&file).is_file()
        && repo.contains(folder)
        && cx.variable("GOWORK").is_none_or(|it| it == "auto")
        && !repo.upwards(folder).any(|it| is_own(it.join(WORKSPACE_FILE)));
    let advice = "set `GOWORK=off` for the command, or commit `go.work`".to_owned();
    climbs.then(|| ToolNeed::Climbs(Interference { shield: file.clone(), file, advice }))
}

/// A linter needs what `go vet` does, and govulncheck its database as well.
fn loader(cx: &Context<'_>) -> Vec<ToolNeed> {
    let options = cx.options(Grammar::new(&["-db", "-C", "-c", "--config"]).without_groups());
    if options.has(&["-version"])
        || (cx.program() == "golangci-lint" && options.operand(0) != Some("run"))
    {
        return Vec::new();
    }
    let database = (cx.program() == "govulncheck").then(|| {
        let url = options.text(&["-db"]).unwrap_or("https://vuln.go.dev");
        Fetch::of("the vulnerability database").with_address(Address::of_location(url))
    });
    let place = &cx.invocation.place;
    let vet = Invocation {
        argv: vec![Arg::decoded("go", place), Arg::decoded("vet", place)],
        ..cx.invocation.clone()
    };
    needs![Go::read(&vet).needs(cx), database]
}

fn downloads(go: &Go, cx: &Context<'_>) -> Vec<ToolNeed> {
    let (options, main) = (&go.options, go.main_modules(cx.invocation, cx.repo));
    // A download for a workspace serves each of its modules, be it on its own.
    let whole =
        go.folder.as_ref().map(|it| MainModules::at(it, cx.repo).map_or(it.clone(), |it| it.root));
    let project = GO.at(whole.unwrap_or_default());
    let cache = Resource::Cache(project.clone());
    let requirements = main.as_ref().map(MainModules::requirements).unwrap_or_default();
    let of_module = || download(cx, &requirements);
    // With the proxy off, only the user's own cache can stand in for a download.
    let build = || match cx.variable("GOPROXY") {
        Some("off") => {
            Installed::new(project.clone(), cx.available.provider_of(&cache), true).into()
        }
        _ => of_module().unless_cached(cache.clone()).into(),
    };
    let verified = |fetch: Fetch| fetch.sometimes([CHECKSUM_DATABASE]);
    let change = Install::default().changing();

    match options.words()[..] {
        ["get", ref modules @ ..] => needs![verified(download(cx, modules)).filling(cache), change],
        ["install" | "run", package, ..] if package.contains('@') => {
            needs![verified(download(cx, &[package]))]
        }
        ["mod", "download"] => needs![of_module().filling(cache)],
        ["mod", "download", ref modules @ ..] => {
            needs![download(cx, modules).filling(cache)]
        }
        ["work", "init", ..] => {
            let file = go.folder.as_ref().map(|it| Resource::File(it.join(WORKSPACE_FILE)));
            needs![Install::providing(file)]
        }
        _ if requirements.is_empty() => Vec::new(),
        ["mod", "tidy", ..] => needs![verified(of_module()).unless_cached(cache), change],
        ["mod", "vendor" | "verify" | "graph" | "why", ..] | ["work", "sync" | "vendor", ..] => {
            needs![of_module().unless_cached(cache)]
        }
        _ if main.as_ref().is_some_and(|it| is_vendored(&it.root, options, cx)) => Vec::new(),
        ["tool", name] if !BUILT_IN_TOOLS.contains(&name) => vec![build()],
        [name, ..] if BUILDS.contains(&name) => vec![build()],
        ["fmt" | "generate", ..] => needs![of_module().soft()],
        _ => Vec::new(),
    }
}

/// With no `modules`, the proxy is still asked: the stage may be about to add some.
fn download(cx: &Context<'_>, modules: &[impl AsRef<str>]) -> Fetch {
    let patterns = cx.variable("GONOPROXY").or(cx.variable("GOPRIVATE")).unwrap_or_default();
    let (private, public): (Vec<&str>, Vec<&str>) = modules
        .iter()
        .map(AsRef::as_ref)
        .filter(|it| !it.starts_with('.'))
        .partition(|it| is_private(it, patterns));
    let from_source = |fetch: Fetch, modules: &[&str]| {
        modules.iter().fold(fetch, |fetch, module| {
            fetch.with_address(Address::of_url(module.split('@').next().unwrap_or(module)))
        })
    };
    // After a comma, a refused proxy does not fall through to the next.
    let fetch = match cx.variable("GOPROXY").and_then(|list| list.split([',', '|']).next()) {
        Some("off") => return GO_PROXY.into(),
        _ if public.is_empty() && !private.is_empty() => GO_PROXY.into(),
        Some("direct") if public.is_empty() => Fetch::from(GO_PROXY).with_address(Address::Unknown),
        Some("direct") => from_source(GO_PROXY.into(), &public),
        Some(url) => Fetch::from(GO_PROXY).with_address(Address::of_url(url)),
        None => cx.fetch(GO_PROXY),
    };
    let redirects = fetch.hosts.iter().any(|host| GO_PROXY.is_public_host(host));
    from_source(fetch, &private).sometimes(redirects.then_some(ARCHIVE_REDIRECT))
}

/// Each pattern is a glob for the leading elements of a module's path.
fn is_private(module: &str, patterns: &str) -> bool {
    let matches = |glob, element| Glob::new(glob).is_some_and(|glob| glob.matches(element));
    let mut patterns = patterns.split(',').map(|it| it.trim_end_matches('/'));
    patterns.any(|pattern| {
        let mut elements = module.split(['/', '@']);
        !pattern.is_empty()
            && pattern.split('/').all(|glob| elements.next().is_some_and(|it| matches(glob, it)))
    })
}

fn is_vendored(root: &Path, options: &Options, cx: &Context<'_>) -> bool {
    let in_flags =
        || cx.variable("GOFLAGS")?.split(' ').find_map(|flag| flag.strip_prefix("-mod="));
    match options.text(&["-mod"]).or_else(in_flags) {
        Some(mode) => mode == "vendor",
        None => cx.repo.is_committed(&root.join(VENDOR_FOLDER)) == Some(true),
    }
}
