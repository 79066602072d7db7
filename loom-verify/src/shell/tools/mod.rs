//! The command lines of tools, read once for every later step.

mod cargo;
mod files;
pub(crate) mod js;
mod lefthook;
pub(crate) mod loom;
mod manifest;
mod pre_commit;
mod rejection;
mod search;
mod test_run;

pub(crate) use cargo::Cargo;
pub(crate) use files::{Effect, effect_of, script_of, written_operands};
pub(crate) use lefthook::Lefthook;
pub(crate) use manifest::ManifestLookup;
pub(crate) use pre_commit::PreCommit;
pub(crate) use rejection::Rejection;
pub(crate) use search::{Dialect, Search, Searcher};
pub(crate) use test_run::{Coverage, TestRun};
