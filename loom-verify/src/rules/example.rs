//! A rule's examples. The manual shows them, and the tests run them.

use std::fmt::Write;

use crate::Target;

type MakeBytes = fn() -> Vec<u8>;
/// Each file's path and text, or each setting's key and value.
type Pairs = &'static [(&'static str, &'static str)];

/// Only the part of a plan that matters. The tests fill in the keys that it leaves out.
#[derive(Clone, Copy)]
pub(super) struct Example {
    /// Keys of the `loom` table.
    pub(super) plan: &'static str,
    /// Keys of one stage.
    pub(super) stage: &'static str,
    /// A whole Markdown file.
    pub(super) document: &'static str,
    /// What cannot be shown as text: a description, and the file's bytes.
    pub(super) bytes: Option<(&'static str, MakeBytes)>,
    pub(super) committed: Pairs,
    pub(super) untracked: Pairs,
    pub(super) git_config: Pairs,
    pub(super) target: Option<Target>,
}

impl Example {
    pub(super) const NONE: Self = Self {
        plan: "",
        stage: "",
        document: "",
        bytes: None,
        committed: &[],
        untracked: &[],
        git_config: &[],
        target: None,
    };

    pub(super) const fn plan(plan: &'static str) -> Self {
        Self { plan, ..Self::NONE }
    }

    pub(super) const fn stage(stage: &'static str) -> Self {
        Self { stage, ..Self::NONE }
    }

    pub(super) const fn document(document: &'static str) -> Self {
        Self { document, ..Self::NONE }
    }

    pub(super) const fn described(description: &'static str, bytes: MakeBytes) -> Self {
        Self { bytes: Some((description, bytes)), ..Self::NONE }
    }

    /// Adds keys of the `loom` table to a stage's example.
    pub(super) const fn in_plan(self, plan: &'static str) -> Self {
        Self { plan, ..self }
    }

    /// Files that are committed. Those that start with `#!` are executable.
    pub(super) const fn with_files(self, committed: Pairs) -> Self {
        Self { committed, ..self }
    }

    pub(super) const fn with_untracked(self, untracked: Pairs) -> Self {
        Self { untracked, ..self }
    }

    pub(super) const fn with_git_config(self, git_config: Pairs) -> Self {
        Self { git_config, ..self }
    }

    pub(super) const fn confined(self) -> Self {
        Self { target: Some(Target::Confined), ..self }
    }

    /// Leaves out the surroundings that `earlier` has shown.
    pub(super) fn markdown(&self, title: &str, earlier: Option<&Self>) -> String {
        let earlier = earlier.unwrap_or(&Self::NONE);
        let mut text = title.to_owned();
        let new_config =
            self.git_config.iter().filter(|setting| !earlier.git_config.contains(setting));
        text.extend(new_config.map(|(key, value)| format!(", with `{key}` set to `{value}`")));
        text.extend(self.target.map(|target| format!(", under the `{target}` target")));
        text.push(':');
        match self.bytes {
            Some((description, _)) => text.extend([" ", description, "\n"]),
            None if self.document.is_empty() => text.push_str(&fenced("yaml", &self.yaml())),
            None => text.push_str(&fenced("markdown", self.document)),
        }
        for (files, shown, state) in [
            (self.committed, earlier.committed, ""),
            (self.untracked, earlier.untracked, ", not committed"),
        ] {
            for (path, content) in files.iter().filter(|file| !shown.contains(file)) {
                // Writing to a string cannot fail.
                let _ = match content.trim() {
                    "" => writeln!(text, "\nWith `{path}`{state}."),
                    content => write!(text, "\nWith `{path}`{state}:{}", fenced("text", content)),
                };
            }
        }
        text
    }

    fn yaml(&self) -> String {
        match (self.plan.trim_end(), self.stage.trim_end()) {
            (only, "") | ("", only) => only.to_owned(),
            (plan, stage) => format!("{plan}\nstages:\n  - {}", stage.replace('\n', "\n    ")),
        }
    }
}

fn fenced(language: &str, content: &str) -> String {
    let fence = if content.contains("```") { "````" } else { "```" };
    format!("\n\n{fence}{language}\n{}\n{fence}\n", content.trim_end())
}
