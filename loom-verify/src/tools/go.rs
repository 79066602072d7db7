//! Go.

use std::path::{Path, PathBuf};

use super::modes::{formats, serves};
use super::packages::Nesting;
use super::test_run::{Adapter, Start};
use super::{
    CommandLine, Context, Coverage, Ecosystem, Fetch, Install, ManifestLookup, Need, Purpose,
    Recipe, Registry, Rejection, Resource, Suite, TestRun, Unfrozen, boxed,
};
use crate::address::Address;
use crate::plan::Runner;
use crate::repo::{Glob, Reader};
use crate::shell::{Arg, Behaviour, Grammar, Invocation, Options, Status};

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
const SUBCOMMANDS: &[&str] = &[
    "bug", "build", "clean", "doc", "env", "fix", "fmt", "generate", "get", "help", "install",
    "list", "mod", "run", "telemetry", "test", "tool", "version", "vet", "work",
];

const MOD_SUBCOMMANDS: &[&str] =
    &["download", "edit", "graph", "help", "init", "tidy", "vendor", "verify", "why"];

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
    nesting: Nesting::Separate,
    registry: Some(GO_PROXY),
    install_folders: &[],
    read,
    suite: |_, _| {
        Some(Suite {
            as_selected: Some(("go.mod", "go test ./...")),
            ..Suite::new(Runner::GoTest, "GOPROXY=off go test ./...", "*_test.go")
        })
    },
    recipe: |repo, project, _| Recipe::locked(repo, project, "go.mod", "go mod download"),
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

struct Go(Options);

/// gofmt and its like, which list what they would change and succeed.
struct Formatter(Options);

/// The main module, and the modules that it must download.
struct Module {
    folder: PathBuf,
    requirements: Vec<String>,
}

fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    match invocation.program()? {
        "go" => boxed(Go(GO_TEST.options(invocation.args()))),
        "gofmt" | "gofumpt" | "goimports" => {
            boxed(Formatter(Grammar::new(&["-r", "-local"]).read(invocation.args())))
        }
        _ => None,
    }
}

impl CommandLine for Formatter {
    fn behaviour(&self, _: &Invocation, _: &Reader<'_>) -> Behaviour {
        (self.0.has(&["-l"]) && !self.0.has(&["-d"])).then_some(Status::PRINTED).into()
    }
}

impl CommandLine for Go {
    fn needs(&self, cx: &Context<'_>) -> Vec<Need> {
        if cx.is_query() { Vec::new() } else { needs(&self.0, cx) }
    }

    fn rejection(&self, invocation: &Invocation, _: &Reader<'_>) -> Option<Rejection> {
        rejection(&self.0, invocation)
    }

    fn manifest(&self, invocation: &Invocation) -> Option<ManifestLookup> {
        let stands_alone = |arg: &Arg| arg.text.ends_with(".go") || arg.text.contains('@');
        let needs_module =
            matches!(self.0.operand(0)?, "build" | "generate" | "list" | "run" | "test" | "vet")
                && !self.0.operands.iter().any(stands_alone);
        ManifestLookup::upwards(invocation, self.0.value(&["-C"]), &["go.mod", "go.work"])
            .filter(|_| needs_module)
    }

    fn tests(&self, _: &Invocation) -> Option<TestRun> {
        GO_TEST.run(self.0.clone())
    }

