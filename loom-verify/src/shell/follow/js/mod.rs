//! The scripts of package.json, and the tools that run them.

mod deno;
mod manager;
mod monorepo;
mod order;
mod runners;
mod script;

pub(super) use deno::deno_task;
pub(super) use manager::package_manager;
pub(super) use monorepo::{lerna, turbo};
pub(super) use runners::{concurrently, node_run, run_all};
