//! What the JS lockfiles record. They are searched, never parsed: one may be tens of megabytes.

use std::collections::HashSet;
use std::sync::Arc;

use memchr::memmem::find_iter;

use crate::repo::FileFormat;
use crate::source::SourceFile;
use crate::tools::lockfile::{LockfileFormat, SIZE_LIMIT};

pub(super) struct JsLock;

impl LockfileFormat for JsLock {
    fn download_keys(name: &str) -> &'static [&'static str] {
        match name {
            "bun.lock" => &["\",", "@"],
            "pnpm-lock.yaml" => &["tarball:", "repo:"],
            "yarn.lock" => &[" resolved"],
            _ => &["\"resolved\":"],
        }
    }

    fn has_unaddressed(name: &str, text: &str, addressed: usize) -> bool {
        let count = |needle: &str| find_iter(text.as_bytes(), needle).count();
        match name {
            "bun.lock" => text.contains("\", \"\", {"),
            "pnpm-lock.yaml" => count("resolution:") > addressed,
            "yarn.lock" => text.contains("\n__metadata:"),
            _ => count("\"integrity\"") > addressed,
        }
    }
}

/// The programs that locked packages offer, as far as the lockfile records them.
pub(super) struct LockedPrograms(pub(super) HashSet<String>);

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
