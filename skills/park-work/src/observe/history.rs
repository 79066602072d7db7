//! What a git directory holds that no remote does. It needs no checkout, and serves jj too.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use super::finding::Finding;
use super::process::{Process, Read, records};

pub(super) struct History {
    git_dir: String,
    /// The names of the remotes that would outlive the checkout.
    pub(super) remotes: Vec<String>,
    /// Arguments of `git rev-list` for the commits that those remotes are known to have.
    published: Vec<String>,
}

/// An entry of `git worktree list`.
pub(super) struct Worktree {
    pub(super) path: String,
    /// Its commit, if no branch is checked out.
    detached_head: Option<String>,
    pub(super) has_files: bool,
}

impl History {
    /// A relative remote counts from `folder`. One inside `checkout` preserves nothing.
    pub(super) fn open(git_dir: &str, folder: &Path, checkout: &Path) -> Read<Self> {
        let mut history =
            Self { git_dir: git_dir.to_owned(), remotes: Vec::new(), published: Vec::new() };
        for name in history.git(&["remote"]).stdout()?.lines() {
            let url = history.git(&["remote", "get-url", "--", name]).stdout()?;
            if outlives(&url, folder, checkout) {
                history.remotes.push(name.to_owned());
                history.published.push(format!("--remotes={name}"));
                history.published.extend(history.fetched_without_branch(&url));
            }
        }
        // A shallow clone was cut off at commits that it was sent.
        if !history.remotes.is_empty() {
            history.published.extend(history.file("shallow").lines().map(str::to_owned));
        }
        Ok(history)
    }

    pub(super) fn head(&self) -> Read<Option<String>> {
        self.verify("HEAD")
    }

    /// The commits behind `revisions` that no remote has, apart from those behind `except`.
    pub(super) fn unpushed(&self, revisions: &[&str], except: Option<&str>) -> Read<Vec<String>> {
        let published = self.published.iter().map(String::as_str);
        // What the last fetch brought may have been pruned since.
        let mut args = [&["rev-list"], revisions, &["--not", "--ignore-missing"]].concat();
        args.extend(published.chain(except).chain(["--"]));
        Ok(self.git(&args).stdout()?.lines().map(str::to_owned).collect())
    }

    pub(super) fn stashes(&self) -> Read<Vec<Finding>> {
        if self.verify("refs/stash")?.is_none() {
            return Ok(Vec::new());
        }
        let log = ["log", "--walk-reflogs", "--no-show-signature", "-z", "--format=%gs"];
        let log = self.git(&log).args(&["refs/stash", "--"]).stdout()?;
        let stash = |(n, message): (usize, &str)| Finding::Stash {
            name: format!("stash@{{{n}}}"),
            message: message.to_owned(),
        };
        Ok(records(&log).enumerate().map(stash).collect())
    }

    /// The branches, tags and detached worktrees with commits that neither a remote nor `head` has.
    pub(super) fn unpushed_refs(&self, head: Option<&str>) -> Read<Vec<Finding>> {
        let unpushed = BTreeSet::from_iter(self.unpushed(&["--branches", "--tags"], head)?);
        let count = |tip: &str| self.unpushed(&[tip], head).map(|commits| commits.len());
        let format = "--format=%(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end) \
                      %(refname)";
        let refs = self.git(&["for-each-ref", format, "refs/heads", "refs/tags"]).stdout()?;

        let mut findings = Vec::new();
        let refs = refs.lines().filter_map(|line| line.split_once(' '));
        for (tip, name) in refs.filter(|(tip, _)| unpushed.contains(*tip)) {
            findings.push(match name.strip_prefix("refs/heads/") {
                Some(branch) => {
                    Finding::UnpushedBranch { branch: branch.to_owned(), commits: count(tip)? }
                }
                None => Finding::UnpushedTag { tag: name.replacen("refs/tags/", "", 1) },
            });
        }
        for Worktree { path, detached_head, .. } in self.worktrees()? {
            if let Some(commits @ 1..) = detached_head.as_deref().map(count).transpose()? {
                findings.push(Finding::UnpushedWorktree { path, commits });
            }
        }
        Ok(findings)
    }

