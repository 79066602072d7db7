//! The `sandbox` tables, what is in effect for a stage, and which hosts a domain covers.

use std::path::Path;

use super::fields::{Fields, List, Spanned, Str};
use super::schema;
use crate::document::Entry;
use crate::repo::paths;
use crate::shell::Arg;
use crate::source::Span;

/// The hosts that loom adds for a stage that may delegate to codex.
const CODEX_DOMAINS: [&str; 4] =
    ["chatgpt.com", "*.chatgpt.com", "api.openai.com", "auth.openai.com"];

/// A `sandbox` table as written, at the plan's level or at a stage's.
#[derive(Default)]
pub(crate) struct Sandbox {
    pub(crate) entry: Option<Entry>,
    pub(crate) enabled: Option<Spanned<bool>>,
    pub(crate) allow_unsandboxed_escape: Option<Spanned<bool>>,
    pub(crate) excluded_commands: List<Str>,
    pub(crate) permission_mode: Option<Str>,
    pub(crate) command_confinement: Option<Str>,
    pub(crate) filesystem: Option<Filesystem>,
    pub(crate) network: Option<Network>,
}

pub(crate) struct Filesystem {
    pub(crate) deny_read: List<Str>,
    pub(crate) deny_write: List<Str>,
    pub(crate) allow_write: List<Str>,
}

pub(crate) struct Network {
    pub(crate) entry: Entry,
    pub(crate) allowed_domains: List<Str>,
    pub(crate) additional_domains: List<Str>,
    pub(crate) allow_local_binding: Option<Spanned<bool>>,
    pub(crate) allow_unix_sockets: List<Str>,
    pub(crate) allow_all_unix_sockets: Option<Spanned<bool>>,
}

/// What is in effect for a stage: its own settings, or else the plan's.
#[derive(Clone, Copy)]
pub(crate) struct Policy<'a> {
    pub(super) plan: &'a Sandbox,
    pub(super) stage: &'a Sandbox,
}

impl Sandbox {
    pub(super) fn read(entry: Option<&Entry>) -> Self {
        let Some(entry) = entry else { return Self::default() };
        let fields = Fields::of(&entry.value, &schema::SANDBOX);
        Self {
            entry: Some(entry.clone()),
            enabled: fields.boolean("enabled"),
            allow_unsandboxed_escape: fields.boolean("allow_unsandboxed_escape"),
            excluded_commands: fields.strings("excluded_commands"),
            permission_mode: fields.string("permission_mode"),
            command_confinement: fields.string("command_confinement"),
            filesystem: fields.table("filesystem").map(Filesystem::read),
            network: fields.table("network").map(Network::read),
        }
    }
}

impl Filesystem {
    fn read(entry: &Entry) -> Self {
        let fields = Fields::of(&entry.value, &schema::FILESYSTEM);
        Self {
            deny_read: fields.strings("deny_read"),
            deny_write: fields.strings("deny_write"),
            allow_write: fields.strings("allow_write"),
        }
    }
}

impl Network {
    fn read(entry: &Entry) -> Self {
        let fields = Fields::of(&entry.value, &schema::NETWORK);
        Self {
            entry: entry.clone(),
            allowed_domains: fields.strings("allowed_domains"),
            additional_domains: fields.strings("additional_domains"),
            allow_local_binding: fields.boolean("allow_local_binding"),
            // `false` stands for the empty list.
            allow_unix_sockets: fields.list("allow_unix_sockets", |node| {
                Str::of(node).filter(|_| node.as_bool().is_none())
            }),
            allow_all_unix_sockets: fields.boolean("allow_all_unix_sockets"),
        }
    }

    pub(crate) fn domains(&self) -> impl Iterator<Item = &Str> {
        self.allowed_domains.iter().chain(&self.additional_domains)
    }

    pub(crate) fn allows(&self, host: &str) -> bool {
        self.domains().any(|pattern| domain_matches(pattern, host))
    }

