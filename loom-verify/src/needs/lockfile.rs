//! The hosts that a lockfile names. It is searched, never parsed: it may be tens of megabytes.

use std::collections::HashSet;
use std::sync::Arc;

use memchr::memmem::find_iter;

use super::setting::Setting;
use crate::repo::FileFormat;
use crate::source::{SourceFile, Span};

const SIZE_LIMIT: u64 = 128 << 20;

/// One setting for each distinct start of a download address.
pub(super) struct LockedSources {
    pub(super) sources: Vec<Setting>,
    /// Whether some package has no address, and so comes from the configured registry.
    pub(super) has_unaddressed: bool,
}

/// The programs that locked packages offer, as far as the lockfile records them.
pub(super) struct LockedPrograms(pub(super) HashSet<String>);

impl FileFormat for LockedSources {
    const SIZE_LIMIT: u64 = SIZE_LIMIT;

    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let text = file.text();
        let name = file.path().file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let (mut seen, mut sources, mut addressed): (HashSet<&str>, Vec<Setting>, usize) =
            Default::default();
        for at in find_iter(text.as_bytes(), "://") {
            let scheme =
                text[..at].trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '+').len();
            if !leads_to_download(name, text[..scheme].trim_end_matches(['"', '\'', ' '])) {
                continue;
            }
            addressed += 1;
            let rest = &text[at + "://".len()..];
            let end =
                text.len() - rest.len() + rest.find(['/', '"', '\'', '\n', ',', '}']).unwrap_or(0);
            if seen.insert(&text[scheme..end]) {
                sources.push(Setting::at(file.place(Span::new(scheme, end))));
            }
        }
        let count = |needle: &str| find_iter(text.as_bytes(), needle).count();
        let has_unaddressed = match name {
            "package-lock.json" | "npm-shrinkwrap.json" => count("\"integrity\"") > addressed,
            "bun.lock" => text.contains("\", \"\", {"),
            "pnpm-lock.yaml" => count("resolution:") > addressed,
            "yarn.lock" => text.contains("\n__metadata:"),
            _ => false,
        };
        Ok(Self { sources, has_unaddressed })
    }
}

/// Lockfiles also hold addresses that are never fetched, such as those for funding.
fn leads_to_download(lockfile: &str, before: &str) -> bool {
    let keys: &[&str] = match lockfile {
        "bun.lock" => &["\",", "@"],
        "pnpm-lock.yaml" => &["tarball:", "repo:"],
        "yarn.lock" => &[" resolved"],
        "uv.lock" => &["url =", "git ="],
        "Cargo.lock" => &["source ="],
        _ => &["\"resolved\":"],
    };
    keys.iter().any(|key| before.ends_with(key))
}

impl FileFormat for LockedPrograms {
    const SIZE_LIMIT: u64 = SIZE_LIMIT;

    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let (text, key) = (file.text(), "\"bin\":");
        let tables = find_iter(text.as_bytes(), key)
            .filter_map(|at| text[at + key.len()..].trim_start().strip_prefix('{'));
        let entries = tables
            .filter_map(|table| table.split(['{', '}']).next())
            .flat_map(|table| table.split(','));
        Ok(Self(entries.filter_map(|entry| entry.split('"').nth(1)).map(str::to_owned).collect()))
    }
}
