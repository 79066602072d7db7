use std::path::{Path, PathBuf};

use super::StageHook;
use crate::repo::{Hook, HookState, HooksFolder, Repo};
use crate::shell::HookScript;
use crate::source::Place;

/// A commit hook that does not do in a stage what it does for its author.
pub(crate) struct HookFault {
    pub(crate) hook: StageHook,
    pub(crate) kind: HookFaultKind,
    /// The line of the hook that shows it.
    pub(crate) place: Place,
}

pub(crate) enum HookFaultKind {
    /// A worktree lacks this folder, or the hook in it, and commits without the hook.
    Skipped(HooksFolder),
    /// A worktree lacks this file, which the hook sources, and cannot commit.
    LacksHelper(PathBuf),
    /// The `#!` line ends in CRLF, and git cannot start the hook.
    CarriageReturn,
}

pub(super) fn find(
    hook: &Hook,
    script: &HookScript,
    folder: &HooksFolder,
    repo: &Repo,
) -> Option<(HookFaultKind, Place)> {
    let (first_line, span) = script.file.lines().next()?;
    let is_lacking = |helper: &Path| {
        folder.is_per_worktree && !folder.is_recreated && repo.is_committed(helper) == Some(false)
    };
    let has_return =
        first_line.starts_with("#!") && script.file.text()[span.end..].starts_with('\r');
    match &script.husky_helper {
        _ if hook.state == HookState::Absent => {
            Some((HookFaultKind::Skipped(folder.clone()), script.file.place(span)))
        }
        _ if hook.state != HookState::Runs => None,
        // Only bash carries on after a `.` that fails.
        Some((line, helper)) if is_lacking(helper) && !first_line.contains("bash") => {
            Some((HookFaultKind::LacksHelper(helper.clone()), line.clone()))
        }
        _ if has_return && folder.husky_folder().is_none() => {
            Some((HookFaultKind::CarriageReturn, script.file.place(span)))
        }
        _ => None,
    }
}
