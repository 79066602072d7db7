//! The code of the `loom-plan` and `loom` binaries: arguments and rendering.
//!
//! It is no library to build on; `loom-verify` is.

mod commands;
mod drop_in;
mod exit;
mod json;
mod layout;
mod memory;
mod parallel;
mod project;
mod report;
mod terminal;
mod text;

use std::process::ExitCode;

/// Runs `loom-plan` with the process's arguments.
#[doc(hidden)]
pub fn loom_plan() -> ExitCode {
    memory::limit_malloc_arenas();
    exit::code(commands::run())
}

/// Runs `loom` with the process's arguments.
#[doc(hidden)]
pub fn loom() -> ExitCode {
    memory::limit_malloc_arenas();
    exit::code(drop_in::run())
}
