//! The `go` command.

use std::path::{Path, PathBuf};

use super::{Asset, Fetch, Install, Need, Site, Thaw};
use crate::address::Address;
use crate::registries::{Purpose, Registry};
use crate::shell::Arg;

const CHECKSUM_DATABASE: &str = "sum.golang.org";
const ARCHIVE_REDIRECT: &str = "storage.googleapis.com";
const VALUED: [&str; 8] =
    ["-C", "-o", "-tags", "-ldflags", "-gcflags", "-mod", "-modfile", "-exec"];

/// The main module, and the modules that it must download.
struct Module {
    folder: PathBuf,
    requirements: Vec<String>,
}

/// Go's options have one dash and are never grouped, so the general reader does not fit.
struct CommandLine<'a> {
    options: Vec<(&'a str, &'a str)>,
    operands: Vec<&'a str>,
}

pub(super) fn needs(site: &Site<'_>) -> Vec<Need> {
    if site.program() != "go" || site.is_query() {
        return Vec::new();
    }
    let line = CommandLine::read(site.invocation.args());
    let folder = site.invocation.resolve(line.value("-C").unwrap_or("."));
    let module = folder.as_deref().and_then(|folder| Module::at(site, folder));
    let cache = Asset::Cache(
        Registry::Go,
        module.as_ref().map(|it| it.folder.clone()).or(folder).unwrap_or_default(),
    );
    let requirements = module.as_ref().map(|module| module.requirements.as_slice());
    let of_module = || download(site, requirements.unwrap_or_default());
    let has_requirements = requirements.is_some_and(|modules| !modules.is_empty());
    let changes_module = || Install { thaw: Some(Thaw::ByDesign), ..Install::default() }.into();

    match line.operands[..] {
        ["get", ref modules @ ..] => {
            vec![
                download(site, modules).sometimes([CHECKSUM_DATABASE]).filling(cache).into(),
                changes_module(),
            ]
        }
        ["install" | "run", package, ..] if package.contains('@') => {
            vec![download(site, &[package]).sometimes([CHECKSUM_DATABASE]).into()]
        }
        ["mod", "download"] => vec![of_module().filling(cache).into()],
        ["mod", "download", ref modules @ ..] => {
            vec![download(site, modules).filling(cache).into()]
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
        _ if module.as_ref().is_some_and(|module| module.is_vendored(site, &line)) => Vec::new(),
        ["build" | "test" | "vet" | "run" | "list" | "install", ..] => {
            vec![of_module().unless_cached(cache).into()]
        }
        ["fmt" | "generate", ..] => vec![of_module().soft().into()],
        _ => Vec::new(),
    }
}

/// With no `modules`, the proxy is still asked: the stage may be about to add some.
fn download(site: &Site<'_>, modules: &[impl AsRef<str>]) -> Fetch {
    let patterns = site.variable("GONOPROXY").or(site.variable("GOPRIVATE")).unwrap_or_default();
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
    let fetch = match site.variable("GOPROXY").and_then(|list| list.split([',', '|']).next()) {
        Some("off") => return Registry::Go.into(),
        _ if public.is_empty() && !private.is_empty() => Registry::Go.into(),
        Some("direct") if public.is_empty() => {
            Fetch::from(Registry::Go).with_address(Address::Unknown)
        }
        Some("direct") => from_source(Registry::Go.into(), &public),
        Some(url) => Fetch::from(Registry::Go).with_address(Address::of_url(url)),
        None => site.fetch(Registry::Go, Purpose::Everything),
    };
    let redirects = fetch.hosts.iter().any(|host| Registry::Go.is_public_host(host));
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
                glob::Pattern::new(glob).is_ok_and(|glob| glob.matches(element))
            };
            pattern
                .split('/')
                .all(|glob| elements.next().is_some_and(|element| matches(glob, element)))
        })
}

impl Module {
    fn at(site: &Site<'_>, folder: &Path) -> Option<Self> {
        let folder = site.repo.nearest_with(folder, "go.mod")?;
        let file = site.repo.read(&folder.join("go.mod"))?;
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

    fn is_vendored(&self, site: &Site<'_>, line: &CommandLine<'_>) -> bool {
        let in_flags =
            || site.variable("GOFLAGS")?.split(' ').find_map(|flag| flag.strip_prefix("-mod="));
        match line.value("-mod").or_else(in_flags) {
            Some(mode) => mode == "vendor",
            None => site.repo.is_committed(&self.folder.join("vendor")) == Some(true),
        }
    }
}

impl<'a> CommandLine<'a> {
    fn read(args: &'a [Arg]) -> Self {
        let mut line = Self { options: Vec::new(), operands: Vec::new() };
        let mut words = args.iter().map(|arg| arg.text.as_str());
        while let Some(word) = words.next() {
            match word.split_once('=') {
                _ if !word.starts_with('-') => line.operands.push(word),
                Some(option) => line.options.push(option),
                None if VALUED.contains(&word) => {
                    line.options.extend(words.next().map(|value| (word, value)))
                }
                None => {}
            }
        }
        line
    }

    fn value(&self, option: &str) -> Option<&'a str> {
        self.options.iter().rfind(|(name, _)| *name == option).map(|(_, value)| *value)
    }
}
