//! Reads a jj workspace without snapshotting it.

use std::path::Path;

use super::finding::Finding;
use super::git::Git;
use super::process::{Process, Read};
use super::scratch_index;
use super::vcs::{Head, Vcs};
use crate::protocol::commands::BoundRoot;
use crate::protocol::repository::Backend;

/// `@`, unless it is the blank commit that jj keeps on top of finished work: jj abandons that one
/// on leaving it, so its ID could not be resumed.
const HEAD: &str =
    r#"coalesce((@ & empty() & description(exact:"") ~ merges() ~ bookmarks())-, @) ~ root()"#;

/// The exit status of `jj resolve --list` when there is nothing to list.
const NO_CONFLICTS: i32 = 2;

pub(super) struct Jj<'a>(pub(super) &'a BoundRoot);

impl Jj<'_> {
    /// One line for each revision in `revset`.
    fn log(&self, revset: &str, template: &str) -> Read<Vec<String>> {
        let template = format!(r#"{template} ++ "\n""#);
        let log = self.0.command(&["log", "-r", revset, "--no-graph", "-T", &template]);
        Ok(Process::new(log).stdout()?.lines().map(str::to_owned).collect())
    }
}

impl Vcs for Jj<'_> {
    fn root(&self) -> &BoundRoot {
        self.0
    }

    fn head(&self) -> Read<Option<Head>> {
        let template = r#"change_id ++ "\t" ++ local_bookmarks.map(|b| b.name()).join("\t")"#;
        let Some(line) = self.log(HEAD, template)?.pop() else { return Ok(None) };
        let (id, bookmarks) = line.split_once('\t').unwrap_or((&line, ""));
        let branch = bookmarks.split('\t').find(|name| Backend::Jj.is_plain_name(name));
        Ok(Some(Head { id: id.to_owned(), branch: branch.map(str::to_owned) }))
    }

    fn uncommitted(&self) -> Read<Vec<Finding>> {
        let git_dir = Process::new(self.0.command(&["git", "root"])).stdout()?;
        let snapshot = self.log("@", "commit_id")?.concat();
        let mut findings = scratch_index::compare(&self.0.path, &git_dir, &snapshot)?;
        findings.retain(
            |found| !matches!(found, Finding::Uncommitted { path } if stores_conflict(path)),
        );
        Ok(findings)
    }

    fn unpushed(&self, _head: &Head) -> Read<Option<Finding>> {
        let commits = self.log(&format!("remote_bookmarks()..({HEAD})"), "change_id")?.len();
        Ok((commits > 0).then_some(Finding::Unpushed { commits }))
    }

    fn conflicts(&self) -> Read<Vec<String>> {
        // Its text is for people; running it shows that jj can read the workspace's state.
        Process::new(self.0.status()).stdout()?;
        let listing = Process::new(self.0.conflicts()).stdout_unless(NO_CONFLICTS)?;
        let listing = listing.unwrap_or_default();
        let paths = listing.lines().map(|line| conflicted_path(line).to_owned());
        let mut conflicts: Vec<String> = paths.collect();
        // jj commits conflicts, so one can lie in an ancestor that `@` has papered over.
        if conflicts.is_empty() {
            conflicts = self.log("conflicts() & ::@ & mutable()", r#""change " ++ change_id"#)?;
        }
        Ok(conflicts)
    }

    /// jj finishes whatever it starts, but git may have been run in a colocated workspace.
    fn operations(&self) -> Read<Vec<&'static str>> {
        if !Path::new(self.0.path.as_str()).join(".git").exists() {
            return Ok(Vec::new());
        }
        Git(&BoundRoot { backend: Backend::Git, path: self.0.path.clone() }).operations()
    }

    fn resolve(&self, name: &str) -> Read<Option<String>> {
        Ok(self.log(&format!("present({name})"), "change_id")?.pop())
    }

    fn origin(&self) -> Read<String> {
        let remotes = Process::new(self.0.remote()).stdout()?;
        let urls = remotes.lines().find_map(|line| line.strip_prefix("origin "));
        let urls = urls.ok_or("the repository has no remote named origin")?;
        Ok(urls.split_once(" (push: ").map_or(urls, |(fetch, _)| fetch).to_owned())
    }
}

/// The path in a line such as `src/a b.rs    2-sided conflict`.
fn conflicted_path(line: &str) -> &str {
    line.rsplit_once("-sided conflict")
        .and_then(|(path_and_sides, _)| path_and_sides.rsplit_once(' '))
        .map_or(line, |(path, _)| path.trim_end())
}

/// Entries by which jj keeps a conflict in a git tree, and which never reach the disk.
fn stores_conflict(path: &str) -> bool {
    path.starts_with(".jjconflict-") || path == "JJ-CONFLICT-README"
}
