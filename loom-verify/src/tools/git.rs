//! git.

use std::path::{Path, PathBuf};

use super::rejection::is_slip;
use super::{
    CommandLine, Context, Fetch, Grammar, HooksSetup, Install, Layer, Options, Recipe, Rejection,
    Resource, ToolNeed, boxed,
};
use crate::address::Address;
use crate::repo::Reader;
use crate::shell::{Arg, Behaviour, ExitStatus, Invocation};
use crate::source::{Place, Span};

const LEADING: Grammar =
    Grammar::new(&["-C", "-c", "--git-dir", "--work-tree", "--namespace"]).stopping_at_operand();
const TRANSFER: Grammar = Grammar::new(&["--depth", "--deepen", "-j", "--jobs", "-o", "-b"]);
const CLONE: Grammar = Grammar::new(&[
    "-b", "--branch", "--depth", "-o", "--origin", "-c", "--config", "--filter", "--reference",
    "-j", "--jobs", "--template", "--shallow-since", "--deepen", "--separate-git-dir", "-u",
    "--upload-pack", "-s", "--strategy", "-X", "--name",
]);

const NEED_NO_REPOSITORY: &[&str] =
    &["apply", "clone", "init", "ls-remote", "merge-file", "version"];
const WRITE_METADATA: &[&str] = &[
    "add", "am", "checkout", "cherry-pick", "commit", "fetch", "merge", "mv", "pull", "rebase",
    "reset", "restore", "revert", "rm", "stash", "submodule", "switch", "update-index", "worktree",
];
const COMMON: &[&str] = &[
    "branch", "checkout", "clone", "commit", "config", "describe", "diff", "grep", "ls-files",
    "ls-tree", "rev-list", "rev-parse", "show", "stash", "status", "submodule",
];

/// The options that subcommands lack, though they look as if they had them.
const LACKING: &[(&[&str], &[&str])] = &[
    (&["status"], &["--exit-code", "--quiet", "-q", "--name-only", "--no-pager"]),
    (&["diff"], &["--porcelain", "--short", "--no-pager"]),
    (&["log", "show"], &["--porcelain", "--no-pager"]),
    (&["ls-files"], &["--name-only", "--quiet", "-q", "--exit-code"]),
];

/// A line of `.gitmodules`.
pub(crate) struct Submodule {
    pub(crate) path: String,
    pub(crate) place: Place,
}

pub(crate) struct GitCommand {
    subcommand: Arg,
    /// The subcommand's own options and operands.
    options: Options,
    /// Whether an option sends it to some other repository.
    is_elsewhere: bool,
}

pub(super) fn read(invocation: &Invocation, _: &Reader<'_>) -> Option<Box<dyn CommandLine>> {
    let args = (invocation.program()? == "git").then(|| invocation.args())?;
    let leading = LEADING.read(args);
    let (subcommand, rest) = leading.operands.split_first()?;
    let grammar = match subcommand.text.as_str() {
        "clone" => CLONE,
        "fetch" | "pull" | "push" | "ls-remote" | "submodule" => TRANSFER,
        _ => Grammar::new(&[]),
    };
    boxed(GitCommand {
        subcommand: subcommand.clone(),
        options: grammar.read(rest),
        is_elsewhere: leading.has(&["-C", "--git-dir"]),
    })
}

impl GitCommand {
    pub(crate) fn name(&self) -> &str {
        &self.subcommand.text
    }

    /// How it uses the worktree's own repository. A folder that is not committed may be a clone.
    fn use_of_repository(&self, cx: &Context<'_>) -> Option<ToolNeed> {
        let (name, options) = (self.name(), &self.options);
        let stands_alone = self.is_elsewhere
            || NEED_NO_REPOSITORY.contains(&name)
            || cx.variable("GIT_DIR").is_some()
            || options.has(&["--no-index", "--global", "--system", "--file"]);
        let only_looks = options.has(&["--dry-run", "--list", "--get"])
            || matches!(options.operand(0), Some("list" | "show" | "status"));
        let writes = WRITE_METADATA.contains(&name)
            && !only_looks
            && cx.variable("GIT_INDEX_FILE").is_none();
        (!stands_alone && cx.repo.is_committed(cx.folder()?) != Some(false))
            .then_some(ToolNeed::Repository { writes })
    }

    fn status(&self) -> Option<ExitStatus> {
        let options = &self.options;
        match self.name() {
            "status" => Some(ExitStatus::PRINTED),
            "diff" if !options.has(&["--exit-code", "--quiet", "--check", "--no-index"]) => {
                Some(ExitStatus::Printed("add `--exit-code`, which fails on a difference"))
            }
            "ls-files" if !options.has(&["--error-unmatch"]) => {
                Some(ExitStatus::Printed("add `--error-unmatch`, or test what it prints"))
            }
            "rev-parse" if options.has(&["--show-toplevel"]) => Some(ExitStatus::Likely),
            _ => None,
        }
    }

    fn output(&self, repo: &Reader<'_>) -> Option<PathBuf> {
        match (self.name(), self.options.flags.last()?.name.as_str()) {
            ("rev-parse", "--show-toplevel") => Some(repo.top().to_path_buf()),
            ("rev-parse", "--git-common-dir") => repo.common_git_folder().map(Path::to_path_buf),
            _ => None,
        }
    }

