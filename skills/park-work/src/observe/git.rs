//! Reads a git checkout.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use super::files::{Files, Index, is_on_disk};
use super::finding::Finding;
use super::process::{Process, Read, records};
use super::vcs::{Head, Vcs};
use crate::protocol::commands::BoundRoot;

/// Asked of git, since a reftable repository keeps some of them outside the file system.
const OPERATION_REFS: [(&str, &str); 3] =
    [("MERGE_HEAD", "merge"), ("CHERRY_PICK_HEAD", "cherry-pick"), ("REVERT_HEAD", "revert")];

const OPERATION_FILES: [(&str, &str); 4] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply/rebasing", "rebase"),
    ("rebase-apply/applying", "am"),
    ("BISECT_LOG", "bisect"),
];

pub(super) struct Git<'a>(pub(super) &'a BoundRoot);

impl Git<'_> {
    fn git(&self, args: &[&str]) -> Process {
        Process::new(self.0.command(args))
    }

    fn verify(&self, revision: &str) -> Read<Option<String>> {
        self.git(&["rev-parse", "--quiet", "--verify", revision]).stdout_unless(1)
    }

    /// Edits to files marked `assume-unchanged` or `skip-worktree`, which `git status` omits.
    fn overlooked_edits(&self, git_dir: &str) -> Read<Vec<String>> {
        let listing = self.git(&["ls-files", "-v", "-z"]).stdout()?;
        let mut overlooked = BTreeSet::new();
        for (tag, path) in records(&listing).filter_map(|record| record.split_once(' ')) {
            // A sparse checkout leaves `skip-worktree` files out on purpose.
            if tag == "h" || matches!(tag, "S" | "s") && is_on_disk(&self.folder().join(path))? {
                overlooked.insert(path);
            }
        }
        if overlooked.is_empty() {
            return Ok(Vec::new());
        }
        let mut edits = Index::scratch(&self.0.path, git_dir, "HEAD")?.edited()?;
        edits.retain(|path| overlooked.contains(path.as_str()));
        Ok(edits)
    }

    /// An upstream may be another local branch, or may have been deleted from the remote.
    fn has_upstream(&self, branch: &str) -> Read<bool> {
        let reference = format!("refs/heads/{branch}");
        let upstream = self.git(&["for-each-ref", "--format=%(upstream)", &reference]).stdout()?;
        Ok(upstream.starts_with("refs/remotes/") && self.verify(&upstream)?.is_some())
    }
}

impl Vcs for Git<'_> {
    fn root(&self) -> &BoundRoot {
        self.0
    }

    fn head(&self) -> Read<Option<Head>> {
        let Some(id) = self.verify("HEAD")? else { return Ok(None) };
        let reference = self.git(&["symbolic-ref", "--quiet", "HEAD"]).stdout_unless(1)?;
        let branch = reference.as_deref().and_then(|name| name.strip_prefix("refs/heads/"));
        Ok(Some(Head { id, branch: branch.map(str::to_owned) }))
    }

    fn commit(&self) -> Read<Option<String>> {
        self.verify("HEAD")
    }

    fn git_dir(&self) -> Read<String> {
        Process::new(self.0.git_dir()).stdout()
    }

    fn files(&self) -> Read<Files> {
        let git_dir = self.git_dir()?;
        let index = Index::own(&self.0.path, &git_dir);
        let status = index.status()?;
        let entries = records(&status).filter(|record| !record.starts_with(['#', '!']));
        let mut changes = entries.map(parse_status_entry).collect::<Read<Vec<_>>>()?;
        for path in self.overlooked_edits(&git_dir)? {
            let edit = Finding::Uncommitted { path };
            if !changes.contains(&edit) {
                changes.push(edit);
            }
        }
        index.files(changes, &status)
    }

    fn unpushed(&self, head: &Head) -> Read<Option<Finding>> {
        let Some(branch) = &head.branch else { return Ok(Some(Finding::DetachedHead)) };
        Ok(match self.history(self.folder())?.unpushed(&[&head.id], None)?.len() {
            0 => None,
            commits if self.has_upstream(branch)? => Some(Finding::Unpushed { commits }),
            commits => Some(Finding::NoUpstream { branch: branch.clone(), commits }),
        })
    }

    fn keeps(&self, head: &Head) -> Read<bool> {
        let holders = self.git(&["for-each-ref", "--count=1", "--contains", &head.id]);
        Ok(!holders.args(&["refs/heads", "refs/tags", "refs/remotes"]).stdout()?.is_empty())
    }

    fn conflicts(&self) -> Read<Vec<String>> {
        let paths = Process::new(self.0.conflicts()).args(&["-z"]).stdout()?;
        Ok(records(&paths).map(str::to_owned).collect())
    }

    fn operations(&self) -> Read<Vec<&'static str>> {
        let git_dir = self.git_dir()?;
        let git_dir = Path::new(&git_dir);
        let unreadable =
            |name: &str, error: io::Error| format!("cannot read git's {name}: {error}");
        let mut operations = BTreeSet::new();
        for (name, operation) in OPERATION_REFS {
            operations.extend(self.verify(name)?.map(|_| operation));
        }
        for (name, operation) in OPERATION_FILES {
            if git_dir.join(name).try_exists().map_err(|error| unreadable(name, error))? {
                operations.insert(operation);
            }
        }
        // Between two commits of a series, only the list of those still to come remains.
        match fs::read(git_dir.join("sequencer/todo")) {
            Ok(todo) if todo.starts_with(b"revert") => _ = operations.insert("revert"),
            Ok(_) => _ = operations.insert("cherry-pick"),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(unreadable("sequencer/todo", error)),
        }
        Ok(operations.into_iter().collect())
    }

    fn resolve(&self, name: &str) -> Read<Option<String>> {
        self.verify(&format!("{name}^{{commit}}"))
    }

    fn origin(&self) -> Read<String> {
        Process::new(self.0.remote()).stdout()
    }
}

/// One entry of `git status --porcelain=v2`: its kind, some columns, and the path.
fn parse_status_entry(record: &str) -> Read<Finding> {
    let path_after =
        |columns: usize| record.splitn(columns + 1, ' ').nth(columns).map(str::to_owned);
    match record.chars().next() {
        Some('?') => path_after(1).map(|path| Finding::Untracked { path }),
        Some('1') => path_after(8).map(|path| Finding::Uncommitted { path }),
        Some('u') => path_after(10).map(|path| Finding::Uncommitted { path }),
        _ => None,
    }
    .ok_or_else(|| format!("`git status` printed an entry of an unknown form: {record}"))
}
