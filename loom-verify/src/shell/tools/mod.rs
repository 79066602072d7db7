//! The command lines of tools, read once for every later step.

pub(crate) mod js;
mod options;

pub(crate) use options::{Flag, Grammar, Options};
