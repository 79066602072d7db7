//! What the JS lockfiles record. They are searched, never parsed: one may be tens of megabytes.

use std::collections::HashSet;
use std::sync::Arc;

use memchr::memmem::find_iter;

use crate::repo::FileFormat;
use crate::source::{SourceFile, Text};
use crate::tools::lockfile::{LockfileFormat, SIZE_LIMIT};
use crate::tools::tasks::range_of;

/// Real lockfiles stay far below both, which keep a search of a damaged one short.
const MOST_SCRIPTS: usize = 200;
const LONGEST_ENTRY: usize = 1 << 16;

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
            "bun.lock" => {
                find_iter(text.as_bytes(), "\"\",").any(|at| text[..at].trim_end().ends_with(','))
            }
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

/// The packages that npm's lockfile, or pnpm's up to version 8, marks as having an install script.
/// Optional ones are left out, since an install goes on when their scripts fail.
pub(super) struct LockedScripts(pub(super) Vec<Text>);

impl FileFormat for LockedScripts {
    const SIZE_LIMIT: u64 = SIZE_LIMIT;

    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let text = file.text();
        let marks = |mark| find_iter(text.as_bytes(), mark).take(MOST_SCRIPTS);
        let of_npm = marks("\"hasInstallScript\"").filter_map(|at| npm_package_at(text, at));
        let of_pnpm = marks("requiresBuild: true").filter_map(|at| pnpm_package_at(text, at));
        let names = of_npm.chain(of_pnpm);
        Ok(Self(names.map(|name| Text::verbatim(file.place(range_of(text, name)))).collect()))
    }
}

/// The name in the key of the JSON object around `at`.
fn npm_package_at(text: &str, at: usize) -> Option<&str> {
    let start = unmatched(text[..at].bytes().enumerate().rev(), b'}', b'{')?;
    let end = at + unmatched(text[at..].bytes().enumerate(), b'{', b'}')?;
    let key = text[..start].rsplit('"').nth(1)?;
    // Its peers, which come later, have marks of the same name.
    let is_optional =
        text[start..end].split("\"peerDependenciesMeta\"").next()?.contains("\"optional\":");
    Some(key.rsplit_once("node_modules/").filter(|_| !is_optional)?.1)
}

/// Where the first `close` stands that pairs with no `open`.
fn unmatched(bytes: impl Iterator<Item = (usize, u8)>, open: u8, close: u8) -> Option<usize> {
    let mut depth = 0;
    let mut near = bytes.take(LONGEST_ENTRY);
    let found = near.find(|&(_, byte)| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth < 0
    });
    found.map(|(at, _)| at)
}

/// The name in the key above `at`, which is `/name@1.0.0` or `/name/1.0.0`.
fn pnpm_package_at(text: &str, at: usize) -> Option<&str> {
    let key = text[..at]
        .lines()
        .rev()
        .take(LONGEST_ENTRY)
        .find(|it| !it.starts_with("   "))?
        .trim()
        .strip_prefix('/')?;
    let scope = if key.starts_with('@') { key.find('/')? + 1 } else { 0 };
    let mut rest = text[at..].lines().skip(1).take_while(|it| it.starts_with("   "));
    let is_optional = rest.any(|it| it.trim_end() == "    optional: true");
    key.get(..scope + key[scope..].find(['@', '/'])?).filter(|_| !is_optional)
}

/// Whether pnpm's lockfile was made with a pnpmfile.
pub(super) struct LockedPnpmfile(pub(super) bool);

impl FileFormat for LockedPnpmfile {
    const SIZE_LIMIT: u64 = SIZE_LIMIT;

    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        Ok(Self(file.text().contains("\npnpmfileChecksum:")))
    }
}

/// Where a lockfile puts the dependencies of a workspace's members.
pub(super) struct LockedLayout {
    /// npm's paths that start in a member, where a version could not be hoisted.
    pub(super) nested: HashSet<String>,
    /// Whether bun hoists nothing, as in a workspace that was first installed by bun 1.3 or later.
    pub(super) is_isolated: bool,
}

impl FileFormat for LockedLayout {
    const SIZE_LIMIT: u64 = SIZE_LIMIT;

    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let text = file.text();
        let is_nested =
            |it: &&str| it.contains("/node_modules/") && !it.starts_with("node_modules/");
        let nested = text.split('"').filter(is_nested).map(str::to_owned).collect();
        Ok(Self { nested, is_isolated: text.contains("\"configVersion\": 1") })
    }
}
