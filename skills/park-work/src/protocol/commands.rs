//! The exact commands that documents may cite. The gate checks these and `observe` runs them.

use super::repository::Backend;
use super::scalar::{AbsolutePath, WebUrl};

pub(crate) type Argv = Vec<String>;

/// A repository root that every command names, so that none depends on a current directory.
#[derive(Clone, PartialEq)]
pub(crate) struct BoundRoot {
    pub(crate) backend: Backend,
    pub(crate) path: AbsolutePath,
}

impl BoundRoot {
    pub(crate) fn command(&self, args: &[&str]) -> Argv {
        let start = match self.backend {
            Backend::Git => ["git", "-C", self.path.as_str()],
            Backend::Jj => ["jj", "--repository", self.path.as_str()],
        };
        start.iter().chain(args).map(|&word| word.to_owned()).collect()
    }

    fn either(&self, git: &[&str], jj: &[&str]) -> Argv {
        self.command(match self.backend {
            Backend::Git => git,
            Backend::Jj => jj,
        })
    }

    pub(crate) fn show_root(&self) -> Argv {
        self.either(&["rev-parse", "--show-toplevel"], &["root"])
    }

    pub(crate) fn remote(&self) -> Argv {
        self.either(&["remote", "get-url", "origin"], &["git", "remote", "list"])
    }

    pub(crate) fn git_dir(&self) -> Argv {
        self.command(&["rev-parse", "--path-format=absolute", "--git-dir"])
    }

    pub(crate) fn common_dir(&self) -> Argv {
        self.command(&["rev-parse", "--path-format=absolute", "--git-common-dir"])
    }

    pub(crate) fn status(&self) -> Argv {
        self.either(&["status", "--porcelain=v2", "--branch"], &["status"])
    }

    pub(crate) fn conflicts(&self) -> Argv {
        self.either(&["diff", "--name-only", "--diff-filter=U"], &["resolve", "--list"])
    }

    pub(crate) fn head(&self) -> Argv {
        let jj = ["log", "-r", "@", "--no-graph", "-T", r#"change_id ++ "\n""#];
        self.either(&["rev-parse", "HEAD"], &jj)
    }

    /// The commands behind `no_vcs_operation_or_conflict`.
    pub(crate) fn state(&self) -> Vec<Argv> {
        vec![self.status(), self.conflicts()]
    }

    /// The commands that a binding lists.
    pub(crate) fn inspection(&self) -> Vec<Argv> {
        let mut commands = self.state();
        if self.backend == Backend::Git {
            commands.extend([self.git_dir(), self.common_dir()]);
        }
        commands.push(self.head());
        commands
    }

    pub(crate) fn resolve_reference(&self, reference: &str) -> Argv {
        let commit = format!("{reference}^{{commit}}");
        self.either(&["cat-file", "-e", &commit], &["log", "-r", reference, "--no-graph"])
    }

    pub(crate) fn resolve_target(&self, target: &str) -> Argv {
        self.either(&["rev-parse", target], &["log", "-r", target, "--no-graph"])
    }
}

pub(super) fn view_pull_request(url: &WebUrl) -> Argv {
    ["gh", "pr", "view", url.as_str(), "--json", "state,mergedAt,url"].map(String::from).into()
}
