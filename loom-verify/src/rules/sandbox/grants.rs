//! Entries of `allow_write` that grant nothing.

use std::path::{Path, PathBuf};

use super::listed::each_entry;
use crate::analysis::Analysis;
use crate::repo::Entry;
use crate::rules::schema::path_fault;
use crate::rules::{Example, Findings, Rule};

const TEMP_ROOTS: [&str; 3] = ["/tmp", "/var/tmp", "/private/tmp"];
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];
const NO_GRANT: Example = Example::plan("sandbox:\n  filesystem:\n    allow_write: []");

pub(super) const TEMP_WRITE_GRANT: Rule = Rule {
    id: "temp-write-grant",
    fixable: true,
    summary: "A write grant inside a shared temporary folder",
    explanation: "loom refuses a grant at or under `/tmp`, `/var/tmp` or `/private/tmp`. Each \
        session has a temporary folder of its own, in `TMPDIR`.",
    bad: Example::plan("sandbox:\n  filesystem:\n    allow_write: [/var/tmp/out]"),
    good: NO_GRANT,
    check: temp_write_grant,
    ..Rule::ERROR
};

fn temp_write_grant(analysis: &Analysis<'_>, findings: &mut Findings) {
    for grant in each_entry(analysis.plan, |it| &it.allow_write, is_temporary) {
        grant
            .report(findings, "loom refuses a write grant in a shared temporary folder")
            .help("remove it, and write to `$TMPDIR`")
            .unsafe_edit("Remove the grant", grant.removal());
    }
}

fn is_temporary(path: &str) -> bool {
    TEMP_ROOTS.iter().any(|root| Path::new(path).starts_with(root))
}

pub(super) const ABSENT_WRITE_GRANT: Rule = Rule {
    id: "absent-write-grant",
    summary: "A write grant names a path that this machine lacks",
    explanation: "loom's verifier refuses the plan on a machine without the path, and a session \
        starts without the grant. The plan may be meant for another machine, so this is a \
        warning. Globs are left alone.",
    bad: Example::plan("sandbox:\n  filesystem:\n    allow_write: [/srv/shop/cache]"),
    good: Example::plan("sandbox:\n  filesystem:\n    allow_write: [/srv/shop/cache/**]"),
    check: absent_write_grant,
    ..Rule::WARNING
};

fn absent_write_grant(analysis: &Analysis<'_>, findings: &mut Findings) {
    let is_absent = |grant: &str| {
        !is_temporary(grant) && on_host(grant).is_some_and(|path| Entry::at(&path) == Entry::Absent)
    };
    for grant in each_entry(analysis.plan, |it| &it.allow_write, is_absent) {
        grant
            .report(
                findings,
                "this path does not exist here, and loom refuses a grant of such a path",
            )
            .help("create it on the machine that runs loom");
    }
}

/// The one path outside the worktree that `grant` names.
fn on_host(grant: &str) -> Option<PathBuf> {
    match grant.strip_prefix("~/") {
        _ if grant.contains(WILDCARDS) || grant.contains('$') => None,
        Some(rest) => Some(std::env::home_dir()?.join(rest)),
        None => grant.starts_with('/').then(|| grant.into()),
    }
}

pub(super) const IN_TREE_WRITE_GRANT: Rule = Rule {
    id: "in-tree-write-grant",
    fixable: true,
    summary: "A write grant inside the worktree",
    explanation: "A stage may write anywhere in its worktree, and loom discards such an entry. \
        `allow_write` does not narrow what a stage may edit.",
    bad: Example::plan("sandbox:\n  filesystem:\n    allow_write: [coverage]"),
    good: NO_GRANT,
    check: in_tree_write_grant,
    ..Rule::HINT
};

fn in_tree_write_grant(analysis: &Analysis<'_>, findings: &mut Findings) {
    for grant in each_entry(analysis.plan, |it| &it.allow_write, is_in_tree) {
        grant
            .report(findings, "loom discards this grant, as the whole worktree is writable")
            .help("remove it")
            .safe_edit("Remove the grant", grant.removal());
    }
}

fn is_in_tree(grant: &str) -> bool {
    let is_looms_own = grant.starts_with(".loom/") || Path::new(grant).starts_with(".work");
    let may_leave = grant.starts_with(['~', '$']) || path_fault(grant).is_some();
    !(is_looms_own || may_leave || grant.contains(WILDCARDS))
}
