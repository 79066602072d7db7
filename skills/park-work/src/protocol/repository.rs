//! Which repository a document speaks of, and where it stood.

use serde::Serialize;

use super::commands::BoundRoot;
use super::macros::keywords;
use super::scalar::{AbsolutePath, Text, is_space};
use crate::json::{FromJson, Node, Result};

keywords! {
    /// A version control system.
    Backend { Git = "git", Jj = "jj" }
}

impl Backend {
    /// Whether `name` can only be read as a branch, never as an option or a revision expression.
    pub(crate) fn is_plain_name(self, name: &str) -> bool {
        match self {
            Self::Git => {
                !matches!(name, "@" | "HEAD" | "FETCH_HEAD" | "ORIG_HEAD")
                    && !name.starts_with('-')
                    && !name.contains("..")
                    && !name.contains("@{")
                    && !name.contains(|c: char| c.is_control() || r" ~^:?*[\".contains(c))
            }
            // `-`, `+` and `.` are operators in jj, except between two parts of a name.
            Self::Jj => {
                let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '/';
                name.starts_with(is_word)
                    && name.ends_with(is_word)
                    && !name.contains("..")
                    && name.chars().all(|c| is_word(c) || "-+.".contains(c))
            }
        }
    }
}

#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct Repository {
    pub(crate) path: AbsolutePath,
    pub(crate) vcs: Backend,
    branch: Text,
    pub(crate) head: Text,
}

impl Repository {
    pub(crate) fn root(&self) -> BoundRoot {
        BoundRoot { backend: self.vcs, path: self.path.clone() }
    }
}

impl FromJson for Repository {
    fn from_json(node: &Node<'_>) -> Result<Self> {
        node.object(|fields| {
            let vcs = fields.read("vcs")?;
            let head = fields.node("head")?;
            let id = head.str()?;
            match vcs {
                Backend::Git => {
                    head.require(is_commit_id(id), "must be 40 or 64 lower-case hex digits")?;
                }
                Backend::Jj => head.require(
                    id.chars().count() >= 8 && !id.contains(is_space),
                    "must be 8 or more characters with no whitespace",
                )?,
            }
            let (path, branch) = (fields.read("path")?, fields.read("branch")?);
            Ok(Self { path, vcs, branch, head: head.read()? })
        })
    }
}

/// A full SHA-1 or SHA-256 object name.
pub(crate) fn is_commit_id(id: &str) -> bool {
    matches!(id.len(), 40 | 64) && id.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'))
}

/// A full jj change ID: hex, spelled with the letters `k` to `z`.
pub(crate) fn is_change_id(id: &str) -> bool {
    id.len() == 32 && id.chars().all(|c| matches!(c, 'k'..='z'))
}

#[cfg(test)]
mod tests {
    use super::Backend::{Git, Jj};

    #[test]
    fn plain_names_depend_on_the_backend() {
        for (name, in_git, in_jj) in [
            ("fix/glaze-1.2+é", true, true),
            ("main-", true, false),
            ("main@origin", true, false),
            ("a|b", true, false),
            ("HEAD", false, true),
            ("@", false, false),
            ("-r", false, false),
            ("a..b", false, false),
            ("main@{1}", false, false),
            (":/fix", false, false),
        ] {
            assert_eq!(
                (Git.is_plain_name(name), Jj.is_plain_name(name)),
                (in_git, in_jj),
                "{name}"
            );
        }
    }
}
