//! pip and pipx, and what pip and `uv pip` are asked to install.

use std::path::PathBuf;
use std::sync::Arc;

use super::pyproject::Pyproject;
use super::requirements::{RequirementsFile, direct_url, extras_of, name_of};
use super::venv::Venv;
use super::{PYPI, build_litter, is_module};
use crate::shell::Arg;
use crate::tools::fetch::Endpoint;
use crate::tools::{
    CommandLine, Context, Fetch, Grammar, Install, Options, OutsideWrite, Part, Purpose, Resource,
    ToolNeed,
};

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

pub(super) const HOST_INSTALL: OutsideWrite = OutsideWrite {
    folder: "site-packages",
    advice: "install into the worktree: `python3 -m venv .venv && .venv/bin/pip install ...`",
};

pub(super) fn pip(cx: &Context<'_>) -> Vec<ToolNeed> {
    let options = cx.options(PIP);
    let flag = || options.value(&["-i", "--index-url"]).map(Endpoint::of_arg);
    match options.operand(0) {
        Some(subcommand @ ("install" | "download" | "wheel")) => {
            let request = Request::read(cx, &options, &options.operands[1..], &[]);
            let chosen = options
                .value(&["--python"])
                .and_then(Arg::known)
                .and_then(|it| Venv::named(cx, it));
            let venv = chosen.or_else(|| Venv::around(cx));
            let is_on_host = venv.is_none()
                && is_hosts(cx)
                && !options.has(&["--python", "-t", "--target", "--prefix", "--root"]);
            let venv = venv.unwrap_or_else(|| Venv::host(cx));
            // A requirements file's index line beats even the flag.
            let fetch = request.fetch(&venv, index(cx, request.index().or_else(flag)));
            if subcommand != "install" || options.has(&["--dry-run"]) {
                return needs![fetch];
            }
            let write = (is_on_host && cx.is_provision).then_some(ToolNeed::Writes(HOST_INSTALL));
            needs![fetch, request.install(&venv), write]
        }
        Some("index") => needs![index(cx, flag())],
        Some("list") if options.has(&["-o", "--outdated"]) => {
            needs![index(cx, flag()).soft()]
        }
        _ => Vec::new(),
    }
}

/// Whether nothing suggests that a pip outside the project's environments belongs to some other one.
fn is_hosts(cx: &Context<'_>) -> bool {
    let is_launched = cx.wrapper.is_some_and(|it| it.launches()) && !is_module(cx);
    super::command_word(cx)
        .known()
        .is_some_and(|word| !word.contains('/') || word.starts_with("/usr/"))
        && !is_launched
        && !cx.sets_any(&["PATH", "PIP_TARGET", "PIP_PREFIX", "PYTHONUSERBASE"])
}

pub(super) struct Pipx;

impl CommandLine for Pipx {
    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        let mut options = cx.options(PIPX.stopping_at_operand());
        let subcommand = options.take_subcommand(PIPX.stopping_at_operand());
        let fetch = index(cx, options.value(&["-i", "--index-url"]).map(Endpoint::of_arg));
        match subcommand.as_ref().and_then(Arg::known) {
            _ if options.has(&["--help", "-h"]) => Vec::new(),
            Some("install") => {
                super::tool_install(cx, fetch, options.operands.first(), "PIPX_HOME")
            }
            Some("run" | "inject" | "upgrade" | "reinstall") => needs![fetch],
            _ => Vec::new(),
        }
    }
}

/// A fetch as pip makes it, from `chosen` or else from where pip's variables say.
pub(super) fn index(cx: &Context<'_>, chosen: Option<Endpoint>) -> Fetch {
    if cx.variable_is_on("PIP_NO_INDEX") {
        return PYPI.into();
    }
    let extra =
        cx.variable("PIP_EXTRA_INDEX_URL").unwrap_or_default().split_whitespace().map(Endpoint::of);
    cx.fetch_from(PYPI, chosen.or_else(|| cx.endpoint(&["PIP_INDEX_URL"]))).and_from(extra)
}

/// What one command asks for.
pub(super) struct Request<'a> {
    cx: &'a Context<'a>,
    options: &'a Options,
    /// Each package, path and URL on the command line.
    named: Vec<&'a str>,
    /// The `-r` files, with those that they include.
    files: Vec<Arc<RequirementsFile>>,
    /// Whether it has no file or word that could not be read.
    is_known: bool,
}

impl<'a> Request<'a> {
    /// `files` are given as operands, as `uv pip sync` takes them.
    pub(super) fn read(
        cx: &'a Context<'a>,
        options: &'a Options,
        packages: &'a [Arg],
        files: &[Arg],
    ) -> Self {
        let named = packages.iter().chain(options.values(&["-e", "--editable"]));
        let named: Vec<&str> = named.map(|it| it.text.as_str()).collect();
        let files = options.values(&["-r", "--requirement", "--requirements"]).chain(files);
        let paths: Vec<PathBuf> =
            files.map(|it| cx.invocation.resolve(&it.text).unwrap_or_default()).collect();
        // `uv pip` takes a manifest in place of a list.
        let (manifests, paths): (Vec<PathBuf>, Vec<PathBuf>) =
            paths.into_iter().partition(|it| it.ends_with("pyproject.toml"));
        let (files, is_whole) = RequirementsFile::with_included(cx.repo, paths);
        let is_known =
            is_whole && manifests.is_empty() && !named.iter().any(|it| it.contains(Arg::UNKNOWN));
        Self { cx, options, named, files, is_known }
    }