    fn only_reads(&self) -> bool {
        matches!(self.0.operand(0), Some("fmt" | "vet"))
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

fn needs(options: &Options, cx: &Context<'_>) -> Vec<Need> {
    let folder = cx.invocation.resolve(options.value(&["-C"]).map_or(".", |it| &it.text));
    let module = folder.as_deref().and_then(|folder| Module::at(cx, folder));
    let cache = Resource::Cache(
        GO.at(module.as_ref().map(|it| it.folder.clone()).or(folder).unwrap_or_default()),
    );
    let requirements = module.as_ref().map(|module| module.requirements.as_slice());
    let of_module = || download(cx, requirements.unwrap_or_default());
    let has_requirements = requirements.is_some_and(|modules| !modules.is_empty());
    let changes_module =
        || Install { unfrozen: Some(Unfrozen::ByDesign), ..Install::default() }.into();

    match options.words()[..] {
        ["get", ref modules @ ..] => {
            vec![
                download(cx, modules).sometimes([CHECKSUM_DATABASE]).filling(cache).into(),
                changes_module(),
            ]
        }
        ["install" | "run", package, ..] if package.contains('@') => {
            vec![download(cx, &[package]).sometimes([CHECKSUM_DATABASE]).into()]
        }
        ["mod", "download"] => vec![of_module().filling(cache).into()],
        ["mod", "download", ref modules @ ..] => {
            vec![download(cx, modules).filling(cache).into()]
        }
        _ if !has_requirements => Vec::new(),
        ["mod", "tidy", ..] => {
            vec![
                of_module().sometimes([CHECKSUM_DATABASE]).unless_cached(cache).into(),
                changes_module(),
            ]
        }
        ["mod", "vendor" | "verify" | "graph" | "why", ..] => {
            vec![of_module().unless_cached(cache).into()]
        }
        _ if module.as_ref().is_some_and(|module| module.is_vendored(cx, options)) => Vec::new(),
        ["build" | "test" | "vet" | "run" | "list" | "install", ..] => {
            vec![of_module().unless_cached(cache).into()]
        }
        ["fmt" | "generate", ..] => vec![of_module().soft().into()],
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
        None => cx.fetch(GO_PROXY, Purpose::Everything),
    };
    let redirects = fetch.hosts.iter().any(|host| GO_PROXY.is_public_host(host));
    from_source(fetch, &private).sometimes(redirects.then_some(ARCHIVE_REDIRECT))
}

/// Each pattern is a glob for the leading elements of a module's path.
fn is_private(module: &str, patterns: &str) -> bool {
    patterns
        .split(',')
        .map(|pattern| pattern.trim_end_matches('/'))
        .filter(|it| !it.is_empty())
        .any(|pattern| {
            let mut elements = module.split(['/', '@']);
            let matches = |glob: &str, element: &str| {
                Glob::new(glob).is_some_and(|glob| glob.matches(element))
            };
            pattern
                .split('/')
                .all(|glob| elements.next().is_some_and(|element| matches(glob, element)))
        })
}

impl Module {
    fn at(cx: &Context<'_>, folder: &Path) -> Option<Self> {
        let folder = cx.repo.nearest_with(folder, "go.mod")?;
        let file = cx.repo.read(&folder.join("go.mod"))?;
        let (mut requirements, mut local): (Vec<&str>, Vec<&str>) = (Vec::new(), Vec::new());
        let mut block = None;
        for (line, _) in file.lines() {
            let line = line.split("//").next().unwrap_or_default();
            let words: Vec<&str> = block.into_iter().chain(line.split_whitespace()).collect();
            match words[..] {
                [directive, "("] => block = Some(directive),
                [_, ")"] => block = None,
                ["require", module, _] => requirements.push(module),
                ["replace", module, .., "=>", path] if path.starts_with(['.', '/']) => {
                    local.push(module)
                }
                _ => {}
            }
        }
        let remote = requirements.into_iter().filter(|module| !local.contains(module));
        Some(Self {
            folder: folder.to_path_buf(),
            requirements: remote.map(str::to_owned).collect(),
        })
    }

    fn is_vendored(&self, cx: &Context<'_>, options: &Options) -> bool {
        let in_flags =
            || cx.variable("GOFLAGS")?.split(' ').find_map(|flag| flag.strip_prefix("-mod="));
        match options.value(&["-mod"]).map(|it| it.text.as_str()).or_else(in_flags) {
            Some(mode) => mode == "vendor",
            None => cx.repo.is_committed(&self.folder.join("vendor")) == Some(true),
        }
    }
}

fn rejection(options: &Options, invocation: &Invocation) -> Option<Rejection> {
    let (subcommand, args) = invocation.args().split_first()?;
    match subcommand.known().filter(|word| !word.starts_with('-'))? {
        "mod" => {
            let word = args.first().filter(|word| word.known().is_some())?;
            let is_known = word.is_any(MOD_SUBCOMMANDS) || word.text.starts_with('-');
            (!is_known).then(|| Rejection::no_subcommand("go mod", word, MOD_SUBCOMMANDS))
        }
        "run" if args.is_empty() => {
            Some(Rejection::at(&invocation.place, "`go run` needs a package"))
        }
        "fmt" => args.iter().find(|arg| arg.is_any(&["-l", "-d", "-s", "-w"])).map(|option| {
            Rejection::at(&option.place, format!("`go fmt` has no option `{}`", option.text))
                .advising("it is an option of `gofmt`")
        }),
        "test" => test(options),
        name @ ("build" | "vet" | "install" | "list") => late_option(name, args),
        name if SUBCOMMANDS.contains(&name) => None,
        _ => Some(Rejection::no_subcommand("go", subcommand, SUBCOMMANDS)),
    }
}

fn test(options: &Options) -> Option<Rejection> {
    let is_number =
        |value: &&Arg| value.known().is_some_and(|it| it != "0" && it.parse::<u32>().is_ok());
    let unitless = options.value(&["-timeout"]).filter(is_number).map(|value| {
        Rejection::at(&value.place, "go's `-timeout` needs a unit")
            .meaning(Some(&format!("{}s", value.text)))
    });
    unitless.or_else(|| Rejection::missing_value(options, GRAMMAR))
}

/// Only `go test` reads options after its packages.
fn late_option(name: &str, args: &[Arg]) -> Option<Rejection> {
    let is_package = |index: &usize| {
        let follows_option = args[..*index].last().is_some_and(|it| it.text.starts_with('-'));
        args[*index].text.ends_with("...")
            || (args[*index].text.starts_with('.') && !follows_option)
    };
    let first_package = (0..args.len()).find(is_package)?;
    let option = args[first_package..].iter().find(|arg| arg.text.starts_with('-'))?;
    let reason = format!("`go {name}` reads `{}` as a package, since it follows one", option.text);
    Some(Rejection::at(&option.place, reason).advising("put the options before the packages"))
}
