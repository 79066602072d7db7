//! Grants of Unix sockets.

use super::written;
use crate::Severity;
use crate::analysis::Analysis;
use crate::rules::{Example, Findings, Rule};

const OVER_LOOPBACK: Example = Example::plan("sandbox:\n  network:\n    allow_local_binding: true");

pub(super) const SOCKET_LIST_IGNORED: Rule = Rule {
    id: "socket-list-ignored",
    summary: "`allow_unix_sockets` has no effect on Linux",
    explanation: "Linux's sandbox cannot tell one socket from another, so the listed ones stay \
        closed. On other systems the finding is a hint.",
    bad: Example::plan("sandbox:\n  network:\n    allow_unix_sockets: [/run/pg.sock]"),
    good: OVER_LOOPBACK,
    check: socket_list_ignored,
    ..Rule::WARNING
};

fn socket_list_ignored(analysis: &Analysis<'_>, findings: &mut Findings) {
    let is_linux = cfg!(target_os = "linux");
    for (network, stages) in written(analysis.plan, |sandbox| sandbox.network.as_ref()) {
        let allows_all = network.allow_all_unix_sockets.is_some_and(|flag| flag.value);
        let sockets = &network.allow_unix_sockets;
        if let Some(key) = sockets.key().filter(|_| !sockets.is_empty() && !allows_all) {
            findings
                .add(key, "on Linux these sockets stay closed to the stage")
                .stages(stages)
                .help("reach the service over a local port, or set `allow_all_unix_sockets`")
                .severity(if is_linux { Severity::Warning } else { Severity::Hint });
        }
    }
}

pub(super) const ALL_SOCKETS_GRANTED: Rule = Rule {
    id: "all-sockets-granted",
    summary: "A stage may use every Unix socket",
    explanation: "A socket such as Docker's leads out of the sandbox, so each `loom run` of the \
        plan needs `--accept-unix-socket-risk`.",
    bad: Example::plan("sandbox:\n  network:\n    allow_all_unix_sockets: true"),
    good: OVER_LOOPBACK,
    check: all_sockets_granted,
    ..Rule::HINT
};

fn all_sockets_granted(analysis: &Analysis<'_>, findings: &mut Findings) {
    for (network, stages) in written(analysis.plan, |sandbox| sandbox.network.as_ref()) {
        if let Some(flag) = network.allow_all_unix_sockets.filter(|flag| flag.value) {
            findings
                .add(flag.span, "`loom run` will need `--accept-unix-socket-risk`")
                .stages(stages)
                .help("grant this only to the stages that need a socket");
        }
    }
}