    /// The list that a further host belongs in: `allowed_domains`, unless only the other is written.
    pub(crate) fn main_list(&self) -> &List<Str> {
        let only_additional =
            self.allowed_domains.entry.is_none() && self.additional_domains.entry.is_some();
        if only_additional { &self.additional_domains } else { &self.allowed_domains }
    }

    /// The main list with its key, or the table's key if there is no list.
    pub(crate) fn span(&self) -> Span {
        self.main_list().entry.as_ref().map_or(self.entry.key.span, Entry::span)
    }
}

impl<'a> Policy<'a> {
    /// The stage's value of a setting, or else the plan's.
    pub(crate) fn setting<T>(self, get: impl Fn(&'a Sandbox) -> Option<T>) -> Option<T> {
        get(self.stage).or_else(|| get(self.plan))
    }

    pub(crate) fn is_enabled(self) -> bool {
        self.setting(|sandbox| sandbox.enabled).is_none_or(|enabled| enabled.value)
    }

    /// Whether checks escape the confinement of loom 1.3 and later.
    pub(crate) fn inherits(self) -> bool {
        self.setting(|sandbox| sandbox.command_confinement.as_ref())
            .is_some_and(|mode| mode.as_str() == "inherit")
    }

    pub(crate) fn network(self) -> Option<&'a Network> {
        self.setting(|sandbox| sandbox.network.as_ref())
    }

    pub(crate) fn filesystem(self) -> Option<&'a Filesystem> {
        self.setting(|sandbox| sandbox.filesystem.as_ref())
    }

    /// Whether `allow_write` covers a path, whose unknown part is taken for the home folder.
    pub(crate) fn allows_write(self, path: &str) -> bool {
        let from_home = |path: &str| {
            let path =
                path.replace("${HOME}", "~").replace("$HOME", "~").replace(Arg::UNKNOWN, "~");
            paths::join(Path::new(""), path.split('*').next().unwrap_or_default())
        };
        let mut grants = self.filesystem().into_iter().flat_map(|it| &it.allow_write);
        grants.any(|grant| from_home(path).starts_with(from_home(grant)))
    }
}

pub(super) fn codex_allows(host: &str) -> bool {
    CODEX_DOMAINS.iter().any(|pattern| domain_matches(pattern, host))
}

pub(crate) fn is_domain(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || ".-*".contains(it))
}

/// The host of an address, without its scheme, login, port and path.
pub(crate) fn host_in(address: &str) -> Option<&str> {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest).trim();
    let authority = rest.split(['/', '?', '#']).next()?.rsplit('@').next()?;
    let host = authority.split(':').next()?;
    (is_domain(host) && host.contains('.')).then_some(host)
}

/// loom's matching: `*` is every host, and `*.example.com` leaves out `example.com` itself.
pub(crate) fn domain_matches(pattern: &str, host: &str) -> bool {
    let ends_with = |suffix: &str| {
        let start = host.len().checked_sub(suffix.len()).filter(|&start| start > 0);
        start
            .and_then(|start| host.get(start..))
            .is_some_and(|end| end.eq_ignore_ascii_case(suffix))
    };
    match pattern.strip_prefix('*') {
        Some("") => true,
        Some(suffix) if suffix.starts_with('.') => ends_with(suffix),
        _ => pattern.eq_ignore_ascii_case(host),
    }
}

#[cfg(test)]
mod tests {
    use super::domain_matches;

    #[test]
    fn a_wildcard_covers_subdomains_only() {
        assert!(domain_matches("*", "example.com"));
        assert!(domain_matches("*.Example.com", "a.b.example.com"));
        assert!(!domain_matches("*.example.com", "example.com"));
        assert!(!domain_matches("*.example.com", "notexample.com"));
        assert!(!domain_matches("example.com", "a.example.com"));
        assert!(!domain_matches("a*.example.com", "ab.example.com"));
    }
}
