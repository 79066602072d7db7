//! Reads a jj workspace without snapshotting it.

use std::path::{Path, PathBuf};

use super::files::{Files, Index, is_jj_store, is_on_disk};
use super::finding::Finding;
use super::git::Git;
use super::history::History;
use super::process::{Process, Read, records};
use super::vcs::{Head, Vcs};
use crate::protocol::commands::BoundRoot;
use crate::protocol::repository::Backend;

/// `@`, unless it is the blank commit that jj keeps on top of finished work: jj abandons that one
/// on leaving it, so its ID could not be resumed.
const HEAD: &str =
    r#"coalesce((@ & empty() & description(exact:"") ~ merges() ~ bookmarks())-, @) ~ root()"#;

/// Commits that hold nothing, such as the one that each workspace rests on.
const BLANK: &str = r#"(empty() & description(exact:"") ~ merges())"#;

const ID_AND_BOOKMARKS: &str =
    r#"change_id ++ "\t" ++ local_bookmarks.map(|b| b.name()).join("\t")"#;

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

    /// The unpushed bookmarks and nameless heads that `@` does not lead to.
    pub(super) fn other_changes(&self, history: &History) -> Read<Vec<Finding>> {
        let others = format!("(~::({} | @) ~ {BLANK})", published(history));
        let tips = format!("heads({others}) | ({others} & bookmarks())");
        let mut findings = Vec::new();
        for line in self.log(&tips, &format!(r#"commit_id ++ "\t" ++ {ID_AND_BOOKMARKS}"#))? {
            let mut columns = line.split_terminator('\t');
            let (Some(commit), Some(change)) = (columns.next(), columns.next()) else { continue };
            let commits = self.log(&format!("{others} & ::{commit}"), "commit_id")?.len();
            let mut names: Vec<&str> = columns.collect();
            if names.is_empty() {
                names.push(change);
            }
            let finding = |name: &str| Finding::UnpushedBranch { branch: name.to_owned(), commits };
            findings.extend(names.into_iter().map(finding));
        }
        Ok(findings)
    }

    /// The root of each workspace, or why jj cannot tell it.
    pub(super) fn workspaces(&self) -> Read<Vec<Read<PathBuf>>> {
        let names = self.0.command(&["workspace", "list", "-T", r#"stringify(name) ++ "\0""#]);
        let names = Process::new(names).stdout()?;
        if records(&names).count() == 1 {
            return Ok(Vec::new());
        }
        let root = |name: &str| {
            let root = self.0.command(&["workspace", "root", &format!("--name={name}")]);
            Process::new(root).stdout().map(PathBuf::from)
        };
        Ok(records(&names).map(root).collect())
    }

    /// Whether jj itself puts `path` on disk: it leaves out submodules, its record of a conflict,
    /// and whatever is outside the `sparse` patterns.
    fn checks_out(path: &str, files: &Files, sparse: &str) -> bool {
        !files.gitlinks.contains(path)
            && !path.starts_with(".jjconflict-")
            && path != "JJ-CONFLICT-README"
            && sparse.lines().any(|start| start == "." || Path::new(path).starts_with(start))
    }
}

impl Vcs for Jj<'_> {
    fn root(&self) -> &BoundRoot {
        self.0
    }

    fn head(&self) -> Read<Option<Head>> {
        let Some(line) = self.log(HEAD, ID_AND_BOOKMARKS)?.pop() else { return Ok(None) };
        let (id, bookmarks) = line.split_once('\t').unwrap_or((&line, ""));
        let branch = bookmarks.split('\t').find(|name| Backend::Jj.is_plain_name(name));
        Ok(Some(Head { id: id.to_owned(), branch: branch.map(str::to_owned) }))
    }

    fn commit(&self) -> Read<Option<String>> {
        Ok(self.log("@", "commit_id")?.pop())
    }

    fn git_dir(&self) -> Read<String> {
        Process::new(self.0.command(&["git", "root"])).stdout()
    }

    fn files(&self) -> Read<Files> {
        let (git_dir, snapshot) = (self.git_dir()?, self.commit()?.unwrap_or_default());
        let index = Index::scratch(&self.0.path, &git_dir, &snapshot)?;
        let status = index.status()?;
        let mut files = index.files(Vec::new(), &status)?;

        // jj prints the patterns as seen from the current folder.
        let sparse = Process::new(self.0.command(&["sparse", "list"])).current_dir(self.folder());
        let sparse = sparse.stdout()?;
        for path in index.edited()? {
            if Self::checks_out(&path, &files, &sparse) || is_on_disk(&self.folder().join(&path))? {
                files.changes.push(Finding::Uncommitted { path });
            }
        }
        let new = records(&status).filter_map(|record| record.strip_prefix("? "));
        let new = new.filter(|path| !is_jj_store(path));
        files.changes.extend(new.map(|path| Finding::Untracked { path: path.to_owned() }));
        Ok(files)
    }

    fn unpushed(&self, _head: &Head) -> Read<Option<Finding>> {
        let published = published(&self.history(self.folder())?);
        let commits = self.log(&format!("({published})..({HEAD})"), "change_id")?.len();
        Ok((commits > 0).then_some(Finding::Unpushed { commits }))
    }

    /// jj keeps a change whether or not a bookmark leads to it.
    fn keeps(&self, _head: &Head) -> Read<bool> {
        Ok(true)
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
        if !self.folder().join(".git").exists() {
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

/// A revset for the commits that remotes are known to have.
fn published(history: &History) -> String {
    let bookmarks = |remote| format!(" | remote_bookmarks(remote=exact:{remote:?})");
    format!("root(){}", history.remotes.iter().map(bookmarks).collect::<String>())
}

/// The path in a line such as `src/a b.rs    2-sided conflict`.
fn conflicted_path(line: &str) -> &str {
    line.rsplit_once("-sided conflict")
        .and_then(|(path_and_sides, _)| path_and_sides.rsplit_once(' '))
        .map_or(line, |(path, _)| path.trim_end())
}