    /// The folders of the submodules that it checks out.
    fn checkouts(&self, cx: &Context<'_>, named: &[&str]) -> Install {
        let is_named = |it: &Submodule| {
            named.is_empty() || named.iter().any(|name| Path::new(&it.path).starts_with(name))
        };
        let folders =
            submodules(cx.repo).into_iter().filter(is_named).map(|it| cx.repo.top().join(it.path));
        Install::providing(folders.map(Resource::File))
    }
}

impl CommandLine for GitCommand {
    fn behaviour(&self, _: &Invocation, repo: &Reader<'_>) -> Behaviour {
        Behaviour { output: self.output(repo), ..self.status().into() }
    }

    fn needs(&self, cx: &Context<'_>) -> Vec<ToolNeed> {
        if cx.is_query() {
            return Vec::new();
        }
        let further = match (self.name(), &self.options.words()[..]) {
            ("push", _) if !self.options.has(&["--dry-run"]) => Some(ToolNeed::Login("git")),
            ("submodule", ["update", named @ ..]) => Some(self.checkouts(cx, named).into()),
            ("config", [.., key, path])
                if key.eq_ignore_ascii_case("core.hooksPath") && !path.contains(Arg::UNKNOWN) =>
            {
                Some(ToolNeed::Hooks(HooksSetup::Path(path.into())))
            }
            _ => None,
        };
        needs![fetch(self, cx), further, self.use_of_repository(cx)]
    }

    fn rejection(&self, invocation: &Invocation, _: &Reader<'_>) -> Option<Rejection> {
        let subcommand = &self.subcommand;
        let name = subcommand.known()?;
        if is_slip(name, COMMON) && !name.ends_with(|last: char| last.is_ascii_digit()) {
            return Some(Rejection::no_subcommand("git", subcommand, COMMON));
        }
        let (_, lacking) = LACKING.iter().find(|(names, _)| names.contains(&name))?;
        let mut options = invocation
            .args()
            .iter()
            .skip_while(|arg| arg.place != subcommand.place)
            .take_while(|arg| arg.text.as_str() != "--");
        let option = options.find(|arg| arg.is_any(lacking))?;
        let rejection =
            Rejection::at(&option.place, format!("`git {name}` has no option `{}`", option.text));
        Some(match (name, option.text.as_str()) {
            (_, "--no-pager") => rejection.advising("put it before the subcommand"),
            ("status", _) => {
                rejection.advising("test for changes with `test -z \"$(git status --porcelain)\"`")
            }
            _ => rejection,
        })
    }

    fn only_reads(&self) -> bool {
        matches!(self.name(), "diff" | "grep" | "log" | "ls-files" | "rev-parse" | "status")
    }
}

pub(crate) fn submodules(repo: &Reader<'_>) -> Vec<Submodule> {
    let paths = gitmodules(repo, "path").into_iter();
    paths.map(|(path, place)| Submodule { path, place }).collect()
}

/// What checks out every submodule.
pub(crate) fn submodules_recipe(repo: &Reader<'_>) -> Recipe {
    Recipe {
        layer: Layer::Sources,
        ..Recipe::new(repo.top(), "git submodule update --init --recursive")
    }
}

/// Each value of `key` in `.gitmodules`, with its line.
fn gitmodules(repo: &Reader<'_>, key: &str) -> Vec<(String, Place)> {
    let Some(file) = repo.read(&repo.top().join(".gitmodules")) else { return Vec::new() };
    let value = |(line, span): (&str, Span)| {
        let (_, value) = line.split_once('=').filter(|(name, _)| name.trim() == key)?;
        Some((value.trim().trim_matches('"').to_owned(), file.place(span)))
    };
    file.lines().filter_map(value).collect()
}

fn fetch(git: &GitCommand, cx: &Context<'_>) -> Option<Fetch> {
    let (fetch, words) = (Fetch::of("from a git remote"), git.options.words());
    // A relative URL starts from the repository's own remote.
    let of_submodule = |(url, _): (String, Place)| match url.starts_with("..") {
        true => remote_address(cx, "origin"),
        false => Address::of_location(&url),
    };
    let addresses = match (git.name(), &words[..]) {
        ("clone", []) => return Some(fetch.with_address(Address::Unknown)),
        (name @ ("clone" | "ls-remote"), [url, ..]) if name == "clone" || url.contains("://") => {
            return Some(fetch.with_address(Address::of_location(url)));
        }
        ("fetch" | "pull" | "push" | "ls-remote", _) => {
            vec![remote_address(cx, words.first().unwrap_or(&"origin"))]
        }
        ("submodule", ["add", url, ..]) => vec![Address::of_location(url)],
        ("submodule", ["update", ..]) => {
            gitmodules(cx.repo, "url").into_iter().map(of_submodule).collect()
        }
        _ => return None,
    };
    Some(addresses.into_iter().fold(fetch, Fetch::with_address).doubtful())
}

fn remote_address(cx: &Context<'_>, remote: &str) -> Address {
    if remote.contains([':', '/']) || remote.starts_with('.') {
        return Address::of_location(remote);
    }
    cx.repo.remote_url(remote).map_or(Address::Unknown, |url| Address::of_location(&url))
}
