//! The library's answers, in the protocol's terms.

pub(crate) mod actions;
pub(crate) mod diagnostics;
mod edits;
