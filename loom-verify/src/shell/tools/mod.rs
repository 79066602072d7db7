//! The command lines of tools, read once for every later step.

pub(crate) mod js;
mod lefthook;
mod options;
mod pre_commit;

pub(crate) use lefthook::Lefthook;
pub(crate) use options::{Flag, Grammar, Options};
pub(crate) use pre_commit::PreCommit;
