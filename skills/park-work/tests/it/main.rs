//! Tests of the `park-work` binary, which is the crate's whole interface.
#![cfg(test)]

mod attempt;
mod author;
mod binding;
mod contract;
mod evaluate;
mod observe_git;
mod observe_jj;
mod observe_local_only;
mod observe_nested;
mod properties;
mod readback;
mod support;
mod workflow;
