//! Strict JSON: every refusal names the place and the rule.

mod node;
mod parse;
mod rejection;
mod write;

pub(crate) use node::{Fields, FromJson, Node};
pub(crate) use parse::parse;
pub(crate) use rejection::{Rejection, Result};
pub(crate) use write::{ascii, compact};
