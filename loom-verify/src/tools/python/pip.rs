//! pip and pipx, and the requirements that pip and `uv pip` are asked for.

use std::path::Path;

use super::{PYPI, PYTHON};
use crate::address::Address;
use crate::repo::paths;
use crate::shell::{Arg, Grammar, Options};
use crate::source::Span;
use crate::tools::fetch::Endpoint;
use crate::tools::{CommandLine, Context, Fetch, Install, Need, Purpose, Resource};

const PIP: Grammar = Grammar::new(&[
    "-r", "--requirement", "-c", "--constraint", "-e", "--editable", "-i", "--index-url",
    "--extra-index-url", "-f", "--find-links", "-t", "--target", "-d", "--dest", "-w",
    "--wheel-dir", "--prefix", "--root", "--src", "--python", "--platform", "--python-version",
    "--only-binary", "--no-binary", "--cache-dir", "--log", "--proxy", "--timeout", "--retries",
    "--trusted-host", "--cert", "--progress-bar", "--upgrade-strategy", "-C", "--config-settings",
    "--report", "--group",
]);
const PIPX: Grammar =
    Grammar::new(&["-i", "--index-url", "--spec", "--python", "--pip-args", "--suffix"]);

pub(super) fn pip(cx: &Context<'_>) -> Vec<Need> {
    let options = cx.options(PIP);
    let flag = || options.value(&["-i", "--index-url"]).map(Endpoint::of_arg);
    match options.operand(0) {
        Some(subcommand @ ("install" | "download" | "wheel")) => {
            let requirements = Requirements::read(cx, &options, &options.operands[1..]);
            // A requirements file's index line beats even the flag.
            let fetch = requirements.fetch(
                cx,
                &options,
                index(cx, requirements.index.clone().or_else(flag)),
            );
            let provides =
                if subcommand == "install" { requirements.resources(cx) } else { Vec::new() };
            vec![fetch.into(), Install { provides, ..Install::default() }.into()]
        }
        Some("index") => vec![index(cx, flag()).into()],
        Some("list") if options.has(&["-o", "--outdated"]) => {
            vec![index(cx, flag()).soft().into()]
        }
        _ => Vec::new(),
    }
}

pub(super) struct Pipx;

impl CommandLine for Pipx {
    fn needs(&self, cx: &Context<'_>) -> Vec<Need> {
        pipx(cx)
    }
}

fn pipx(cx: &Context<'_>) -> Vec<Need> {
    let mut options = cx.options(PIPX.stopping_at_operand());
    let subcommand = options.take_subcommand(PIPX.stopping_at_operand());
    let fetches = subcommand
        .is_some_and(|it| it.is_any(&["run", "install", "inject", "upgrade", "reinstall"]));
    let flag = options.value(&["-i", "--index-url"]).map(Endpoint::of_arg);
    (fetches && !options.has(&["--help", "-h"]))
        .then(|| index(cx, flag).into())
        .into_iter()
        .collect()
}

/// A fetch as pip makes it, from `chosen` or else from where pip's variables say.
pub(super) fn index(cx: &Context<'_>, chosen: Option<Endpoint>) -> Fetch {
    if cx.variable_is_on("PIP_NO_INDEX") {
        return PYPI.into();
    }
    let extra =
        cx.variable("PIP_EXTRA_INDEX_URL").unwrap_or_default().split_whitespace().map(Endpoint::of);
    cx.fetch_from(PYPI, chosen.or_else(|| cx.endpoint(&["PIP_INDEX_URL"])), Purpose::Everything)
        .and_from(extra, Purpose::Everything)
}

const DEEPEST_INCLUDE: usize = 4;
const MOST_FILES: usize = 64;

#[derive(Default)]
pub(super) struct Requirements {
    /// Each package, path and `-r` file, as written.
    wanted: Vec<String>,
    /// The index line of a `-r` file.
    pub(super) index: Option<Endpoint>,
    extra_indexes: Vec<Endpoint>,
    /// Git and archive URLs.
    direct: Vec<Endpoint>,
    has_no_index: bool,
    /// Whether everything asked for is at hand, with nothing to build in isolation.
    is_local: bool,
    files_read: usize,
}