    /// The index line of a `-r` file.
    pub(super) fn index(&self) -> Option<Endpoint> {
        self.files.iter().find_map(|file| file.index.clone())
    }

    /// `from_index` is the fetch from the main index, which the tool's own settings choose.
    pub(super) fn fetch(&self, venv: &Venv<'_>, from_index: Fetch) -> Fetch {
        if self.is_satisfied(venv) || self.is_at_hand() {
            return PYPI.into();
        }
        let extra = self.options.values(&["--extra-index-url"]).map(Endpoint::of_arg);
        let extra = extra.chain(self.files.iter().flat_map(|it| it.extra_indexes.clone()));
        let has_no_index =
            self.options.has(&["--no-index"]) || self.files.iter().any(|it| it.has_no_index);
        let fetch = if has_no_index { PYPI.into() } else { from_index.and_from(extra) };
        let direct = self.named.iter().copied().filter_map(direct_url).map(Endpoint::of);
        let direct = direct.chain(self.files.iter().flat_map(|it| it.direct.clone()));
        Fetch { purpose: Purpose::Files, ..fetch }.and_from(direct)
    }

    pub(super) fn install(&self, venv: &Venv<'_>) -> Install {
        let in_files = self.files.iter().flat_map(|file| &file.requirements).map(String::as_str);
        let mut install = Install { provides: self.as_written(venv), ..Install::default() };
        let (mut parts, mut is_known) = (self.groups(), self.is_known);
        for requirement in self.named.iter().copied().chain(in_files) {
            let path = requirement.split(['[', ' ', ';']).next().unwrap_or_default();
            let folder = self.cx.invocation.resolve(path).filter(|_| !requirement.contains("://"));
            match (name_of(requirement), folder) {
                (Some(name), _) => install.provides.push(venv.package(&name)),
                (None, Some(folder)) if !path.ends_with(".whl") => {
                    let project = Pyproject::at(self.cx.repo, &folder).filter(|it| it.is_static());
                    is_known &= project.is_some();
                    parts.push(Part::Package(folder));
                    if let Some(project) = project {
                        install.folders.extend(build_litter(self.cx.repo, &project));
                        parts.extend(self.lists_of(&project, requirement));
                    }
                }
                _ => is_known = false,
            }
        }
        install.provides.extend(venv.with(parts));
        install.provides.extend((!is_known).then(|| venv.anything()));
        install
    }

    /// The lists that installing the local `project` as `requirement` takes in.
    fn lists_of(&self, project: &Pyproject, requirement: &str) -> Vec<Part> {
        if self.options.has(&["--no-deps"]) {
            return Vec::new();
        }
        let extras = extras_of(requirement).chain(self.options.texts(&["--extra"]));
        let mut parts: Vec<Part> = extras.map(|it| project.extra(it)).collect();
        let all = project
            .lists
            .iter()
            .map(|it| it.part.clone())
            .filter(|it| matches!(it, Part::Extra(..)));
        parts.extend(all.filter(|_| self.options.has(&["--all-extras"])));
        parts.push(Part::Dependencies(project.folder.clone()));
        project.with_included(parts)
    }

    /// `--group NAME`, or `--group MANIFEST:NAME`.
    fn groups(&self) -> Vec<Part> {
        let group = |arg: &Arg| {
            let (manifest, name) =
                arg.text.rsplit_once(':').unwrap_or(("pyproject.toml", &arg.text));
            let project =
                self.cx.repo.parsed::<Pyproject>(&self.cx.invocation.resolve(manifest)?)?;
            Some(project.with_included(vec![project.group(name)]))
        };
        self.options.values(&["--group"]).filter_map(group).flatten().collect()
    }

    /// After these, the same command has nothing to do.
    fn as_written(&self, venv: &Venv<'_>) -> Vec<Resource> {
        let files = self.files.iter().map(|it| venv.part(Part::Requirements(it.path.clone())));
        self.named.iter().map(|it| venv.package(it)).chain(files).collect()
    }

    fn is_satisfied(&self, venv: &Venv<'_>) -> bool {
        let is_forced =
            self.options.has(&["-U", "--upgrade", "--force-reinstall", "--reinstall", "--group"])
                || self.named.iter().any(|it| it.starts_with('.'));
        let wanted = self.as_written(venv);
        !is_forced
            && self.is_known
            && !wanted.is_empty()
            && wanted.iter().all(|it| self.cx.available.has(it))
    }

    /// Whether everything asked for is local, with nothing to build in isolation.
    fn is_at_hand(&self) -> bool {
        let builds_in_place = self.options.has(&["--no-build-isolation"]);
        let is_local = |it: &&str| {
            !it.contains("://")
                && (it.ends_with(".whl") || builds_in_place && it.starts_with(['.', '/']))
        };
        !self.named.is_empty()
            && self.named.iter().all(is_local)
            && self.files.is_empty()
            && self.is_known
    }
}
