//! The hosts that a lockfile names. It is searched, never parsed: it may be tens of megabytes.

use std::collections::HashSet;
use std::marker::PhantomData;
use std::sync::Arc;

use memchr::memmem::find_iter;

use super::fetch::Endpoint;
use crate::repo::FileFormat;
use crate::source::{SourceFile, Span};

pub(super) const SIZE_LIMIT: u64 = 128 << 20;

/// How an ecosystem's lockfiles record addresses. Each function is given the file's name.
pub(super) trait LockfileFormat: Send + Sync + 'static {
    /// What stands before an address that is fetched. Others, such as those for funding, are not.
    fn download_keys(name: &str) -> &'static [&'static str];

    /// Whether some package has no address, where so many have one.
    fn has_unaddressed(_name: &str, _text: &str, _addressed: usize) -> bool {
        false
    }
}

/// One endpoint for each distinct start of a download address.
pub(super) struct LockedSources<F> {
    format: PhantomData<F>,
    pub(super) sources: Vec<Endpoint>,
    /// Whether some package has no address, and so comes from the configured registry.
    pub(super) has_unaddressed: bool,
}

impl<F: LockfileFormat> FileFormat for LockedSources<F> {
    const SIZE_LIMIT: u64 = SIZE_LIMIT;

    fn parse(file: &Arc<SourceFile>) -> Result<Self, String> {
        let text = file.text();
        let name = file.path().file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let (mut seen, mut sources, mut addressed): (HashSet<&str>, Vec<Endpoint>, usize) =
            Default::default();
        for at in find_iter(text.as_bytes(), "://") {
            let scheme =
                text[..at].trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '+').len();
            let before = text[..scheme].trim_end_matches(['"', '\'', ' ', '\t', '\r', '\n']);
            if !F::download_keys(name).iter().any(|key| before.ends_with(key)) {
                continue;
            }
            addressed += 1;
            let rest = &text[at + "://".len()..];
            let end =
                text.len() - rest.len() + rest.find(['/', '"', '\'', '\n', ',', '}']).unwrap_or(0);
            if seen.insert(&text[scheme..end]) {
                sources.push(Endpoint::at(file.place(Span::new(scheme, end))));
            }
        }
        Ok(Self {
            format: PhantomData,
            sources,
            has_unaddressed: F::has_unaddressed(name, text, addressed),
        })
    }
}
