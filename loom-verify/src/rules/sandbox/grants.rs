//! The `filesystem` table, and the patterns of both tables.

use std::path::{Path, PathBuf};

use super::{each_entry, written};
use crate::analysis::{Analysis, is_temporary};
use crate::edit;
use crate::plan::{KNOWLEDGE_FOLDER, host_in, is_domain, path_fault};
use crate::repo::FileKind;
use crate::rules::{Example, Findings, Rule};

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
            .unsafe_fix("Remove the grant", grant.removal());
    }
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
        !is_temporary(grant)
            && on_host(grant).is_some_and(|path| FileKind::at(&path) == FileKind::Absent)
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
            .safe_fix("Remove the grant", grant.removal());
    }
}

fn is_in_tree(grant: &str) -> bool {
    let is_looms_own = grant.starts_with(".loom/") || Path::new(grant).starts_with(".work");
    let may_leave = grant.starts_with(['~', '$']) || path_fault(grant).is_some();
    !(is_looms_own || may_leave || grant.contains(WILDCARDS))
}

const USEFUL_DENIAL: Example =
    Example::plan("sandbox:\n  filesystem:\n    deny_write: [migrations/**]");

pub(super) const IGNORED_KNOWLEDGE_DENY: Rule = Rule {
    id: "ignored-knowledge-deny",
    fixable: true,
    summary: "A denial of writes to the knowledge base",
    explanation: "Every stage may write under `doc/loom/knowledge`, whatever `deny_write` says.",
    bad: Example::plan("sandbox:\n  filesystem:\n    deny_write: [doc/loom/knowledge/**]"),
    good: USEFUL_DENIAL,
    check: ignored_knowledge_deny,
    ..Rule::WARNING
};

fn ignored_knowledge_deny(analysis: &Analysis<'_>, findings: &mut Findings) {
    let is_knowledge = |path: &str| path.starts_with(KNOWLEDGE_FOLDER);
    for denial in each_entry(analysis.plan, |it| &it.deny_write, is_knowledge) {
        denial
            .report(findings, "loom ignores this denial, so stages can still write there")
            .help("remove it")
            .unsafe_fix("Remove the denial", denial.removal());
    }
}

pub(super) const REDUNDANT_STATE_DENY: Rule = Rule {
    id: "redundant-state-deny",
    fixable: true,
    summary: "A denial of writes to loom's own state",
    explanation: "loom always denies writes to `.loom/`.",
    bad: Example::plan("sandbox:\n  filesystem:\n    deny_write: [.loom/work, migrations/**]"),
    good: USEFUL_DENIAL,
    check: redundant_state_deny,
    ..Rule::HINT
};

fn redundant_state_deny(analysis: &Analysis<'_>, findings: &mut Findings) {
    for denial in each_entry(analysis.plan, |it| &it.deny_write, |it| it.contains(".loom/work")) {
        denial
            .report(findings, "loom denies writes to its own state without being asked")
            .help("remove it")
            .safe_fix("Remove the denial", denial.removal())
            .safe_only_if(denial.path.starts_with(".loom/"));
    }
}

pub(super) const INVALID_DOMAIN: Rule = Rule {
    id: "invalid-domain",
    fixable: true,
    summary: "A domain list holds something other than a host",
    explanation: "A domain has only letters, digits, `.`, `-` and `*`. loom refuses a scheme, a \
        port or a path.",
    bad: Example::plan("sandbox:\n  network:\n    allowed_domains: [https://example.com/api]"),
    good: Example::plan("sandbox:\n  network:\n    allowed_domains: [example.com]"),
    check: invalid_domain,
    ..Rule::ERROR
};

fn invalid_domain(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (network, stages) in written(analysis.plan, |sandbox| sandbox.network.as_ref()) {
        for domain in network.domains().filter(|domain| !is_domain(domain)) {
            let draft = findings.refuse(domain.span, "this is not a host's name");
            draft.stages(stages.iter().copied());
            match host_in(domain) {
                Some(host) => draft
                    .help(format!("write only the host: `{host}`"))
                    .safe_fix(format!("Allow `{host}`"), edit::rewrite(domain, host))
                    // The whole host is more than one port or path of it.
                    .safe_only_if(domain.trim().trim_end_matches('/').ends_with(host)),
                None => {
                    draft.help("write one host an entry, with letters, digits, `.`, `-` and `*`")
                }
            };
        }
    }
}

pub(super) const INVALID_SANDBOX_GLOB: Rule = Rule {
    id: "invalid-sandbox-glob",
    summary: "A malformed glob under `filesystem`",
    explanation: "loom reads `deny_read`, `deny_write` and `allow_write` with Rust's `glob` crate, \
        and refuses what that rejects.",
    bad: Example::plan("sandbox:\n  filesystem:\n    deny_read: [keys/**.pem]"),
    good: Example::plan("sandbox:\n  filesystem:\n    deny_read: [keys/**/*.pem]"),
    check: invalid_sandbox_glob,
    ..Rule::ERROR
};

fn invalid_sandbox_glob(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (lists, stages) in written(analysis.plan, |sandbox| sandbox.filesystem.as_ref()) {
        for glob in lists.deny_read.iter().chain(&lists.deny_write).chain(&lists.allow_write) {
            if let Err(error) = glob::Pattern::new(glob) {
                findings
                    .refuse(glob.span, format!("this glob is malformed ({})", error.msg))
                    .stages(stages.iter().copied())
                    .help("write `**` as a whole name, and a literal `[` as `[[]`");
            }
        }
    }
}