    pub(super) fn worktrees(&self) -> Read<Vec<Worktree>> {
        let listing = self.git(&["worktree", "list", "--porcelain"]).stdout()?;
        let worktree = |entry: &str| {
            let field = |name: &str| entry.lines().find_map(|line| line.strip_prefix(name));
            Some(Worktree {
                path: field("worktree ")?.to_owned(),
                detached_head: field("detached").and(field("HEAD ")).map(str::to_owned),
                has_files: field("bare").or(field("prunable")).is_none(),
            })
        };
        Ok(listing.split("\n\n").filter_map(worktree).collect())
    }

    /// Each commit that the submodule at `path` was ever set to, with a branch that holds the change.
    pub(super) fn pointers(&self, path: &str) -> Read<BTreeMap<String, String>> {
        let log = self
            .git(&["log", "--branches", "--remotes", "--full-history", "--root", "--format=%S"])
            .args(&["--raw", "--no-abbrev", "--diff-merges=separate", "--ignore-submodules=none"])
            .args(&["--no-follow", "--no-show-signature", "--", &format!(":(top,literal){path}")])
            .stdout()?;
        let (mut pointers, mut branch) = (BTreeMap::new(), "");
        for line in log.lines().filter(|line| !line.is_empty()) {
            // A change is `:MODE MODE OLD NEW STATUS`, and no branch's name has a space.
            match line.split(' ').nth(3) {
                Some(commit) => _ = pointers.insert(commit.to_owned(), branch.to_owned()),
                None => branch = line,
            }
        }
        Ok(pointers)
    }

    /// The tags and bare commit IDs that the last fetch got from `url`. No remote-tracking branch
    /// records them, and submodules are often pinned to one.
    fn fetched_without_branch(&self, url: &str) -> Vec<String> {
        // git writes the source without a user, a final `/` or `.git`.
        let url = url.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
        let commit = |line: &str| {
            let (id, description) = line.split_once('\t')?;
            let (what, source) = description.split_once('\t')?.1.split_once("' of ")?;
            let place = source.split_once("://").map_or(source, |(_, place)| place);
            let is_from_url = url.strip_suffix(place).is_some_and(|start| {
                start.is_empty() || start.ends_with('@') || start.ends_with("://")
            });
            let is_pinned = what.starts_with("tag '") || what.strip_prefix('\'') == Some(id);
            (is_from_url && is_pinned).then(|| id.to_owned())
        };
        self.file("FETCH_HEAD").lines().filter_map(commit).collect()
    }

    /// These files only ever excuse a commit, so one that cannot be read is as good as empty.
    fn file(&self, name: &str) -> String {
        fs::read_to_string(Path::new(&self.git_dir).join(name)).unwrap_or_default()
    }

    fn verify(&self, revision: &str) -> Read<Option<String>> {
        self.git(&["rev-parse", "--quiet", "--verify", revision]).stdout_unless(1)
    }

    fn git(&self, args: &[&str]) -> Process {
        // A removed submodule's `core.worktree` names a folder that git would fail to enter.
        Process::git(&self.git_dir, args).env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", ".")
    }
}

/// Whether the remote at `url` would still be there without `checkout`.
fn outlives(url: &str, folder: &Path, checkout: &Path) -> bool {
    let path = url.strip_prefix("file://").unwrap_or(url);
    let names_host = path.split('/').next().is_some_and(|first| first.contains(':'));
    if names_host || path.starts_with('~') {
        return true;
    }
    let mut places = ["", ".git"].into_iter().map(|suffix| folder.join(format!("{path}{suffix}")));
    places.find_map(|place| place.canonicalize().ok()).is_some_and(|at| !at.starts_with(checkout))
}
