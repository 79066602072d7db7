//! Domains and globs that loom cannot read.

use super::written;
use crate::analysis::Analysis;
use crate::edit;
use crate::plan::{host_in, is_domain};
use crate::rules::{Example, Findings, Rule};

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
                    .safe_edit(format!("Allow `{host}`"), edit::rewrite(domain, host))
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