impl Requirements {
    pub(super) fn read(cx: &Context<'_>, options: &Options, packages: &[Arg]) -> Self {
        let named = || {
            packages.iter().chain(options.values(&["-e", "--editable"])).map(|it| it.text.as_str())
        };
        let files = || {
            options.values(&["-r", "--requirement", "--requirements"]).map(|it| it.text.as_str())
        };
        let builds_in_place = options.has(&["--no-build-isolation"]);
        let is_at_hand = |it: &str| {
            !it.contains("://")
                && (it.ends_with(".whl") || builds_in_place && it.starts_with(['.', '/']))
        };
        let mut requirements = Self {
            wanted: named().chain(files()).map(str::to_owned).collect(),
            extra_indexes: options.values(&["--extra-index-url"]).map(Endpoint::of_arg).collect(),
            direct: named().filter_map(direct_url).map(Endpoint::of).collect(),
            has_no_index: options.has(&["--no-index"]),
            is_local: named().next().is_some()
                && named().all(is_at_hand)
                && files().next().is_none(),
            ..Self::default()
        };
        for path in files().filter_map(|file| cx.invocation.resolve(file)) {
            requirements.include(cx, &path, DEEPEST_INCLUDE);
        }
        requirements
    }

    /// What the install leaves behind, so that the same install later has nothing to do.
    pub(super) fn resources(&self, cx: &Context<'_>) -> Vec<Resource> {
        let folder = cx.folder().map(Path::to_path_buf).unwrap_or_default();
        self.wanted.iter().map(|it| Resource::Package(PYTHON.at(&folder), it.clone())).collect()
    }

    /// `from_index` is the fetch from the main index, which the tool's own settings choose.
    pub(super) fn fetch(&self, cx: &Context<'_>, options: &Options, from_index: Fetch) -> Fetch {
        let is_forced = options.has(&["-U", "--upgrade", "--force-reinstall", "--reinstall"])
            || self.wanted.iter().any(|it| it.starts_with('.'));
        let is_satisfied = !is_forced
            && !self.wanted.is_empty()
            && self.resources(cx).iter().all(|it| cx.available.has(it));
        if is_satisfied || self.is_local {
            return PYPI.into();
        }
        let indexes = from_index.and_from(self.extra_indexes.iter().cloned(), Purpose::Everything);
        let fetch = if self.has_no_index { PYPI.into() } else { indexes };
        fetch.and_from(self.direct.iter().cloned(), Purpose::Files)
    }

    fn include(&mut self, cx: &Context<'_>, path: &Path, depth: usize) {
        self.files_read += 1;
        let Some(file) = cx.repo.read(path).filter(|_| depth > 0 && self.files_read <= MOST_FILES)
        else {
            return;
        };
        for (line, span) in file.lines() {
            let line = line.split(" #").next().unwrap_or_default().trim_end();
            let (option, value) = line.trim_start().split_once([' ', '=']).unwrap_or((line, ""));
            let end = span.start + line.len();
            let endpoint = |url: &str| Endpoint::at(file.place(Span::new(end - url.len(), end)));
            match (option, value.trim_start()) {
                ("-i" | "--index-url", url) => self.index = Some(endpoint(url)),
                ("--extra-index-url", url) => self.extra_indexes.push(endpoint(url)),
                ("--no-index", _) => self.has_no_index = true,
                ("-r" | "--requirement", other) => {
                    self.include(cx, &paths::join(path.parent().unwrap_or(path), other), depth - 1);
                }
                _ if option.starts_with('#') => {}
                _ => self.direct.extend(
                    direct_url(line)
                        .map(|url| Endpoint { address: Address::of_url(url), ..endpoint(line) }),
                ),
            }
        }
    }
}

/// The URL in `git+https://...`, `name @ https://...` and their like.
fn direct_url(requirement: &str) -> Option<&str> {
    let word = requirement.split_whitespace().find(|word| word.contains("://"))?;
    let scheme = word[..word.find("://")?].rfind(['@', '=']).map_or(0, |at| at + 1);
    Some(&word[scheme..])
}
