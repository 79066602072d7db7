//! How the provision entries change where git looks for hooks.

use std::path::{Path, PathBuf};

use crate::analysis::Run;
use crate::repo::{Checkout, HooksFolder, Reader};
use crate::shell::{Grammar, Invocation};

const GIT: Grammar = Grammar::new(&["-C", "-c"]);

pub(super) fn after_provision(
    folder: HooksFolder,
    provision: &[Run<'_>],
    repo: &Reader<'_>,
) -> HooksFolder {
    let invocations = provision.iter().flat_map(|run| &run.steps).map(|step| &step.invocation);
    invocations.fold(folder, |folder, invocation| {
        let by_husky = set_by_husky(invocation, &folder);
        let is_recreated = folder.is_recreated || by_husky.is_some();
        let setting = by_husky.or_else(|| set_by_git(invocation));
        let moved = setting.and_then(|it| repo.hooks_folder(Checkout::Worktree, Some(&it)));
        HooksFolder { is_recreated, ..moved.unwrap_or(folder) }
    })
}

fn set_by_git(invocation: &Invocation) -> Option<PathBuf> {
    let options = (invocation.program()? == "git").then(|| GIT.read(invocation.args()))?;
    let [subcommand, .., key, value] = options.operands.as_slice() else { return None };
    let is_setting =
        subcommand.known()? == "config" && key.text.eq_ignore_ascii_case("core.hooksPath");
    value.known().filter(|_| is_setting).map(PathBuf::from)
}

/// `husky DIR` points git to `DIR/_`. `husky install DIR` points it to `DIR`, up to version 8.
fn set_by_husky(invocation: &Invocation, current: &HooksFolder) -> Option<PathBuf> {
    let words: Vec<&str> = invocation.args().iter().map(|arg| arg.text.as_str()).collect();
    let launchers = |folder: &str| Path::new(folder).join("_");
    match (invocation.program()?, words.as_slice()) {
        _ if invocation.environment.get("HUSKY") == Some("0") => None,
        ("husky", ["install", rest @ ..]) => {
            let folder = rest.first().copied().unwrap_or(".husky");
            Some(if current.husky_folder().is_some() { launchers(folder) } else { folder.into() })
        }
        // The script that husky's manual suggests for skipping the install in CI.
        ("husky", [] | ["init"]) | ("node", [".husky/install.mjs"]) => Some(launchers(".husky")),
        ("husky", [folder]) if !folder.starts_with('-') => Some(launchers(folder)),
        _ => None,
    }
}
