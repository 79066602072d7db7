//! The event that Claude Code and Codex send after a tool has run.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::Deserialize;

pub(super) const POST_TOOL_USE: &str = "PostToolUse";

/// What was written is skipped unread: an edit holds only a fragment, so the disk is asked.
#[derive(Deserialize)]
pub(super) struct Event {
    hook_event_name: Option<String>,
    pub(super) cwd: Option<PathBuf>,
    #[serde(default)]
    tool_name: String,
    #[serde(default)]
    tool_input: ToolInput,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolInput {
    file_path: Option<PathBuf>,
    /// For `apply_patch`, the patch.
    command: String,
}

impl Event {
    /// Each once.
    pub(super) fn written_files(&self) -> Vec<PathBuf> {
        if self.hook_event_name.as_ref().is_some_and(|name| name != POST_TOOL_USE) {
            return Vec::new();
        }
        let paths = match self.tool_name.as_str() {
            "Write" | "Edit" | "MultiEdit" => Vec::from_iter(self.tool_input.file_path.clone()),
            "apply_patch" => patched_files(&self.tool_input.command),
            _ => Vec::new(),
        };
        let (cwd, mut seen) = (self.cwd.clone().unwrap_or_default(), HashSet::new());
        paths.iter().map(|path| cwd.join(path)).filter(|path| seen.insert(path.clone())).collect()
    }
}

/// A patch's content lines start with `+`, `-` or a space, so none can pass for a header.
fn patched_files(patch: &str) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for (action, path) in patch.lines().filter_map(|it| it.strip_prefix("*** ")?.split_once(": ")) {
        match action {
            "Add File" | "Update File" => paths.push(path.trim().into()),
            "Move to" => {
                paths.pop();
                paths.push(path.trim().into());
            }
            _ => {}
        }
    }
    paths
}
