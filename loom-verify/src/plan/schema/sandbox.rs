//! The keys of `sandbox`, which are the same for the plan and for a stage.

use super::Shape::{self, Bool, Choice, Domain, List};
use super::{Key, TEXTS, Table};

#[rustfmt::skip]
pub(crate) static SANDBOX: Table = Table {
    name: "`sandbox`",
    keys: &[
        Key::new("network", Shape::Table(&NETWORK), "What the session may reach. A stage's table replaces the plan's.").granting(),
        Key::new("filesystem", Shape::Table(&FILESYSTEM),
            "What the session may read and write. A stage's table replaces the plan's.").granting(),
        Key::new("enabled", Bool, "Whether the sandbox is on. loom refuses `false`.").granting().default("true"),
        Key::new("auto_allow", Bool, "Whether sandboxed commands run without approval.").granting().default("true"),
        Key::new("allow_unsandboxed_escape", Bool, "Lets commands leave the sandbox. loom refuses `true`.").granting()
            .default("false"),
        Key::new("excluded_commands", TEXTS, "Commands that run outside the sandbox. loom refuses any entry.").granting(),
        Key::new("permission_mode", Choice(&["default", "accept-edits", "auto", "plan", "bypass-permissions"]),
            "The agent's permission mode. loom refuses `bypass-permissions`.").granting()
            .default("auto"),
        Key::new("command_confinement", Choice(&["confined", "inherit"]),
            "How loom 1.3 and later run checks. A `confined` one has no network, whatever the domain lists say.").granting()
            .default("confined"),
        Key::new("linux", Shape::Table(&LINUX), "Settings for Linux hosts.").granting(),
    ],
    retired: &[],
};

#[rustfmt::skip]
pub(crate) static NETWORK: Table = Table {
    name: "`network`",
    keys: &[
        Key::new("allowed_domains", List(&Domain),
            "The hosts that the session may reach. `*.example.com` covers subdomains but not `example.com`.").granting()
            .default("[]").mistaken_for(&["domains", "allow", "hosts", "allowed_hosts"]),
        Key::new("additional_domains", List(&Domain),
            "Appended to `allowed_domains` of this same table. In a stage it does not add to the plan's list.").granting()
            .default("[]").mistaken_for(&["extra_domains"]),
        Key::new("allow_local_binding", Bool, "Whether the session may listen on local ports.").granting().default("false"),
        Key::new("allow_unix_sockets", Shape::Sockets, "The socket paths that may be used. It has no effect on Linux.").granting()
            .default("[]"),
        Key::new("allow_all_unix_sockets", Bool,
            "Lifts the socket filter. Each `loom run` then needs `--accept-unix-socket-risk`.").granting()
            .default("false"),
    ],
    retired: &[],
};

#[rustfmt::skip]
pub(crate) static FILESYSTEM: Table = Table {
    name: "`filesystem`",
    keys: &[
        Key::new("deny_read", TEXTS, "Globs that the session cannot read. Credential files are always denied."),
        Key::new("deny_write", TEXTS, "Globs that the session cannot write.").default(r#"["../../**"]"#),
        Key::new("allow_write", TEXTS, "Further writable paths. The worktree itself needs no entry.").granting().default("[]"),
    ],
    retired: &[],
};

#[rustfmt::skip]
static LINUX: Table = Table {
    name: "`linux`",
    keys: &[
        Key::new("enable_weaker_nested", Bool, "Uses a weaker sandbox that works inside containers.").granting().default("false"),
    ],
    retired: &[],
};
